/* f16 and bf16: every pattern, and both sides of every point where rounding changes. */
#include "tests/interpreter/samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PATTERNS = 1 << 16, SIGN = 1 << 15, PROBES = 5 };

typedef struct format {
    const char *name;
    int fraction_bits, bias;
} format;

static const format formats[] = {{"f16", 10, 15}, {"bf16", 7, 127}};

static uint32_t infinity_of(format f) {
    return (uint32_t)(2 * f.bias + 1) << f.fraction_bits;
}

/* Of a pattern without its sign, as if the format had no infinity. */
static double magnitude(format f, uint32_t pattern) {
    int exponent = (int)(pattern >> f.fraction_bits), one = 1 << f.fraction_bits;
    int fraction = (int)pattern % one;
    return ldexp(exponent ? one + fraction : 2 * fraction, exponent - f.bias - f.fraction_bits);
}

static double decode(format f, uint32_t pattern) {
    uint32_t rest = pattern % SIGN;
    double size = rest < infinity_of(f)   ? magnitude(f, rest)
                  : rest > infinity_of(f) ? NAN
                                          : INFINITY;
    return pattern & SIGN ? -size : size;
}

/* Searches for the two patterns around a number, and takes the nearer or else the even one. */
static uint32_t encode(format f, double value) {
    uint32_t low = 0, high = infinity_of(f);
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(magnitude(f, middle) <= fabs(value) ? &low : &high) = middle;
    }
    double half_way = (magnitude(f, low) + magnitude(f, high)) / 2;
    bool up = fabs(value) > half_way || (fabs(value) == half_way && low % 2);
    return (up ? high : low) | (signbit(value) ? SIGN : 0);
}

static void note(char *difference, size_t size, format f, uint64_t input, uint64_t result) {
    snprintf(difference, size, "%s: %#" PRIx64 " gave %#" PRIx64, f.name, input, result);
}

static void every_pattern_widens(void) {
    sheet s = {.type = KERNEL_U16};
    for (int k = 0; k < COUNT(formats); k++)
        sheet_add(&s, KERNEL_F32, "$a from_%s", formats[k].name);
    uint64_t *patterns = new_words(PATTERNS);
    for (uint32_t p = 0; p < PATTERNS; p++)
        patterns[p] = p;
    uint64_t *results = sheet_run(&s, tested_unit(), (uint64_t *[]){patterns, patterns, patterns},
                                  PATTERNS, PATTERNS);
    for (int k = 0; k < COUNT(formats); k++) {
        char difference[64] = "";
        for (uint32_t p = 0; p < PATTERNS; p++) {
            double expected = decode(formats[k], p);
            uint64_t result = results[k * PATTERNS + p];
            if (isnan(expected) ? !isnan(value_of(KERNEL_F32, result))
                                : result != bits_of(KERNEL_F32, expected))
                note(difference, sizeof difference, formats[k], p, result);
        }
        EXPECT_TEXT(difference, "");
    }
    free(results);
    free(patterns);
}

/* A pattern's value, the three f32s around the point half way to the next, and any f32. */
static void make_probes(format f, uint32_t pattern, uint64_t *probes) {
    uint32_t rest = pattern % SIGN;
    uint64_t sign = (uint64_t)(pattern & SIGN) << 16;
    /* Past the finite patterns: NaNs with low bits alone, which truncation would make infinite. */
    uint64_t half_way = rest < infinity_of(f)
                            ? bits_of(KERNEL_F32, (magnitude(f, rest) + magnitude(f, rest + 1)) / 2)
                            : bits_of(KERNEL_F32, INFINITY) + rest - infinity_of(f);
    probes[0] = bits_of(KERNEL_F32, decode(f, pattern));
    probes[1] = sign | (half_way - 1);
    probes[2] = sign | half_way;
    probes[3] = sign | (half_way + 1);
    probes[4] = (uint32_t)random_bits();
}

/* It keeps its sign and the top of its payload, and is quiet. */
static uint32_t narrowed_nan(format f, uint64_t bits) {
    uint32_t payload = ((uint32_t)bits & 0x7fffff) | 0x400000;
    return ((uint32_t)bits >> 16 & SIGN) | infinity_of(f) | payload >> (23 - f.fraction_bits);
}

static void narrowing_rounds_to_nearest_even(void) {
    enum { COLUMNS = PROBES * PATTERNS };
    uint64_t *probes = new_words(COLUMNS);
    for (const format *f = formats; f < formats + COUNT(formats); f++) {
        sheet s = {.type = KERNEL_F32};
        sheet_add(&s, KERNEL_U16, "$a to_%s", f->name);
        for (size_t p = 0; p < PATTERNS; p++)
            make_probes(*f, (uint32_t)p, probes + PROBES * p);
        uint64_t *results =
            sheet_run(&s, tested_unit(), (uint64_t *[]){probes, probes, probes}, COLUMNS, COLUMNS);
        char difference[64] = "";
        for (int i = 0; i < COLUMNS; i++) {
            double value = value_of(KERNEL_F32, probes[i]);
            if (results[i] != (isnan(value) ? narrowed_nan(*f, probes[i]) : encode(*f, value)))
                note(difference, sizeof difference, *f, probes[i], results[i]);
        }
        EXPECT_TEXT(difference, "");
        free(results);
    }
    free(probes);
}

TEST_MAIN(TEST(every_pattern_widens), TEST(narrowing_rounds_to_nearest_even))
