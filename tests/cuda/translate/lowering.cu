// What the translator must make of C's pointers, structs and integers. Each function runs on the
// device and on the host, on equal memory, and the two must then agree in every byte.
extern "C" {
#include "tests/harness.h"
}

#include <cstdint>
#include <cstring>

#define BOTH __host__ __device__ static

enum { ITEMS = 8 };

struct record {
    char flag;
    short small;
    int count;
    double weight;
    float pair[2];
};

struct __attribute__((packed)) packed {
    char first;
    int whole;
    double real;
};

struct bits {
    int low : 5;
    unsigned middle : 19;
    long long high : 37;
};

union pun {
    float real;
    unsigned whole;
    unsigned char bytes[4];
};

struct nested {
    struct {
        float3 corner[2];
        char tag;
    } box;
    long long serial;
};

/* Each item has one. */
struct cell {
    record records[3];
    packed tight[2];
    bits fields;
    pun puns[2];
    nested nest;
    int numbers[16];
    double reals[8];
    long long out[48];
};

BOTH nested grown(nested n, int by) {
    n.box.corner[by & 1].y += (float)by;
    n.serial *= by;
    return n;
}

BOTH void use_structs(cell *c, int i) {
    c->records[i % 3] = c->records[(i + 1) % 3];
    record local = c->records[2];
    local.pair[i & 1] = local.flag;
    c->records[1] = local;
    c->tight[1].whole += c->tight[0].whole >> 3;
    c->tight[i & 1].real = i;
    c->fields.low += i, c->fields.middle ^= 0x7ffffu, c->fields.high -= c->fields.low;
    c->puns[0].bytes[i & 3] = (unsigned char)i;
    c->puns[1].real = (float)(c->puns[0].whole & 0xffff);
    c->nest.serial &= 0xffff;
    c->nest.box.corner[0].y = c->nest.box.corner[1].y = 1;
    nested bigger = grown(c->nest, i);
    c->out[0] = bigger.serial + (long long)bigger.box.corner[1].y;
}

BOTH void use_pointers(cell *c, int i) {
    int own[6] = {1, 2, 3}, *either = i & 1 ? own : c->numbers, *maybe = i & 2 ? nullptr : either;
    for (int *p = either, *end = either + 5; p != end; p++)
        *p = (*p & 0xff) + (int)(end - p);
    c->out[1] = maybe ? maybe[4] : -1;
    c->out[2] = own[i % 6] + (either < either + i) + (either == own);
    *(int *)((char *)c->numbers + 4 * (i % 3) + 24) = i;
    __builtin_memmove(c->numbers + 1 + i % 2 * 2, c->numbers + 2, 5 * sizeof(int));
    memset(c->reals + 6, i, sizeof(double) * (1 + i % 2));
    memcpy(&c->out[3], (char *)c->numbers + i, 7);
    int *front = c->numbers + 10, *back = own;
    for (int turn = 0; turn < i; turn++) {
        int *was = front;
        front[turn % 4] = back[turn % 3] / 2 + 1;
        front = back, back = was;
    }
    c->out[4] = front[0] + 0LL + back[1];
}

BOTH void use_numbers(cell *c, int i) {
    int a = c->numbers[15];
    unsigned u = (unsigned)c->numbers[14];
    volatile double zero = 0;
    double x = i == 3 ? zero / zero : a * 0.5, y = i & 1 ? x : u;
    long long *out = c->out + 5;
    *out++ = a / (i + 1), *out++ = a % (i + 2), *out++ = u / (i + 1), *out++ = u % (i + 2);
    *out++ = a >> i, *out++ = u >> i, *out++ = (signed char)a >> 1, *out++ = (unsigned short)u * 3;
    *out++ = (a < (int)u) + 2 * ((unsigned)a < u) + 4 * (a && u) - 8 * (bool)(a & 2);
    *out++ = (x < y) + 2 * (x >= y) + 4 * !(x > y) + 8 * (x != y) + 16 * (x < y || x > y);
    *out++ = (unsigned)(u * 0.75), *out++ = (long long)(float)u, *out++ = (int)(a * 0.25f);
    *out++ = __builtin_bswap32(u), *out++ = __builtin_popcount(u) + __builtin_clz(u | 1);
    *out++ = __builtin_bitreverse32(u), *out++ = __builtin_bitreverse64((long long)a * u);
    *out++ = __builtin_rotateleft32(u, i) ^ __builtin_rotateright16((short)a, u);
    switch (a & 7) {
    case 0:
    case 5: *out += 1; [[fallthrough]];
    case 1: *out ^= 2; break;
    default: *out = i;
    }
    /* An int that wraps as data must not be widened along with the index beside it. */
    unsigned hash = u;
    for (int k = 0; k < 9; k++)
        hash = hash * 2654435761u + (unsigned)c->numbers[k + (i & 1) - 0u];
    c->out[30] = (int)hash;
    int fibonacci = 0, next = 1;
    while (next < 100 * i) {
        int sum = fibonacci + next;
        fibonacci = next, next = sum;
    }
    c->out[31] = fibonacci;
}

BOTH void use_all(cell *c, int i) {
    use_structs(c, i), use_pointers(c, i), use_numbers(c, i);
}

__global__ void run_all(cell *cells) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    use_all(&cells[i], i);
}

