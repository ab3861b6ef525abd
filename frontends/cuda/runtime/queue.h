/* All jobs run one at a time, in the order that they were submitted in. That satisfies every order
 * that streams and events can ask for, so each of those is no more than a ticket: the number of the
 * last job that it waits for. A kernel has the whole unit to itself anyway. */
#ifndef CUDA_RUNTIME_QUEUE_H
#define CUDA_RUNTIME_QUEUE_H

#include "frontends/cuda/runtime/job.h"

typedef uint64_t cuda_ticket; /* from 1; so 0 is always done */

typedef enum cuda_urgency {
    CUDA_LATER,   /* on the queue's thread, or on one that waits for it */
    CUDA_IF_IDLE, /* on the caller's, if nothing is ahead of it */
    CUDA_NOW,     /* on the caller's, after what is ahead of it */
} cuda_urgency;

/* Gives the job's ticket, or 0 if there was no memory or thread to queue it. A chore, which may
 * have something to free, then waits for its turn instead. */
cuda_ticket cuda_enqueue(cuda_job *job, cuda_urgency urgency);

/* The ticket of the latest job. */
cuda_ticket cuda_latest(void);

/* False where a wait for the queue would never end: in a child of fork, and in a callback or a
 * signal's handler that calls exit. */
bool cuda_may_wait(void);

bool cuda_is_done(cuda_ticket ticket);
void cuda_await(cuda_ticket ticket);

#endif
