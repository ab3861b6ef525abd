/* What the tests with the shim share. A process finds its devices once, so each test has its own.
 */
#ifndef TESTS_OPENCL_FIXTURE_H
#define TESTS_OPENCL_FIXTURE_H

#include "tests/harness.h"
#include "tests/opencl/shim.h"

extern shim_controls *shim;
extern void *shim_library; /* as dlopen gave it */

/* Runs the function in a child process, and fails if anything fails there. */
void in_child(void (*run)(void));

/* The same, with the shim that the variable OPENCL_SHIM names as the child's loader. */
void with_shim(void (*run)(void));

/* Starts the definition of a test that runs under with_shim. */
#define SHIM_TEST(name)             \
    static void name##_child(void); \
    static void name(void) {        \
        with_shim(name##_child);    \
    }                               \
    static void name##_child(void)

/* A kernel that adds 1 to each element in place, so that work done twice or not at all shows. */
enum { COUNTERS = 1000 };
typedef struct counters {
    kernel_instance *kernel;
    int32_t values[COUNTERS];
} counters;

void counters_start(counters *c, const char *unit);
kernel_status counters_step(counters *c, int64_t passes);
bool counters_are(const counters *c, int32_t steps);

/* For when every kernel and array has been freed. It disarms the shim. */
void expect_no_leaks(void);

#endif
