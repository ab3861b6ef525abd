/* Runs each kernel file in $CASES_FOLDER on the unit under test. Its "#>" comments are its steps:
 *
 *     kernel NAME                 chooses the kernel, if there are several
 *     declined UNIT...: TEXT      those units must refuse it, saying TEXT; "vm" then runs it
 *     bind NAME [SHAPE][: LIST]   binds a scalar or an array, or sizes a local one
 *     run SIZE [offset N] [group N] [passes N] [fails STATUS][: TEXT]
 *     error [at MARK] [item N] [pass N] [index N] [extent N]
 *     expect NAME [ROW]: LIST     values.h describes lists
 *     sort NAME ROW               for integers that come in no set order
 *     printed: TEXT               the next line that the launch printed, in sorted order
 *
 * Shapes, sizes and items read as 4 or 2x3. TEXT is part of the message, and MARK finds the line
 * that ends in "# (MARK)". The guards around every array are checked after every launch. */
#include "tests/launch/fixture.h"
#include "tests/launch/values.h"

#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARAMETERS = 32, MAX_PRINTED = 64, MAX_LINE = 512 };

typedef struct script {
    char path[PATH_MAX];
    kernel_module *module;
    kernel_instance *kernel;
    char kernel_name[128];
    char refusal[MAX_LINE]; /* empty unless the unit under test declines the kernel */
    kernel_view arrays[MAX_PARAMETERS];
    kernel_error error;

    pthread_mutex_t print_lock;
    char printed[MAX_PRINTED][MAX_LINE];
    int printed_count, printed_checked;

    /* The current step: its line, the words left before its colon, and the text after. */
    int line;
    char *words;
    const char *text;
} script;

#define HERE self->path, self->line

static const char *next_word(script *self) {
    return strtok_r(self->words, " ", &self->words);
}

static const char *need_word(script *self) {
    const char *word = next_word(self);
    require(word != NULL, "the step is complete", HERE);
    return word;
}

static int64_t need_number(script *self) {
    int64_t number;
    values_parse_shape(need_word(self), &number, 1);
    return number;
}

static int need_parameter(script *self, kernel_parameter *parameter) {
    const char *name = need_word(self);
    int index = 0;
    while (kernel_get_parameter(self->kernel, index, parameter) &&
           strcmp(parameter->name, name) != 0)
        index++;
    require(index < MAX_PARAMETERS && kernel_get_parameter(self->kernel, index, parameter),
            "the kernel has that parameter", HERE);
    return index;
}

static void record_line(void *user, const char *line) {
    script *self = user;
    pthread_mutex_lock(&self->print_lock);
    require(self->printed_count < MAX_PRINTED, "the launch prints few lines", HERE);
    snprintf(self->printed[self->printed_count++], MAX_LINE, "%s", line);
    pthread_mutex_unlock(&self->print_lock);
}

static int compare_lines(const void *a, const void *b) {
    return strcmp(a, b);
}

static void finish_printed(script *self) {
    expect_int(self->printed_count, self->printed_checked, "the count of printed lines", HERE);
    self->printed_count = self->printed_checked = 0;
}

static void drop_kernel(script *self) {
    kernel_free(self->kernel);
    for (int i = 0; i < MAX_PARAMETERS; i++)
        values_free(&self->arrays[i]);
    memset(self->arrays, 0, sizeof self->arrays);
    self->refusal[0] = '\0';
}

static void use_kernel(script *self, const char *name) {
    drop_kernel(self);
    self->kernel = kernel_create(self->module, name);
    require(self->kernel != NULL, "the module has that kernel", HERE);
    snprintf(self->kernel_name, sizeof self->kernel_name, "%s", name);
    kernel_set_print(self->kernel, record_line, self);
}

static void step_kernel(script *self) {
    use_kernel(self, need_word(self));
}

static void step_declined(script *self) {
    for (const char *unit; (unit = next_word(self));)
        if (strncmp(unit_under_test(), unit, strlen(unit)) == 0)
            snprintf(self->refusal, sizeof self->refusal, "%s", self->text);
}

static kernel_status bind_scalar(script *self, const kernel_parameter *scalar) {
    if (scalar->type == KERNEL_F32 || scalar->type == KERNEL_F64)
        return kernel_bind_float(self->kernel, scalar->name, strtod(self->text, NULL));
    if (scalar->type == KERNEL_U64)
        return kernel_bind_uint(self->kernel, scalar->name, strtoull(self->text, NULL, 0));
    return kernel_bind_int(self->kernel, scalar->name, strtoll(self->text, NULL, 0));
}

