/* The pool's size follows the process's affinity and KERNELCAST_THREADS. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int threads_seen;
static int threads_wanted;

/* Dawdles until enough threads have come, so that no quick one can take all the work. */
static void check_in(void) {
    static _Thread_local bool seen;
    threads_seen += !seen;
    seen = true;
    if (threads_seen < threads_wanted)
        sleep_microseconds(20);
}

static void expect_pool_of(int threads) {
    kernel_instance *kernel = make_kernel("host check_in()  kernel all() call check_in end", "vm");
    EXPECT_OK(kernel_bind_function(kernel, "check_in", check_in, KERNEL_ANY_THREAD));
    threads_wanted = threads;
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(200000)));
    EXPECT_INT(threads_seen, threads);
    EXPECT_INT(count_threads(false), threads);
    kernel_free(kernel);
}

static void keep_one_processor(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
}

CHILD_TEST(one_processor_means_one_thread) {
    unsetenv("KERNELCAST_THREADS");
    keep_one_processor();
    expect_pool_of(1);
}

CHILD_TEST(the_variable_can_ask_for_one_thread) {
    setenv("KERNELCAST_THREADS", "1", true);
    expect_pool_of(1);
}

CHILD_TEST(the_variable_overrides_affinity) {
    setenv("KERNELCAST_THREADS", "5", true);
    keep_one_processor();
    expect_pool_of(5);
}

CHILD_TEST(senseless_settings_are_errors) {
    static const char *const settings[][2] = {
        {"KERNELCAST_THREADS", "-3"}, {"KERNELCAST_THREADS", "2x"}, {"KERNELCAST_ISA", "avx"}};
    kernel_instance *kernel = make_kernel(increment_text, "vm");
    for (size_t i = 0; i < COUNT(settings); i++) {
        setenv(settings[i][0], settings[i][1], true);
        EXPECT_ERROR(kernel_set_unit(kernel, "cpu"), KERNEL_ERROR_ARGUMENT, settings[i][0]);
        unsetenv(settings[i][0]);
    }
    kernel_free(kernel);
}

static void *describe_while_pinned(void *expected) {
    keep_one_processor();
    kernel_unit_info info;
    REQUIRE(kernel_get_unit(0, &info));
    return strcmp(info.description, expected) == 0 ? expected : NULL;
}

static kernel_unit_info unpinned;

static void expect_the_same_pool_from_a_pinned_thread(void) {
    pthread_t thread;
    void *same;
    REQUIRE(pthread_create(&thread, NULL, describe_while_pinned, unpinned.description) == 0);
    REQUIRE(pthread_join(thread, &same) == 0);
    EXPECT(same != NULL);
}

CHILD_TEST(one_pinned_thread_does_not_shrink_the_pool) {
    REQUIRE(kernel_get_unit(0, &unpinned));
    EXPECT_CHILD(start_child(expect_the_same_pool_from_a_pinned_thread));
}

static void expect_pool_of_three(void) {
    threads_seen = 1; /* this thread checked in before the fork */
    expect_pool_of(3);
}

CHILD_TEST(a_forked_child_has_a_whole_pool) {
    setenv("KERNELCAST_THREADS", "3", true);
    expect_pool_of(3);
    EXPECT_CHILD(start_child(expect_pool_of_three));
}

CHILD_TEST(a_small_launch_starts_no_thread) {
    setenv("KERNELCAST_THREADS", "4", true);
    kernel_instance *kernel = make_kernel(increment_text, "vm");
    EXPECT(increments(kernel, 16));
    EXPECT_INT(count_threads(false), 1);
    kernel_free(kernel);
}

TEST_MAIN(TEST(one_processor_means_one_thread), TEST(the_variable_can_ask_for_one_thread),
          TEST(the_variable_overrides_affinity), TEST(senseless_settings_are_errors),
          TEST(one_pinned_thread_does_not_shrink_the_pool), TEST(a_forked_child_has_a_whole_pool),
          TEST(a_small_launch_starts_no_thread))
