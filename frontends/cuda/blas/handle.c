/* Handles, their settings, and the words for statuses. */
#include "frontends/cuda/blas/handle.h"

#include "cuda_runtime_api.h"

#include <stdbool.h>
#include <stdlib.h>

typedef struct status_words {
    const char *name, *meaning;
} status_words;

static status_words words_for(cublasStatus_t status) {
#define ROW(name, meaning) [CUBLAS_STATUS_##name] = {"CUBLAS_STATUS_" #name, meaning}
    static const status_words rows[] = {
        ROW(SUCCESS, "success"),
        ROW(NOT_INITIALIZED, "there is no handle, or no unit to make one for"),
        ROW(ALLOC_FAILED, "out of memory"),
        ROW(INVALID_VALUE, "an argument is wrong, or an operand is not within an allocation"),
        ROW(ARCH_MISMATCH, "the device lacks a feature"),
        ROW(MAPPING_ERROR, "a copy to or from the device failed"),
        ROW(EXECUTION_FAILED, "the routine, or work before it, failed to run"),
        ROW(INTERNAL_ERROR, "a fault within the library"),
        ROW(NOT_SUPPORTED, "the library cannot do that"),
        ROW(LICENSE_ERROR, "a licence is missing"),
    };
#undef ROW
    return (size_t)status < sizeof rows / sizeof *rows && rows[status].name
               ? rows[status]
               : (status_words){"unknown status", "unknown status"};
}

const char *cublasGetStatusName(cublasStatus_t status) {
    return words_for(status).name;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return words_for(status).meaning;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (!handle)
        return CUBLAS_STATUS_INVALID_VALUE;
    *handle = NULL;
    if (cudaFree(NULL)) /* which starts the runtime */
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = calloc(1, sizeof **handle);
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

/* Programs count on its wait. A failure that it meets remains the runtime's last error. */
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    cudaDeviceSynchronize();
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t check(cublasHandle_t handle, bool valid) {
    return !handle  ? CUBLAS_STATUS_NOT_INITIALIZED
           : !valid ? CUBLAS_STATUS_INVALID_VALUE
                    : CUBLAS_STATUS_SUCCESS;
}

/* It needs no handle. */
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
    (void)handle;
    if (version)
        *version = CUBLAS_VERSION;
    return version ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    cublasStatus_t status = check(handle, true);
    if (!status)
        handle->stream = stream;
    return status;
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
    cublasStatus_t status = check(handle, stream != NULL);
    if (!status)
        *stream = handle->stream;
    return status;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    cublasStatus_t status = check(handle, (unsigned)mode <= CUBLAS_POINTER_MODE_DEVICE);
    if (!status)
        handle->pointer_mode = mode;
    return status;
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode) {
    cublasStatus_t status = check(handle, mode != NULL);
    if (!status)
        *mode = handle->pointer_mode;
    return status;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    unsigned without_flag = mode & ~(unsigned)CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    cublasStatus_t status = check(handle, without_flag <= CUBLAS_TF32_TENSOR_OP_MATH);
    if (!status)
        handle->math_mode = mode;
    return status;
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode) {
    cublasStatus_t status = check(handle, mode != NULL);
    if (!status)
        *mode = handle->math_mode;
    return status;
}
