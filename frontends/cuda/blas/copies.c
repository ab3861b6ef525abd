/* Vectors and matrices to and from the device. A vector is a matrix of one row. */
#include "cublas_v2.h"
#include "cuda_runtime_api.h"

/* Without a stream, it waits. */
static cublasStatus_t copy(int rows, int columns, int element_size, const void *from, int from_step,
                           void *to, int to_step, enum cudaMemcpyKind kind,
                           const cudaStream_t *stream) {
    if (rows < 0 || columns < 0 || element_size <= 0 || from_step <= 0 || to_step <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!rows || !columns)
        return CUBLAS_STATUS_SUCCESS;
    if (from_step < rows || to_step < rows)
        return CUBLAS_STATUS_INVALID_VALUE;
    size_t size = (size_t)element_size, width = size * (size_t)rows, height = (size_t)columns;
    size_t to_pitch = size * (size_t)to_step, from_pitch = size * (size_t)from_step;
    cudaError_t error =
        stream ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, *stream)
               : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetVector(int n, int element_size, const void *from, int from_step, void *to,
                               int to_step) {
    return copy(1, n, element_size, from, from_step, to, to_step, cudaMemcpyHostToDevice, NULL);
}

cublasStatus_t cublasGetVector(int n, int element_size, const void *from, int from_step, void *to,
                               int to_step) {
    return copy(1, n, element_size, from, from_step, to, to_step, cudaMemcpyDeviceToHost, NULL);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int element_size, const void *from,
                               int from_step, void *to, int to_step) {
    return copy(rows, columns, element_size, from, from_step, to, to_step, cudaMemcpyHostToDevice,
                NULL);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int element_size, const void *from,
                               int from_step, void *to, int to_step) {
    return copy(rows, columns, element_size, from, from_step, to, to_step, cudaMemcpyDeviceToHost,
                NULL);
}

cublasStatus_t cublasSetVectorAsync(int n, int element_size, const void *from, int from_step,
                                    void *to, int to_step, cudaStream_t stream) {
    return copy(1, n, element_size, from, from_step, to, to_step, cudaMemcpyHostToDevice, &stream);
}

cublasStatus_t cublasGetVectorAsync(int n, int element_size, const void *from, int from_step,
                                    void *to, int to_step, cudaStream_t stream) {
    return copy(1, n, element_size, from, from_step, to, to_step, cudaMemcpyDeviceToHost, &stream);
}

cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int element_size, const void *from,
                                    int from_step, void *to, int to_step, cudaStream_t stream) {
    return copy(rows, columns, element_size, from, from_step, to, to_step, cudaMemcpyHostToDevice,
                &stream);
}

cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int element_size, const void *from,
                                    int from_step, void *to, int to_step, cudaStream_t stream) {
    return copy(rows, columns, element_size, from, from_step, to, to_step, cudaMemcpyDeviceToHost,
                &stream);
}
