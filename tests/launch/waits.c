/* How a wait on memory ends when no work-item ends it. Each test has a process of its own. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Longer than the two seconds after which a wait is a deadlock. */
enum { LONG_WAIT_MICROSECONDS = 2500000, GROUP = 8, MANY_GROUPS = 100000 };

static _Atomic int32_t flag;

static kernel_instance *make_waiter(const char *text) {
    kernel_instance *kernel = make_kernel(text, unit_under_test());
    bind_1d(kernel, "flag", KERNEL_I32, (void *)&flag, 1);
    return kernel;
}

/* The next launch works, once there is nothing to wait for. */
static void finish(kernel_instance *kernel, int32_t open) {
    flag = open;
    EXPECT_RUNS(kernel, in_groups(1, 1));
    kernel_free(kernel);
}

/* A device declines the launch instead. */
static void expect_deadlock(kernel_instance *kernel, kernel_status status, int line) {
    if (testing_device()) {
        EXPECT_ERROR(status, KERNEL_ERROR_UNIT, "waited");
        return;
    }
    EXPECT_ERROR(status, KERNEL_ERROR_DEADLOCK, "'waits'");
    EXPECT_INT(kernel_last_error()->line, line);
    EXPECT(ran_on(kernel, unit_under_test()));
}

static void for_nobody(void) {
    kernel_instance *kernel = make_waiter("kernel waits(flag: i32[])\n"
                                          "    loop  $flag 0 atomic_load 0i32 ne  break_if  end\n"
                                          "end\n");
    expect_deadlock(kernel, kernel_execute(kernel, in_groups(3, GROUP)), 2);
    finish(kernel, 1);
}

/* No unit runs this many groups at once. */
static void for_a_later_group(void) {
    kernel_instance *kernel =
        make_waiter("kernel waits(flag: i32[])\n"
                    "    group_id 0 1 add num_groups 0 eq  if  $flag 0 1i32 atomic_store  end\n"
                    "    local_id 0 0 eq  if\n"
                    "        loop  $flag 0 atomic_load 0i32 ne  break_if  1000 sleep  end\n"
                    "    end\n"
                    "    barrier\n"
                    "end\n");
    expect_deadlock(kernel, kernel_execute(kernel, in_groups(MANY_GROUPS, GROUP)), 4);
    finish(kernel, 0);
}

/* A unit may let the holder run on, but it may not hang. */
static void for_a_lock_in_the_same_group(void) {
    kernel_instance *kernel =
        make_waiter("kernel waits(flag: i32[])\n"
                    "    loop  $flag 0 0i32 1i32 atomic_cas acquire  0i32 eq  break_if  end\n"
                    "    $flag 0 0i32 atomic_store\n"
                    "end\n");
    kernel_status status = kernel_execute(kernel, in_groups(1, GROUP));
    if (status == KERNEL_OK)
        EXPECT_INT(flag, 0);
    else
        expect_deadlock(kernel, status, 2);
    finish(kernel, 0);
}

static void dawdle(void) {
    sleep_microseconds(LONG_WAIT_MICROSECONDS);
}

static void for_a_slow_group(void) {
    setenv("KERNELCAST_THREADS", "3", true);
    kernel_instance *kernel =
        make_waiter("host dawdle()\n"
                    "kernel waits(flag: i32[])\n"
                    "    global_id 0 0 eq  if  call dawdle  $flag 0 1i32 atomic_store  end\n"
                    "    group_id 0 0 eq  if  return  end\n"
                    "    loop  $flag 0 atomic_load 0i32 ne  break_if  100000 sleep  end\n"
                    "end\n");
    EXPECT_OK(kernel_bind_function(kernel, "dawdle", dawdle, KERNEL_ANY_THREAD));
    EXPECT_RUNS(kernel, in_groups(100, GROUP));
    kernel_free(kernel);
}

static int64_t letter;

static void *answer_slowly(void *unused) {
    while (flag == 0)
        sleep_microseconds(1000);
    dawdle();
    letter = 42;
    flag = 2;
    return unused;
}

static void for_the_host(void) {
    kernel_instance *kernel = make_waiter(
        "kernel waits(flag: i32[], letter: i64[], out: i64[])\n"
        "    $flag 0 1i32 atomic_max relaxed system  drop\n"
        "    loop  $flag 0 atomic_load acquire system 2i32 eq  break_if  100000 sleep  end\n"
        "    $out global_id 0  $letter 0 load  store\n"
        "end\n");
    int64_t out[3 * GROUP] = {0};
    bind_1d(kernel, "letter", KERNEL_I64, &letter, 1);
    bind_1d(kernel, "out", KERNEL_I64, out, COUNT(out));
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, answer_slowly, NULL) == 0);
    EXPECT_RUNS(kernel, in_groups(3, GROUP));
    pthread_join(thread, NULL);
    for (size_t i = 0; i < COUNT(out); i++)
        EXPECT_INT(out[i], 42);
    kernel_free(kernel);
}

/* Each takes over two seconds, so they run side by side. A device spins all the while, and is
 * given two of them. */
static void long_waits(void) {
    enum { POOL_ONLY = 3 };
    static void (*const waits[])(void) = {for_a_later_group, for_a_lock_in_the_same_group,
                                          for_nobody, for_a_slow_group, for_the_host};
    size_t count = COUNT(waits) - (testing_device() ? POOL_ONLY : 0);
    pid_t children[COUNT(waits)];
    for (size_t i = 0; i < count; i++)
        children[i] = start_child(waits[i]);
    for (size_t i = 0; i < count; i++)
        EXPECT_CHILD(children[i]);
}

static bool cancel_at_third_poll(void *polls, double done) {
    (void)done;
    return ++*(int *)polls < 3;
}

CHILD_TEST(a_cancel_ends_it) {
    static const char *const texts[] = {
        "kernel waits(flag: i32[])  loop  $flag 0 atomic_load 0i32 ne break_if  end  end",
        "kernel waits(flag: i32[])\n"
        "    loop  $flag 0 atomic_load relaxed system 0i32 ne break_if  0x7fffffffffffffff sleep  "
        "end\n"
        "end",
        "kernel waits(flag: i32[])\n"
        "    loop  barrier  $flag 0 atomic_load acquire system 0i32 ne vote_any break_if  end\n"
        "end",
        "kernel waits(flag: i32[])  loop  barrier  $flag 0 load 0i32 ne break_if  end  end",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        int polls = 0;
        flag = 0;
        kernel_instance *kernel = make_waiter(texts[i]);
        kernel_set_poll(kernel, cancel_at_third_poll, &polls);
        EXPECT_ERROR(kernel_execute(kernel, in_groups(100, GROUP)), KERNEL_ERROR_CANCELLED,
                     "'waits' was cancelled");
        EXPECT(ran_on(kernel, unit_under_test()));
        kernel_set_poll(kernel, NULL, NULL);
        finish(kernel, 1);
    }
}

/* A device stops only between slices. */
int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(long_waits), TEST(a_cancel_ends_it)};
    return run_tests(tests, COUNT(tests) - testing_device(), argc, argv);
}
