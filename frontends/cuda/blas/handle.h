/* What a cublasHandle_t keeps. */
#ifndef CUDA_BLAS_HANDLE_H
#define CUDA_BLAS_HANDLE_H

#include "cublas_v2.h"

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
};

#endif
