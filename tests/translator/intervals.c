/* Whatever an operation gives lies within the interval that is worked out for it. */
#include "tests/harness.h"

#include "tests/random/chance.h"
#include "translator/interval.h"
#include "vm/arithmetic.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { TRIALS = 3000 };

static const kernel_type types[] = {KERNEL_BOOL, KERNEL_I8,  KERNEL_I16, KERNEL_I32, KERNEL_I64,
                                    KERNEL_U8,   KERNEL_U16, KERNEL_U32, KERNEL_U64};

static int64_t draw_number(chance *random, kernel_type type) {
    if (type == KERNEL_BOOL)
        return chance_below(random, 2);
    uint64_t bits = chance_percent(random, 50) ? (uint64_t)chance_between(random, -4, 66)
                                               : chance_value(random, type);
    return vm_extend(type, vm_wrap(type, bits));
}

/* The number is often at an end, and the interval often has no other. */
static ir_interval draw_around(chance *random, kernel_type type, int64_t number) {
    ir_interval around = ir_exactly(number);
    for (int others = chance_below(random, 3); others; others--)
        around = ir_hull(around, ir_exactly(draw_number(random, type)));
    return type == KERNEL_U64 && around.low < 0 ? ir_anything : around;
}

static bool takes(const vm_opcode *opcode, kernel_type type) {
    bool numeric = opcode->domain == VM_DOMAIN_NUMBER || opcode->domain == VM_DOMAIN_INTEGER;
    return opcode->name && opcode->kind == VM_KIND_PURE && opcode->domain != VM_DOMAIN_FLOAT &&
           !(numeric && type == KERNEL_BOOL);
}

static kernel_type draw_result(chance *random, kernel_op op, kernel_type from) {
    if (op == KERNEL_OP_BITCAST)
        return vm_is_signed(from) ? vm_unsigned(from) : vm_signed(from);
    if (op == KERNEL_OP_CONVERT)
        return CHANCE_PICK(random, types);
    return strstr(vm_opcodes[op].effect, ":b") ? KERNEL_BOOL : from;
}

static bool is_sound(chance *random, kernel_op op, kernel_type from) {
    kernel_type to = draw_result(random, op, from);
    ir_interval operands[3] = {{0}};
    uint64_t bits[3] = {0};
    for (int i = 0; i < vm_arity(op); i++) {
        kernel_type type = vm_opcodes[op].effect[i] == 'b' ? KERNEL_BOOL : from;
        int64_t number = draw_number(random, type);
        operands[i] = draw_around(random, type, number);
        bits[i] = vm_wrap(type, (uint64_t)number);
    }
    int64_t result = vm_extend(to, vm_compute(op, from, to, false, bits));
    bool sound = ir_covers(ir_interval_apply(op, from, to, operands), ir_exactly(result));
    if (!sound)
        printf("%s on %s: 0x%" PRIx64 ", 0x%" PRIx64 " gives %" PRId64 "\n", vm_opcodes[op].name,
               vm_name_type(vm_scalar(from)).text, bits[0], bits[1], result);
    return sound;
}

static void every_result_is_inside_its_interval(void) {
    chance random = chance_start(1, 0);
    for (int op = 0; op < VM_OPCODE_LIMIT; op++)
        for (size_t t = 0; t < COUNT_OF(types); t++)
            for (int trial = 0; takes(&vm_opcodes[op], types[t]) && trial < TRIALS; trial++)
                if (!EXPECT(is_sound(&random, op, types[t])))
                    break;
}

static bool gives(kernel_op op, ir_interval a, ir_interval b, int64_t low, int64_t high) {
    ir_interval result = ir_interval_apply(op, KERNEL_I64, KERNEL_I64, (ir_interval[3]){a, b});
    return result.low == low && result.high == high;
}

static void common_intervals_are_tight(void) {
    ir_interval byte = {0, 255};
    EXPECT(gives(KERNEL_OP_SUB, byte, byte, -255, 255));
    EXPECT(gives(KERNEL_OP_MUL, byte, (ir_interval){-2, 3}, -510, 765));
    EXPECT(gives(KERNEL_OP_DIV, byte, ir_exactly(10), 0, 25));
    EXPECT(gives(KERNEL_OP_REM, byte, ir_exactly(10), 0, 9));
    EXPECT(gives(KERNEL_OP_AND, ir_anything, byte, 0, 255));
    EXPECT(gives(KERNEL_OP_SHR, byte, ir_exactly(4), 0, 15));
}

TEST_MAIN(TEST(every_result_is_inside_its_interval), TEST(common_intervals_are_tight))
