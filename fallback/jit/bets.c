/* A bet that fails in every batch would leave all the work to the general code. So it is made only
 * if it holds for a sample item, or where that cannot be known, if it is seldom lost. */
#include "fallback/jit/bets.h"

#include "fallback/jit/hope.h"
#include "translator/axes.h"
#include "translator/indices.h"
#include "translator/sample.h"

#include <math.h>

ir_value jit_assume(ir_function *f, ir_value condition, ir_value place) {
    return IR_EMIT(f, IR_ASSUME, ir_scalar(KERNEL_BOOL), place, condition);
}

/* ---- Values ---- */

static void assume_small(ir_function *f, ir_value x) {
    ir_type type = ir_type_of(f, x);
    jit_assume(f,
               ir_binary(f, KERNEL_OP_LT, ir_unary(f, KERNEL_OP_ABS, x),
                         ir_const(f, type, vm_float_bits(type.element, IR_SMALL_FLOAT))),
               0);
}

static ir_value truncate_small(ir_function *f, ir_value x) {
    assume_small(f, x);
    return ir_convert(f, IR_EMIT(f, IR_TRUNCATE, ir_scalar(KERNEL_I32), 0, x), KERNEL_I64);
}

/* NaN unless it is a float constant. */
static double number_in(const ir_function *f, ir_value v) {
    kernel_type type = ir_type_of(f, v).element;
    return ir_is_const(f, v) && vm_is_float(type) ? vm_float_value(type, ir_at(f, v)->immediate)
                                                  : NAN;
}

/* The float whose being small makes a condition hold, or 0. Languages test that before converting.
 */
static ir_value float_tested(const ir_function *f, ir_value condition, int depth) {
    const ir_instruction *at = ir_at(f, condition);
    if (at->op >= IR_NONE || at->count != 2)
        return 0;
    ir_value a = ir_operand(f, condition, 0), b = ir_operand(f, condition, 1);
    if (at->op == KERNEL_OP_AND && depth < 2) {
        ir_value x = float_tested(f, a, depth + 1);
        return x == float_tested(f, b, depth + 1) ? x : 0;
    }
    if (at->op == KERNEL_OP_LT || at->op == KERNEL_OP_LE)
        return number_in(f, a) <= -IR_SMALL_FLOAT ? b : number_in(f, b) >= IR_SMALL_FLOAT ? a : 0;
    return at->op == KERNEL_OP_EQ && a == b ? a : 0;
}

/* By value: whether it is a float that becomes an i64, and is worth a bet. */
static const bool *find_small_floats(const ir_function *f, const ir_axes *of, ir_sampler *sampler) {
    bool *small = ARENA_NEW(&f->context->memory, bool, f->code.count);
    for (ir_value v = 1; of && small && v < f->code.count; v++) {
        if (ir_at(f, v)->op != KERNEL_OP_CONVERT || ir_type_of(f, v).element != KERNEL_I64)
            continue;
        ir_sample sample = ir_sample_of(sampler, v);
        small[ir_operand(f, v, 0)] =
            vm_is_float(ir_type_of(f, ir_operand(f, v, 0)).element) &&
            (!sample.known || sample.bits + IR_SMALL_FLOAT < 2 * (uint64_t)IR_SMALL_FLOAT);
    }
    return small;
}

static bool is_likely_natural(ir_corners *corners, ir_value index) {
    for (size_t i = 0; i < COUNT_OF(corners->at); i++) {
        ir_sample sample = ir_sample_of(&corners->at[i], index);
        if (sample.known && (int64_t)sample.bits < 0)
            return false;
    }
    return true;
}

/* A negative index then fails its check, which gives the batch up. */
void jit_bet_on_values(const ir_function *from, ir_function *to) {
    jit_hope hope = jit_find_hope(from);
    const ir_axes *of = ir_analyse_axes(from, IR_RANGE_AXES, NULL);
    ir_sampler sampler = {.f = from};
    ir_corners corners = ir_begin_corners(from);
    const bool *small = find_small_floats(from, of, &sampler);
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        const ir_instruction *old = ir_at(from, v);
        unsigned op = hope.repeatable[v] ? old->op : IR_NONE;
        ir_value index = op == IR_CHECK ? ir_plain_index(from, v) : 0;
        ir_value tested = op == IR_ASSERT ? float_tested(from, ir_operand(from, v, 0), 0) : 0;
        if (index && (ir_is_irregular(&of[index]) || (hope.bets[v] && of[index].varies)) &&
            is_likely_natural(&corners, index))
            r.map[v] = IR_EMIT(to, IR_CHECK, old->type, old->immediate, r.map[index],
                               ir_mapped(&r, v, 1), ir_mapped(&r, v, 2));
        else if (small[tested])
            assume_small(to, r.map[tested]);
        else if (op == KERNEL_OP_CONVERT && old->type.element == KERNEL_I64 &&
                 small[ir_operand(from, v, 0)])
            r.map[v] = truncate_small(to, ir_mapped(&r, v, 0));
        else
            ir_copy(&r, v);
    }
}

/* ---- Fields ---- */

static bool is_plain_output(const vm_variable *array) {
    return array->type.rank == 1 && array->type.space == KERNEL_GLOBAL && array->written &&
           !array->read;
}

/* Whether one output lies within the first record of another, in the sample launch. */
static bool is_field_of(const ir_context *context, const vm_variable *field,
                        const vm_variable *first) {
    const ir_assumptions *assumed = &context->assumptions;
    uint32_t stride = vm_stride_word(first, 0);
    return is_plain_output(first) && is_plain_output(field) &&
           field->type.element == first->type.element && ir_is_known(assumed, stride) &&
           (int64_t)assumed->words[stride] > 0 &&
           assumed->words[field->word] - assumed->words[first->word] < assumed->words[stride];
}

void jit_bet_on_fields(const ir_function *from, ir_function *to) {
    const ir_context *context = from->context;
    const vm_variable *arrays = context->kernel->variables.at;
    struct {
        ir_value first, distance;
    } of[VM_MAX_PARAMETERS + 1] = {{0}}; /* by array operand */
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (uint32_t i = 1, first = 0; i < context->kernel->parameter_count; i++) {
        if (!is_field_of(context, &arrays[i], &arrays[first])) {
            first = i;
            continue;
        }
        uint32_t word = arrays[i].word, base = arrays[first].word;
        of[i + 1].first = ir_i64(to, first + 1);
        of[i + 1].distance = ir_i64(
            to, (int64_t)(context->assumptions.words[word] - context->assumptions.words[base]));
        ir_value actual = ir_binary(to, KERNEL_OP_SUB, ir_word(to, KERNEL_I64, word),
                                    ir_word(to, KERNEL_I64, base));
        jit_assume(to, ir_binary(to, KERNEL_OP_EQ, actual, of[i + 1].distance), 0);
    }
    for (ir_value v = 1; v < from->code.count; v++) {
        const ir_instruction *old = ir_at(from, v);
        uint64_t array = old->op == IR_STORE && ir_array(from, ir_operand(from, v, 0))
                             ? ir_at(from, ir_operand(from, v, 0))->immediate
                             : 0;
        if (of[array].first)
            IR_EMIT(to, IR_STORE, IR_VOID, old->immediate, of[array].first,
                    ir_binary(to, KERNEL_OP_ADD, ir_mapped(&r, v, 1), of[array].distance),
                    ir_mapped(&r, v, 2));
        else
            ir_copy(&r, v);
    }
}
