/* The reference for the random streams. It shares nothing with the library. */
#include "tests/context/reference.h"

#include "tests/harness.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ULPS = 8 };

void reference_philox(uint32_t words[4], uint64_t key) {
    uint32_t keys[] = {(uint32_t)key, (uint32_t)(key >> 32)};
    for (int round = 0; round < 10; round++) {
        uint64_t first = UINT64_C(0xD2511F53) * words[0], second = UINT64_C(0xCD9E8D57) * words[2];
        uint32_t next[] = {(uint32_t)(second >> 32) ^ words[1] ^ keys[0], (uint32_t)second,
                           (uint32_t)(first >> 32) ^ words[3] ^ keys[1], (uint32_t)first};
        memcpy(words, next, sizeof next);
        keys[0] += 0x9E3779B9;
        keys[1] += 0xBB67AE85;
    }
}

/* The bits of number n, at the top of 64. */
static uint64_t word_of(kernel_fill fill, bool wide, uint64_t seed, uint64_t n) {
    uint64_t block = wide ? n / 2 : n / 4;
    uint32_t words[] = {(uint32_t)block, (uint32_t)(block >> 32), fill - KERNEL_UNIFORM, !wide};
    reference_philox(words, seed);
    return wide ? (uint64_t)words[n % 2 * 2 + 1] << 32 | words[n % 2 * 2]
                : (uint64_t)words[n % 4] << 32;
}

static long double exponential_of(uint64_t word, bool wide) {
    if (wide)
        return -logl(fmin((double)(word | 1) * 0x1p-64, nextafter(1, 0)));
    return -logl(fminf((float)(word >> 32 | 1) * 0x1p-32F, nextafterf(1, 0)));
}

/* By quadrants, so that the angle's own rounding does not show near the zeros. */
static long double sine_of(uint64_t turn, bool cosine) {
    uint64_t quadrant = (turn + (UINT64_C(1) << 61)) >> 62;
    long double x = (long double)(int64_t)(turn - (quadrant << 62)) * 0x1p-63L * acosl(-1);
    quadrant += cosine;
    return (quadrant & 1 ? cosl(x) : sinl(x)) * (quadrant & 2 ? -1 : 1);
}

long double reference_number(kernel_fill fill, kernel_type type, uint64_t seed, uint64_t n) {
    bool wide = type == KERNEL_F64;
    if (fill == KERNEL_NORMAL)
        return sqrtl(2 * exponential_of(word_of(fill, wide, seed, n - n % 2), wide)) *
               sine_of(word_of(fill, wide, seed, n | 1), n % 2);
    uint64_t word = word_of(fill, wide, seed, n);
    if (fill == KERNEL_EXPONENTIAL)
        return exponential_of(word, wide);
    return wide ? (long double)(word >> 11) * 0x1p-53L : (long double)(word >> 40) * 0x1p-24L;
}

double element_value(kernel_type type, const void *element) {
    union {
        uint16_t half;
        uint32_t word;
        float single;
        double wide;
    } held;
    memcpy(&held, element, kernel_type_size(type));
    if (type == KERNEL_F16) {
        int exponent = held.half >> 10 & 31, fraction = held.half & 1023;
        double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
        return held.half >> 15 ? -size : size;
    }
    if (type == KERNEL_BF16)
        held.word = (uint32_t)held.half << 16;
    return type == KERNEL_F64 ? held.wide : held.single;
}

bool expect_number(const void *element, kernel_fill fill, kernel_type type, uint64_t seed,
                   uint64_t n) {
    int digits = type == KERNEL_F64 ? 53 : type == KERNEL_F32 ? 24 : type == KERNEL_F16 ? 11 : 8;
    long double expected = reference_number(fill, type, seed, n);
    if (fill == KERNEL_UNIFORM)
        expected = fminl(expected, 1 - ldexpl(1, -digits));
    int exponent;
    frexpl(expected, &exponent);
    long double ulp = ldexpl(1, (type == KERNEL_F16 && exponent < -13 ? -13 : exponent) - digits);
    long double ulps = digits < 24 ? 0.501L : fill == KERNEL_UNIFORM ? 0 : MOST_ULPS;
    double actual = element_value(type, element);
    bool close = fabsl(actual - expected) <= ulps * ulp;
    if (!close)
        printf("\nfill %d of %s, seed %" PRIu64 ", number %" PRIu64 ": %a, not %La\n", fill,
               kernel_type_name(type), seed, n, actual, expected);
    return close || EXPECT(close);
}