static void step_bind(script *self) {
    kernel_parameter parameter;
    kernel_view *array = &self->arrays[need_parameter(self, &parameter)];
    if (parameter.rank == 0) {
        expect_status(bind_scalar(self, &parameter), KERNEL_OK, "", HERE);
        return;
    }
    if (parameter.local) {
        int64_t extent[KERNEL_MAX_RANK];
        int rank = values_parse_shape(need_word(self), extent, KERNEL_MAX_RANK);
        expect_status(kernel_bind_local(self->kernel, parameter.name, rank, extent), KERNEL_OK, "",
                      HERE);
        return;
    }
    values_free(array);
    *array = values_allocate(parameter.type, need_word(self));
    require(!*self->text ||
                values_parse(self->text, array->type, array->data, values_length(array)),
            "the list fills the array", HERE);
    expect_status(kernel_bind_array(self->kernel, parameter.name, *array), KERNEL_OK, "", HERE);
}

static kernel_status need_status(script *self) {
    static const char *const names[] = {
        [KERNEL_ERROR_ARGUMENT] = "argument", [KERNEL_ERROR_INDEX] = "index",
        [KERNEL_ERROR_DIVISION] = "division", [KERNEL_ERROR_ASSERT] = "assert",
        [KERNEL_ERROR_DEPTH] = "depth",
    };
    const char *word = need_word(self);
    size_t status = 0;
    while (status < COUNT(names) && (!names[status] || strcmp(names[status], word) != 0))
        status++;
    require(status < COUNT(names), "the status is known", HERE);
    return (kernel_status)status;
}

/* Sets the kernel's units, and gives the one that must take the launch. */
static const char *choose_unit(script *self, kernel_range range) {
    REQUIRE(kernel_set_unit(self->kernel, unit_under_test()) == KERNEL_OK);
    if (!self->refusal[0])
        return unit_under_test();
    expect_status(kernel_execute(self->kernel, range), KERNEL_ERROR_UNIT, self->refusal, HERE);
    char units[64];
    snprintf(units, sizeof units, "%s,cpu", unit_under_test());
    REQUIRE(kernel_set_unit(self->kernel, units) == KERNEL_OK);
    return "vm";
}

static void step_run(script *self) {
    kernel_range range = {0};
    int64_t passes = 1;
    kernel_status expected = KERNEL_OK;
    range.axes = values_parse_shape(need_word(self), range.size, KERNEL_MAX_AXES);
    for (const char *word; (word = next_word(self));) {
        if (strcmp(word, "offset") == 0)
            values_parse_shape(need_word(self), range.offset, range.axes);
        else if (strcmp(word, "group") == 0)
            values_parse_shape(need_word(self), range.group, range.axes);
        else if (strcmp(word, "passes") == 0)
            passes = need_number(self);
        else if (expect_text(word, "fails", true, HERE))
            expected = need_status(self);
    }
    finish_printed(self);

    const char *unit = choose_unit(self, range);
    expect_status(kernel_execute_passes(self->kernel, range, passes), expected, self->text, HERE);
    self->error = *kernel_last_error();
    if (expected != KERNEL_ERROR_ARGUMENT)
        expect(ran_on(self->kernel, unit), "it ran on the unit under test", HERE);
    if (self->refusal[0])
        expect_text(kernel_get_report(self->kernel)->reason, self->refusal, false, HERE);
    for (int i = 0; i < MAX_PARAMETERS; i++)
        if (self->arrays[i].data)
            expect(values_guards_intact(&self->arrays[i]), "the guards are intact", HERE);
    qsort(self->printed, self->printed_count, MAX_LINE, compare_lines);
}

static int find_mark(script *self, const char *mark) {
    char wanted[MAX_LINE], line[MAX_LINE];
    snprintf(wanted, sizeof wanted, "# (%s)\n", mark);
    FILE *file = fopen(self->path, "r");
    REQUIRE(file != NULL);
    int number = 1;
    while (fgets(line, sizeof line, file) && !strstr(line, wanted))
        number++;
    fclose(file);
    return number;
}

static void check_item(script *self) {
    int64_t item[KERNEL_MAX_AXES] = {0};
    values_parse_shape(need_word(self), item, KERNEL_MAX_AXES);
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        expect_int(self->error.item[axis], item[axis], "an id of the item", HERE);
}

