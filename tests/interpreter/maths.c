/* The MATH opcodes against libm in long double, across the whole range of each type. */
#include "tests/interpreter/functions.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 20011 };

static bool on_device(void) {
    return strncmp(tested_unit(), "opencl", strlen("opencl")) == 0;
}

/* Infinite if the result should be a NaN or a zero and is not, or has the wrong sign. Infinity is
 * the number after the largest, and stands for all beyond it; a true infinity allows no other. */
static double error_in_ulp(kernel_type type, double result, long double exact) {
    if (isnan(result) || isnan(exact))
        return isnan(result) && isnan(exact) ? 0 : INFINITY;
    if (!signbit(result) != !signbit(exact))
        return INFINITY;
    if (isinf(exact) || exact == 0)
        return result == exact ? 0 : INFINITY;
    bool single = type == KERNEL_F32;
    int digits = single ? FLT_MANT_DIG : DBL_MANT_DIG, lowest = single ? FLT_MIN_EXP : DBL_MIN_EXP;
    int highest = single ? FLT_MAX_EXP : DBL_MAX_EXP;
    long double beyond = ldexpl(1, highest), size = fabsl(exact);
    long double error = isinf(result) ? fmaxl(beyond - size, 0) : fabsl(result - exact);
    int exponent = size < beyond ? ilogbl(exact) + 1 : highest;
    return (double)ldexpl(error, digits - (exponent > lowest ? exponent : lowest));
}

/* Whether a result is at an end of the type's range, where docs/maths.md sets devices no bound. */
static bool is_extreme(kernel_type type, double a, long double exact) {
    long double most = type == KERNEL_F32 ? FLT_MAX : DBL_MAX, size = fabsl(exact);
    long double least = type == KERNEL_F32 ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    return (size < least && a != 0) || (size > most / 2 && size <= most);
}

static void check_bound(const sheet *s, const opcode *code, uint64_t *const operands[3],
                        const uint64_t *results) {
    const function *f = find_function(code);
    double bound = on_device() ? f->device : s->fast ? f->pool_fast : f->pool;
    char excess[256] = "";
    for (int i = 0; i < COLUMNS && !*excess; i++) {
        double a = value_of(s->type, operands[0][i]), b = value_of(s->type, operands[1][i]);
        double result = value_of(s->type, results[i]);
        long double exact = f->unary ? f->unary(a) : f->binary(a, b);
        double error = error_in_ulp(s->type, result, exact);
        if (error > bound && !(on_device() && is_extreme(s->type, a, exact)))
            snprintf(excess, sizeof excess, "%s %s of %a, %a gave %a, not %La: %g ulp", code->name,
                     kernel_type_name(s->type), a, b, result, exact, error);
    }
    EXPECT_TEXT(excess, "");
}

static void check_same_as_interpreter(const sheet *s, uint64_t *const operands[3],
                                      const uint64_t *results) {
    uint64_t *expected = sheet_run(s, "vm", operands, COLUMNS, COLUMNS);
    int differences = 0;
    for (int i = 0; i < s->rows * COLUMNS; i++)
        differences += results[i] != expected[i] && !isnan(value_of(s->type, expected[i]));
    EXPECT_INT(differences, 0);
    free(expected);
}

static void check_functions(kernel_type type, bool fast) {
    sheet s = {.type = type, .fast = fast};
    for (const opcode *code = opcodes; code < opcodes + opcode_count; code++)
        if (find_function(code))
            sheet_add(&s, type, "%s %s", arity_of(code) == 1 ? "$a" : "$a $b", code->name);
    uint64_t *a = new_words(COLUMNS), *b = new_words(COLUMNS), *operands[] = {a, b, b};
    for (int i = 0; i < COLUMNS; i++)
        hard_operands(type, &a[i], &b[i]);

    uint64_t *results = sheet_run(&s, tested_unit(), operands, COLUMNS, COLUMNS);
    size_t row = 0;
    for (const opcode *code = opcodes; code < opcodes + opcode_count; code++)
        if (find_function(code))
            check_bound(&s, code, operands, results + COLUMNS * row++);
    if (!fast && strcmp(tested_unit(), "jit") == 0)
        check_same_as_interpreter(&s, operands, results);
    free(results);
    free(a);
    free(b);
}

static void within_bounds(void) {
    check_functions(KERNEL_F32, false);
    check_functions(KERNEL_F64, false);
}

static void within_fast_bounds(void) {
    check_functions(KERNEL_F32, true);
    check_functions(KERNEL_F64, true);
}

static const opcode *row_of(kernel_op op) {
    const opcode *code = opcodes;
    while (code->op != op)
        code++;
    return code;
}

/* Native code has other formulas for a sine or a cosine alone, and for an exponent that it knows.
 */
static void check_special_forms(kernel_type type) {
    static const double powers[] = {0, 0.5, 1, 2, -1, -0.5, 1.5, 3, -7.5, 8};
    uint64_t *a = new_words(COLUMNS), *b = new_words(COLUMNS), *operands[] = {a, b, b};
    for (int i = 0; i < COLUMNS; i++)
        hard_operands(type, &a[i], &b[i]);
    sheet s = {.type = type, .fast = true};
    sheet_add(&s, type, "$a sin");
    sheet_add(&s, type, "$b cos");
    for (int k = 0; k < COUNT(powers); k++)
        sheet_add(&s, type, "$a %g%s pow", powers[k], kernel_type_name(type));
    uint64_t *results = sheet_run(&s, tested_unit(), operands, COLUMNS, COLUMNS);

    check_bound(&s, row_of(KERNEL_OP_SIN), operands, results);
    check_bound(&s, row_of(KERNEL_OP_COS), (uint64_t *[]){b, a, a}, results + COLUMNS);
    int beyond_one = 0;
    for (int i = 0; i < 2 * COLUMNS; i++)
        beyond_one += fabs(value_of(type, results[i])) > 1;
    EXPECT_INT(beyond_one, 0);
    for (size_t k = 0; k < COUNT(powers); k++) {
        for (int i = 0; i < COLUMNS; i++)
            b[i] = bits_of(type, powers[k]);
        check_bound(&s, row_of(KERNEL_OP_POW), operands, results + (2 + k) * COLUMNS);
    }
    free(results);
    free(a);
    free(b);
}

static void special_forms(void) {
    check_special_forms(KERNEL_F32);
    check_special_forms(KERNEL_F64);
}

TEST_MAIN(TEST(within_bounds), TEST(within_fast_bounds), TEST(special_forms))
