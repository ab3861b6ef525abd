/* Every exact opcode, on every type that it takes, against the reference. */
#include "tests/interpreter/reference.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EDGES = 256, RANDOM_COLUMNS = 3001, MOST_ROWS = 96 };

/* ---- Operands ---- */

static int integer_edges(kernel_type type, uint64_t *edges) {
    static const int powers[] = {0, 1, 3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63};
    /* Rounded to a double first, the last of these would come to the wrong f32. */
    static const uint64_t others[] = {5, 100, 0x5555555555555555, 0x1000001000000001};
    int count = 0;
    for (int p = 0; p < COUNT(powers) && powers[p] < width_of(type); p++)
        for (int step = -1; step <= 1; step++)
            edges[count++] = (UINT64_C(1) << powers[p]) + (uint64_t)step;
    memcpy(edges + count, others, sizeof others);
    count += COUNT(others);
    for (int i = 0; i < count; i++) {
        edges[count + i] = low_bits(type, -edges[i]);
        edges[i] = low_bits(type, edges[i]);
    }
    return 2 * count;
}

static int float_edges(kernel_type type, uint64_t *edges) {
    static const double with_neighbours[] = {0.5,    1,      0x1p7,  0x1p8,  0x1p15, 0x1p16, 0x1p23,
                                             0x1p31, 0x1p32, 0x1p52, 0x1p63, 0x1p64, FLT_MIN};
    static const double alone[] = {0,       0.1,          1.5,     2.5,     3,        7,  1e30,
                                   FLT_MAX, FLT_TRUE_MIN, DBL_MAX, DBL_MIN, INFINITY, NAN};
    int count = 0;
    for (int i = 0; i < COUNT(with_neighbours); i++)
        for (int step = -1; step <= 1; step++)
            edges[count++] = bits_of(type, with_neighbours[i]) + (uint64_t)step;
    for (int i = 0; i < COUNT(alone); i++)
        edges[count++] = bits_of(type, alone[i]);
    edges[count++] = 1;
    for (int i = 0; i < count; i++)
        edges[count + i] = edges[i] | UINT64_C(1) << (width_of(type) - 1);
    return 2 * count;
}

static uint64_t random_operand(kernel_type type) {
    if (is_float(type) && random_bits() % 4)
        return bits_of(type, ldexp(random_fraction() - 0.5, (int)(random_bits() % 40) - 8));
    return low_bits(type, random_bits());
}

/* Every pair of edges, then random values. */
static int64_t make_operands(kernel_type type, uint64_t *operands[3]) {
    uint64_t edges[MOST_EDGES];
    int64_t n = is_float(type) ? float_edges(type, edges) : integer_edges(type, edges);
    int64_t count = n * n + RANDOM_COLUMNS;
    for (int k = 0; k < 3; k++)
        operands[k] = new_words(count);
    for (int64_t i = 0; i < count; i++) {
        bool edge = i < n * n;
        uint64_t a = operands[0][i] = edge ? edges[i / n] : random_operand(type);
        uint64_t b = operands[1][i] = edge ? edges[i % n] : random_operand(type);
        operands[2][i] = i % 3 ? edges[random_bits() % (uint64_t)n] : 0;
        if (is_float(type) && i % 5 == 0) /* an fma of these gives the product's rounding error */
            operands[2][i] = bits_of(type, -value_of(type, a) * value_of(type, b));
    }
    return count;
}

/* ---- Rows ---- */

typedef struct row {
    const opcode *code;
    kernel_type to;
} row;

static bool in_domain(const opcode *code, kernel_type type) {
    const char *domains = type == KERNEL_BOOL ? "ANY SCALAR BITS"
                          : is_float(type)    ? "ANY SCALAR NUMBER FLOAT"
                                              : "ANY SCALAR NUMBER BITS INTEGER";
    bool arithmetic = strstr("PURE LIBRARY", code->kind) && code->op < KERNEL_OP_SHUFFLE_UP;
    return arithmetic && strstr(domains, code->domain);
}

