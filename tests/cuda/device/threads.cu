// What threads do together: barriers, atomics, fences, warps and cooperative groups.
#include "tests/cuda/device/running.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>

namespace cg = cooperative_groups;

/* Thread i brings this to each exchange. */
__host__ __device__ static int value_of(int i) {
    return i * 37 % 101 - 50;
}

/* A row for each expression of a list, and in it a column for each thread. */
#define STORE(found, expected) (*out = (found), out += THREADS);
#define COMPARE(found, expected)                                                       \
    for (int i = 0; i < THREADS; i++)                                                  \
        if (!expect_int(out[row * THREADS + i], expected, #found, __FILE__, __LINE__)) \
            break;                                                                     \
    row++;
#define COUNT(found, expected) +1
enum { THREADS = 128 };

/* These go over the threads j in i's run of `size`, for which the condition holds. */
#define FOLD(size, condition, start, step)                       \
    [&] {                                                        \
        long long all = start;                                   \
        for (int j = i / size * size; j / size == i / size; j++) \
            all = (condition) ? (step) : all;                    \
        return all;                                              \
    }()
#define SUM(size, condition) FOLD(size, condition, 0, all + value_of(j))
#define HOW_MANY(size, condition) FOLD(size, condition, 0, all + 1)
#define BITS(size, condition) FOLD(size, condition, 0, all | 1ll << j % size)

/* ---- Barriers and warps ---- */

#define ALL 0xffffffff
#define OWN_HALF (i & 16 ? 0xffff0000 : 0xffff)
#define WARP_CASES(X)                                                                        \
    X(__syncthreads_count(v > 0), HOW_MANY(THREADS, value_of(j) > 0))                        \
    X(!!__syncthreads_and(i != 77) + 2 * !!__syncthreads_and(v + 99), 2)                     \
    X(!!__syncthreads_or(i == 77) + 2 * !!__syncthreads_or(v > 99), 1)                       \
    X(__shfl_sync(ALL, v, 5), value_of(i / 32 * 32 + 5))                                     \
    X(__shfl_sync(ALL, v, i + 3, 8), value_of(i / 8 * 8 + (i + 3) % 8))                      \
    X(__shfl_up_sync(ALL, (float)v, 3), value_of(i % 32 < 3 ? i : i - 3))                    \
    X(__shfl_up_sync(ALL, (short)v, 1, 4), value_of(i % 4 ? i - 1 : i))                      \
    X(__shfl_down_sync(ALL, v * 0x1p40, 7), value_of(i % 32 < 25 ? i + 7 : i) * (1ll << 40)) \
    X(__shfl_down_sync(ALL, v * (1l << 35), 2, 16),                                          \
      value_of(i % 16 < 14 ? i + 2 : i) * (1l << 35))                                        \
    X(__shfl_xor_sync(ALL, v, 21), value_of(i ^ 21))                                         \
    X(__shfl_xor_sync(ALL, v, 8, 8), value_of(i & 8 ? i ^ 8 : i))                            \
    X((float)__shfl_xor_sync(ALL, __floats2half2_rn(0, v), 1).y, value_of(i ^ 1))            \
    X(__shfl_down(v, 1), value_of(i % 32 < 31 ? i + 1 : i))                                  \
    X(__ballot_sync(ALL, v < 0), BITS(32, value_of(j) < 0))                                  \
    X(__ballot_sync(OWN_HALF, v < 0), BITS(32, j / 16 == i / 16 && value_of(j) < 0))         \
    X(!!__any_sync(ALL, i == 40), i / 32 == 1)                                               \
    X(!!__all_sync(ALL, i != 40), i / 32 != 1)                                               \
    X(!!__all_sync(OWN_HALF, i != 40), i / 16 != 2)                                          \
    X(!!__uni_sync(ALL, i < 40), i / 32 != 1)                                                \
    X(v > 0 ? __activemask() : 0, value_of(i) > 0 ? BITS(32, value_of(j) > 0) : 0)           \
    X(__match_any_sync(ALL, v & 3), BITS(32, (value_of(j) & 3) == (value_of(i) & 3)))        \
    X(__match_any_sync(ALL, 1.0 * (i % 3)), BITS(32, j % 3 == i % 3))                        \
    X(__match_all_sync(ALL, i / 40, &alike), i < 32 ? ALL : 0)                               \
    X(alike, i < 32)                                                                         \
    X(__reduce_add_sync(ALL, i % 32 + 1), 528)                                               \
    X(__reduce_add_sync(OWN_HALF, v), SUM(16, true))                                         \
    X(__reduce_min_sync(ALL, v), FOLD(32, value_of(j) < all, 99, value_of(j)))               \
    X(__reduce_max_sync(ALL, (unsigned)v),                                                   \
      FOLD(32, (unsigned)value_of(j) > all, 0, (unsigned)value_of(j)))                       \
    X(__reduce_xor_sync(ALL, (unsigned)v), FOLD(32, true, 0, all ^ (unsigned)value_of(j)))   \
    X(pass_round(i, v), value_of(i / 32 * 32 + (i + 1) % 32))                                \
    X(sum_in_lockstep<__half>(i, v), i % 32 ? 0 : SUM(32, true))

__device__ int pass_round(int i, int v) {
    __shared__ int slots[THREADS];
    slots[i] = v;
    __syncwarp();
    return slots[i / 32 * 32 + (i + 1) % 32];
}

/* As programs did before there was __syncwarp. */
template <class T> __device__ int sum_in_lockstep(int i, int v) {
    __shared__ volatile T sums[THREADS];
    sums[i] = (T)v;
    if (i % 32 < 16)
        for (int apart = 16; apart; apart /= 2)
            sums[i] = (T)sums[i] + (T)sums[i + apart];
    return i % 32 ? 0 : (int)sums[i];
}

__global__ void use_warps(long long *out) {
    int i = threadIdx.y * blockDim.x + threadIdx.x, v = value_of(i), alike;
    out += i;
    WARP_CASES(STORE)
}

static void barriers_and_warps() {
    mirror<long long> out(THREADS * (WARP_CASES(COUNT)));
    launch(use_warps, {1, {8, THREADS / 8}}, out);
    int row = 0;
    WARP_CASES(COMPARE)
}

/* ---- Cooperative groups ---- */

#define ALIKE (j % 3 == i % 3)
#define GROUP_CASES(X)                                                                    \
    X(block.thread_rank() + 1000 * block.size(), i + 1000 * THREADS)                      \
    X(block.thread_index().y + 100 * block.group_dim().x, i / 8 + 800)                    \
    X(cg::this_grid().thread_rank() + cg::this_grid().size(), i + THREADS)                \
    X(sum_through_memory(block, v), SUM(THREADS, true))                                   \
    X(sum_through_memory(cg::tiled_partition(block, 16), v), SUM(16, true))               \
    X(eight.thread_rank() + 10 * eight.meta_group_rank() + 100 * eight.meta_group_size(), \
      i % 8 + 10 * (i / 8 % 4) + 400)                                                     \
    X(eight.shfl(v, 2), value_of(i / 8 * 8 + 2))                                          \
    X(eight.shfl_up(v, 3), value_of(i % 8 < 3 ? i : i - 3))                               \
    X(eight.shfl_down(make_int3(0, 0, v), 3).z, value_of(i % 8 < 5 ? i + 3 : i))          \
    X(eight.shfl_xor(v, 5), value_of(i ^ 5))                                              \
    X(eight.ballot(v < 0), BITS(8, value_of(j) < 0))                                      \
    X(eight.match_any(i % 3), BITS(8, ALIKE))                                             \
    X(!!eight.any(i == 42) + 2 * !!eight.all(i != 9), (i / 8 == 5) + 2 * (i / 8 != 1))    \
    X(cg::reduce(warp, v, cg::plus<int>()), SUM(32, true))                                \
    X(cg::reduce(eight, (float)v, cg::greater<float>()),                                  \
      FOLD(8, value_of(j) > all, -99, value_of(j)))                                       \
    X(cg::inclusive_scan(eight, v), SUM(8, j <= i))                                       \
    X(cg::exclusive_scan(warp, v), SUM(32, j < i))                                        \
    X(cg::reduce(wide, v, cg::plus<int>()), SUM(64, true))                                \
    X(!!wide.any(i == 70), i >= 64)                                                       \
    X(i < 64 ? 0 : wide.shfl(v, 40), i < 64 ? 0 : value_of(104))                          \
    X(thirds.thread_rank() + 100 * thirds.size(),                                         \
      HOW_MANY(32, ALIKE && j < i) + 100 * HOW_MANY(32, ALIKE))                           \
    X(cg::inclusive_scan(thirds, v), SUM(32, ALIKE && j <= i))                            \
    X(thirds.ballot(i % 32 >= 6), (1 << HOW_MANY(32, ALIKE)) - 4)                         \
    X(cg::binary_partition(warp, v < 0).size(),                                           \
      HOW_MANY(32, (value_of(j) < 0) == (value_of(i) < 0)))                               \
    X(v > 0 ? cg::coalesced_threads().thread_rank() : 0,                                  \
      value_of(i) > 0 ? HOW_MANY(32, value_of(j) > 0 && j < i) : 0)

__device__ int sum_through_memory(cg::thread_group group, int v) {
    __shared__ int slots[THREADS];
    int *own = slots + cg::this_thread_block().thread_rank() - group.thread_rank(), sum = 0;
    own[group.thread_rank()] = v;
    group.sync();
    for (int k = 0; k < group.size(); k++)
        sum += own[k];
    cg::sync(group);
    return sum;
}

__global__ void use_groups(long long *out) {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    auto wide = cg::tiled_partition<64>(block);
    int i = threadIdx.y * blockDim.x + threadIdx.x, v = value_of(i);
    cg::coalesced_group thirds = cg::labeled_partition(warp, i % 3);
    out += i;
    GROUP_CASES(STORE)
}

static void cooperative() {
    mirror<long long> out(THREADS * (GROUP_CASES(COUNT)));
    launch(use_groups, {1, {8, THREADS / 8}}, out);
    int row = 0;
    GROUP_CASES(COMPARE)
}

/* ---- Atomics ---- */

enum { BLOCKS = 6, EVERYONE = BLOCKS * THREADS };

template <class T> __device__ void update(T *at, int i) {
    atomicAdd(at++, (T)value_of(i));
    atomicSub_system(at++, (T)i);
    atomicMin(at++, (T)value_of(i));
    atomicMax(at++, (T)value_of(i));
    atomicAnd(at++, ~((T)1 << i % 5));
    atomicOr(at++, (T)1 << i % 7);
    atomicXor(at++, (T)i * 3);
    atomicAdd(at + 1, atomicExch(at, (T)i));
    for (T old = 0, seen; (seen = atomicCAS(at + 2, old, old + 2)) != old;)
        old = seen;
}

enum { UPDATES = 10 };
template <class T> static void expect_updated(const mirror<T> &found) {
    T expected[] = {100, 100, 100, 100, 100, 100, 100};
    for (int i = 0; i < EVERYONE; i++) {
        T v = value_of(i);
        expected[0] += v, expected[1] -= i;
        expected[2] = v < expected[2] ? v : expected[2];
        expected[3] = v > expected[3] ? v : expected[3];
        expected[4] &= ~(1 << i % 5), expected[5] |= 1 << i % 7, expected[6] ^= i * 3;
    }
    EXPECT_EACH(7, found[i], expected[i]);
    EXPECT_INT(found[7] + found[8], 200 + EVERYONE * (EVERYONE - 1) / 2);
    EXPECT_INT(found[9], 100 + 2 * EVERYONE);
}

/* What a program has for a GPU without this one takes the header's place. */
__device__ double atomicAdd_block(double *at, double value) {
    return atomicAdd(at, 2 * value);
}

__device__ void raise_to(float *at, float value) {
    for (int old = 0; __int_as_float(old) < value;)
        old = atomicCAS((int *)at, old, __float_as_int(value));
}

__global__ void use_atomics(int *ints, unsigned *naturals, unsigned long long *longs, float *floats,
                            double *doubles, __half2 *halves, int *tickets) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    update(ints, i), update(naturals, i), update(longs, i);
    atomicInc(naturals + UPDATES, 106), atomicDec(naturals + UPDATES + 1, 106);
    atomicAdd(floats, 0.25f), raise_to(floats + 1, i);
    atomicAdd(doubles, 1 + 0x1p-40), atomicAdd_block(doubles + 1, 1.0);
    atomicAdd(halves, __floats2half2_rn(1, -2));

    __shared__ int next;
    if (threadIdx.x == 0)
        next = blockIdx.x * THREADS;
    __syncthreads();
    tickets[atomicAdd_block(&next, 1)]++;
}

static void atomics() {
    auto hundred = [](int) { return 100; };
    mirror<int> ints(UPDATES, hundred), tickets(EVERYONE);
    mirror<unsigned> naturals(UPDATES + 2, hundred);
    mirror<unsigned long long> longs(UPDATES, hundred);
    mirror<float> floats(2);
    mirror<double> doubles(2);
    mirror<__half2> halves(1);
    launch(use_atomics, {BLOCKS, THREADS}, ints, naturals, longs, floats, doubles, halves, tickets);
    expect_updated(ints), expect_updated(naturals), expect_updated(longs);
    EXPECT_INT(naturals[UPDATES], (100 + EVERYONE) % 107);
    EXPECT_INT(naturals[UPDATES + 1], (100 + 106 * EVERYONE) % 107);
    EXPECT(floats[0] == EVERYONE / 4 && floats[1] == EVERYONE - 1);
    EXPECT(doubles[0] == EVERYONE * (1 + 0x1p-40) && doubles[1] == 2 * EVERYONE);
    EXPECT((int)halves[0].x == EVERYONE && (int)halves[0].y == -2 * EVERYONE);
    EXPECT_EACH(EVERYONE, tickets[i], 1);
}

/* ---- Fences ---- */

__device__ unsigned arrivals;
__device__ int lock;

/* The last block to arrive adds up the others' parts. Each thread also counts under a lock. */
__global__ void publish(volatile int *parts, int *total, volatile int *count) {
    for (bool done = false; !done;) {
        if (atomicCAS(&lock, 0, 1) == 0) {
            __threadfence_system();
            *count += 1;
            __threadfence();
            atomicExch(&lock, 0);
            done = true;
        }
    }
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = value_of(blockIdx.x);
        __threadfence();
        is_last = atomicInc(&arrivals, gridDim.x) == gridDim.x - 1;
        __threadfence_block();
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x)
        atomicAdd(total, parts[threadIdx.x]);
}

static void fences() {
    mirror<int> parts(32), total(1), count(1);
    launch(publish, {32, 32}, parts, total, count);
    int i = 0;
    EXPECT_INT(total[0], SUM(32, true));
    EXPECT_INT(count[0], 32 * 32);
}

TEST_MAIN(TEST(barriers_and_warps), TEST(cooperative), TEST(atomics), TEST(fences))
