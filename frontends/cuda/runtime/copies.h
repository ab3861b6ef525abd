/* Copies and fills are all of boxes: slices of rows of elements. */
#ifndef CUDA_RUNTIME_COPIES_H
#define CUDA_RUNTIME_COPIES_H

#include "frontends/cuda/runtime/job.h"

/* When a call's work is to be done. */
typedef struct cuda_order {
    cudaStream_t stream;
    bool wait;
} cuda_order;

#define CUDA_AT_ONCE ((cuda_order){NULL, true})
#define CUDA_IN(stream) ((cuda_order){stream, false})

/* Sets each element, of an unsigned type of up to 4 bytes. Here the width counts elements. */
cudaError_t cuda_fill(cudaPitchedPtr to, kernel_type type, uint32_t value, cudaExtent extent,
                      cuda_order order);

#endif
