/* Cancelling launches that would never end: from a thread, a signal handler and the poll callback.
 * A device stops only between slices, so items that never end are for the pool. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Items from `first` up to `last` walk a cycle until they meet `goal`, which they never do if it is
 * negative. Each item below the array's extent then adds 1 to its element. */
static const char walk_text[] = "kernel walk(a: i32[], first: i64, last: i64, goal: i64)\n"
                                "    var i: i64, at: i64\n"
                                "    global_id 0  set $i\n"
                                "    $i $first ge  $i $last lt  and  if\n"
                                "        loop\n"
                                "            $at $goal eq  break_if\n"
                                "            $at 5 mul 1 add 255 and  set $at\n"
                                "        end\n"
                                "    end\n"
                                "    $i $a extent 0 lt  if $a $i  $a $i load 1i32 add  store end\n"
                                "end\n";

typedef struct endless {
    const char *name;
    int64_t items, passes, first, last;
} endless;

static const endless launches[] = {
    {"a vast range", INT64_C(1) << 50, 1, 0, 0},
    {"countless passes", 100, INT64_C(1) << 50, 0, 0},
    {"one item, on the calling thread", 1, 1, 0, 1},
    {"every item", 100000, 1, 0, 100000},
    {"the first item of many", 4000000, 1, 0, 1},
    {"the last item of many", 4000000, 1, 3999999, 4000000},
};

typedef kernel_status canceller(kernel_instance *kernel, kernel_range range, int64_t passes);

static void check_canceller(canceller *launch_and_cancel) {
    kernel_instance *kernel = test_kernel(walk_text, unit_under_test());
    for (const endless *it = launches; it < launches + COUNT(launches); it++) {
        if (testing_device() && it->first < it->last)
            continue;
        int32_t a[4] = {0};
        bind_1d(kernel, "a", KERNEL_I32, a, COUNT(a));
        EXPECT_OK(kernel_bind_int(kernel, "first", it->first));
        EXPECT_OK(kernel_bind_int(kernel, "last", it->last));
        EXPECT_OK(kernel_bind_int(kernel, "goal", -1));
        kernel_status status = launch_and_cancel(kernel, kernel_range_1d(it->items), it->passes);
        expect(EXPECT_ERROR(status, KERNEL_ERROR_CANCELLED, "'walk' was cancelled"), it->name,
               __FILE__, __LINE__);

        EXPECT_OK(kernel_bind_int(kernel, "goal", 200));
        EXPECT(increments(kernel, 1000));
        EXPECT(ran_on(kernel, unit_under_test()));
    }
    kernel_free(kernel);
}

static kernel_instance *_Atomic target;
static pthread_t caller;

static void cancel_target(int signal) {
    (void)signal;
    kernel_instance *kernel = target;
    if (kernel)
        kernel_cancel(kernel);
}

/* A cancel does nothing before the launch has begun, so this repeats it. */
static void *keep_cancelling(void *by_signal) {
    for (sleep_microseconds(10000); target; sleep_microseconds(10000)) {
        if (*(bool *)by_signal)
            pthread_kill(caller, SIGINT);
        else
            cancel_target(0);
    }
    return NULL;
}

static kernel_status launch_beside_thread(kernel_instance *kernel, kernel_range range,
                                          int64_t passes, bool by_signal) {
    pthread_t thread;
    target = kernel;
    caller = pthread_self();
    REQUIRE(pthread_create(&thread, NULL, keep_cancelling, &by_signal) == 0);
    kernel_status status = kernel_execute_passes(kernel, range, passes);
    target = NULL;
    pthread_join(thread, NULL);
    return status;
}

static kernel_status cancel_by_thread(kernel_instance *kernel, kernel_range range, int64_t passes) {
    return launch_beside_thread(kernel, range, passes, false);
}

static kernel_status cancel_by_signal(kernel_instance *kernel, kernel_range range, int64_t passes) {
    return launch_beside_thread(kernel, range, passes, true);
}

typedef struct progress {
    int polls;
    double done;
    bool orderly;
} progress;

enum { PATIENCE = 3 };

