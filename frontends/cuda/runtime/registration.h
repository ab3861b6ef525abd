/* The calls that clang writes into a CUDA source's object, and that no header declares. */
#ifndef CUDA_RUNTIME_REGISTRATION_H
#define CUDA_RUNTIME_REGISTRATION_H

#include "cuda_runtime_api.h"
#include "kernelcast.h"

typedef struct cuda_wrapper {
    int magic, version;
    const void *image, *unused;
} cuda_wrapper;

KERNEL_API void *__cudaRegisterFatBinary(const cuda_wrapper *wrapper);
KERNEL_API void __cudaRegisterFatBinaryEnd(void *handle);
KERNEL_API void __cudaUnregisterFatBinary(void *handle);

/* They are passed more arguments, which only repeat what the image says. */
KERNEL_API void __cudaRegisterFunction(void *handle, const void *stub, const char *name, ...);
KERNEL_API void __cudaRegisterVar(void *handle, const void *shadow, const char *name, ...);

KERNEL_API cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                                  cudaStream_t *stream);

#endif
