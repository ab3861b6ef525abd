/* LLVM registers static destructors as it runs, so they come before any atexit handler of ours.
 * Only the exiting thread's thread-local destructors run earlier still, and the wait is there. */
#include "fallback/compiler.h"

#include "support/error.h"
#include "support/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t freed;
    bool held;
    atomic_bool exiting;
    int waiting; /* threads in line, and those that may be exiting */
    pthread_key_t ended;
    void (*task)(void *context);
    void *context;
} compiler = {.lock = PTHREAD_MUTEX_INITIALIZER, .freed = PTHREAD_COND_INITIALIZER};

static _Thread_local bool holds_right;

static void lock_when_idle(void) {
    pthread_mutex_lock(&compiler.lock);
    compiler.waiting++;
    while (compiler.held && !holds_right)
        pthread_cond_wait(&compiler.freed, &compiler.lock);
    compiler.waiting--;
}

static void unlock(void) {
    pthread_mutex_unlock(&compiler.lock);
}

static void unlock_in_child(void) {
    compiler.freed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    compiler.waiting = 0;
    unlock();
}

static void close_for_exit(void) {
    compiler.exiting = true;
    lock_when_idle();
    unlock();
}

/* Runs when a thread calls exit(), and also when it simply ends. Until it is known which, no new
 * compile starts in the background: only in the second case do the destructors of keys follow. */
static void wait_at_thread_end(void *unused) {
    (void)unused;
    lock_when_idle();
    compiler.waiting++;
    if (gettid() == getpid()) /* the main thread gets here through exit() alone */
        compiler.exiting = true;
    unlock();
    pthread_setspecific(compiler.ended, &compiler);
}

static void note_thread_ended(void *unused) {
    (void)unused;
    pthread_mutex_lock(&compiler.lock);
    compiler.waiting--;
    unlock();
}

kernel_status compiler_check_open(void) {
    return compiler.exiting ? error_set(KERNEL_ERROR_UNIT, "the process is exiting") : KERNEL_OK;
}

void compiler_guard_thread(void) {
    static _Thread_local bool guarded;
    if (!guarded)
        guarded = thread_atexit(wait_at_thread_end, NULL, &compiler) == 0;
}

void compiler_guard_process(void) {
    atexit(close_for_exit);
}

__attribute__((constructor)) static void watch_for_fork_and_exit(void) {
    pthread_key_create(&compiler.ended, note_thread_ended);
    pthread_atfork(lock_when_idle, unlock, unlock_in_child);
    compiler_guard_thread();
    compiler_guard_process();
}

kernel_status compiler_enter(void) {
    lock_when_idle();
    holds_right = compiler.held = !compiler.exiting;
    unlock();
    return holds_right ? KERNEL_OK : compiler_check_open();
}

void compiler_leave(void) {
    pthread_mutex_lock(&compiler.lock);
    holds_right = compiler.held = false;
    pthread_cond_broadcast(&compiler.freed);
    unlock();
}

static void *run_task(void *unused) {
    holds_right = true;
    compiler.task(compiler.context);
    compiler_leave();
    return unused;
}

bool compiler_try_in_background(void (*task)(void *context), void *context) {
    if (pthread_mutex_trylock(&compiler.lock))
        return false;
    bool started = !compiler.held && !compiler.waiting && !compiler.exiting;
    if (started) {
        compiler.task = task;
        compiler.context = context;
        started = compiler.held = thread_start("kernelcast-jit", run_task, NULL);
    }
    unlock();
    return started;
}
