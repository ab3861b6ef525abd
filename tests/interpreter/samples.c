/* Builds and runs the kernels that samples.h describes. */
#include "tests/interpreter/samples.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROW(name, code, text, operand, effect, domain, kind, meaning) \
    {KERNEL_OP_##name, text, effect, #domain, #kind},

const opcode opcodes[] = {KERNEL_OPCODES(ROW)};
const int opcode_count = COUNT(opcodes);

int arity_of(const opcode *row) {
    return (int)strcspn(row->effect, ":");
}

const char *tested_unit(void) {
    const char *unit = getenv("KERNELCAST_UNIT");
    return unit ? unit : "vm";
}

bool is_float(kernel_type type) {
    return type == KERNEL_F32 || type == KERNEL_F64;
}

int width_of(kernel_type type) {
    return type == KERNEL_BOOL ? 1 : 8 * (int)kernel_type_size(type);
}

uint64_t low_bits(kernel_type type, uint64_t bits) {
    return bits & UINT64_MAX >> (64 - width_of(type));
}

typedef union number {
    uint64_t bits;
    float f32;
    double f64;
} number;

uint64_t bits_of(kernel_type type, long double value) {
    number n = type == KERNEL_F32 ? (number){.f32 = (float)value} : (number){.f64 = (double)value};
    return low_bits(type, n.bits);
}

double value_of(kernel_type type, uint64_t bits) {
    return type == KERNEL_F32 ? (number){bits}.f32 : (number){bits}.f64;
}

uint64_t random_bits(void) {
    static uint64_t state = UINT64_C(0x2545f4914f6cdd1d);
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

double random_fraction(void) {
    return (double)(random_bits() >> 11) * 0x1p-53;
}

uint64_t *new_words(int64_t count) {
    uint64_t *words = calloc((size_t)count, sizeof *words);
    CU_ASSERT_PTR_NOT_NULL_FATAL(words);
    return words;
}

void sheet_add(sheet *s, kernel_type result, const char *format, ...) {
    char expression[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(expression, sizeof expression, format, arguments);
    va_end(arguments);

    char as_unsigned[24] = "";
    if (result != KERNEL_BOOL)
        snprintf(as_unsigned, sizeof as_unsigned, "bitcast u%d", width_of(result));
    size_t used = strlen(s->code), room = sizeof s->code - used;
    int length = snprintf(s->code + used, room, "$out %d $i  %s  %s convert u64 store\n", s->rows++,
                          expression, as_unsigned);
    CU_ASSERT_FATAL((size_t)length < room);
}

static kernel_instance *sheet_kernel(const sheet *s, const char *unit) {
    const char *type = kernel_type_name(s->type);
    char text[sizeof s->code + 512];
    snprintf(text, sizeof text,
             "kernel sheet(x: %s[], y: %s[], z: %s[], out: u64[,]) %s\n"
             "var i: i64, a: %s, b: %s, c: %s\n"
             "global_id 0 set $i  $x $i load set $a  $y $i load set $b  $z $i load set $c\n"
             "%s end\n",
             type, type, type, s->fast ? "fastmath" : "", type, type, type, s->code);
    return test_kernel(text, unit);
}

uint64_t *sheet_run(const sheet *s, const char *unit, uint64_t *const operands[3], int64_t count,
                    int64_t at_once) {
    static const char *const names[] = {"x", "y", "z"};
    kernel_instance *kernel = sheet_kernel(s, unit);
    uint64_t *out = new_words(s->rows * count);
    for (int i = 0; i < COUNT(names); i++) {
        kernel_view view = kernel_view_1d(s->type, operands[i], count);
        view.stride[0] = sizeof(uint64_t);
        EXPECT_OK(kernel_bind_array(kernel, names[i], view));
    }
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_2d(KERNEL_U64, out, s->rows, count)));
    bool ran = true;
    for (int64_t first = 0; ran && first < count; first += at_once) {
        kernel_range range = kernel_range_1d(count - first < at_once ? count - first : at_once);
        range.offset[0] = first;
        ran = EXPECT_OK(kernel_execute(kernel, range)) && EXPECT(ran_on(kernel, unit));
    }
    kernel_free(kernel);
    CU_ASSERT_FATAL(ran);
    return out;
}
