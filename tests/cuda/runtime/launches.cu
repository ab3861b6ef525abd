// Launches: their arguments, variables, output and faults.
#include "tests/cuda/runtime/fixture.h"

#include <cassert>
#include <cstdio>
#include <string>
#include <unistd.h>

static bool is_checking() {
    return getenv("KERNELCAST_UNIT") == std::string("check");
}

/* ---- Arguments ---- */

__global__ void add(int *values, int amount) {
    values[(int)(blockIdx.x * blockDim.x + threadIdx.x) - 1] += amount;
}

static void a_pointer_reaches_all_of_its_allocation(void) {
    int *values = device_iota(8);
    add<<<2, 2>>>(values + 3, -10);
    add<<<1, 1>>>(values + 8, 100);
    int host[8];
    EXPECT_SUCCESS(cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost));
    const int expected[] = {0, 1, -8, -7, -6, -5, 6, 107};
    EXPECT(memcmp(host, expected, sizeof host) == 0);
    EXPECT_SUCCESS(cudaFree(values));
}

static void a_queued_launch_keeps_its_arguments(void) {
    cudaStream_t stream;
    int *values = device_iota(1), *second = values + 1, amount = 3;
    void *arguments[] = {&second, &amount};
    EXPECT_SUCCESS(cudaStreamCreate(&stream));
    gate_close(stream);
    EXPECT_SUCCESS(cudaLaunchKernel(add, 1, 1, arguments, 0, stream));
    amount = 40;
    add<<<1, 1>>>(second, amount);
    gate_open();
    EXPECT_INT(device_read(values), 43);
    EXPECT_SUCCESS(cudaStreamDestroy(stream) || cudaFree(values));
}

static void the_host_shares_managed_and_pinned_memory(void) {
    int *managed, *pinned, own[2] = {5, 6};
    EXPECT_SUCCESS(cudaMallocManaged(&managed, 4) || cudaMallocHost(&pinned, 4));
    EXPECT_SUCCESS(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    *managed = 1;
    *pinned = 2;
    for (int *each : {managed, pinned, own})
        add<<<1, 1>>>(each + 1, 10);
    EXPECT_SUCCESS(cudaDeviceSynchronize());
    EXPECT(*managed == 11 && *pinned == 12 && own[0] == 15 && own[1] == 6);
    EXPECT_SUCCESS(cudaFree(managed) || cudaFreeHost(pinned) || cudaHostUnregister(own));
}

__global__ void fill_shared(int *last, int count) {
    extern __shared__ int dynamic[];
    __shared__ int fixed[4];
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        dynamic[i] = i;
    fixed[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0)
        *last = dynamic[count - 1] + fixed[count % 4];
}

static void configurations_are_checked(void) {
    int *out = device_iota(1), blocks = 0, grid = 0, threads = 0;
    for (dim3 block : {dim3(0), dim3(1025), dim3(1, 1, 65), dim3(32, 33)}) {
        add<<<1, block>>>(out, 1);
        EXPECT_INT(cudaGetLastError(), cudaErrorInvalidConfiguration);
    }
    add<<<dim3(1, 65536), 1>>>(out, 1);
    EXPECT_INT(cudaGetLastError(), cudaErrorInvalidConfiguration);
    EXPECT_REFUSED(cudaLaunchKernel(is_checking, 1, 1, nullptr), cudaErrorInvalidDeviceFunction);
    EXPECT_REFUSED(cudaLaunchKernel(add, 1, 1, nullptr), cudaErrorInvalidValue);

    cudaFuncAttributes attributes;
    EXPECT_SUCCESS(cudaFuncGetAttributes(&attributes, fill_shared));
    EXPECT_INT(attributes.sharedSizeBytes, 16);
    fill_shared<<<1, 4, 49152>>>(out, 12288);
    EXPECT_INT(cudaGetLastError(), cudaErrorInvalidValue);
    EXPECT_SUCCESS(
        cudaFuncSetAttribute(fill_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 49152));
    fill_shared<<<1, 4, 49152>>>(out, 12288);
    EXPECT_INT(device_read(out), 12288);

    EXPECT_SUCCESS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 250, 0));
    EXPECT_SUCCESS(cudaOccupancyMaxPotentialBlockSize(&grid, &threads, add));
    EXPECT(blocks == 8 && threads == 1024 && grid >= 2);
    EXPECT_SUCCESS(cudaFree(out));
}