static void step_error(script *self) {
    const kernel_error *error = &self->error;
    expect_text(error->kernel, self->kernel_name, true, HERE);
    expect_text(error->message, self->kernel_name, false, HERE);
    for (const char *word; (word = next_word(self));) {
        if (strcmp(word, "at") == 0)
            expect_int(error->line, find_mark(self, need_word(self)), "the line", HERE);
        else if (strcmp(word, "item") == 0)
            check_item(self);
        else if (strcmp(word, "pass") == 0)
            expect_int(error->pass, need_number(self), "the pass", HERE);
        else if (strcmp(word, "index") == 0)
            expect_int(error->index, need_number(self), "the index", HERE);
        else if (expect_text(word, "extent", true, HERE))
            expect_int(error->extent, need_number(self), "the extent", HERE);
    }
}

/* The array that the step names, or one row of it, as a single dimension. */
static kernel_view need_elements(script *self) {
    kernel_parameter parameter;
    const kernel_view *array = &self->arrays[need_parameter(self, &parameter)];
    const char *row = next_word(self);
    if (!row)
        return kernel_view_1d(array->type, array->data, values_length(array));
    int64_t number = strtoll(row, NULL, 10);
    require(number >= 0 && number < array->extent[0], "the array has that row", HERE);
    return kernel_view_1d(array->type, (char *)array->data + number * array->stride[0],
                          values_length(array) / array->extent[0]);
}

static void step_sort(script *self) {
    kernel_view elements = need_elements(self);
    values_sort(elements.type, elements.data, elements.extent[0]);
}

static void step_expect(script *self) {
    kernel_view elements = need_elements(self);
    const char *actual = elements.data;
    int64_t length = elements.extent[0];
    size_t size = kernel_type_size(elements.type);
    char *expected = zeroed(length, size);
    require(values_parse(self->text, elements.type, expected, length), "the list fits", HERE);
    for (int64_t i = 0; i < length; i++) {
        char found[32], wanted[32], message[MAX_LINE];
        values_format(elements.type, actual + i * size, found, sizeof found);
        values_format(elements.type, expected + i * size, wanted, sizeof wanted);
        snprintf(message, sizeof message, "element %d is %s, not %s", (int)i, found, wanted);
        if (!expect(values_match(elements.type, actual + i * size, expected + i * size), message,
                    HERE))
            break;
    }
    free(expected);
}

static void step_printed(script *self) {
    int next = self->printed_checked++;
    expect_text(next < self->printed_count ? self->printed[next] : NULL, self->text, true, HERE);
}

static void run_step(script *self, char *step) {
    static const struct {
        const char *verb;
        void (*run)(script *self);
    } steps[] = {{"kernel", step_kernel}, {"declined", step_declined}, {"bind", step_bind},
                 {"run", step_run},       {"error", step_error},       {"expect", step_expect},
                 {"sort", step_sort},     {"printed", step_printed}};

    step[strcspn(step, "\n")] = '\0';
    self->words = strsep(&step, ":");
    self->text = step ? step + strspn(step, " ") : "";
    const char *verb = need_word(self);
    for (size_t i = 0; i < COUNT(steps); i++) {
        if (strcmp(steps[i].verb, verb) == 0) {
            steps[i].run(self);
            return;
        }
    }
    expect(false, "the step is known", HERE);
}

static const char *folder;

static void run_case(void) {
    script *self = zeroed(1, sizeof *self);
    pthread_mutex_init(&self->print_lock, NULL);
    snprintf(self->path, sizeof self->path, "%s/%s", folder, CU_get_current_test()->pName);
    self->module = kernel_module_load(self->path);
    FILE *file = fopen(self->path, "r");
    REQUIRE(file != NULL);
    if (expect(self->module != NULL, kernel_last_error()->message, HERE)) {
        use_kernel(self, kernel_module_kernel(self->module, 0));
        char line[MAX_LINE];
        for (self->line = 1; fgets(line, sizeof line, file); self->line++)
            if (strncmp(line, "#>", 2) == 0)
                run_step(self, line + 2);
        finish_printed(self);
    }
    fclose(file);
    drop_kernel(self);
    kernel_module_free(self->module);
    free(self);
}

/* Each file is a test of its own name. */
int main(int argc, char **argv) {
    folder = getenv("CASES_FOLDER");
    require(folder != NULL, "CASES_FOLDER is set", __FILE__, __LINE__);
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.kca", folder);
    glob_t files;
    REQUIRE(glob(pattern, 0, NULL, &files) == 0);
    test_case *tests = zeroed(files.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < files.gl_pathc; i++)
        tests[i] = (test_case){basename(files.gl_pathv[i]), run_case};
    int status = run_tests(tests, files.gl_pathc, argc, argv);
    free(tests);
    globfree(&files);
    return status;
}
