/* This is C and not C++, and its OpenMP shares a library with clang's. */
#include <cuda_runtime.h>

int plain(void);

int plain(void) {
    int class = cudaSuccess;
#pragma omp parallel num_threads(2) reduction(+ : class)
    class += sizeof 'a';
    return class;
}