/* ---- Variables ---- */

__constant__ int weights[3] = {1, 2, 3};
__device__ int total = 100;
__device__ int *target = &total;
__managed__ int calls = 7;

__global__ void weigh(int which) {
    *target += weights[which];
    calls++;
}

static int read_total() {
    int value = 0;
    EXPECT_SUCCESS(cudaMemcpyFromSymbol(&value, total, sizeof value));
    return value;
}

static void variables_last_until_a_reset(void) {
    int *address = nullptr, weight = 20;
    size_t size = 0;
    calls++;
    EXPECT_SUCCESS(cudaMemcpyToSymbol(weights, &weight, sizeof weight, sizeof weight));
    EXPECT_SUCCESS(cudaGetSymbolAddress((void **)&address, total) ||
                   cudaGetSymbolSize(&size, weights));
    add<<<1, 1>>>(address + 1, 1000);
    weigh<<<1, 1>>>(1);
    weigh<<<1, 1>>>(2);
    add<<<1, 1>>>(address + 1, 1000);
    EXPECT_INT(read_total(), 2123);
    EXPECT(size == sizeof weights && calls == 10);
    EXPECT_REFUSED(cudaMemcpyToSymbol(weights, &weight, 4, 9), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaMemcpyToSymbol(weight, &weight, 4), cudaErrorInvalidSymbol);
    EXPECT_REFUSED(cudaMemcpyToSymbol(total, &weight, 4, 0, cudaMemcpyDeviceToHost),
                   cudaErrorInvalidMemcpyDirection);
    EXPECT_REFUSED(cudaFree(address), cudaErrorInvalidValue);

    EXPECT_SUCCESS(cudaDeviceReset());
    EXPECT_INT(calls, 7);
    weigh<<<1, 1>>>(1);
    EXPECT_INT(read_total(), 102);
}

/* ---- printf ---- */

#pragma clang diagnostic ignored "-Wformat" /* some of these are wrong on purpose */
__global__ void speak(const char *text, int n, float x) {
    printf("%d|%-4u|%#06x|%hhd|%lld|%c|%%|", -n, n, n, 200 + n, -(1LL << 40) * n, 'a' + n);
    printf("%.2f|%*.*e|%s|%.2s|%s|%y\n", x, 10, 1, (double)x, "literal", text, (char *)nullptr);
    printf(text);
}

static void printf_has_the_meanings_of_c(void) {
    char *text;
    EXPECT_SUCCESS(cudaMalloc(&text, 6) || cudaMemcpy(text, "ab%n %", 6, cudaMemcpyHostToDevice));
    capture_start(STDOUT_FILENO);
    speak<<<1, 1>>>(text, 3, 1.5f);
    cudaDeviceSynchronize();
    EXPECT_TEXT(capture_end(), "-3|3   |0x0003|-53|-3298534883328|d|%|"
                               "1.50|   1.5e+00|literal|ab|(null)|%y\nab%n %");
    EXPECT_SUCCESS(cudaFree(text));
}

/* ---- Faults ---- */

enum { WRITE_LINE = __LINE__ + 2 };
__global__ void write_at(int *values, int index) {
    values[index] = 1;
}

enum { FOLLOW_LINE = __LINE__ + 2 };
__global__ void follow(int **pointers, int index) {
    pointers[0][index] = 1;
}

enum { ASSERT_LINE = __LINE__ + 3 };
__global__ void insist(int n) {
    printf("before\n");
    assert(n < 3);
    if (n == 2)
        __trap();
}

static std::string line_of(int line) {
    return "launches.cu:" + std::to_string(line);
}

