/* Atomics on packed lanes. A run of lanes with one address takes effect at one instant, in the
 * order of its lanes. One generic loop is inlined for each opcode and type. */
#include "vm/atomic.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define INLINE __attribute__((always_inline)) static inline

typedef struct operation {
    kernel_op op;
    kernel_type type;
    size_t size;
    const char *expected, *values;
    char *old;
} operation;

/* ---- Arithmetic on bits. Those above an integer's width may hold anything. ---- */

INLINE uint64_t read_bits(const char *from, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, from, size);
    return bits;
}

/* A number whose unsigned order is that of the values, with -0 below 0. */
INLINE uint64_t ordinal(operation o, uint64_t bits) {
    uint64_t sign = UINT64_C(1) << 63, high = bits << (64 - 8 * o.size);
    if (vm_is_float(o.type) && high & sign)
        return ~high;
    return vm_is_float(o.type) || vm_is_signed(o.type) ? high ^ sign : high;
}

typedef union number {
    uint64_t bits;
    float f32;
    double f64;
} number;

INLINE bool is_nan(operation o, number n) {
    return o.type == KERNEL_F32 ? isnan(n.f32) : o.type == KERNEL_F64 && isnan(n.f64);
}

INLINE uint64_t extreme(operation o, uint64_t element, uint64_t value) {
    if (is_nan(o, (number){element}))
        return element;
    bool less = ordinal(o, value) < ordinal(o, element);
    return is_nan(o, (number){value}) || less == (o.op == KERNEL_OP_ATOMIC_MIN) ? value : element;
}

INLINE uint64_t sum(operation o, number a, number b) {
    bool add = o.op == KERNEL_OP_ATOMIC_ADD;
    if (o.type == KERNEL_F32)
        a.f32 = add ? a.f32 + b.f32 : a.f32 - b.f32;
    else if (o.type == KERNEL_F64)
        a.f64 = add ? a.f64 + b.f64 : a.f64 - b.f64;
    else
        a.bits = add ? a.bits + b.bits : a.bits - b.bits;
    return a.bits;
}

/* What one lane makes of an element. */
INLINE uint64_t apply(operation o, uint64_t element, size_t lane) {
    if (o.op == KERNEL_OP_ATOMIC_LOAD)
        return element;
    uint64_t value = read_bits(o.values + lane * o.size, o.size);
    switch (o.op) {
    case KERNEL_OP_ATOMIC_CAS:
        return element == read_bits(o.expected + lane * o.size, o.size) ? value : element;
    case KERNEL_OP_ATOMIC_ADD:
    case KERNEL_OP_ATOMIC_SUB: return sum(o, (number){element}, (number){value});
    case KERNEL_OP_ATOMIC_MIN:
    case KERNEL_OP_ATOMIC_MAX: return extreme(o, element, value);
    case KERNEL_OP_ATOMIC_AND: return element & value;
    case KERNEL_OP_ATOMIC_OR: return element | value;
    case KERNEL_OP_ATOMIC_XOR: return element ^ value;
    default: return value;
    }
}

/* What a run of lanes makes of an element. It records what each one found. */
INLINE uint64_t fold(operation o, uint64_t element, uint64_t run) {
    for (; run; run &= run - 1) {
        size_t lane = (size_t)__builtin_ctzll(run);
        if (o.old)
            memcpy(o.old + lane * o.size, &element, o.size);
        element = apply(o, element, lane);
    }
    return element;
}

/* ---- Memory ---- */

#define BY_SIZE(size, X) \
    ((size) == 1 ? X(uint8_t) : (size) == 2 ? X(uint16_t) : (size) == 4 ? X(uint32_t) : X(uint64_t))
#define LOAD(T) atomic_load((_Atomic(T) *)address)
#define ADD(T) atomic_fetch_add((_Atomic(T) *)address, (T)value)
#define EXCHANGE(T) atomic_exchange((_Atomic(T) *)address, (T)value)
#define REPLACE(T) atomic_compare_exchange_weak((_Atomic(T) *)address, &(T){(T)element}, (T)value)

INLINE void update_aligned(operation o, void *address, uint64_t run) {
    bool adds = o.op == KERNEL_OP_ATOMIC_ADD || o.op == KERNEL_OP_ATOMIC_SUB;
    bool stores = o.op == KERNEL_OP_ATOMIC_STORE || o.op == KERNEL_OP_ATOMIC_EXCHANGE;
    uint64_t element, value;
    if (stores || (adds && vm_is_integer(o.type))) {
        value = fold(o, 0, run);
        element = stores ? BY_SIZE(o.size, EXCHANGE) : BY_SIZE(o.size, ADD);
        if (o.old)
            fold(o, element, run);
        return;
    }
    do {
        element = BY_SIZE(o.size, LOAD);
        value = fold(o, element, run);
    } while (value != element && !BY_SIZE(o.size, REPLACE));
}

/* A locked instruction on a misaligned address stalls the whole machine, or faults, so those
 * elements share a lock. It holds its owner's process id: a forked child takes it over from the
 * parent's thread, which it lacks. */