/* Pointers that pass through memory, into the item's own arrays and into global ones. */
BOTH void use_stored(cell *c, int i) {
    int own[4] = {5, 6, 7, 8}, *table[3] = {own + 1, c->numbers, &c->records[1].count};
    *table[i % 3] += 10;
    int *aligned = (int *)(((uintptr_t)c->numbers + 1 + 3) & ~(uintptr_t)3);
    c->out[0] = *table[(i + 1) % 3] + 0LL + own[1] + *aligned;
}

__global__ void run_stored(cell *cells) {
    use_stored(&cells[threadIdx.x], (int)threadIdx.x);
}

static void compare(void (*kernel)(cell *), void (*reference)(cell *, int), int blocks) {
    static cell expected[ITEMS], seen[ITEMS];
    unsigned seed = 7;
    for (size_t i = 0; i < sizeof expected; i++)
        ((unsigned char *)expected)[i] =
            (unsigned char)(rand_r(&seed) >> 8) & (i % 4 == 3 ? 0xbf : 0xff);
    cell *device;
    EXPECT_INT(cudaMalloc(&device, sizeof expected), cudaSuccess);
    EXPECT_INT(cudaMemcpy(device, expected, sizeof expected, cudaMemcpyDefault), cudaSuccess);
    kernel<<<blocks, ITEMS / blocks>>>(device);
    EXPECT_INT(cudaMemcpy(seen, device, sizeof seen, cudaMemcpyDefault), cudaSuccess);
    for (int i = 0; i < ITEMS; i++) {
        reference(&expected[i], i);
        size_t same = 0;
        while (same < sizeof(cell) && ((char *)&seen[i])[same] == ((char *)&expected[i])[same])
            same++;
        EXPECT_INT(same, sizeof(cell));
    }
    EXPECT_INT(cudaFree(device), cudaSuccess);
}

static void structs_pointers_and_numbers(void) {
    compare(run_all, use_all, 2);
}

static void pointers_in_memory(void) {
    compare(run_stored, use_stored, 1);
}

/* Its elements must be as wide as the widest atomic, so the others take parts of them. */
struct tally {
    double total;
    float mean;
    unsigned most;
    int count;
    char seen[4];
};

__global__ void count(tally *t) {
    atomicAdd(&t->total, 0.5);
    atomicAdd(&t->mean, 0.25f);
    atomicMax(&t->most, threadIdx.x << 27);
    atomicSub(&t->count, 1);
    if (threadIdx.x < 4)
        t->seen[threadIdx.x] = (char)('a' + threadIdx.x);
}

static void atomics_of_several_sizes_share_a_struct(void) {
    tally *t;
    EXPECT_INT(cudaMallocManaged(&t, sizeof *t), cudaSuccess);
    *t = tally{};
    count<<<1, 32>>>(t);
    EXPECT_INT(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT(t->total == 16 && t->mean == 8 && t->most == 31u << 27 && t->count == -32);
    EXPECT(memcmp(t->seen, "abcd", 4) == 0);
    EXPECT_INT(cudaFree(t), cudaSuccess);
}

/* The items leave the first loop at different times, and must meet again before the barrier. */
__global__ void meet(int *out, int *lock) {
    __shared__ int steps[32];
    int own = 0;
    for (int n = (int)threadIdx.x + 1;; own++) {
        if (n == 1)
            break;
        n = n & 1 ? 3 * n + 1 : n / 2;
    }
    steps[threadIdx.x] = own;
    __syncthreads();
    out[threadIdx.x] = steps[31 - threadIdx.x];
    for (bool done = false; !done;) {
        if (atomicCAS(lock, 0, 1) == 0) {
            *(volatile int *)&lock[1] += 1;
            __threadfence();
            atomicExch(lock, 0);
            done = true;
        }
    }
}

static void items_meet_after_a_loop_and_share_a_lock(void) {
    int *out;
    EXPECT_INT(cudaMallocManaged(&out, 34 * sizeof *out), cudaSuccess);
    memset(out, 0, 34 * sizeof *out);
    meet<<<1, 32>>>(out, out + 32);
    EXPECT_INT(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT(out[0] == 5 && out[5] == 111 && out[31] == 0 && out[33] == 32);
    EXPECT_INT(cudaFree(out), cudaSuccess);
}

__global__ void shift(long long (*out)[4], int negative) {
    unsigned count = threadIdx.x;
    out[count][0] = (unsigned)negative << count;
    out[count][1] = (unsigned)negative >> count;
    out[count][2] = negative >> count;
    out[count][3] = 1LL << count;
}

/* PTX's shl and shr clamp their counts to the width. */
static void long_shifts_leave_no_bits(void) {
    enum { COUNTS = 70 };
    long long(*out)[4];
    EXPECT_INT(cudaMallocManaged(&out, COUNTS * sizeof *out), cudaSuccess);
    shift<<<1, COUNTS>>>(out, -1001);
    EXPECT_INT(cudaDeviceSynchronize(), cudaSuccess);
    for (int count = 0; count < COUNTS; count++) {
        EXPECT_INT(out[count][0], count < 32 ? -1001u << count : 0);
        EXPECT_INT(out[count][1], count < 32 ? -1001u >> count : 0);
        EXPECT_INT(out[count][2], count < 32 ? -1001 >> count : -1);
        EXPECT_INT(out[count][3], count < 64 ? (long long)(1ULL << count) : 0);
    }
    EXPECT_INT(cudaFree(out), cudaSuccess);
}

TEST_MAIN(TEST(long_shifts_leave_no_bits), TEST(structs_pointers_and_numbers),
          TEST(pointers_in_memory), TEST(atomics_of_several_sizes_share_a_struct),
          TEST(items_meet_after_a_loop_and_share_a_lock))
