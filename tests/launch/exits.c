/* exit while LLVM is loading or compiling in the background, at many moments and from any thread.
 * The test is that every child ends with status 0. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHILDREN = 8, ITEMS = 4096 };

static int64_t delay;
static kernel_instance *kernel;

/* Loading LLVM begins the first compile. */
static void wait_for_compile(void) {
    while (!is_mapped("libLLVM"))
        sleep_microseconds(200);
    sleep_microseconds(delay);
}

static bool until_compiling(void *user, double done) {
    (void)user;
    (void)done;
    return !is_mapped("libLLVM");
}

static void *launch_endlessly(void *unused) {
    static uint64_t out[ITEMS];
    bind_1d(kernel, "out", KERNEL_U64, out, ITEMS);
    REQUIRE(kernel_bind_int(kernel, "steps", 1) == KERNEL_OK);
    REQUIRE(kernel_execute_passes(kernel, kernel_range_1d(ITEMS), INT64_C(1) << 40) ==
            KERNEL_ERROR_CANCELLED);
    return unused;
}

static void *exit_when_compiling(void *unused) {
    (void)unused;
    wait_for_compile();
    exit(EXIT_SUCCESS);
}

static void *launch_then_exit(void *unused) {
    kernel_set_poll(kernel, until_compiling, NULL);
    launch_endlessly(NULL);
    kernel_free(kernel);
    return exit_when_compiling(unused);
}

static void *launch_briefly_then_exit(void *unused) {
    kernel_instance *brief = make_kernel(increment_text, "vm");
    REQUIRE(increments(brief, 1));
    kernel_free(brief);
    return exit_when_compiling(unused);
}

static void *wait_forever(void *unused) {
    sleep(DEADLINE_SECONDS);
    return unused;
}

typedef void *role(void *unused);
static role *main_role, *other_role;

static void play_roles(void) {
    kernel = make_churn_kernel("cpu");
    pthread_t other;
    REQUIRE(pthread_create(&other, NULL, other_role, NULL) == 0);
    main_role(NULL);
    abort();
}

static void check_roles(role *on_main, role *on_other) {
    main_role = on_main;
    other_role = on_other;
    for (int64_t i = 0; i < CHILDREN; i++) {
        delay = 800 * i * i;
        EXPECT_CHILD(start_child(play_roles));
    }
}

static void main_launches_and_exits(void) {
    check_roles(launch_then_exit, wait_forever);
}

static void a_thread_launches_and_exits(void) {
    check_roles(wait_forever, launch_then_exit);
}

static void main_exits_during_a_threads_launch(void) {
    check_roles(exit_when_compiling, launch_endlessly);
}

static void a_thread_exits_during_mains_launch(void) {
    check_roles(launch_endlessly, launch_briefly_then_exit);
}

static atomic_bool has_compiled;

static void *compile_endlessly(void *unused) {
    for (;; has_compiled = true) {
        kernel_instance *fresh = make_kernel(increment_text, "jit,vm");
        REQUIRE(increments(fresh, 100));
        kernel_free(fresh);
    }
    return unused;
}

static void *exit_after_the_first_compile(void *unused) {
    while (!has_compiled)
        sleep_microseconds(200);
    return exit_when_compiling(unused);
}

static void a_thread_that_never_launched_exits(void) {
    check_roles(compile_endlessly, exit_after_the_first_compile);
}

TEST_MAIN(TEST(main_launches_and_exits), TEST(a_thread_launches_and_exits),
          TEST(main_exits_during_a_threads_launch), TEST(a_thread_exits_during_mains_launch),
          TEST(a_thread_that_never_launched_exits))
