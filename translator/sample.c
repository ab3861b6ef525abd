/* Runs the arithmetic of one work-item, at some step from the middle of the range. */
#include "translator/sample.h"

#include "translator/loops.h"
#include "vm/arithmetic.h"

#include <math.h>

ir_sample ir_try(const ir_function *f, ir_value v, const ir_sample *operands) {
    const ir_instruction *at = ir_at(f, v);
    uint64_t bits[3] = {0};
    for (uint32_t i = 0; i < at->count; i++) {
        if (!operands[i].known)
            return operands[i];
        bits[i] = operands[i].bits;
    }
    return (ir_sample){true, vm_compute(at->op, ir_type_of(f, ir_operand(f, v, 0)).element,
                                        at->type.element, f->context->kernel->fast_math, bits)};
}

static ir_sample from_launch(const ir_sampler *s, const ir_instruction *at) {
    const ir_context *context = s->f->context;
    const uint64_t *words = context->assumptions.words;
    if (!words || (at->op == IR_WORD && at->immediate >= context->kernel->word_count))
        return (ir_sample){0};
    if (at->op == IR_WORD)
        return (ir_sample){true, vm_wrap(at->type.element, words[at->immediate])};
    if (at->immediate == IR_LOOP_AXIS)
        return (ir_sample){true, 0};
    uint64_t middle =
        words[VM_WORD_OFFSET + at->immediate] + words[VM_WORD_SIZE + at->immediate] / 2;
    return (ir_sample){true, (context->kernel->features & VM_COOPERATES ? 0 : middle) +
                                 (uint64_t)s->step[at->immediate]};
}

static ir_sample from_loop(ir_sampler *s, ir_value argument) {
    ir_sample first = s->of.at[ir_first_of(s->f, argument)];
    if (s->late && !ir_at(s->f, argument)->immediate)
        s->loop = ir_count_loop(s->f, argument - 1);
    if (s->loop.counter != argument || !s->of.at[s->loop.limit].known)
        return first;
    kernel_type type = ir_type_of(s->f, argument).element;
    uint64_t way = (uint64_t)vm_extend(type, s->of.at[s->loop.limit].bits) -
                   (uint64_t)vm_extend(type, first.bits);
    return (ir_sample){first.known, vm_wrap(type, first.bits + (uint64_t)((int64_t)way / 3 * 2))};
}

static ir_sample take(ir_sampler *s, ir_value v) {
    const ir_instruction *at = ir_at(s->f, v);
    ir_sample operands[3] = {{0}};
    for (uint32_t i = 0; i < at->count && i < COUNT_OF(operands); i++)
        operands[i] = s->of.at[ir_operand(s->f, v, i)];
    switch (at->op) {
    case IR_CONST: return (ir_sample){true, at->immediate};
    case IR_SPREAD: return (ir_sample){true, 1};
    case IR_WORD:
    case IR_ID: return from_launch(s, at);
    case IR_TRUNCATE: {
        kernel_type from = ir_type_of(s->f, ir_operand(s->f, v, 0)).element;
        return (ir_sample){operands[0].known, vm_compute(KERNEL_OP_CONVERT, from, KERNEL_I32, false,
                                                         (uint64_t[3]){operands[0].bits})};
    }
    case IR_ARGUMENT: return from_loop(s, v);
    case IR_CHECK:
    case IR_PROVEN: return operands[0];
    default: return at->op < IR_NONE ? ir_try(s->f, v, operands) : (ir_sample){0};
    }
}

ir_sample ir_sample_of(ir_sampler *s, ir_value v) {
    while (s->of.count <= v)
        if (!VECTOR_PUSH(&s->f->context->memory, &s->of, take(s, s->of.count)))
            return (ir_sample){0};
    return s->of.at[v];
}

ir_corners ir_begin_corners(const ir_function *f) {
    enum { MARGIN = 16 }; /* as a fraction of an axis */
    const uint64_t *words = f->context->assumptions.words;
    ir_corners corners = {0};
    for (size_t i = 0; i < COUNT_OF(corners.at); i++) {
        corners.at[i].f = f;
        for (int a = 0; words && a < KERNEL_MAX_AXES; a++) {
            int64_t size = (int64_t)words[VM_WORD_SIZE + a];
            corners.at[i].step[a] =
                (i >> a & 1 ? size - 1 - size / MARGIN : size / MARGIN) - size / 2;
        }
    }
    return corners;
}

bool ir_holds_at_corners(ir_corners *corners, ir_value condition) {
    for (size_t i = 0; i < COUNT_OF(corners->at); i++) {
        ir_sample sample = ir_sample_of(&corners->at[i], condition);
        if (!sample.known || !sample.bits)
            return false;
    }
    return true;
}

double ir_sample_trips(ir_sampler *s, ir_value loop, double otherwise) {
    ir_counted counted = ir_count_loop(s->f, loop);
    ir_sample start = ir_sample_of(s, counted.start), limit = ir_sample_of(s, counted.limit);
    if (!start.known || !limit.known)
        return otherwise;
    kernel_type type = ir_type_of(s->f, counted.counter).element;
    double distance = (double)vm_extend(type, limit.bits) - (double)vm_extend(type, start.bits);
    double trips = fmax(0, ceil(distance / (double)counted.step) + counted.inclusive);
    return counted.sole_exit ? trips : trips / 2;
}