/* The launch itself succeeds. The fault is shown, and then sticks until a reset. */
template <class Launch>
static void expect_fault(cudaError_t error, std::string words, Launch launch) {
    capture_start(STDERR_FILENO);
    launch();
    cudaError_t early = cudaGetLastError(), late = cudaDeviceSynchronize();
    EXPECT_CONTAINS(capture_end(), words.c_str());
    EXPECT_SUCCESS(early);
    EXPECT_INT(late, error);
    EXPECT_CONTAINS(cudaGetErrorString(error), words.c_str());
    int *other;
    EXPECT_INT(cudaMalloc(&other, 4), error);
    EXPECT(cudaGetLastError() == error && cudaGetLastError() == error);
    EXPECT_SUCCESS(cudaDeviceReset() || cudaGetLastError());
}

static void a_stray_write_names_its_line(void) {
    for (int index : {4, -1, 1 << 30})
        expect_fault(cudaErrorIllegalAddress, line_of(WRITE_LINE),
                     [=] { write_at<<<1, 1>>>(device_iota(4), index); });
    int own = 0;
    for (int *pointer : {(int *)nullptr, &own})
        expect_fault(cudaErrorIllegalAddress, line_of(WRITE_LINE),
                     [=] { write_at<<<1, 1>>>(pointer, 0); });
    EXPECT_INT(own, 0);
    expect_fault(cudaErrorIllegalAddress, line_of(FOLLOW_LINE), [] {
        int **pointers;
        cudaMallocManaged(&pointers, sizeof *pointers);
        *pointers = device_iota(4);
        follow<<<1, 1>>>(pointers, 4);
    });
}

static void asserts_and_traps_are_told_apart(void) {
    expect_fault(cudaErrorAssert, line_of(ASSERT_LINE), [] { insist<<<1, 1>>>(3); });
    expect_fault(cudaErrorLaunchFailure, "trap", [] { insist<<<1, 1>>>(2); });
}

static void work_after_a_fault_is_skipped(void) {
    static cudaError_t heard;
    static bool ran;
    cudaStream_t stream;
    int *pinned;
    EXPECT_SUCCESS(cudaStreamCreate(&stream) || cudaMallocHost(&pinned, 4));
    gate_close(stream);
    write_at<<<1, 1, 0, stream>>>(nullptr, 0);
    EXPECT_SUCCESS(cudaMemsetAsync(pinned, 1, 4, stream));
    EXPECT_SUCCESS(cudaLaunchHostFunc(stream, [](void *) { ran = true; }, nullptr));
    EXPECT_SUCCESS(cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t status, void *) { heard = status; }, nullptr, 0));
    gate_open();
    EXPECT_INT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    EXPECT(heard == cudaErrorIllegalAddress && !ran && *pinned == 0);
    EXPECT_SUCCESS(cudaDeviceReset() || cudaStreamDestroy(stream));
}

enum { READ_LINE = __LINE__ + 6 };
template <bool waits> __global__ void reverse(int *values) {
    __shared__ int tile[64];
    tile[threadIdx.x] = values[threadIdx.x];
    if (waits)
        __syncthreads();
    values[threadIdx.x] = tile[63 - threadIdx.x];
}

static void check_finds_a_missing_barrier(void) {
    int *values = device_iota(64);
    reverse<true><<<1, 64>>>(values);
    EXPECT_INT(device_read(values), 63);
    if (is_checking())
        expect_fault(cudaErrorLaunchFailure, line_of(READ_LINE) + ": data race on local 'tile'",
                     [=] { reverse<false><<<1, 64>>>(values); });
}

__global__ void poll_own_block() {
    __shared__ volatile int flag;
    if (threadIdx.x == 0)
        flag = 0;
    __syncthreads();
    while (!flag) {
    }
}

/* The other units take seconds to be sure. */
static void a_wait_in_vain_ends(void) {
    if (is_checking())
        expect_fault(cudaErrorLaunchTimeout, "this loop waits", [] { poll_own_block<<<1, 2>>>(); });
}

TEST_MAIN(TEST(a_pointer_reaches_all_of_its_allocation), TEST(a_queued_launch_keeps_its_arguments),
          TEST(the_host_shares_managed_and_pinned_memory), TEST(configurations_are_checked),
          TEST(variables_last_until_a_reset), TEST(printf_has_the_meanings_of_c),
          TEST(a_stray_write_names_its_line), TEST(asserts_and_traps_are_told_apart),
          TEST(work_after_a_fault_is_skipped), TEST(check_finds_a_missing_barrier),
          TEST(a_wait_in_vain_ends))
