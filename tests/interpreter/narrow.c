/* 64-bit arithmetic on operands whose bounds the interpreter knows, and which it may therefore keep
 * in fewer bytes, or not compute on at all. */
#include "tests/interpreter/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 150, LAUNCHES = 8, MOST_ROWS = 64, CHECKS = 4 };

/* Where an operand comes from: an array of that type, or else the line `base + slope * id`. */
typedef struct source {
    kernel_type type;
    uint64_t elements[ITEMS]; /* packed */
    uint64_t values[ITEMS];
} source;

/* Near a power of two, where the size that a number needs changes. */
static uint64_t near_an_edge(void) {
    static const int bits[] = {0, 1, 3, 5, 7, 8, 15, 16, 30, 31, 32, 62, 63};
    uint64_t edge = (UINT64_C(1) << bits[random_bits() % COUNT(bits)]) + random_bits() % 5 - 2;
    return random_bits() % 3 ? edge : -edge;
}

static void fill(source *s, kernel_type to) {
    uint64_t centre = near_an_edge(), slope = random_bits() % 2 ? 0 : random_bits() % 5 - 2;
    uint64_t spread = random_bits() % 2 ? 3 : near_an_edge() | 1;
    s->elements[0] = centre, s->elements[1] = slope;
    for (uint64_t i = 0; i < ITEMS; i++) {
        s->values[i] = centre + slope * i;
        if (!s->type)
            continue;
        uint64_t number = centre + random_bits() % spread - spread / 2;
        uint64_t bits = is_float(s->type) ? bits_of(s->type, (long double)(int64_t)number + 0.5L)
                                          : low_bits(s->type, number);
        size_t size = kernel_type_size(s->type);
        memcpy((char *)s->elements + i * size, &bits, size);
        s->values[i] = reference(KERNEL_OP_CONVERT, s->type, to, bits, 0, 0);
    }
}

static const opcode *rows[MOST_ROWS];
static int row_count;

static void find_rows(void) {
    row_count = 0;
    for (const opcode *code = opcodes; code < opcodes + opcode_count; code++)
        if (!strcmp(code->kind, "PURE") && strcmp(code->domain, "FLOAT") != 0 &&
            !strchr(code->effect, 'U'))
            rows[row_count++] = code;
}

static bool divides(const opcode *code) {
    return code->op == KERNEL_OP_DIV || code->op == KERNEL_OP_REM;
}

static void write_operand(FILE *text, const char *name, kernel_type from, const char *type) {
    if (from)
        fprintf(text, "$%ss $i load", name);
    else
        fprintf(text, "$%ss 1 load $i mul $%ss 0 load add", name, name);
    fprintf(text, " convert %s set $%s\n", type, name);
}

/* Wrong bounds show in what is made of a result: here its square, its order, and an f32. */
static kernel_instance *make_kernel(kernel_type a, kernel_type b, kernel_type to) {
    static char code[32768];
    const char *type = kernel_type_name(to);
    FILE *text = fmemopen(code, sizeof code, "w");
    if (!text)
        abort();
    fprintf(text, "kernel k(as: %s[], bs: %s[], out: u64[,,], skip: i64)\n",
            kernel_type_name(a ? a : KERNEL_I64), kernel_type_name(b ? b : KERNEL_I64));
    fprintf(text, "var i: i64, a: %s, b: %s, r: %s\n", type, type, type);
    fprintf(text, "global_id 0 set $i  $i 3 rem $skip eq if return end\n");
    write_operand(text, "a", a, type);
    write_operand(text, "b", b, type);
    for (int r = 0; r < row_count; r++) {
        const char *operands[] = {"", "$a", "$a $b", "$a $b $i 1 and 0 ne"};
        fprintf(text, "$a set $r  %s if  %s %s convert %s set $r  end\n",
                divides(rows[r]) ? "$b convert bool" : "true", operands[arity_of(rows[r])],
                rows[r]->name, type);
        const char *uses[CHECKS] = {"", "dup mul", "$b lt", "convert f32 bitcast u32"};
        for (int c = 0; c < CHECKS; c++)
            fprintf(text, "$out $i %d %d  $r %s convert u64 store\n", r, c, uses[c]);
    }
    fprintf(text, "end\n");
    fclose(text);
    return test_kernel(code, "vm");
}

