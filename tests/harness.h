/* What the C tests share: a CUnit main, and assertions that show what went wrong. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "kernelcast.h"

#include <CUnit/CUnit.h>

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

#define TEST(function) {#function, function}

/* Defines main(), which runs the tests named on the command line, or else all of them. */
#define TEST_MAIN(...)                                                     \
    int main(int argc, char **argv) {                                      \
        static const test_case tests[] = {__VA_ARGS__};                    \
        return run_tests(tests, sizeof tests / sizeof *tests, argc, argv); \
    }

int run_tests(const test_case *tests, size_t count, int argc, char **argv);

/* Each gives whether it held. */
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_INT(actual, expected) expect_int(actual, expected, #actual, __FILE__, __LINE__)
#define EXPECT_TEXT(actual, expected) expect_text(actual, expected, true, __FILE__, __LINE__)
#define EXPECT_CONTAINS(actual, part) expect_text(actual, part, false, __FILE__, __LINE__)
#define EXPECT_OK(status) expect_status(status, KERNEL_OK, "", __FILE__, __LINE__)
#define EXPECT_ERROR(status, expected, part) \
    expect_status(status, expected, part, __FILE__, __LINE__)

bool expect(bool held, const char *what, const char *file, int line);
bool expect_int(int64_t actual, int64_t expected, const char *what, const char *file, int line);
bool expect_text(const char *actual, const char *expected, bool whole, const char *file, int line);
bool expect_status(kernel_status actual, kernel_status expected, const char *part, const char *file,
                   int line);

/* The only kernel of a module in text, named "test.kca", set to run on `unit` unless that is NULL.
 * A failure ends the test. */
kernel_instance *test_kernel(const char *text, const char *unit);

/* Whether the kernel's latest launch ran wholly on the unit, as its report names that. "opencl"
 * stands for any device. */
bool ran_on(kernel_instance *kernel, const char *unit);

#endif
