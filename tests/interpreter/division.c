/* Native code's integer division and 64-bit conversions against the interpreter's, at the edges of
 * each of their ways: for divisors that vary, that all items share, and that are constants. */
#include "tests/interpreter/samples.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A run of columns has operands of one size, since a vector divides by its largest lane's way. */
enum { RUN = 32, SIZES = 64, COLUMNS = 8 * SIZES * RUN };

static const char *const divisions[] = {"div", "rem", "floor_div", "floor_mod"};

static uint64_t either_sign(kernel_type type, uint64_t size) {
    return low_bits(type, type <= KERNEL_I64 && random_bits() & 1 ? 0 - size : size);
}

/* Up to a little over 2^bits, and often at that edge. */
static uint64_t size_within(int bits) {
    uint64_t top = UINT64_MAX >> (64 - bits);
    return random_bits() % 4 ? random_bits() & top : top + 2 - random_bits() % 4;
}

static int bits_at(kernel_type type, int column) {
    return 1 + column / RUN % width_of(type);
}

/* Mostly next to a multiple of the divisor, where a rounding error would show. */
static uint64_t dividend(kernel_type type, int column, uint64_t divisor) {
    bool negative = type <= KERNEL_I64 && divisor >> (width_of(type) - 1);
    uint64_t step = low_bits(type, negative ? 0 - divisor : divisor);
    uint64_t size = size_within(bits_at(type, column));
    return either_sign(type, random_bits() % 4 ? size - size % step + random_bits() % 3 - 1 : size);
}

static uint64_t divisor_within(kernel_type type, int bits) {
    uint64_t divisor = either_sign(type, size_within(1 + (int)(random_bits() % (uint64_t)bits)));
    return divisor ? divisor : 1;
}

static void check_sheet(const sheet *s, uint64_t *a, uint64_t *b, uint64_t *c) {
    uint64_t *const operands[] = {a, b, c};
    uint64_t *expected = sheet_run(s, "vm", operands, COLUMNS, COLUMNS);
    uint64_t *results = sheet_run(s, tested_unit(), operands, COLUMNS, COLUMNS);
    char wrong[160] = "";
    for (int i = 0; i < s->rows * COLUMNS && !*wrong; i++)
        if (results[i] != expected[i])
            snprintf(wrong, sizeof wrong, "%s row %d of %" PRIx64 ", %" PRIx64 " gave %" PRIx64,
                     kernel_type_name(s->type), i / COLUMNS, a[i % COLUMNS], b[i % COLUMNS],
                     results[i]);
    EXPECT_TEXT(wrong, "");
    free(expected);
    free(results);
}

static void varying_divisors(void) {
    uint64_t *a = new_words(COLUMNS), *b = new_words(COLUMNS);
    for (kernel_type type = KERNEL_I8; type <= KERNEL_U64; type++) {
        sheet s = {.type = type, .fast = type % 2}; /* which must make no difference */
        for (int op = 0; op < COUNT(divisions); op++)
            sheet_add(&s, type, "$a $b %s", divisions[op]);
        sheet_add(&s, type, "$a $b mul_high");
        for (int i = 0; i < COLUMNS; i++) {
            b[i] = divisor_within(type, bits_at(type, i));
            a[i] = dividend(type, i, b[i]);
        }
        check_sheet(&s, a, b, b);
    }
    free(a);
    free(b);
}

/* Each trip of a loop takes one divisor from z, for all items. */
static void shared_divisors(void) {
    enum { DIVISORS = 96 };
    uint64_t *a = new_words(COLUMNS), *z = new_words(COLUMNS);
    for (kernel_type type = KERNEL_I8; type <= KERNEL_U64; type++) {
        const char *name = kernel_type_name(type);
        for (int i = 0; i < DIVISORS; i++)
            z[i] =
                i < 2 ? low_bits(type, 2 * (uint64_t)i - 1) : divisor_within(type, width_of(type));
        for (int i = 0; i < COLUMNS; i++)
            a[i] = dividend(type, i, z[random_bits() % DIVISORS]);
        sheet s = {.type = type, .fast = type % 2 == 0};
        snprintf(s.code, sizeof s.code,
                 "0%s dup set $b set $c  loop\n"
                 "$c 3%s mul  $a $z $b convert i64 load floor_div add\n"
                 "    5%s mul  $a $z $b convert i64 load rem add  set $c\n"
                 "$b 1%s add  dup set $b  %d%s eq break_if end\n",
                 name, name, name, name, DIVISORS, name);
        sheet_add(&s, type, "$c");
        sheet_add(&s, type, "$a $z 2 load floor_mod");
        check_sheet(&s, a, a, z);
    }
    free(a);
    free(z);
}

static void constant_divisors(void) {
    static const int64_t constants[] = {-1, -8, 10, 64, 1000000007, (INT64_C(1) << 50) + 1};
    uint64_t *a = new_words(COLUMNS);
    for (kernel_type type = KERNEL_I64; type <= KERNEL_U64; type += KERNEL_U64 - KERNEL_I64) {
        sheet s = {.type = type};
        for (int k = 0; k < COUNT(constants); k++)
            sheet_add(&s, type, "$a %" PRId64 " convert %s %s", constants[k],
                      kernel_type_name(type), divisions[(k + type) % COUNT(divisions)]);
        for (int op = 0; op < COUNT(divisions); op++)
            sheet_add(&s, type, "$a 8%s %s", kernel_type_name(type), divisions[op]);
        for (int i = 0; i < COLUMNS; i++)
            a[i] = dividend(type, i, (uint64_t)constants[random_bits() % COUNT(constants)]);
        check_sheet(&s, a, a, a);
    }
    free(a);
}

/* A few bits and then a nudge, which makes ties and near ties for either float type. */
static void wide_conversions(void) {
    uint64_t *a = new_words(COLUMNS);
    for (int i = 0; i < COLUMNS; i++) {
        uint64_t few = random_bits() >> (i % 2 ? 64 - 25 : 64 - 54);
        a[i] = either_sign(KERNEL_I64, (few << random_bits() % 40) + random_bits() % 3 - 1);
    }
    sheet s = {.type = KERNEL_I64};
    for (kernel_type real = KERNEL_F32; real <= KERNEL_F64; real++) {
        const char *name = kernel_type_name(real);
        sheet_add(&s, real, "$a convert %s", name);
        sheet_add(&s, real, "$a convert u64 convert %s", name);
        sheet_add(&s, KERNEL_I64, "$a convert %s 1.25%s mul convert i64", name, name);
        sheet_add(&s, KERNEL_U64, "$a convert %s 2.25%s mul convert u64", name, name);
    }
    check_sheet(&s, a, a, a);
    free(a);
}

TEST_MAIN(TEST(varying_divisors), TEST(shared_divisors), TEST(constant_divisors),
          TEST(wide_conversions))
