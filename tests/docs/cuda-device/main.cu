__device__ int lock;
__managed__ int total;

__global__ void count() {
#include "c++-1"
}

int main() {
    count<<<2, 40>>>();
    return cudaDeviceSynchronize() || total != 80;
}
