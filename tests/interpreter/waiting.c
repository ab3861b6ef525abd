/* When vm_wait declares a deadlock. One thread plays several, and the linker lends it the clock. */
#include "support/clock.h"
#include "tests/harness.h"
#include "vm/wait.h"

static int64_t now;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's name
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

enum { TICK = 50 * MILLISECOND, TICKS_A_SECOND = SECOND / TICK, THREADS = 100 };

typedef struct pool {
    vm_launch launch;
    vm_waiter waiters[THREADS];
    uint64_t trips[THREADS];
} pool;

/* The first `count` threads wait for some ticks. False if the launch has stopped. */
static bool wait_for(pool *p, int count, int ticks) {
    static const vm_trap trap = {.site = {.fault = VM_FAULT_DEADLOCK, .line = 7}};
    while (ticks-- > 0) {
        now += TICK;
        for (int t = 0; t < count; t++)
            vm_wait(&p->launch, &p->waiters[t], p->trips[t] += VM_TRIPS_PER_WAIT, &trap);
    }
    return !vm_stopped(&p->launch);
}

static void all_waiting_for_two_seconds_is_a_deadlock(void) {
    for (int threads = 1; threads <= 3; threads++) {
        pool p = {.launch.running = threads};
        EXPECT(wait_for(&p, threads, 2 * TICKS_A_SECOND));
        EXPECT(!wait_for(&p, threads, TICKS_A_SECOND / 2));
        EXPECT_INT(p.launch.status, KERNEL_ERROR_DEADLOCK);
        EXPECT_INT(p.launch.trap.site.line, 7);
    }
}

static void a_thread_that_stops_answering_may_be_at_work(void) {
    pool p = {.launch.running = 3};
    EXPECT(wait_for(&p, 3, 3 * TICKS_A_SECOND / 2));
    EXPECT(wait_for(&p, 2, 60 * TICKS_A_SECOND));
    p.launch.running = 2;
    EXPECT(wait_for(&p, 2, 3 * TICKS_A_SECOND / 2));
    EXPECT(!wait_for(&p, 2, TICKS_A_SECOND));
}

static void each_new_wait_starts_the_time_again(void) {
    pool p = {.launch.running = 2};
    for (int second = 0; second < 10; second++) {
        p.trips[1] = 0;
        EXPECT(wait_for(&p, 2, TICKS_A_SECOND));
    }
}

static void threads_that_leave_do_not_answer_for_one_that_works(void) {
    pool p = {.launch.running = THREADS};
    for (; p.launch.running > 1; p.launch.running--)
        EXPECT(wait_for(&p, p.launch.running - 1, 1));
}

static void time_in_a_stopped_process_does_not_count(void) {
    pool p = {.launch.running = 1};
    for (int stops = 0; stops < 5; stops++) {
        EXPECT(wait_for(&p, 1, 3));
        now += 60 * (int64_t)SECOND;
    }
}

TEST_MAIN(TEST(all_waiting_for_two_seconds_is_a_deadlock),
          TEST(a_thread_that_stops_answering_may_be_at_work),
          TEST(each_new_wait_starts_the_time_again),
          TEST(threads_that_leave_do_not_answer_for_one_that_works),
          TEST(time_in_a_stopped_process_does_not_count))
