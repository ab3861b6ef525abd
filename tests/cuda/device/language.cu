// C++ in kernels, and each kind of memory that they can reach.
#include "tests/cuda/device/running.h"

#include <assert.h>
#include <unistd.h>

#include <algorithm>

/* ---- Positions ---- */

__global__ void record_positions(uint3 *threads, dim3 *blocks) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned place = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x +
                     threadIdx.x;
    threads[place] = threadIdx;
    blocks[place] = blockIdx;
}

static void positions() {
    mirror<uint3> threads(24 * 30);
    mirror<dim3> blocks(24 * 30);
    launch(record_positions, {{2, 3, 4}, {5, 2, 3}}, threads, blocks);
    EXPECT_EACH(threads.count, threads[i].x + 10 * threads[i].y + 100 * threads[i].z,
                i % 5 + 10 * (i / 5 % 2) + 100 * (i / 10 % 3));
    EXPECT_EACH(blocks.count, blocks[i].x + 10 * blocks[i].y + 100 * blocks[i].z,
                i / 30 % 2 + 10 * (i / 60 % 3) + 100 * (i / 180));
}

/* ---- Templates, lambdas and structs ---- */

template <class T> struct span {
    T *first;
    short stride;

    __device__ T &operator[](int i) const {
        return first[i * stride];
    }
};

struct weights {
    char tag;
    span<const int> values;
    double taps[3];
};

template <int N> __device__ constexpr int factorial() {
    if constexpr (N == 0)
        return 1;
    else
        return N * factorial<N - 1>();
}

struct counts_exit {
    double &sum;
    __device__ ~counts_exit() {
        sum += 0.5;
    }
};

template <int N, class Function>
__global__ void apply(weights w, span<double> out, Function function) {
    int i = threadIdx.x;
    counts_exit guard{out[i]};
    w.taps[1] += i; /* each thread has its own copy */
    auto weighted = [&](auto value) { return value * w.taps[i % 3]; };
    out[i] = weighted(function(w.values[i])) + std::max(factorial<N>(), i) + w.tag;
}

static void templates_lambdas_and_structs() {
    mirror<int> values(100, [](int i) { return 3 * i; });
    mirror<double> out(32);
    int offset = 7;
    auto shift = [=] __device__(int x) { return x - offset; };
    launch(apply<4, decltype(shift)>, {1, 32}, weights{5, {send(values) + 99, -2}, {1, 2, 4}},
           span<double>{send(out), 1}, shift);
    fetch(out);
    EXPECT_EACH(32, 2 * out[i],
                2 * ((3 * (99 - 2 * i) - 7) * (i % 3 == 1 ? 2 + i : i % 3 ? 4 : 1) +
                     (i > 24 ? i : 24) + 5) + 1);
}

typedef int operation(int);

__device__ int doubled(int x) {
    return 2 * x;
}
__device__ int twice(operation *f, int x) {
    return f(f(x));
}

struct figure {
    int side;
    __device__ virtual int area() const = 0;
};
struct square : figure {
    __device__ int area() const override {
        return twice(doubled, side) * side / 4;
    }
};

__global__ void call_through_pointers(int *out) {
    square s;
    figure &any = s;
    any.side = threadIdx.x;
    out[threadIdx.x] = twice(doubled, any.area());
}

static void known_callees() {
    mirror<int> out(8);
    launch(call_through_pointers, {1, 8}, out);
    EXPECT_EACH(8, out[i], 4 * i * i);
}

/* ---- Vector types, casts and doubles ---- */

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float2) == 8 &&
              alignof(uchar4) == 4 && alignof(int4) == 16 && sizeof(double4) == 32 &&
              alignof(double4) == 16);

