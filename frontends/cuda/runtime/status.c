/* Starting the runtime, the last error, and the fault. */
#include "frontends/cuda/runtime/status.h"

#include "frontends/cuda/image.h"
#include "frontends/cuda/runtime/errors.h"
#include "frontends/cuda/runtime/units.h"
#include "support/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

_Thread_local cudaError_t cuda_last_error;
_Thread_local bool cuda_in_callback, cuda_in_driver, cuda_is_active_here;
atomic_bool cuda_is_active;

/* ---- Ending ---- */

static _Thread_local bool is_ending;

static void note_end(void *unused) {
    (void)unused;
    is_ending = true;
}

/* A thread's own destructors are the first thing that exit() runs. */
__attribute__((constructor)) static void watch_thread(void) {
    static _Thread_local bool is_watched;
    if (!is_watched)
        is_watched = thread_atexit(note_end, NULL, &cuda_is_active) == 0;
}

bool cuda_is_ending(void) {
    return is_ending;
}

/* ---- Starting ---- */

static cudaError_t start_error;
static atomic_bool has_started;

/* The child has neither the queue's thread nor a driver that it could use. CUDA refuses it too. */
static void refuse_child(void) {
    start_error = cudaErrorInitializationError;
}

/* A unit that there is no memory to open now is tried again by the first launch. */
static void start(void) {
    kernel_status status = cuda_choose_units();
    if (status && status != KERNEL_ERROR_MEMORY) {
        fprintf(stderr, "kernelcast: %s\n", kernel_last_error()->message);
        start_error = cudaErrorNoDevice;
    }
    pthread_atfork(NULL, NULL, refuse_child);
    has_started = true;
}

bool cuda_has_started(void) {
    return has_started;
}

bool cuda_has_forked(void) {
    return start_error == cudaErrorInitializationError;
}

cudaError_t cuda_usable(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    watch_thread();
    if (!cuda_in_driver && !cuda_is_active_here)
        cuda_is_active = cuda_is_active_here = true;
    return cuda_in_callback ? cudaErrorNotPermitted : start_error;
}

cudaError_t cuda_ready(void) {
    cudaError_t error = cuda_usable();
    return error ? error : cuda_deliver_fault();
}

/* ---- The fault ---- */

/* Only jobs change it, and they take turns. Storing `error` publishes the text. */
static struct {
    _Atomic cudaError_t error;
    atomic_bool delivered;
    char text[sizeof((kernel_error){0}).message + 128];
} fault;

static cudaError_t classify(const kernel_error *failure) {
    switch (failure->status) {
    case KERNEL_ERROR_INDEX: return cudaErrorIllegalAddress;
    case KERNEL_ERROR_ASSERT:
        return strstr(failure->message, CUDA_BAD_POINTER) ? cudaErrorIllegalAddress
               : strstr(failure->message, CUDA_TRAP)      ? cudaErrorLaunchFailure
                                                          : cudaErrorAssert;
    case KERNEL_ERROR_MEMORY: return cudaErrorLaunchOutOfResources;
    case KERNEL_ERROR_DEADLOCK: return cudaErrorLaunchTimeout;
    default: return cudaErrorLaunchFailure;
    }
}

/* It is shown because most programs test no result, and would go on to print a wrong answer. */
static void raise_as(cudaError_t error, const char *message) {
    if (fault.error)
        return;
    snprintf(fault.text, sizeof fault.text, "%s: %s", cuda_describe(error)->text, message);
    fprintf(stderr, "kernelcast: %s\n", fault.text);
    fault.error = error;
}

void cuda_raise_fault(void) {
    raise_as(classify(kernel_last_error()), kernel_last_error()->message);
}

kernel_status cuda_raise_lack_of_memory(void) {
    raise_as(cudaErrorLaunchOutOfResources, "out of memory");
    return KERNEL_ERROR_MEMORY;
}

void cuda_clear_fault(void) {
    fault.error = cudaSuccess;
    fault.delivered = false;
}

cudaError_t cuda_peek_fault(void) {
    return fault.error;
}

cudaError_t cuda_deliver_fault(void) {
    cudaError_t error = fault.error;
    if (error)
        fault.delivered = true;
    return error;
}

/* ---- The last error ---- */

cudaError_t cuda_note(cudaError_t result) {
    if (result && result != cudaErrorNotReady)
        cuda_last_error = result;
    return result;
}

cudaError_t cudaPeekAtLastError(void) {
    return cuda_last_error || !fault.delivered ? cuda_last_error : fault.error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    cuda_last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
    return cuda_describe(error)->name;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error && error == fault.error ? fault.text : cuda_describe(error)->text;
}
