/* The library's own threads. */
#ifndef SUPPORT_THREAD_H
#define SUPPORT_THREAD_H

#include <stdbool.h>

/* Starts a detached thread that leaves the host's signals to the host's threads. */
bool thread_start(const char *name, void *(*run)(void *), void *argument);

#endif
