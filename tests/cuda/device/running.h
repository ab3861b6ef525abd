/* What the tests of device code share: arrays that go to the device and back, and operands. */
#ifndef TESTS_CUDA_DEVICE_RUNNING_H
#define TESTS_CUDA_DEVICE_RUNNING_H

extern "C" {
#include "tests/harness.h"
}

#include <stdint.h>
#include <stdio.h>

/* The host's elements start as zeros. A launch sends them, and fetches them again. */
template <class T> struct mirror {
    size_t count;
    T *host, *device = nullptr;

    explicit mirror(size_t count) : count(count), host((T *)calloc(count, sizeof(T))) {
        EXPECT_INT(cudaMalloc(&device, count * sizeof(T)), cudaSuccess);
    }
    template <class Make> mirror(size_t count, Make make) : mirror(count) {
        for (size_t i = 0; i < count; i++)
            host[i] = make((int)i);
    }
    mirror(const mirror &) = delete;
    ~mirror() {
        cudaFree(device);
        free(host);
    }
    T &operator[](size_t i) const {
        return host[i];
    }
};

template <class T> static T send(const T &value) {
    return value;
}
template <class T> static T *send(const mirror<T> &array) {
    cudaMemcpy(array.device, array.host, array.count * sizeof(T), cudaMemcpyHostToDevice);
    return array.device;
}

template <class T> static void fetch(const T &) {
}
template <class T> static void fetch(const mirror<T> &array) {
    cudaMemcpy(array.host, array.device, array.count * sizeof(T), cudaMemcpyDeviceToHost);
}

struct shape {
    dim3 grid, block;
    size_t shared;
};

template <class Kernel, class... Arguments>
static void launch(Kernel kernel, shape s, const Arguments &...arguments) {
    // clang-format off
    kernel<<<s.grid, s.block, s.shared>>>(send(arguments)...);
    // clang-format on
    EXPECT_TEXT(cudaGetErrorName(cudaDeviceSynchronize()), "cudaSuccess");
    (fetch(arguments), ...);
    EXPECT_INT(cudaGetLastError(), cudaSuccess);
}

/* Expects each `actual` to be as `expected`, for i below the count, and shows the first that is
 * not.
 */
#define EXPECT_EACH(count, actual, expected)                               \
    for (int i = 0; i < (int)(count) && EXPECT_INT(actual, expected); i++) \
    (void)0

static inline uint64_t random_bits() {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

static inline double random_between(double least, double most) {
    return least + (most - least) * (double)(random_bits() >> 11) * 0x1p-53;
}

#endif
