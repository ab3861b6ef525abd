/* The queue of jobs, and its thread. Whoever holds the ticket after `done` has the turn. */
#include "frontends/cuda/runtime/queue.h"

#include "frontends/cuda/runtime/status.h"
#include "support/thread.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A thread that is this far ahead waits, so that memory is bounded. */
enum { DEPTH = 1024 };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t finished; /* a job has */
    pthread_cond_t due;      /* the next job is for the queue's thread */
    cuda_ticket issued, done;
    cuda_job *waiting[DEPTH]; /* by ticket; NULL for a job that its own thread will run */
    bool has_thread;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .finished = PTHREAD_COND_INITIALIZER,
           .due = PTHREAD_COND_INITIALIZER};

/* Whether this thread may hold a ticket. */
static _Thread_local bool is_in_line;

/* ---- Under the lock ---- */

static cuda_job **next_slot(void) {
    return &queue.waiting[(queue.done + 1) % DEPTH];
}

static void take_turn(cuda_job *job) {
    pthread_mutex_unlock(&queue.lock);
    cuda_in_callback = job->kind == CUDA_JOB_CALLBACK;
    if ((job->kind != CUDA_JOB_WORK || !cuda_peek_fault()) && job->run(job))
        cuda_raise_fault();
    cuda_in_callback = false;
    pthread_mutex_lock(&queue.lock);
    queue.done++;
    pthread_cond_broadcast(&queue.finished);
    if (*next_slot())
        pthread_cond_signal(&queue.due);
}

static void run_next(void) {
    cuda_job *job = *next_slot();
    *next_slot() = NULL;
    take_turn(job);
    free(job);
}

/* A thread that waits does the work itself if it can, which is quicker than waking another. */
static void await(cuda_ticket ticket) {
    while (queue.done < ticket) {
        if (*next_slot() && (*next_slot())->kind != CUDA_JOB_CALLBACK)
            run_next();
        else
            pthread_cond_wait(&queue.finished, &queue.lock);
    }
}

static void *serve(void *unused) {
    is_in_line = true;
    pthread_mutex_lock(&queue.lock);
    for (;;) {
        while (!*next_slot())
            pthread_cond_wait(&queue.due, &queue.lock);
        run_next();
    }
    return unused;
}

static cuda_ticket leave_for_thread(const cuda_job *job) {
    if (!queue.has_thread)
        queue.has_thread = thread_start("kernelcast-cuda", serve, NULL);
    cuda_job *copy = queue.has_thread ? malloc(job->size) : NULL;
    if (!copy)
        return 0;
    queue.waiting[++queue.issued % DEPTH] = memcpy(copy, job, job->size);
    if (*next_slot())
        pthread_cond_signal(&queue.due);
    return queue.issued;
}

static cuda_ticket run_here(cuda_job *job) {
    cuda_ticket ticket = ++queue.issued;
    await(ticket - 1);
    take_turn(job);
    return ticket;
}

/* ---- Taking the lock ---- */

cuda_ticket cuda_enqueue(cuda_job *job, cuda_urgency urgency) {
    is_in_line = true;
    pthread_mutex_lock(&queue.lock);
    while (queue.issued - queue.done >= DEPTH - 1)
        await(queue.done + 1);
    bool is_here = urgency == CUDA_NOW || (urgency == CUDA_IF_IDLE && queue.issued == queue.done);
    cuda_ticket ticket = is_here ? run_here(job) : leave_for_thread(job);
    if (!ticket && job->kind == CUDA_JOB_CHORE)
        ticket = run_here(job);
    pthread_mutex_unlock(&queue.lock);
    is_in_line = false;
    return ticket;
}

cuda_ticket cuda_latest(void) {
    pthread_mutex_lock(&queue.lock);
    cuda_ticket ticket = queue.issued;
    pthread_mutex_unlock(&queue.lock);
    return ticket;
}

bool cuda_is_done(cuda_ticket ticket) {
    pthread_mutex_lock(&queue.lock);
    bool is_done = queue.done >= ticket;
    pthread_mutex_unlock(&queue.lock);
    return is_done;
}

void cuda_await(cuda_ticket ticket) {
    is_in_line = true;
    pthread_mutex_lock(&queue.lock);
    await(ticket);
    pthread_mutex_unlock(&queue.lock);
    is_in_line = false;
}

/* ---- Exit ---- */

bool cuda_may_wait(void) {
    return !is_in_line && !cuda_has_forked();
}

static void drain(void *unused) {
    (void)unused;
    if (cuda_may_wait())
        cuda_await(cuda_latest());
}

/* Kernelcast closes its compilers in a thread-local destructor, which runs before any handler of
 * atexit. This one is registered later, and so runs earlier still. */
__attribute__((constructor)) static void drain_at_exit(void) {
    if (gettid() == getpid())
        thread_atexit(drain, NULL, &queue);
}
