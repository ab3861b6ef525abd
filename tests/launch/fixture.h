/* What the launch tests share: the unit under test, a plain kernel, and child processes. */
#ifndef TESTS_LAUNCH_FIXTURE_H
#define TESTS_LAUNCH_FIXTURE_H

#include "tests/harness.h"

#include <stdio.h>
#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define HOST(function) ((kernel_host_function)(function))

/* Only a guard against hangs: nothing here measures speed. */
enum { DEADLINE_SECONDS = 120 };

/* The unit that KERNELCAST_UNIT names, which must be set, and whether it is an OpenCL device. */
const char *unit_under_test(void);
bool testing_device(void);

/* Launches, and expects success on the unit under test. */
#define EXPECT_RUNS(kernel, range) expect_runs(kernel, range, __FILE__, __LINE__)
bool expect_runs(kernel_instance *kernel, kernel_range range, const char *file, int line);

/* Ends the process if a step of setting a test up failed. Unlike EXPECT, it suits any thread. */
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
_Noreturn void give_up(const char *what, const char *file, int line);

static inline void require(bool held, const char *what, const char *file, int line) {
    if (!held)
        give_up(what, file, line);
}

/* As test_kernel, for any thread or child. */
kernel_instance *make_kernel(const char *text, const char *unit);
void bind_1d(kernel_instance *kernel, const char *name, kernel_type type, void *data,
             int64_t length);
void *zeroed(size_t count, size_t size);

/* A kernel's text as it is written, which finish_draft makes into a kernel and frees. */
typedef struct draft {
    FILE *stream;
    char *text;
    size_t size;
} draft;
FILE *start_draft(draft *self);
kernel_instance *finish_draft(draft *self, const char *unit);

/* A range of one axis, in groups. */
kernel_range in_groups(int64_t groups, int64_t group_size);

/* Bits that look random, and depend on the number alone. */
uint64_t mix_bits(uint64_t number);

/* Adds 1 to a[global_id 0], for a: i32[]. */
extern const char increment_text[];

/* Whether that kernel, over zeros, succeeds and leaves only ones. */
bool increments(kernel_instance *kernel, int64_t length);

/* A kernel over out: u64[] and steps: i64 that takes the interpreter long, and LLVM a while. Each
 * item adds to its element what churned() gives. */
kernel_instance *make_churn_kernel(const char *unit);
uint64_t churned(int64_t item, int64_t steps);

/* Runs `body` in a forked child, which then calls exit(). The child may use EXPECT. The library
 * reads its environment once, so a program that needs fresh children never launches by itself. */
pid_t start_child(void (*body)(void));
#define EXPECT_CHILD(child) expect_child(child, __FILE__, __LINE__)
bool expect_child(pid_t child, const char *file, int line);

/* The child's exit status, or minus the signal that ended it. */
int await_child(pid_t child);

/* Defines a test whose body runs in a child. */
#define CHILD_TEST(name)                        \
    static void name##_body(void);              \
    static void name(void) {                    \
        EXPECT_CHILD(start_child(name##_body)); \
    }                                           \
    static void name##_body(void)

/* Whether a file with this in its name is mapped into the process. */
bool is_mapped(const char *name);

/* The process's threads, this one included. */
int count_threads(bool only_awake);

void sleep_microseconds(int64_t microseconds);

#endif