static void update_misaligned(operation o, char *address, uint64_t run, pid_t self) {
    static _Atomic pid_t holder;
    while (atomic_exchange(&holder, self) == self)
        sched_yield();
    uint64_t element = read_bits(address, o.size), value = fold(o, element, run);
    if (value != element)
        memcpy(address, &value, o.size);
    holder = 0;
}

INLINE void update_lanes(operation o, kernel_op op, uint64_t mask, char *const *addresses) {
    o.op = op;
    pid_t self = 0; /* asked for once, since that is a system call */
    while (mask) {
        char *address = addresses[__builtin_ctzll(mask)];
        uint64_t run = mask;
        do
            mask &= mask - 1;
        while (mask && addresses[__builtin_ctzll(mask)] == address);
        run ^= mask;
        if ((uintptr_t)address % o.size == 0) {
            update_aligned(o, address, run);
            continue;
        }
        self = self ? self : getpid();
        update_misaligned(o, address, run, self);
    }
}

INLINE void update_typed(operation o, kernel_type type, size_t size, uint64_t mask,
                         char *const *addresses) {
    o.type = type;
    o.size = size;
    switch (o.op) {
    case KERNEL_OP_ATOMIC_LOAD: update_lanes(o, KERNEL_OP_ATOMIC_LOAD, mask, addresses); break;
    case KERNEL_OP_ATOMIC_CAS: update_lanes(o, KERNEL_OP_ATOMIC_CAS, mask, addresses); break;
    case KERNEL_OP_ATOMIC_ADD: update_lanes(o, KERNEL_OP_ATOMIC_ADD, mask, addresses); break;
    case KERNEL_OP_ATOMIC_SUB: update_lanes(o, KERNEL_OP_ATOMIC_SUB, mask, addresses); break;
    case KERNEL_OP_ATOMIC_MIN: update_lanes(o, KERNEL_OP_ATOMIC_MIN, mask, addresses); break;
    case KERNEL_OP_ATOMIC_MAX: update_lanes(o, KERNEL_OP_ATOMIC_MAX, mask, addresses); break;
    case KERNEL_OP_ATOMIC_AND: update_lanes(o, KERNEL_OP_ATOMIC_AND, mask, addresses); break;
    case KERNEL_OP_ATOMIC_OR: update_lanes(o, KERNEL_OP_ATOMIC_OR, mask, addresses); break;
    case KERNEL_OP_ATOMIC_XOR: update_lanes(o, KERNEL_OP_ATOMIC_XOR, mask, addresses); break;
    default: update_lanes(o, KERNEL_OP_ATOMIC_EXCHANGE, mask, addresses); break;
    }
}

void vm_atomic_lanes(kernel_op op, kernel_type type, uint64_t mask, char *const *addresses,
                     const void *expected, const void *values, void *old) {
    operation o = {.op = op, .expected = expected, .values = values, .old = old};
    /* A locked instruction waits for its line alone, so all are asked for first. */
    for (uint64_t left = mask & (mask - 1); left; left &= left - 1)
        __builtin_prefetch(addresses[__builtin_ctzll(left)], 1);
    switch (type) {
    case KERNEL_I8: update_typed(o, KERNEL_I8, 1, mask, addresses); break;
    case KERNEL_I16: update_typed(o, KERNEL_I16, 2, mask, addresses); break;
    case KERNEL_I32: update_typed(o, KERNEL_I32, 4, mask, addresses); break;
    case KERNEL_I64: update_typed(o, KERNEL_I64, 8, mask, addresses); break;
    case KERNEL_U16: update_typed(o, KERNEL_U16, 2, mask, addresses); break;
    case KERNEL_U32: update_typed(o, KERNEL_U32, 4, mask, addresses); break;
    case KERNEL_U64: update_typed(o, KERNEL_U64, 8, mask, addresses); break;
    case KERNEL_F32: update_typed(o, KERNEL_F32, 4, mask, addresses); break;
    case KERNEL_F64: update_typed(o, KERNEL_F64, 8, mask, addresses); break;
    default: update_typed(o, KERNEL_U8, 1, mask, addresses); break;
    }
}

uint64_t vm_atomic_identity(kernel_op op, kernel_type type) {
    uint64_t ones = UINT64_MAX >> (64 - 8 * kernel_type_size(type));
    uint64_t sign = vm_is_signed(type) ? ones ^ ones >> 1 : 0;
    bool real = vm_is_float(type);
    switch (op) {
    case KERNEL_OP_ATOMIC_ADD: return real ? vm_float_bits(type, -0.0) : 0;
    case KERNEL_OP_ATOMIC_MIN: return real ? vm_float_bits(type, INFINITY) : ones ^ sign;
    case KERNEL_OP_ATOMIC_MAX: return real ? vm_float_bits(type, -INFINITY) : sign;
    case KERNEL_OP_ATOMIC_AND: return ones;
    default: return 0;
    }
}