__global__ void reshape(float *floats, unsigned *words, double2 *pairs, int4 by) {
    int i = threadIdx.x;
    float4 &four = reinterpret_cast<float4 *>(floats)[i];
    four = make_float4(four.w + by.x, four.z + by.y, four.y + by.z, four.x + by.w);
    uchar4 *bytes = (uchar4 *)((char *)words + 4 * i);
    *bytes = make_uchar4(bytes->w, bytes->z, bytes->y, __ldg(&bytes->x) + 1);
    pairs[i] = make_double2(1 + pairs[i].x * 0x1p-52, rsqrt(pairs[i].y));
    memset(floats + 32 + 2 * i, 0, sizeof(float));
    memcpy(floats + 33 + 2 * i, &four.x, sizeof(float));
    words[8 + i] = min(i - 4, by.x);
}

static void vectors_and_casts() {
    mirror<float> floats(48, [](int i) { return i; });
    mirror<unsigned> words(16, [](int i) { return 0x10203040 + i; });
    mirror<double2> pairs(8, [](int i) { return make_double2(i, 4); });
    launch(reshape, {1, 8}, floats, words, pairs, make_int4(1, 20, 300, 4000));
    const int added[] = {1, 20, 300, 4000};
    EXPECT_EACH(32, floats[i], (i ^ 3) + added[i % 4]);
    EXPECT_EACH(16, floats[32 + i], i % 2 ? i / 2 * 4 + 4 : 0);
    EXPECT_EACH(8, words[i], 0x41302010 + (i << 24));
    EXPECT_EACH(8, (int)words[8 + i], i < 5 ? i - 4 : 1);
    EXPECT_EACH(8, (pairs[i].x - 1) * 0x1p52, i);
    EXPECT(pairs[0].y == 0.5);
}

/* ---- Shared memory ---- */

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    __shared__ float t[32][33];
    for (int j = threadIdx.y; j < 32; j += blockDim.y)
        t[j][threadIdx.x] = in[(blockIdx.y * 32 + j) * columns + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += blockDim.y)
        out[(blockIdx.x * 32 + j) * rows + blockIdx.y * 32 + threadIdx.x] = t[threadIdx.x][j];
}

static void shared_tile() {
    mirror<float> in(64 * 96, [](int i) { return i; }), out(96 * 64);
    launch(transpose, {{3, 2}, {32, 8}}, in, out, 64, 96);
    EXPECT_EACH(out.count, out[i], i % 64 * 96 + i / 64);
}

__device__ int from_first_thread(int value) {
    __shared__ int first;
    if (threadIdx.x == 0)
        first = value;
    __syncthreads();
    return first;
}

__global__ void carve(int *out) {
    extern __shared__ double reals[];
    extern __shared__ unsigned char storage[];
    short *shorts = (short *)(storage + blockDim.x * sizeof(double));
    int i = threadIdx.x, mirrored = blockDim.x - 1 - i;
    reals[i] = 1000.0 * i;
    shorts[i] = -i;
    int block = from_first_thread(blockIdx.x + i);
    out[blockIdx.x * blockDim.x + i] = (int)reals[mirrored] + shorts[mirrored] + block;
}

static void shared_of_any_size() {
    for (int threads : {7, 100}) {
        mirror<int> out(3 * threads);
        launch(carve, {3, threads, threads * (sizeof(double) + sizeof(short))}, out);
        EXPECT_EACH(out.count, out[i], 999 * (threads - 1 - i % threads) + i / threads);
    }
}

/* ---- Variables ---- */

struct setting {
    short gain;
    float3 origin;
};

__constant__ int primes[4] = {2, 3, 5, 7};
__constant__ setting settings[2];
__device__ unsigned launches = 10;
__device__ long long totals[2][4];

__global__ void use_variables() {
    static const int squares[] = {0, 1, 4, 9};
    int i = threadIdx.x;
    totals[1][i] += primes[i] * settings[i % 2].gain + (int)settings[1].origin.z + squares[i];
    if (i == 0)
        launches++;
}

