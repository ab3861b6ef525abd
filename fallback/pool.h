/* The process's worker threads. They know nothing of kernels: a job is a function that any number
 * of threads may be inside, each taking pieces of the work and returning when none are left. */
#ifndef FALLBACK_POOL_H
#define FALLBACK_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct pool_job {
    void (*work)(struct pool_job *job, int worker); /* each has its own number, from 1 */
    /* The pool's own; zero at first: */
    struct pool_job *next;
    atomic_int helpers;
    void *patron;
} pool_job;

/* On whose behalf this thread works, or NULL. A worker takes it from the owner of its job. */
extern _Thread_local void *pool_patron;

/* The threads that work on a job, its owner included. */
int pool_size(void);

/* Invites the workers into a job, while the caller works on it too. None may come. */
void pool_share(pool_job *job);

/* While a processor is lent to other work, one worker keeps out of jobs. A job that finds that its
 * worker is that one should return, with its work left for the rest. */
void pool_lend_processor(bool lent);
bool pool_has_lent(int worker);

/* Withdraws the invitation, and waits up to `timeout` nanoseconds for the workers to leave. Once it
 * has returned true, all that they wrote is visible and the job may be freed. */
bool pool_finish(pool_job *job, int64_t timeout);

#endif
