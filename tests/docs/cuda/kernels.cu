__managed__ int answer;

__global__ void count() {
    atomicAdd(&answer, 1);
}

int solve() {
    count<<<2, 21>>>();
    return cudaDeviceSynchronize() ? 0 : answer;
}
