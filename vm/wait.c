/* Waits, and the discovery that none of them can end.
 *
 * Nobody is told when a thread leaves its loop, so threads prove that they are still waiting, by
 * answering roll calls. A call is complete once every running thread has answered, and the next one
 * has the next number. A thread that is busy or descheduled holds the call up. One that is new to
 * its loop, or a change in the threads, skips a number. So while the numbers run on unbroken, all
 * threads keep polling, and none is left to write what they wait for. */
#include "vm/wait.h"

#include "support/clock.h"
#include "support/integer.h"

#include <sched.h>

enum {
    SHORTEST_REST = 50 * MICROSECOND, /* the system's timers manage no less */
    ANSWER_INTERVAL = 10 * MILLISECOND,
    LONGEST_CREDIT = 100 * MILLISECOND, /* for one call, as a stopped process is not waiting */
    PATIENCE = 2 * SECOND,
};

static void rest(int64_t nanoseconds) {
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

/* Answers the current call, unless this thread already has. */
static void answer(vm_launch *launch, vm_waiter *waiter, int64_t now) {
    vm_roll_call seen = launch->roll_call, next;
    uint32_t number;
    do {
        uint16_t running = (uint16_t)launch->running;
        bool disturbed = !waiter->answered || seen.running != running;
        if (!disturbed && seen.number == waiter->number)
            return;
        next = disturbed ? (vm_roll_call){.number = seen.number + 2, .running = running} : seen;
        number = next.number;
        if (++next.answers >= running)
            next = (vm_roll_call){.number = number + 1, .running = running};
    } while (!atomic_compare_exchange_weak(&launch->roll_call, &seen, next));

    bool unbroken = waiter->answered && number == waiter->number + 1;
    waiter->stalled = unbroken ? waiter->stalled + least(now - waiter->since, LONGEST_CREDIT) : 0;
    waiter->since = now;
    waiter->number = number;
    waiter->answered = true;
}

bool vm_wait(vm_launch *launch, vm_waiter *waiter, uint64_t trips, const vm_trap *trap) {
    int64_t now = clock_now();
    if (trips <= VM_TRIPS_PER_WAIT)
        *waiter = (vm_waiter){.since = now};
    if (now - waiter->since >= ANSWER_INTERVAL)
        answer(launch, waiter, now);
    if (waiter->stalled >= PATIENCE)
        vm_raise(launch, trap);
    else if (waiter->answered)
        rest(SHORTEST_REST);
    else
        sched_yield();
    return vm_poll(launch);
}

bool vm_sleep(vm_launch *launch, int64_t nanoseconds) {
    if (nanoseconds < SHORTEST_REST)
        return !vm_stopped(launch);
    rest(least(nanoseconds, MILLISECOND));
    return vm_poll(launch);
}
