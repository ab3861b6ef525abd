/* The driver API is the runtime's calls behind a test for a current context. Every context stands
 * for the one device, and so they share its memory. */
#ifndef CUDA_RUNTIME_CONTEXTS_H
#define CUDA_RUNTIME_CONTEXTS_H

#include "cuda.h"
#include "frontends/cuda/runtime/status.h"

/* The body of an entry point that needs cuInit, or a context too. `result` is a cudaError_t, and
 * whatever gives it leaves the runtime's last error as it was. */
#define CU_CALL(result) cu_leave(cu_enter(false) ? (result) : cudaSuccess)
#define CU_CONTEXT_CALL(result) cu_leave(cu_enter(true) ? (result) : cudaSuccess)

/* If the first refuses the call, the second gives the reason. */
bool cu_enter(bool needs_context);
CUresult cu_leave(cudaError_t result);

#endif