static void variables() {
    const setting chosen[] = {{100}, {-100, {0, 0, 1000}}};
    EXPECT_INT(cudaMemcpyToSymbol(settings, chosen, sizeof chosen), cudaSuccess);
    launch(use_variables, {1, 4});
    launch(use_variables, {1, 4});
    long long found[8], expected[] = {0, 0, 0, 0, 2400, 1402, 3008, 618};
    unsigned count = 0;
    EXPECT_INT(cudaMemcpyFromSymbol(found, totals, sizeof found), cudaSuccess);
    EXPECT_INT(cudaMemcpyFromSymbol(&count, launches, sizeof count), cudaSuccess);
    EXPECT_EACH(8, found[i], expected[i]);
    EXPECT_INT(count, 12);
}

/* ---- Pointers in device memory ---- */

struct node {
    node *next;
    int *value;
};

__global__ void walk(node *nodes) {
    int sum = 0;
    for (node *at = &nodes[threadIdx.x]; at; at = at->next)
        sum += at->value[0];
    nodes[threadIdx.x].value[1] = sum;
}

static void stored_pointers() {
    mirror<int> values(16, [](int i) { return i / 2; });
    mirror<node> nodes(8);
    for (int i = 0; i < 8; i++)
        nodes[i] = {i ? nodes.device + i - 1 : nullptr, send(values) + 2 * i};
    launch(walk, {1, 8}, nodes);
    fetch(values);
    EXPECT_EACH(8, values[2 * i + 1], i * (i + 1) / 2);
}

/* ---- printf and assert ---- */

/* What the action writes to the stream. It lasts until the next call. */
template <class Action> static const char *written_to(FILE *stream, Action action) {
    static char text[1024];
    FILE *file = tmpfile();
    int saved = dup(fileno(stream));
    fflush(stream);
    dup2(fileno(file), fileno(stream));
    action();
    fflush(stream);
    dup2(saved, fileno(stream));
    close(saved);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

__global__ void report(int n, float x) {
    if (threadIdx.x != 2)
        return;
    printf("%d %u %05x %lld %c|", -n, -n, 51 * n, -(1ll << 40) * n, 'a' + n);
    printf("%.2f %8.1e %g %s %%\n", x, 1e100 * x, (double)n, n > 3 ? "many" : "few");
    printf("done\n");
}

static void printing() {
    EXPECT_TEXT(written_to(stdout, [] { launch(report, {1, 4}, 5, 1.5f); }),
                "-5 4294967291 000ff -5497558138880 f|1.50 1.5e+100 5 many %\ndone\n");
}

#define HOSTILE "\"); } {} {{ /* */ // ?\?/\n#error \\ '\t é \xff"

/* The names are keywords of OpenCL C, or are not ASCII. */
__global__ void kernel(int global, int größe) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat"
    printf(HOSTILE " %d %n %s %d %", global, HOSTILE "%d%n", größe);
#pragma clang diagnostic pop
}

static void strings_stay_text() {
    EXPECT_TEXT(written_to(stdout, [] { launch(kernel, {1, 1}, 5, 6); }),
                HOSTILE " 5 %n " HOSTILE "%d%n 6 %");
}

enum { LINE_OF_ASSERT = __LINE__ + 2 };
__global__ void insist(unsigned limit) {
    assert(threadIdx.x < limit);
}

/* The error is sticky, so this comes last. */
static void asserting() {
    launch(insist, {1, 4}, 4u);
    cudaError_t error;
    const char *message = written_to(stderr, [&] {
        insist<<<1, 4>>>(3);
        error = cudaDeviceSynchronize();
    });
    char place[64];
    snprintf(place, sizeof place, "language.cu:%d", LINE_OF_ASSERT);
    EXPECT_INT(error, cudaErrorAssert);
    EXPECT_CONTAINS(message, "threadIdx.x < limit");
    EXPECT_CONTAINS(message, place);
    EXPECT_INT(cudaDeviceReset(), cudaSuccess);
}

TEST_MAIN(TEST(positions), TEST(templates_lambdas_and_structs), TEST(known_callees),
          TEST(vectors_and_casts), TEST(shared_tile), TEST(shared_of_any_size), TEST(variables),
          TEST(stored_pointers), TEST(printing), TEST(strings_stay_text), TEST(asserting))
