/* fork before, during and after launches and compiles. Each test starts in a fresh process. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { LARGE = 500009 };

static kernel_instance *inherited;

static void expect_launch(kernel_instance *kernel) {
    EXPECT(increments(kernel, LARGE));
    EXPECT(ran_on(kernel, unit_under_test()));
}

/* A device does not survive fork, so once one is open the child has only the pool. */
static void expect_pool_only(kernel_instance *kernel) {
    int32_t a = 0;
    bind_1d(kernel, "a", KERNEL_I32, &a, 1);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_UNIT, "fork");
    EXPECT_INT(a, 0);
    char units[64];
    snprintf(units, sizeof units, "%s,cpu", unit_under_test());
    EXPECT_OK(kernel_set_unit(kernel, units));
    EXPECT(increments(kernel, LARGE));
    const kernel_report *report = kernel_get_report(kernel);
    EXPECT(report->interpreted > 0 || ran_on(kernel, "jit"));
    EXPECT_CONTAINS(report->reason, "fork");
}

/* The child uses the parent's kernel and one of its own, and frees both. */
static void launch_in_child(void) {
    kernel_instance *kernels[] = {inherited, make_kernel(increment_text, unit_under_test())};
    for (size_t i = 0; i < COUNT(kernels); i++) {
        if (testing_device())
            expect_pool_only(kernels[i]);
        else
            expect_launch(kernels[i]);
        kernel_free(kernels[i]);
    }
}

static void launch_inherited(void) {
    expect_launch(inherited);
    kernel_free(inherited);
}

CHILD_TEST(before_the_first_launch) {
    inherited = make_kernel(increment_text, unit_under_test());
    pid_t child = start_child(launch_inherited);
    launch_inherited();
    EXPECT_CHILD(child);
}

static void fork_again(void) {
    pid_t grandchild = start_child(launch_in_child);
    launch_in_child();
    EXPECT_CHILD(grandchild);
}

CHILD_TEST(after_a_launch) {
    inherited = make_kernel(increment_text, unit_under_test());
    expect_launch(inherited);
    pid_t child = start_child(fork_again);
    launch_inherited();
    EXPECT_CHILD(child);
}

static atomic_bool stopping;
static atomic_int launches, failures;

/* With a unit, every launch is of a new module, and so compiles. */
static void *keep_launching(void *fresh_unit) {
    kernel_instance *kernel = make_kernel(increment_text, unit_under_test());
    for (; !stopping; launches++) {
        if (fresh_unit) {
            kernel_free(kernel);
            kernel = make_kernel(increment_text, fresh_unit);
        }
        failures += !increments(kernel, LARGE);
    }
    kernel_free(kernel);
    return NULL;
}

static void fork_beside(const char *fresh_unit) {
    enum { CHILDREN = 10 };
    inherited = make_kernel(increment_text, unit_under_test());
    expect_launch(inherited);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, keep_launching, (void *)fresh_unit) == 0);
    while (launches == 0)
        sleep_microseconds(100);
    pid_t children[CHILDREN];
    for (int i = 0; i < CHILDREN; i++) {
        sleep_microseconds(700L * i);
        children[i] = start_child(launch_in_child);
    }
    stopping = true;
    pthread_join(thread, NULL);
    for (int i = 0; i < CHILDREN; i++)
        EXPECT_CHILD(children[i]);
    EXPECT_INT(failures, 0);
    launch_inherited();
}

CHILD_TEST(during_launches) {
    fork_beside(NULL);
}

CHILD_TEST(during_compiles) {
    fork_beside(unit_under_test());
}

CHILD_TEST(during_background_compiles) {
    fork_beside("cpu");
}

/* Under AddressSanitizer, start_child cannot fork beside a busy thread. */
int main(int argc, char **argv) {
    enum { BESIDE_A_THREAD = 3 };
    static const test_case tests[] = {
        TEST(before_the_first_launch),
        TEST(after_a_launch),
        TEST(during_launches),
        TEST(during_compiles),
        TEST(during_background_compiles),
    };
    return run_tests(tests, COUNT(tests) - (HAVE_ASAN ? BESIDE_A_THREAD : 0), argc, argv);
}
