// Idioms that are right on a GPU, and that a plain translation would fail, or `check` would report.
#include "tests/cuda/device/running.h"

enum { BLOCKS = 3, THREADS = 64, ALL = BLOCKS * THREADS };

static __device__ int own_number() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

/* Only the leader sets `first`. */
__global__ void keep_thirds(int *count, int *kept) {
    if (own_number() % 3)
        return;
    unsigned mask = __activemask(), lane = threadIdx.x % 32, leader = __ffs(mask) - 1;
    int first;
    if (lane == leader)
        first = atomicAdd(count, __popc(mask));
    first = __shfl_sync(mask, first, leader);
    kept[first + __popc(mask & ((1u << lane) - 1))] = 1;
}

static void a_shuffle_takes_a_value_that_is_not_set(void) {
    mirror<int> count(1), kept(ALL / 3);
    launch(keep_thirds, {BLOCKS, THREADS}, count, kept);
    EXPECT_INT(count[0], ALL / 3);
    EXPECT_EACH(ALL / 3, kept[i], 1);
}

/* The first lock backs off, and the ticket outlives both. */
__global__ void take_tickets(int *locks, int *next, int *taken) {
    for (unsigned pause = 8; atomicCAS(&locks[0], 0, 1) != 0; pause = min(2 * pause, 64u))
        __nanosleep(pause);
    while (atomicExch(&locks[1], 1)) {
    }
    __threadfence();
    int ticket = (*next)++;
    __threadfence();
    atomicExch(&locks[1], 0);
    atomicCAS(&locks[0], 1, 0);
    taken[ticket] = 1;
}

__global__ void take_turns(int *lock, int *counts) {
    while (threadIdx.x == 0 && atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    __syncthreads();
    counts[threadIdx.x]++;
    __syncthreads();
    __threadfence();
    if (threadIdx.x == 0)
        atomicExch(lock, 0);
}

static void threads_and_blocks_spin_for_locks(void) {
    mirror<int> locks(2), next(1), taken(ALL), counts(THREADS);
    launch(take_tickets, {BLOCKS, THREADS}, locks, next, taken);
    EXPECT_EACH(ALL, taken[i], 1);
    launch(take_turns, {BLOCKS, THREADS}, locks, counts);
    EXPECT_EACH(THREADS, counts[i], BLOCKS);
}

__global__ void multiply(double *product) {
    unsigned long long *bits = (unsigned long long *)product, old = *bits, expected;
    do {
        expected = old;
        old = atomicCAS(bits, expected, __double_as_longlong(2 * __longlong_as_double(expected)));
    } while (old != expected);
}

static void a_swap_starts_from_a_plain_read(void) {
    mirror<double> product(1, [](int) { return 1; });
    launch(multiply, {BLOCKS, THREADS}, product);
    EXPECT(product[0] == ldexp(1, ALL));
}

__global__ void rotate(int *out, int count) {
    __shared__ int tile[THREADS];
    if (own_number() >= count)
        return;
    tile[threadIdx.x] = own_number();
    __syncthreads();
    out[own_number()] = tile[threadIdx.x ^ 1];
}

static void threads_return_before_a_barrier(void) {
    mirror<int> out(100);
    launch(rotate, {2, THREADS}, out, 100);
    EXPECT_EACH(100, out[i], i ^ 1);
}

/* Each piece of memory ends within a word. */
__global__ void count_in_bytes(unsigned char *direct, unsigned char *masked) {
    extern __shared__ unsigned words[];
    int i = threadIdx.x % 5;
    if (threadIdx.x == 0)
        words[0] = 0, ((char *)words)[4] = 1;
    __syncthreads();
    atomicAdd(words, 1);
    unsigned one = (unsigned)((char *)words)[4] << 8 * (i % 4);
    atomicAdd((unsigned *)direct + i / 4, one);
    atomicAdd((unsigned *)((size_t)(masked + i) & ~(size_t)3), one);
}

static void atomics_reach_the_last_bytes(void) {
    mirror<unsigned char> direct(5), masked(5);
    launch(count_in_bytes, {1, 50, 5}, direct, masked);
    EXPECT_EACH(5, direct[i], 10);
    EXPECT_EACH(5, masked[i], 10);
}

__global__ void load_pairs(short *values) {
    __shared__ __align__(4) short tile[2 * THREADS];
    tile[2 * threadIdx.x] = 0;
    ((float *)tile)[threadIdx.x] = ((float *)values)[threadIdx.x];
    values[2 * threadIdx.x + 1] = tile[2 * threadIdx.x];
}

static void memory_is_stored_in_another_type(void) {
    mirror<short> values(2 * THREADS, [](int i) { return i; });
    launch(load_pairs, {1, THREADS}, values);
    EXPECT_EACH(2 * THREADS, values[i], i & ~1);
}

struct filter {
    char unused;
    int *out;
    struct {
        short weight, bias;
    } taps[400];
};

__global__ void apply(filter a, filter b) {
    a.out[own_number()] = a.taps[2 * own_number()].bias - b.taps[own_number()].weight;
}

static void large_structs_are_indexed(void) {
    mirror<int> out(ALL);
    filter a = {0, out.device, {}}, b = {};
    for (int round = 1; round <= 2; round++) {
        for (int i = 0; i < 400; i++)
            a.taps[i].bias = (short)(5 * round * i), b.taps[i].weight = (short)i;
        launch(apply, {BLOCKS, THREADS}, a, b);
        fetch(out);
        EXPECT_EACH(ALL, out[i], (10 * round - 1) * i);
    }
}

__global__ void count_from_one(double *values) {
    values[threadIdx.x + 1] = threadIdx.x + 1;
}

static void an_array_counts_from_one(void) {
    mirror<double> values(8);
    launch(count_from_one, {1, 8}, values.device - 1);
    fetch(values);
    EXPECT_EACH(8, (int)values[i], i + 1);
}

TEST_MAIN(TEST(a_shuffle_takes_a_value_that_is_not_set), TEST(threads_and_blocks_spin_for_locks),
          TEST(a_swap_starts_from_a_plain_read), TEST(threads_return_before_a_barrier),
          TEST(atomics_reach_the_last_bytes), TEST(large_structs_are_indexed),
          TEST(an_array_counts_from_one), TEST(memory_is_stored_in_another_type))
