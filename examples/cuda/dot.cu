// A dot product in ordinary CUDA: each block sums its share in shared memory.
#include <cstdio>
#include <cstdlib>

constexpr int block_size = 256;

__global__ void dot(const int *a, const int *b, int count, int *total) {
    __shared__ int sums[block_size];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = i < count ? a[i] * b[i] : 0;
    for (int half = block_size / 2; half > 0; half /= 2) {
        __syncthreads(); // Remove this, and KERNELCAST_UNIT=check names the race.
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, sums[0]);
}

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

int main() {
    constexpr int count = 1000;
    int values[count], total, *device_values, *device_total;
    for (int i = 0; i < count; i++)
        values[i] = i + 1;

    check(cudaMalloc(&device_values, sizeof values));
    check(cudaMalloc(&device_total, sizeof total));
    check(cudaMemcpy(device_values, values, sizeof values, cudaMemcpyHostToDevice));
    check(cudaMemset(device_total, 0, sizeof total));
    int blocks = (count + block_size - 1) / block_size;
    dot<<<blocks, block_size>>>(device_values, device_values, count, device_total);
    check(cudaMemcpy(&total, device_total, sizeof total, cudaMemcpyDeviceToHost));
    check(cudaFree(device_values));
    check(cudaFree(device_total));

    printf("The squares of 1 to %d add up to %d.\n", count, total);
    return total == count * (count + 1) * (2 * count + 1) / 6 ? 0 : 1;
}
