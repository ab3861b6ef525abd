/* The library's own threads. */
#ifndef SUPPORT_THREAD_H
#define SUPPORT_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts a detached thread that leaves the host's signals to the host's threads. */
bool thread_start(const char *name, void *(*run)(void *), void *argument);

/* Pauses for a moment, and says whether spinning may go on. Deadlines are by clock_now. */
bool thread_keep_spinning(int64_t deadline);

/* Waits on a condition. False once the deadline has passed. */
bool thread_sleep(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

/* The C++ ABI's way to register a thread-local destructor, which C has no syntax for. `library` is
 * any address in this one. */
int thread_atexit(void (*destructor)(void *), void *object,
                  void *library) __asm__("__cxa_thread_atexit_impl");

#endif