static bool gives(const opcode *code, kernel_type type, kernel_type to) {
    if (code->op == KERNEL_OP_CONVERT)
        return true;
    if (code->op == KERNEL_OP_BITCAST)
        return width_of(to) == width_of(type);
    return to == (strstr(code->effect, ":b") ? KERNEL_BOOL : type);
}

/* These trap on zero, so they are given 1 in its place. */
static bool divides_integers(kernel_op op, kernel_type type) {
    return !is_float(type) && (op == KERNEL_OP_DIV || op == KERNEL_OP_REM ||
                               op == KERNEL_OP_FLOOR_DIV || op == KERNEL_OP_FLOOR_MOD);
}

static void add_row(sheet *s, row r) {
    static const char *const operands[] = {"", "$a", "$a $b", "$a $b $c"};
    const char *type = kernel_type_name(s->type);
    if (divides_integers(r.code->op, s->type))
        sheet_add(s, r.to, "$a  $b 1%s $b convert bool select  %s", type, r.code->name);
    else if (r.code->op == KERNEL_OP_SELECT)
        sheet_add(s, r.to, "$a $b $c convert bool select");
    else
        sheet_add(s, r.to, "%s %s %s", operands[arity_of(r.code)], r.code->name,
                  strchr(r.code->effect, 'U') ? kernel_type_name(r.to) : "");
}

static void check_row(kernel_type type, row r, uint64_t *const operands[3], const uint64_t *results,
                      int64_t count) {
    char difference[256] = "";
    for (int64_t i = 0; i < count && !*difference; i++) {
        uint64_t a = operands[0][i], b = operands[1][i], c = operands[2][i];
        uint64_t divisor = b == 0 && divides_integers(r.code->op, type) ? 1 : b;
        uint64_t expected = reference(r.code->op, type, r.to, a, divisor, c);
        bool both_nan = is_float(r.to) && r.code->op != KERNEL_OP_BITCAST &&
                        isnan(value_of(r.to, expected)) && isnan(value_of(r.to, results[i]));
        if (results[i] != expected && !both_nan)
            snprintf(difference, sizeof difference,
                     "%s from %s to %s of %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 " gave %#" PRIx64
                     ", not %#" PRIx64,
                     r.code->name, kernel_type_name(type), kernel_type_name(r.to), a, b, c,
                     results[i], expected);
    }
    EXPECT_TEXT(difference, "");
}

static void check_type(kernel_type type, int64_t at_once) {
    sheet s = {.type = type};
    row rows[MOST_ROWS];
    for (const opcode *code = opcodes; code < opcodes + opcode_count; code++) {
        for (kernel_type to = KERNEL_BOOL; to <= KERNEL_F64; to++) {
            if (!in_domain(code, type) || !gives(code, type, to))
                continue;
            CU_ASSERT_FATAL(s.rows < MOST_ROWS);
            rows[s.rows] = (row){code, to};
            add_row(&s, rows[s.rows]);
        }
    }
    uint64_t *operands[3];
    int64_t count = make_operands(type, operands);
    uint64_t *results = sheet_run(&s, tested_unit(), operands, count, at_once);
    for (int r = 0; r < s.rows; r++)
        check_row(type, rows[r], operands, results + r * count, count);
    free(results);
    for (int k = 0; k < 3; k++)
        free(operands[k]);
}

static void in_one_launch(void) {
    for (kernel_type type = KERNEL_BOOL; type <= KERNEL_F64; type++)
        check_type(type, INT32_MAX);
}

/* In the interpreter, a lone work-item makes every value uniform. */
static void one_item_at_a_time(void) {
    for (kernel_type type = KERNEL_BOOL; type <= KERNEL_F64; type++)
        check_type(type, 1);
}

TEST_MAIN(TEST(in_one_launch), TEST(one_item_at_a_time))
