/* Starting threads, and making them wait. */
#include "support/thread.h"

#include "support/clock.h"

#include <signal.h>

/* A thread inherits its creator's signal mask, so the mask is set around its creation. */
bool thread_start(const char *name, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* A fault in a host function still belongs to the host's handler. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);

    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(&thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    return started;
}

bool thread_keep_spinning(int64_t deadline) {
    for (int i = 0; i < 4; i++)
#if defined(__x86_64__)
        __builtin_ia32_pause();
#else
        __asm__ volatile("yield");
#endif
    return clock_now() < deadline;
}

bool thread_sleep(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline) {
    struct timespec until = {deadline / SECOND, deadline % SECOND};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) == 0;
}
