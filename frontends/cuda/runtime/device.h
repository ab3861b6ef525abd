/* The limits of the one device, on every unit: those of compute capability 8.0, for which device
 * code is compiled. A program that passes here therefore fits such a GPU. */
#ifndef CUDA_RUNTIME_DEVICE_H
#define CUDA_RUNTIME_DEVICE_H

#include <limits.h>

enum {
    CUDA_MAJOR = 8,
    CUDA_WARP = 32,
    CUDA_BLOCK_THREADS = 1024,
    CUDA_SHARED_BYTES = 48 << 10,
    CUDA_MOST_SHARED_BYTES = 163 << 10, /* for a kernel that asks */
    /* Of a multiprocessor: */
    CUDA_RESIDENT_THREADS = 2048,
    CUDA_RESIDENT_BLOCKS = 32,
    CUDA_REGISTERS = 64 << 10,
};

/* Along each axis: of a block, and of a grid. */
static const int cuda_most_threads[] = {1024, 1024, 64},
                 cuda_most_blocks[] = {INT_MAX, 65535, 65535};

#endif
