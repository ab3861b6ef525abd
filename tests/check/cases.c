/* Runs each file in $CASES_FOLDER under the checker. The kernel called `racy` must be reported at
 * the lines marked "(here)" and "(other)". Every other kernel must pass, and give what "vm" gives.
 * Arrays start as zeros. A file's "#>" comments say the rest:
 *
 *     range X Y group X Y     for all of its kernels
 *     items X Y and X Y       the error's item, and its other item
 *     says TEXT               a part of the message
 *     deadlock                the status is that, and not a race */
#include "tests/harness.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARRAYS = 4, SIDE = 64, ELEMENTS = SIDE * SIDE, MAX_PARTS = 4, MAX_LINE = 128 };

typedef struct script {
    const char *path;
    kernel_range range;
    kernel_error error;
    char parts[MAX_PARTS][MAX_LINE];
    int part_count;
} script;

typedef int64_t memory[MAX_ARRAYS][ELEMENTS];

/* Reads "X Y word X Y". */
static void read_pairs(char *text, int64_t *first, int64_t *second) {
    first[0] = strtoll(text, &text, 10);
    first[1] = strtoll(text, &text, 10);
    text += strcspn(text, "0123456789");
    second[0] = strtoll(text, &text, 10);
    second[1] = strtoll(text, &text, 10);
}

static char *after(char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

static void read_script(FILE *file, script *s) {
    char line[MAX_LINE];
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        line[strcspn(line, "\n")] = '\0';
        s->error.line = strstr(line, "(here)") ? number : s->error.line;
        s->error.other_line = strstr(line, "(other)") ? number : s->error.other_line;
        if (after(line, "#> range"))
            read_pairs(after(line, "#> range"), s->range.size, s->range.group);
        else if (after(line, "#> items"))
            read_pairs(after(line, "#> items"), s->error.item, s->error.other_item);
        else if (after(line, "#> says ") && s->part_count < MAX_PARTS)
            snprintf(s->parts[s->part_count++], MAX_LINE, "%s", after(line, "#> says "));
        else if (after(line, "#> deadlock"))
            s->error.status = KERNEL_ERROR_DEADLOCK;
        else
            expect(!after(line, "#>"), "a known directive", s->path, number);
    }
}

static kernel_status run(const script *s, kernel_instance *kernel, const char *unit,
                         memory arrays) {
    memset(arrays, 0, sizeof(memory));
    kernel_parameter p;
    for (int i = 0; i < MAX_ARRAYS && kernel_get_parameter(kernel, i, &p); i++)
        EXPECT_OK(kernel_bind_array(kernel, p.name,
                                    p.rank == 1 ? kernel_view_1d(p.type, arrays[i], ELEMENTS)
                                                : kernel_view_2d(p.type, arrays[i], SIDE, SIDE)));
    EXPECT_OK(kernel_set_unit(kernel, unit));
    kernel_status status = kernel_execute(kernel, s->range);
    EXPECT(ran_on(kernel, unit));
    return status;
}

static void expect_report(const script *s, kernel_instance *kernel) {
    static memory arrays;
    int line = s->error.line;
    if (!expect_status(run(s, kernel, "check", arrays), s->error.status, "", s->path, line))
        return;
    const kernel_error *error = kernel_last_error();
    expect_int(error->line, line, "the line", s->path, line);
    expect_int(error->other_line, s->error.other_line, "the other line", s->path, line);
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        expect_int(error->item[a], s->error.item[a], "an id", s->path, line);
        expect_int(error->other_item[a], s->error.other_item[a], "an other id", s->path, line);
    }
    for (int i = 0; i < s->part_count; i++)
        expect_text(error->message, s->parts[i], false, s->path, line);
    char other[32];
    snprintf(other, sizeof other, "at line %d", s->error.other_line);
    if (s->error.other_line)
        expect_text(error->message, other, false, s->path, line);
}

static void expect_clean(const script *s, kernel_instance *kernel) {
    static memory checked, plain;
    expect_status(run(s, kernel, "check", checked), KERNEL_OK, "", s->path, 1);
    expect_status(run(s, kernel, "vm", plain), KERNEL_OK, "", s->path, 1);
    expect(memcmp(checked, plain, sizeof plain) == 0, "the results of vm", s->path, 1);
}

static void run_file(const char *path) {
    script s = {.path = path, .range.axes = 2, .error.status = KERNEL_ERROR_RACE};
    kernel_module *module = kernel_module_load(path);
    FILE *file = module ? fopen(path, "r") : NULL;
    if (!file) {
        expect(false, kernel_last_error()->message, path, 1);
        kernel_module_free(module);
        return;
    }
    read_script(file, &s);
    fclose(file);
    int racy = 0, clean = 0;
    for (const char *name; (name = kernel_module_kernel(module, racy + clean));) {
        kernel_instance *kernel = kernel_create(module, name);
        if (strcmp(name, "racy") == 0)
            racy++, expect_report(&s, kernel);
        else
            clean++, expect_clean(&s, kernel);
        kernel_free(kernel);
    }
    expect(racy && clean, "a racy kernel with a twin", path, 1);
    kernel_module_free(module);
}

static void each_fault_is_found_and_its_twins_are_clean(void) {
    char pattern[PATH_MAX];
    const char *folder = getenv("CASES_FOLDER");
    snprintf(pattern, sizeof pattern, "%s/*.kca", folder ? folder : "cases");
    glob_t files;
    if (!EXPECT(glob(pattern, 0, NULL, &files) == 0))
        return;
    for (size_t i = 0; i < files.gl_pathc; i++)
        run_file(files.gl_pathv[i]);
    globfree(&files);
}

TEST_MAIN(TEST(each_fault_is_found_and_its_twins_are_clean))
