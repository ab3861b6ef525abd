/* The steps that vm/tiles/fragment.h describes. The batch is the group, whose items are all active,
 * or all those of some subgroups. */
#include "vm/interpreter/batch.h"

#include "vm/tiles/fragment.h"

#include <math.h>

static double value_of_half(uint32_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    uint32_t fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

/* The element of a word at that position along K. */
static double unpack(kernel_type type, uint64_t word, uint32_t position) {
    uint64_t bits = vm_wrap(vm_unsigned(type), word >> 8 * kernel_type_size(type) * position);
    switch (type) {
    case KERNEL_F16: return value_of_half((uint32_t)bits);
    case KERNEL_BF16: return vm_float_value(KERNEL_F32, bits << 16);
    case KERNEL_F32: return vm_float_value(KERNEL_F32, bits);
    default: return (double)vm_extend(type, bits);
    }
}

static uint64_t word_of(const vm_value *value, uint32_t lane) {
    return vm_lane_bits(value, sizeof(uint32_t), lane);
}

static uint64_t new_sum(const vm_step *step, const vm_value *a, uint32_t lane, uint32_t which) {
    const vm_value *b = a + VM_FRAGMENT_A, *sums = b + VM_FRAGMENT_B;
    uint32_t first = lane - lane % VM_SUBGROUP, column = lane % 4 * 2 + which % 2;
    uint32_t packed = (uint32_t)(sizeof(uint32_t) / kernel_type_size(step->to));
    uint64_t sum = word_of(&sums[which], lane);
    for (uint32_t k = 0; k < VM_FRAGMENT_WORDS * packed; k++) {
        uint32_t word = k / packed;
        double x = unpack(step->to, word_of(&a[word / 4 * 2 + which / 2], lane / 4 * 4 + word % 4),
                          k % packed);
        double y =
            unpack(step->to, word_of(&b[word / 4], first + column * 4 + word % 4), k % packed);
        if (step->type.element == KERNEL_I32)
            sum += (uint64_t)(int64_t)(x * y);
        else
            sum = vm_float_bits(KERNEL_F32,
                                fmaf((float)x, (float)y, (float)vm_float_value(KERNEL_F32, sum)));
    }
    return sum;
}

/* Replaces values on the stack with four of 32 bits. */
static void replace(vm_batch *batch, const vm_step *step, uint32_t count,
                    uint64_t (*compute)(const vm_step *, const vm_value *, uint32_t, uint32_t)) {
    vm_value *operands = batch->top - count, results[VM_FRAGMENT_SUMS];
    for (uint32_t which = 0; which < COUNT_OF(results); which++) {
        vm_lanes *lanes = vm_new_lanes(batch, sizeof(uint32_t));
        for (uint32_t lane = batch->first; lanes && lane <= batch->last; lane++)
            ((lane_U32 *)lanes->bytes)[lane] = (uint32_t)compute(step, operands, lane, which);
        results[which] = (vm_value){.lanes = lanes};
    }
    vm_drop_to(batch, operands);
    for (uint32_t which = 0; which < COUNT_OF(results); which++)
        vm_push(batch, results[which]);
}

void vm_multiply_fragments(vm_batch *batch, const vm_step *step) {
    replace(batch, step, VM_FRAGMENT_OPERANDS, new_sum);
}

static uint64_t dealt_word(const vm_step *step, const vm_value *pack, uint32_t lane,
                           uint32_t patch) {
    uint32_t size = VM_PACK_BYTES / step->index, packed = (uint32_t)sizeof(uint32_t) / size;
    uint32_t first = lane - lane % VM_SUBGROUP + patch * VM_PATCH_ROWS, g = lane % VM_SUBGROUP / 4;
    bool rows = step->route == VM_DEAL_ROWS;
    uint64_t word = 0;
    for (uint32_t i = 0, n = lane % 4 * packed; i < packed; i++, n++)
        word |= vm_wrap(vm_unsigned(step->type.element),
                        vm_lane_bits(&pack[rows ? n : g], size, first + (rows ? g : n)))
                << 8 * size * i;
    return word;
}

void vm_deal_patches(vm_batch *batch, const vm_step *step) {
    replace(batch, step, step->index, dealt_word);
}
