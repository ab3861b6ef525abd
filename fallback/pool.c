/* Workers start on first need, spin briefly between jobs, and then sleep. One lock guards the list
 * of open jobs; it is taken a few times per job, never per piece of work. */
#include "fallback/pool.h"

#include "fallback/processors.h"
#include "support/clock.h"
#include "support/thread.h"

#include <pthread.h>

enum { SPIN_TIME = 100 * MICROSECOND };

typedef struct pool_state {
    pthread_mutex_t lock;
    pthread_cond_t job_opened, job_deserted, given_back;
    _Atomic(pool_job *) jobs; /* changed under the lock; spinning workers peek without it */
    int workers;
    atomic_int size, numbered;
    atomic_bool lent; /* changed under the lock */
} pool_state;

#define EMPTY_POOL                                  \
    {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, \
     .job_opened = PTHREAD_COND_INITIALIZER,        \
     .job_deserted = PTHREAD_COND_INITIALIZER,      \
     .given_back = PTHREAD_COND_INITIALIZER}

static pool_state pool = EMPTY_POOL;

_Thread_local void *pool_patron;

/* A child of fork has none of the workers, nor the threads that owned the jobs. */
static void start_afresh(void) {
    pool = (pool_state)EMPTY_POOL;
}

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, start_afresh);
}

int pool_size(void) {
    if (!pool.size)
        pool.size = processors_usable();
    return pool.size;
}

void pool_lend_processor(bool lent) {
    pthread_mutex_lock(&pool.lock);
    pool.lent = lent;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_signal(&pool.given_back);
}

bool pool_has_lent(int worker) {
    /* Relaxed: without the lock it is only a hint. */
    return worker == 1 && atomic_load_explicit(&pool.lent, memory_order_relaxed);
}

static void close_job(pool_job *job) {
    if (pool.jobs == job)
        pool.jobs = job->next;
    for (pool_job *before = pool.jobs; before; before = before->next)
        if (before->next == job)
            before->next = job->next;
}

/* Waits for an open job, and joins the one that has the fewest helpers. */
static pool_job *join_job(void) {
    /* Relaxed: the peek is a hint, and the lock below does the ordering. */
    int64_t deadline = clock_now() + SPIN_TIME;
    while (!atomic_load_explicit(&pool.jobs, memory_order_relaxed) &&
           thread_keep_spinning(deadline))
        continue;

    pthread_mutex_lock(&pool.lock);
    if (!pool.jobs && clock_now() >= deadline)
        pthread_cond_wait(&pool.job_opened, &pool.lock);
    pool_job *chosen = pool.jobs;
    for (pool_job *job = chosen; job; job = job->next)
        if (job->helpers < chosen->helpers)
            chosen = job;
    if (chosen)
        chosen->helpers++;
    pthread_mutex_unlock(&pool.lock);
    return chosen;
}

static void leave_job(pool_job *job, int number) {
    pthread_mutex_lock(&pool.lock);
    if (!pool_has_lent(number))
        close_job(job); /* it has no work left */
    /* Release: publishes this thread's work to the owner, who may then free the job at once. */
    bool last = atomic_fetch_sub_explicit(&job->helpers, 1, memory_order_release) == 1;
    if (last)
        pthread_cond_broadcast(&pool.job_deserted);
    while (pool_has_lent(number))
        pthread_cond_wait(&pool.given_back, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

static void *worker(void *unused) {
    int number = ++pool.numbered;
    processors_unpin();
    for (;;) {
        pool_job *job = join_job();
        if (job) {
            pool_patron = job->patron;
            job->work(job, number);
            leave_job(job, number);
        }
    }
    return unused;
}

void pool_share(pool_job *job) {
    int wanted = pool_size() - 1;
    job->patron = pool_patron;
    pthread_mutex_lock(&pool.lock);
    job->next = pool.jobs;
    pool.jobs = job;
    while (pool.workers < wanted && thread_start("kernelcast", worker, NULL))
        pool.workers++;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.job_opened);
}

static bool is_deserted(pool_job *job) {
    /* Acquire: pairs with the release in leave_job. */
    return atomic_load_explicit(&job->helpers, memory_order_acquire) == 0;
}

bool pool_finish(pool_job *job, int64_t timeout) {
    pthread_mutex_lock(&pool.lock);
    close_job(job);
    pthread_mutex_unlock(&pool.lock);

    int64_t now = clock_now();
    while (!is_deserted(job) && thread_keep_spinning(now + SPIN_TIME))
        continue;
    if (is_deserted(job))
        return true;

    pthread_mutex_lock(&pool.lock);
    while (!is_deserted(job) && thread_sleep(&pool.job_deserted, &pool.lock, now + timeout))
        continue;
    pthread_mutex_unlock(&pool.lock);
    return is_deserted(job);
}
