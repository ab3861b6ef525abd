/* vm/atomic.h against one lane at a time in plain arithmetic, at every alignment. */
#include "tests/harness.h"
#include "vm/atomic.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LANES = 64, ELEMENTS = 3 };

static unsigned short seed[3] = {4, 5, 6};

/* Few values, so that comparisons tie, and whole floats, whose sums are exact in any order. */
static uint64_t sample(kernel_type type) {
    static const double reals[] = {0.0, -0.0, 1, -1, 7, -300, 2, 3, 4, 5, INFINITY, -INFINITY, NAN};
    static const int64_t integers[] = {0, 1, -1, 6, 127, 128, 1 << 15, INT32_MIN, INT64_MIN};
    size_t choice = (size_t)nrand48(seed);
    return vm_is_float(type)
               ? vm_float_bits(type, reals[choice % (sizeof reals / sizeof *reals)])
               : vm_wrap(type, (uint64_t)integers[choice % (sizeof integers / sizeof *integers)]);
}

static uint64_t update_float(kernel_op op, kernel_type type, double a, double b) {
    if (op == KERNEL_OP_ATOMIC_ADD || op == KERNEL_OP_ATOMIC_SUB || isnan(a) || isnan(b))
        return vm_float_bits(type, op == KERNEL_OP_ATOMIC_SUB ? a - b : a + b);
    bool less = b < a || (b == a && signbit(b));
    return vm_float_bits(type, less == (op == KERNEL_OP_ATOMIC_MIN) ? b : a);
}

static uint64_t update(kernel_op op, kernel_type type, uint64_t a, uint64_t expected, uint64_t b) {
    if (op == KERNEL_OP_ATOMIC_LOAD || (op == KERNEL_OP_ATOMIC_CAS && a != expected))
        return a;
    if (op < KERNEL_OP_ATOMIC_ADD)
        return b;
    if (vm_is_float(type))
        return update_float(op, type, vm_float_value(type, a), vm_float_value(type, b));
    bool less = vm_is_signed(type) ? vm_extend(type, b) < vm_extend(type, a) : b < a;
    switch (op) {
    case KERNEL_OP_ATOMIC_ADD: return vm_wrap(type, a + b);
    case KERNEL_OP_ATOMIC_SUB: return vm_wrap(type, a - b);
    case KERNEL_OP_ATOMIC_MIN: return less ? b : a;
    case KERNEL_OP_ATOMIC_MAX: return less ? a : b;
    case KERNEL_OP_ATOMIC_AND: return a & b;
    case KERNEL_OP_ATOMIC_OR: return a | b;
    default: return a ^ b;
    }
}

static uint64_t bits_at(const char *bytes, size_t size, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, bytes + index * size, size);
    return bits;
}

static bool is_same(kernel_type type, uint64_t a, uint64_t b) {
    return a == b ||
           (vm_is_float(type) && isnan(vm_float_value(type, a)) && isnan(vm_float_value(type, b)));
}

static void try_lanes(kernel_op op, kernel_type type, size_t skew) {
    size_t size = kernel_type_size(type);
    _Alignas(8) char memory[8 * (ELEMENTS + 1)], expected[8 * LANES], values[8 * LANES],
        old[8 * LANES];
    char *elements = memory + skew, *addresses[LANES];
    uint64_t model[ELEMENTS], mask = 0;
    for (size_t e = 0; e < ELEMENTS; e++) {
        model[e] = sample(type);
        memcpy(elements + e * size, &model[e], size);
    }
    for (size_t lane = 0, e = 0; lane < LANES; lane++) {
        e = nrand48(seed) % 3 ? e : (size_t)nrand48(seed) % ELEMENTS;
        addresses[lane] = elements + e * size;
        memcpy(expected + lane * size, &(uint64_t){sample(type)}, size);
        memcpy(values + lane * size, &(uint64_t){sample(type)}, size);
        mask |= (uint64_t)(nrand48(seed) % 4 == 0) << lane;
    }
    vm_atomic_lanes(op, type, mask, addresses, expected, values, old);
    for (size_t lane = 0; lane < LANES; lane++) {
        if (!(mask >> lane & 1))
            continue;
        uint64_t *element = &model[(size_t)(addresses[lane] - elements) / size];
        EXPECT(is_same(type, bits_at(old, size, lane), *element));
        *element =
            update(op, type, *element, bits_at(expected, size, lane), bits_at(values, size, lane));
    }
    for (size_t e = 0; e < ELEMENTS; e++)
        EXPECT(is_same(type, bits_at(elements, size, e), model[e]));
}

static void lanes_take_effect_in_order(void) {
    for (kernel_type type = KERNEL_I8; type <= KERNEL_F64; type++) {
        kernel_op last = vm_is_float(type) ? KERNEL_OP_ATOMIC_MAX : KERNEL_OP_ATOMIC_XOR;
        for (kernel_op op = KERNEL_OP_ATOMIC_LOAD; op <= last; op++)
            for (size_t trial = 0; trial < 32; trial++) {
                try_lanes(op, type, trial % 2 ? trial / 2 % 8 : 0);
                uint64_t bits = sample(type);
                if (op >= KERNEL_OP_ATOMIC_ADD)
                    EXPECT(is_same(type, update(op, type, bits, 0, vm_atomic_identity(op, type)),
                                   bits));
            }
    }
}

static void add_one(char *address) {
    vm_atomic_lanes(KERNEL_OP_ATOMIC_ADD, KERNEL_U64, 1, &address, NULL, &(uint64_t){1}, NULL);
}

enum { ADDITIONS = 20000 };

static void *add_many(void *address) {
    for (int i = 0; i < ADDITIONS; i++)
        add_one(address);
    return NULL;
}

static void misaligned_elements_survive_threads_and_forks(void) {
    _Alignas(64) char memory[128] = {0};
    char *counter = memory + 61;
    pthread_t threads[2];
    for (int t = 0; t < 2; t++)
        CU_ASSERT_FATAL(pthread_create(&threads[t], NULL, add_many, counter) == 0);
    for (int forks = 0; forks < 20; forks++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            add_one(counter);
            _exit(0);
        }
        int status = -1;
        EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    }
    for (int t = 0; t < 2; t++)
        pthread_join(threads[t], NULL);
    EXPECT_INT((int64_t)bits_at(counter, 8, 0), 2 * (int64_t)ADDITIONS);
}

TEST_MAIN(TEST(lanes_take_effect_in_order), TEST(misaligned_elements_survive_threads_and_forks))
