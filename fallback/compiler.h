/* The right to be inside LLVM, which one thread holds at a time. Both fork and exit wait for it,
 * since neither survives a compile in progress. */
#ifndef FALLBACK_COMPILER_H
#define FALLBACK_COMPILER_H

#include "kernelcast.h"

/* Waits for the right. Fails, with KERNEL_ERROR_UNIT, once the process has begun to exit. */
kernel_status compiler_enter(void);
void compiler_leave(void);

/* Runs a task on a background thread that holds the right. False, at once, if that is not possible
 * just now. */
bool compiler_try_in_background(void (*task)(void *context), void *context);

/* Makes exit() on the calling thread wait for a compile before any static destructor runs. */
void compiler_guard_thread(void);

/* Makes exit() on any thread wait before the destructors registered so far, such as LLVM's. */
void compiler_guard_process(void);

/* Fails, with KERNEL_ERROR_UNIT, if exit() is waiting, since those destructors may have run. */
kernel_status compiler_check_open(void);

#endif
