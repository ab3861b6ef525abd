/* Work-items that wait on memory. */
#ifndef VM_WAIT_H
#define VM_WAIT_H

#include "vm/launch.h"

enum { VM_TRIPS_PER_WAIT = 64 };

/* One thread's record of the loop that it is waiting in. It starts zeroed. */
typedef struct vm_waiter {
    int64_t since;   /* when it began to wait, or last answered a roll call */
    int64_t stalled; /* for how long it knows that all threads have been waiting */
    uint32_t number; /* of that call */
    bool answered;
} vm_waiter;

/* A loop that `waits` calls this whenever its trips since entry reach a multiple of
 * VM_TRIPS_PER_WAIT. It lets other threads run, polls, and raises `trap` once no running thread of
 * the launch does anything but wait. False if the launch has stopped. */
bool vm_wait(vm_launch *launch, vm_waiter *waiter, uint64_t trips, const vm_trap *trap);

/* The `sleep` opcode, for a whole batch. It rests for a millisecond at most, and polls if it rests.
 * False if the launch has stopped. */
bool vm_sleep(vm_launch *launch, int64_t nanoseconds);

#endif