static bool lose_patience(void *user, double done) {
    progress *seen = user;
    seen->orderly &= pthread_equal(pthread_self(), caller) && done >= seen->done && done <= 1;
    seen->done = done;
    return ++seen->polls < PATIENCE;
}

static kernel_status cancel_by_poll(kernel_instance *kernel, kernel_range range, int64_t passes) {
    progress seen = {.orderly = true};
    caller = pthread_self();
    kernel_set_poll(kernel, lose_patience, &seen);
    kernel_status status = kernel_execute_passes(kernel, range, passes);
    kernel_set_poll(kernel, NULL, NULL);
    EXPECT_INT(seen.polls, PATIENCE);
    EXPECT(seen.orderly);
    return status;
}

static void from_another_thread(void) {
    check_canceller(cancel_by_thread);
}

static void from_a_signal_handler(void) {
    REQUIRE(sigaction(SIGINT, &(struct sigaction){.sa_handler = cancel_target}, NULL) == 0);
    check_canceller(cancel_by_signal);
    signal(SIGINT, SIG_DFL);
}

static void from_the_poll_callback(void) {
    check_canceller(cancel_by_poll);
}

/* An optimiser may not drop these loops, nor leave the polling out of any. */
static void every_shape_of_loop(void) {
    static const char *const texts[] = {
        "kernel empty()  loop end  end",
        "function spin()  loop end  end\n"
        "kernel inside_a_call()  global_id 0 5 eq  if call spin end  end",
        "kernel counted()\n"
        "    var k: i64, x: f64\n"
        "    loop  $k 0x4000000000000000 ge break_if  $x 1.0 add set $x  $k 1 add set $k  end\n"
        "    $x 0.0 gt  assert \"counted\"\n"
        "end",
        "kernel short_loops_nested()\n"
        "    var i: u8, j: u8, k: u8, l: u8, m: u8, n: u8, x: f64\n"
        "    loop loop loop loop loop loop\n"
        "        $x 1.0 add set $x\n"
        "        $n 1u8 add dup set $n 0u8 eq break_if end\n"
        "        $m 1u8 add dup set $m 0u8 eq break_if end\n"
        "        $l 1u8 add dup set $l 0u8 eq break_if end\n"
        "        $k 1u8 add dup set $k 0u8 eq break_if end\n"
        "        $j 1u8 add dup set $j 0u8 eq break_if end\n"
        "        $i 1u8 add dup set $i 0u8 eq break_if end\n"
        "    $x 0.0 gt  assert \"counted\"\n"
        "end",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        kernel_instance *kernel = test_kernel(texts[i], unit_under_test());
        EXPECT_ERROR(cancel_by_poll(kernel, kernel_range_1d(8), 1), KERNEL_ERROR_CANCELLED, "");
        EXPECT(ran_on(kernel, unit_under_test()));
        kernel_free(kernel);
    }
}

static void recursion_without_a_loop(void) {
    static const char text[] = "function fan(n: i64)\n"
                               "    $n 0 gt  if  $n 1 sub call fan  $n 1 sub call fan  end\n"
                               "end\n"
                               "kernel branching()  100 call fan  end\n";
    kernel_instance *kernel = test_kernel(text, "cpu");
    EXPECT_ERROR(cancel_by_poll(kernel, kernel_range_1d(1), 1), KERNEL_ERROR_CANCELLED, "");
    kernel_free(kernel);
}

static void between_launches_it_does_nothing(void) {
    kernel_instance *kernel = test_kernel(increment_text, unit_under_test());
    for (int i = 0; i < 2; i++) {
        kernel_cancel(kernel);
        EXPECT(increments(kernel, 1000));
    }
    kernel_free(kernel);
}

int main(int argc, char **argv) {
    enum { POOL_ONLY = 2 };
    static const test_case tests[] = {
        TEST(from_another_thread),    TEST(from_a_signal_handler),
        TEST(from_the_poll_callback), TEST(between_launches_it_does_nothing),
        TEST(every_shape_of_loop),    TEST(recursion_without_a_loop),
    };
    return run_tests(tests, COUNT(tests) - (testing_device() ? POOL_ONLY : 0), argc, argv);
}
