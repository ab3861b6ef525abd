// Host code, which finds the runtime's header with no flag.
#include <cuda_runtime.h>

#ifdef __CUDACC__
#error "this is not CUDA"
#endif

int device_count() {
    int count = 0;
    cudaGetDeviceCount(&count);
    return count > 0;
}
