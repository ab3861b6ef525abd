/* The launch tests' shared kernels and child processes. */
#include "tests/launch/fixture.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void give_up(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s does not hold; the last error was \"%s\"\n", file, line, what,
            kernel_last_error()->message);
    abort();
}

const char *unit_under_test(void) {
    const char *unit = getenv("KERNELCAST_UNIT");
    if (unit)
        return unit;
    fputs("Set KERNELCAST_UNIT to the unit to test: vm, jit, opencl or opencl:N\n", stderr);
    exit(EXIT_FAILURE);
}

bool testing_device(void) {
    return strncmp(unit_under_test(), "opencl", strlen("opencl")) == 0;
}

bool expect_runs(kernel_instance *kernel, kernel_range range, const char *file, int line) {
    return expect_status(kernel_execute(kernel, range), KERNEL_OK, "", file, line) &&
           expect(ran_on(kernel, unit_under_test()), "it ran on the unit under test", file, line);
}

kernel_instance *make_kernel(const char *text, const char *unit) {
    kernel_module *module = kernel_module_parse(text, strlen(text), "test.kca");
    kernel_instance *kernel = kernel_create(module, NULL);
    kernel_module_free(module);
    REQUIRE(kernel && kernel_set_unit(kernel, unit) == KERNEL_OK);
    return kernel;
}

void bind_1d(kernel_instance *kernel, const char *name, kernel_type type, void *data,
             int64_t length) {
    REQUIRE(kernel_bind_array(kernel, name, kernel_view_1d(type, data, length)) == KERNEL_OK);
}

void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    REQUIRE(memory != NULL);
    return memory;
}

FILE *start_draft(draft *self) {
    self->stream = open_memstream(&self->text, &self->size);
    REQUIRE(self->stream != NULL);
    return self->stream;
}

kernel_instance *finish_draft(draft *self, const char *unit) {
    REQUIRE(fclose(self->stream) == 0);
    kernel_instance *kernel = make_kernel(self->text, unit);
    free(self->text);
    return kernel;
}

kernel_range in_groups(int64_t groups, int64_t group_size) {
    return (kernel_range){.axes = 1, .size = {groups * group_size}, .group = {group_size}};
}

/* SplitMix64's output function. */
uint64_t mix_bits(uint64_t number) {
    uint64_t x = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

const char increment_text[] = "kernel increment(a: i32[])\n"
                              "    $a global_id 0  $a global_id 0 load 1i32 add  store\n"
                              "end\n";

bool increments(kernel_instance *kernel, int64_t length) {
    int32_t *a = zeroed(length, sizeof *a);
    bind_1d(kernel, "a", KERNEL_I32, a, length);
    bool right = kernel_execute(kernel, kernel_range_1d(length)) == KERNEL_OK;
    for (int64_t i = 0; i < length; i++)
        right &= a[i] == 1;
    free(a);
    return right;
}

/* Each step rotates and mixes this many times, in straight code. */
enum { CHURN_ROUNDS = 48 };

kernel_instance *make_churn_kernel(const char *unit) {
    draft text;
    FILE *stream = start_draft(&text);
    fputs("kernel churn(out: u64[], steps: i64)\n"
          "    var x: u64\n"
          "    global_id 0 1 add  convert u64  set $x\n"
          "    loop\n"
          "        $steps 0 le  break_if\n",
          stream);
    for (int round = 1; round <= CHURN_ROUNDS; round++)
        fprintf(stream, "        $x %du64 rotl  $x add  set $x\n", round);
    fputs("        $steps 1 sub  set $steps\n"
          "    end\n"
          "    $out global_id 0  $out global_id 0 load $x add  store\n"
          "end\n",
          stream);
    return finish_draft(&text, unit);
}

uint64_t churned(int64_t item, int64_t steps) {
    uint64_t x = (uint64_t)item + 1;
    for (int64_t step = 0; step < steps; step++)
        for (int round = 1; round <= CHURN_ROUNDS; round++)
            x += x << round | x >> (64 - round);
    return x;
}

/* A child inherits the failures of the tests before it, and reports only its own. */
static int report_failures_after(unsigned inherited) {
    unsigned count = 0;
    for (CU_pFailureRecord record = CU_get_failure_list(); record; record = record->pNext)
        if (count++ >= inherited)
            fprintf(stderr, "\nin a child, %s:%u: %s\n", record->strFileName, record->uiLineNumber,
                    record->strCondition);
    return count > inherited ? EXIT_FAILURE : EXIT_SUCCESS;
}

int count_threads(bool only_awake) {
    glob_t tasks;
    REQUIRE(glob("/proc/self/task/*/stat", 0, NULL, &tasks) == 0);
    int count = 0;
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        FILE *file = fopen(tasks.gl_pathv[i], "r");
        if (!file)
            continue;
        char state;
        count += fscanf(file, "%*[^)]) %c", &state) == 1 && !(only_awake && state == 'S');
        fclose(file);
    }
    globfree(&tasks);
    return count;
}

pid_t start_child(void (*body)(void)) {
    /* AddressSanitizer's allocator deadlocks in the child if another thread was inside it, as a
     * worker is while it starts. */
    while (HAVE_ASAN && count_threads(true) > 1)
        sleep_microseconds(1000);
    fflush(NULL);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child > 0)
        return child;
    unsigned inherited = CU_get_number_of_failure_records();
    alarm(DEADLINE_SECONDS);
    body();
    exit(report_failures_after(inherited));
}

int await_child(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

bool expect_child(pid_t child, const char *file, int line) {
    int status = await_child(child);
    char message[128];
    if (status < 0)
        snprintf(message, sizeof message, "a child was ended by: %s", strsignal(-status));
    else
        snprintf(message, sizeof message, "a child exited with %d", status);
    return expect(status == 0, message, file, line);
}

bool is_mapped(const char *name) {
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps != NULL);
    bool found = false;
    for (char line[4096]; !found && fgets(line, sizeof line, maps);)
        found = strstr(line, name);
    fclose(maps);
    return found;
}

void sleep_microseconds(int64_t microseconds) {
    nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
}
