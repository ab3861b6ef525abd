/* A sum of bytes that is only compared with small numbers, or clamped to them, need not count past
 * 255, and so can stay in bytes. */
#include "translator/intervals.h"
#include "translator/passes.h"

static const ir_interval byte = {0, UINT8_MAX};

/* Whether an instruction treats all values of that operand from 255 up alike. */
static bool ignores_excess(const ir_function *f, const ir_interval *of, ir_value v,
                           uint32_t index) {
    unsigned op = ir_at(f, v)->op;
    if (op != KERNEL_OP_MIN && (op < KERNEL_OP_EQ || op > KERNEL_OP_GE))
        return false;
    return of[ir_operand(f, v, !index)].high < UINT8_MAX + (op == KERNEL_OP_MIN);
}

/* By value: whether it is an i64 sum of bytes that may saturate. */
static const bool *find_sums(const ir_function *f, const ir_interval *of) {
    bool *sum = ARENA_NEW(&f->context->memory, bool, f->code.count);
    for (ir_value v = 1; sum && v < f->code.count; v++) {
        sum[v] = ir_at(f, v)->op == KERNEL_OP_ADD && ir_type_of(f, v).element == KERNEL_I64 &&
                 of[v].low >= 0 && of[v].high > UINT8_MAX;
        for (uint32_t i = 0; i < 2 && sum[v]; i++)
            sum[v] = sum[ir_operand(f, v, i)] || ir_covers(byte, of[ir_operand(f, v, i)]);
    }
    for (ir_value v = f->code.count; sum && --v > 0;)
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            sum[ir_operand(f, v, i)] &= sum[v] || ignores_excess(f, of, v, i);
    return sum;
}

void ir_saturate(const ir_function *from, ir_function *to) {
    const ir_interval *of = ir_find_intervals(from);
    const bool *sum = of ? find_sums(from, of) : NULL;
    ir_rewrite r;
    if (!sum || !ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        ir_value terms[2] = {0};
        for (uint32_t i = 0; i < 2 && sum[v]; i++) {
            ir_value term = ir_mapped(&r, v, i);
            if (!sum[ir_operand(from, v, i)] && !ir_covers(byte, of[ir_operand(from, v, i)]))
                term = ir_binary(to, KERNEL_OP_MIN, term,
                                 ir_i64(to, UINT8_MAX)); /* a sum that others need whole */
            terms[i] = ir_convert(to, term, KERNEL_U8);
        }
        if (sum[v])
            r.map[v] = ir_convert(to, ir_emit(to, IR_ADD_CAPPED, ir_scalar(KERNEL_U8), 0, 2, terms),
                                  KERNEL_I64);
        else
            ir_copy(&r, v);
    }
}
