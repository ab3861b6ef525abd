/* Starting the driver API, its contexts, and each thread's stack of them. */
#include "frontends/cuda/runtime/contexts.h"

#include "frontends/cuda/runtime/errors.h"
#include "frontends/cuda/runtime/handles.h"

#include <stdatomic.h>

struct CUctx_st {
    unsigned flags;
};

enum { DEEPEST = 64 };

static struct CUctx_st primary;
static atomic_int primary_users, created;

static _Thread_local struct {
    CUcontext stack[DEEPEST];
    int depth;
    cudaError_t refusal, saved; /* of the call in progress */
} own;

/* A call of the runtime makes the primary context current, if none is. */
static CUcontext current(void) {
    if (cuda_is_active_here && !own.depth)
        own.stack[own.depth++] = &primary;
    cuda_is_active_here = false;
    return own.depth ? own.stack[own.depth - 1] : NULL;
}

static bool exists(CUcontext context) {
    return context == &primary || cuda_handle_exists(CUDA_CONTEXT, context);
}

bool cu_enter(bool needs_context) {
    CUcontext context = current();
    own.saved = cuda_last_error;
    cuda_in_driver = true;
    own.refusal = !cuda_has_started() ? cudaErrorInitializationError
                  : !needs_context    ? cudaSuccess
                  : !context          ? cudaErrorDeviceUninitialized
                  : !exists(context)  ? cudaErrorContextIsDestroyed
                                      : cudaSuccess;
    return !own.refusal;
}

CUresult cu_leave(cudaError_t result) {
    cuda_last_error = own.saved;
    cuda_in_driver = false;
    result = own.refusal ? own.refusal : result;
    return cuda_describe(result)->driver_name ? (CUresult)result : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
    cuda_in_driver = true;
    cudaError_t error = flags ? cudaErrorInvalidValue : cuda_usable();
    cuda_in_driver = false;
    return (CUresult)error;
}

/* ---- The stack ---- */

static cudaError_t push(CUcontext context) {
    if (!exists(context))
        return cudaErrorDeviceUninitialized;
    if (own.depth == DEEPEST)
        return cudaErrorMemoryAllocation;
    own.stack[own.depth++] = context;
    return cudaSuccess;
}

static cudaError_t pop(CUcontext *context) {
    if (context)
        *context = current();
    if (!own.depth)
        return cudaErrorDeviceUninitialized;
    own.depth--;
    return cudaSuccess;
}

static cudaError_t replace(CUcontext context) {
    if (context && !exists(context))
        return cudaErrorDeviceUninitialized;
    pop(NULL);
    return context ? push(context) : cudaSuccess;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    return CU_CALL(CUDA_GIVE(context, current()));
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return CU_CALL(replace(context));
}

CUresult cuCtxPushCurrent(CUcontext context) {
    return CU_CALL(push(context));
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    return CU_CALL(pop(context));
}

CUresult cuCtxGetFlags(unsigned *flags) {
    return CU_CONTEXT_CALL(current() == &primary ? cudaGetDeviceFlags(flags)
                                                 : CUDA_GIVE(flags, current()->flags));
}

/* ---- Lifetimes ---- */

static bool is_primary_active(void) {
    return primary_users > 0 || cuda_is_active;
}

/* Memory is not known by its context, so it is freed with the last. */
static cudaError_t reset_if_unused(void) {
    return created || is_primary_active() ? cudaSuccess : cudaDeviceReset();
}

static cudaError_t create(CUcontext *context, unsigned flags, CUdevice device) {
    if (device)
        return cudaErrorInvalidDevice;
    if (!context || flags >= 2 * CU_CTX_LMEM_RESIZE_TO_MAX)
        return cudaErrorInvalidValue;
    *context = own.depth < DEEPEST ? cuda_handle_create(CUDA_CONTEXT, sizeof **context) : NULL;
    if (!*context)
        return cudaErrorMemoryAllocation;
    (*context)->flags = flags;
    created++;
    return push(*context);
}

CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
    return CU_CALL(create(context, flags, device));
}

static cudaError_t destroy(CUcontext context) {
    if (!cuda_handle_retire(CUDA_CONTEXT, context))
        return cudaErrorDeviceUninitialized;
    if (current() == context)
        pop(NULL);
    free(context);
    created--;
    return reset_if_unused();
}

CUresult cuCtxDestroy(CUcontext context) {
    return CU_CALL(destroy(context));
}

/* Evaluates `result` for the one device. */
#define PRIMARY_CALL(device, result) CU_CALL((device) ? cudaErrorInvalidDevice : (result))

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    CUresult result = PRIMARY_CALL(device, CUDA_GIVE(context, &primary));
    primary_users += !result;
    return result;
}

static cudaError_t release_primary(void) {
    if (primary_users-- > 0)
        return reset_if_unused();
    primary_users++;
    return cudaErrorDeviceUninitialized;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    return PRIMARY_CALL(device, release_primary());
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
    return PRIMARY_CALL(device, created ? cudaSuccess : cudaDeviceReset());
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    CUresult result = PRIMARY_CALL(device, CUDA_GIVE(active, is_primary_active()));
    return result ? result : CU_CALL(cudaGetDeviceFlags(flags));
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
    return PRIMARY_CALL(device, cudaSetDeviceFlags(flags));
}