static bool is_right(const uint64_t *out, const opcode *code, kernel_type type, uint64_t a,
                     uint64_t b, uint64_t c) {
    uint64_t r = divides(code) && !b ? a : reference(code->op, type, type, a, b, c);
    return out[0] == r && out[1] == r * r &&
           out[2] == reference(KERNEL_OP_LT, type, KERNEL_BOOL, r, b, 0) &&
           out[3] == reference(KERNEL_OP_CONVERT, type, KERNEL_F32, r, 0, 0);
}

static void check_sources(kernel_type first, kernel_type second, kernel_type type) {
    static uint64_t out[ITEMS][MOST_ROWS][CHECKS];
    source a = {.type = first}, b = {.type = second};
    kernel_instance *kernel = make_kernel(first, second, type);
    EXPECT_OK(kernel_bind_array(kernel, "as",
                                kernel_view_1d(first ? first : KERNEL_I64, a.elements, ITEMS)));
    EXPECT_OK(kernel_bind_array(kernel, "bs",
                                kernel_view_1d(second ? second : KERNEL_I64, b.elements, ITEMS)));
    EXPECT_OK(kernel_bind_array(
        kernel, "out", kernel_view_nd(KERNEL_U64, out, 3, (int64_t[]){ITEMS, MOST_ROWS, CHECKS})));
    for (int launch = 0; launch < (first && second ? LAUNCHES : 5 * LAUNCHES); launch++) {
        int skip = launch % 2 ? 0 : -1;
        fill(&a, type);
        fill(&b, type);
        EXPECT_OK(kernel_bind_int(kernel, "skip", skip));
        EXPECT_OK(kernel_execute(kernel, kernel_range_1d(ITEMS)));
        EXPECT(ran_on(kernel, "vm"));
        for (int r = 0; r < row_count; r++) {
            bool right = true;
            for (int i = 0; i < ITEMS; i++)
                right &= i % 3 == skip ||
                         is_right(out[i][r], rows[r], type, a.values[i], b.values[i], i & 1);
            expect(right, rows[r]->name, __FILE__, __LINE__);
        }
    }
    kernel_free(kernel);
}

static void every_opcode_on_every_pair_of_sources(void) {
    static const kernel_type sources[] = {0,          KERNEL_U8,  KERNEL_I8,
                                          KERNEL_I16, KERNEL_U16, KERNEL_I32,
                                          KERNEL_U32, KERNEL_I64, KERNEL_F64};
    find_rows();
    for (int a = 0; a < COUNT(sources); a++) {
        for (int b = 0; b < COUNT(sources); b++) {
            check_sources(sources[a], sources[b], KERNEL_I64);
            check_sources(sources[a], sources[b], KERNEL_U64);
        }
    }
}

/* The two values share the lanes of `x`, though each is measured in different ones. */
static void conversions_of_one_value_keep_their_own_bounds(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(a: i32[], out: bool[])\n"
                    "  var x: i32, all: i64\n"
                    "  $a global_id 0 load  dup set $x  convert i64 set $all\n"
                    "  $x 0i32 ge if  $x convert i64 drop  end\n"
                    "  $out global_id 0  $all 0 lt  store\n"
                    "end",
                    "vm");
    int32_t a[] = {5, -5, 6};
    bool out[COUNT(a)];
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_1d(KERNEL_I32, a, COUNT(a))));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_BOOL, out, COUNT(a))));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(COUNT(a))));
    EXPECT(ran_on(kernel, "vm") && !out[0] && out[1] && !out[2]);
    kernel_free(kernel);
}

TEST_MAIN(TEST(every_opcode_on_every_pair_of_sources),
          TEST(conversions_of_one_value_keep_their_own_bounds))
