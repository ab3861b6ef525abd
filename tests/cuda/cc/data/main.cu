// Uses a device function, a variable and a kernel of other files.
#include <stdio.h>

extern __device__ int total;
__device__ int triple(int x);
__global__ void add_one();
void add_hundred();

static __global__ void add(int x) {
    total += triple(x);
}

int main() {
    int value = 1000;
    cudaMemcpyToSymbol(total, &value, sizeof value);
    add<<<1, 1>>>(10);
    add_one<<<1, 1>>>();
    add_hundred();
    cudaMemcpyFromSymbol(&value, total, sizeof value);
    printf("%d\n", value);
}
