// Times the CUDA runtime's calls, and the C library's copy and fill beside them.
#include "clock.h"

#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void nothing() {
}

/* The median of nine rounds, each of which ends when the device is idle. */
template <class Call> static void show(const char *name, int count, Call call) {
    std::vector<double> rounds(9);
    for (double &time : rounds) {
        double start = bench_seconds();
        for (int i = 0; i < count; i++)
            call();
        cudaDeviceSynchronize();
        time = (bench_seconds() - start) / count;
    }
    std::sort(rounds.begin(), rounds.end());
    printf("%-28s %10.2f us\n", name, 1e6 * rounds[rounds.size() / 2]);
}

static void show_memory(size_t size, int count) {
    std::vector<char> host(size, 1), other(size);
    void *device, *brief;
    cudaMalloc(&device, size);
    printf("\n%zu bytes\n", size);
    show("to the device", count,
         [&] { cudaMemcpy(device, host.data(), size, cudaMemcpyHostToDevice); });
    show("to the host", count,
         [&] { cudaMemcpy(host.data(), device, size, cudaMemcpyDeviceToHost); });
    show("memcpy", count, [&] { memcpy(other.data(), host.data(), size); });
    show("cudaMemset", count, [&] { cudaMemset(device, 1, size); });
    show("memset", count, [&] { memset(other.data(), 1, size); });
    show("cudaMalloc and cudaFree", count, [&] { cudaMalloc(&brief, size), cudaFree(brief); });
    show("the same, with a cudaMemset", count,
         [&] { cudaMalloc(&brief, size), cudaMemset(brief, 1, size), cudaFree(brief); });
    cudaFree(device);
}

int main() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    show("launch", 10000, [] { nothing<<<1, 1>>>(); });
    show("launch on a stream", 10000, [=] { nothing<<<1, 1, 0, stream>>>(); });
    show("the same, and a wait", 2000,
         [=] { nothing<<<1, 1, 0, stream>>>(), cudaStreamSynchronize(stream); });
    show_memory(64, 10000);
    show_memory(256 << 20, 1);
    return cudaGetLastError();
}
