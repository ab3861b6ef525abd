/* Whether the runtime can take a call, and how the call went.
 *
 * A fault is the failure of a job. As in CUDA it sticks: every later call gives it, until the
 * device is reset. */
#ifndef CUDA_RUNTIME_STATUS_H
#define CUDA_RUNTIME_STATUS_H

#include "cuda_runtime_api.h"
#include "kernelcast.h"

/* The body of an entry point. `result` is evaluated only if the runtime is ready. */
#define CUDA_CALL(result) (cuda_note(cuda_ready()) ? cuda_last_error : cuda_note(result))

/* The same for one that a fault does not stop. */
#define CUDA_QUERY(result) (cuda_note(cuda_usable()) ? cuda_last_error : cuda_note(result))

/* Stores a result through a pointer of the program's, which must not be NULL. */
#define CUDA_GIVE(pointer, value) \
    ((pointer) ? (*(pointer) = (value), cudaSuccess) : cudaErrorInvalidValue)

extern _Thread_local cudaError_t cuda_last_error;
extern _Thread_local bool cuda_in_callback, cuda_in_driver;

/* Whether any thread, and this one, has used the runtime API other than through the driver's. That
 * makes the primary context active, and current. */
extern _Atomic bool cuda_is_active;
extern _Thread_local bool cuda_is_active_here;

static inline cudaError_t cuda_check(bool is_valid) {
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

/* Gives the result back, and keeps it as the thread's last error if it is one. */
cudaError_t cuda_note(cudaError_t result);

/* Starts the runtime if need be. Fails without a unit, in a callback, and in a child of fork. */
cudaError_t cuda_usable(void);

/* The same, and then delivers the fault. */
cudaError_t cuda_ready(void);

bool cuda_has_started(void);
bool cuda_has_forked(void);

/* Whether this thread is in exit(), or at its own end. It is known only of the thread that loaded
 * the runtime, and of those that have made a call. */
bool cuda_is_ending(void);

/* Makes kernel_last_error() the fault, unless there is one, and shows it on standard error. */
void cuda_raise_fault(void);
void cuda_clear_fault(void);

/* The same for a job that has no memory for its own needs. It gives KERNEL_ERROR_MEMORY. */
kernel_status cuda_raise_lack_of_memory(void);

/* cudaSuccess if there is none. cudaGetLastError knows of a fault once it has been delivered. */
cudaError_t cuda_peek_fault(void);
cudaError_t cuda_deliver_fault(void);

#endif
