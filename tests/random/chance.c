/* SplitMix64, and values drawn from it. */
#include "tests/random/chance.h"

#include <float.h>
#include <math.h>

chance chance_start(uint64_t seed, uint64_t stream) {
    chance random = {seed};
    random.state = chance_next(&random) + stream;
    return (chance){chance_next(&random)};
}

uint64_t chance_next(chance *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int chance_below(chance *random, int limit) {
    return (int)(chance_next(random) % (uint64_t)limit);
}

int chance_between(chance *random, int least, int most) {
    return least + chance_below(random, most - least + 1);
}

bool chance_percent(chance *random, int percent) {
    return chance_below(random, 100) < percent;
}

static uint64_t integer_value(chance *random, int width) {
    static const int64_t neighbours[] = {-1, 0, 0, 1};
    switch (chance_below(random, 10)) {
    case 0: return (uint64_t)chance_between(random, -1, 1);
    case 1:
    case 2: return (uint64_t)chance_between(random, -4, 12);
    case 3: return (UINT64_C(1) << (width - 1)) + (uint64_t)CHANCE_PICK(random, neighbours);
    case 4: {
        uint64_t power = UINT64_C(1) << chance_below(random, width);
        power += (uint64_t)CHANCE_PICK(random, neighbours);
        return chance_percent(random, 25) ? -power : power;
    }
    case 5:
    case 6: {
        int shift = 63 - chance_below(random, width);
        return chance_next(random) >> shift;
    }
    default: return chance_next(random);
    }
}

/* A limit of some type or a tie of some rounding, or the float next to one. */
static uint64_t float_edge(chance *random, kernel_type type) {
    static const double edges[] = {
        0,         0,       0.5,     1,       2.5,     127,      128,     255,
        256,       32768,   65504,   65520,   65536,   0x1p23,   0x1p24,  0x1p31,
        0x1p32,    0x1p52,  0x1p53,  0x1p63,  0x1p64,  0x1p-14,  0x1p-25, 0x1.01p0,
        0x1.002p0, FLT_MIN, FLT_MAX, DBL_MIN, DBL_MAX, INFINITY, NAN,     FLT_TRUE_MIN};
    double edge = CHANCE_PICK(random, edges);
    uint64_t bits = vm_float_bits(type, chance_percent(random, 35) ? -edge : edge);
    return chance_percent(random, 30) ? bits + (uint64_t)chance_between(random, -1, 1) : bits;
}

static uint64_t float_value(chance *random, kernel_type type) {
    int kind = chance_below(random, 100);
    if (kind < 15)
        return float_edge(random, type);
    if (kind < 20)
        return chance_next(random);
    if (kind < 40)
        return vm_float_bits(type, chance_between(random, -20, 40) / 4.0);
    double fraction = (double)(int64_t)chance_next(random) * 0x1p-63;
    return vm_float_bits(type, ldexp(fraction, chance_below(random, kind < 85 ? 4 : 20)));
}

uint64_t chance_value(chance *random, kernel_type type) {
    if (type == KERNEL_BOOL)
        return chance_next(random) & 1;
    if (type == KERNEL_BF16)
        return (float_value(random, KERNEL_F32) & UINT32_MAX) >> 16;
    if (vm_is_float(type))
        return vm_wrap(vm_unsigned(type), float_value(random, type));
    return vm_wrap(vm_stored_as(type), integer_value(random, 8 * (int)kernel_type_size(type)));
}
