/* Computes in 64 bits the indices that a kernel computes in 32 from its ids, as C does, wherever
 * their bounds show that nothing wraps. They are then linear, and their checks can be proved.
 *
 * Each such value gets a twin: an i64 that is the same modulo 2^32, and so is the value itself if
 * its bounds fit the value's type. Twins that nothing comes to use are dead code. */
#include "translator/intervals.h"
#include "translator/passes.h"

typedef struct stretcher {
    ir_rewrite rewrite;
    const ir_interval *of;
    ir_value *twins;     /* by value, in the new function; 0 unless it comes from a wide value */
    ir_interval *bounds; /* of the twins */
} stretcher;

typedef struct twin {
    ir_value value;
    ir_interval bounds;
} twin;

static kernel_type type_of(const ir_function *f, ir_value v) {
    return ir_type_of(f, v).element;
}

static bool is_short(kernel_type type) {
    return type == KERNEL_I32 || type == KERNEL_U32;
}

static bool shortens(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op == KERNEL_OP_CONVERT && is_short(type_of(f, v)) &&
           type_of(f, ir_operand(f, v, 0)) == KERNEL_I64;
}

static bool is_exact(const stretcher *s, ir_value v) {
    return s->twins[v] && ir_covers(ir_interval_of_type(type_of(s->rewrite.from, v)), s->bounds[v]);
}

static twin exact_twin(stretcher *s, ir_value v) {
    if (is_exact(s, v))
        return (twin){s->twins[v], s->bounds[v]};
    return (twin){ir_convert(s->rewrite.to, s->rewrite.map[v], KERNEL_I64), s->of[v]};
}

/* Adding 2^32 - 1 is how an unsigned sum takes one away. */
static twin any_twin(stretcher *s, ir_value v) {
    const ir_instruction *at = ir_at(s->rewrite.from, v);
    if (at->op != IR_CONST)
        return s->twins[v] ? (twin){s->twins[v], s->bounds[v]} : exact_twin(s, v);
    int64_t value = vm_extend(KERNEL_I32, at->immediate);
    return (twin){ir_i64(s->rewrite.to, value), ir_exactly(value)};
}

static twin combine(stretcher *s, kernel_op op, twin a, twin b) {
    ir_interval bounds =
        ir_interval_apply(op, KERNEL_I64, KERNEL_I64, (ir_interval[]){a.bounds, b.bounds, {0}});
    return (twin){ir_binary(s->rewrite.to, op, a.value, b.value), bounds};
}

static twin make_twin(stretcher *s, ir_value v) {
    const ir_function *f = s->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    ir_value a = ir_operand(f, v, 0), b = ir_operand(f, v, at->count - 1);
    if (shortens(f, v))
        return (twin){s->rewrite.map[a], s->of[a]};
    if (!s->twins[a] && !s->twins[b])
        return (twin){0};
    bool by_constant = ir_is_const(f, b), small = by_constant && ir_at(f, b)->immediate < 32;
    switch (at->op) {
    case KERNEL_OP_CONVERT: return any_twin(s, a);
    case KERNEL_OP_ADD:
    case KERNEL_OP_SUB:
    case KERNEL_OP_MUL: return combine(s, at->op, any_twin(s, a), any_twin(s, b));
    case KERNEL_OP_SHL:
        if (!small)
            return (twin){0};
        int64_t factor = INT64_C(1) << ir_at(f, b)->immediate;
        return combine(s, KERNEL_OP_MUL, any_twin(s, a),
                       (twin){ir_i64(s->rewrite.to, factor), ir_exactly(factor)});
    case KERNEL_OP_SHR:
    case KERNEL_OP_AND:
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM:
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX:
        if (at->op == KERNEL_OP_SHR && !small)
            return (twin){0};
        return is_exact(s, a) || is_exact(s, b)
                   ? combine(s, at->op, exact_twin(s, a), exact_twin(s, b))
                   : (twin){0};
    default: return (twin){0};
    }
}

/* What stands for a conversion or a comparison of values that have twins, or 0. */
static ir_value use_twins(stretcher *s, ir_value v) {
    const ir_function *f = s->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    ir_value a = ir_operand(f, v, 0), b = ir_operand(f, v, at->count - 1);
    if (at->op == KERNEL_OP_CONVERT && vm_is_wide_integer(type_of(f, v)) && is_exact(s, a))
        return ir_convert(s->rewrite.to, s->twins[a], type_of(f, v));
    if (at->op >= KERNEL_OP_EQ && at->op <= KERNEL_OP_GE && (is_exact(s, a) || is_exact(s, b)))
        return ir_binary(s->rewrite.to, at->op, exact_twin(s, a).value, exact_twin(s, b).value);
    return 0;
}

bool ir_shortens_integers(const ir_function *f) {
    for (ir_value v = 1; v < f->code.count; v++)
        if (shortens(f, v))
            return true;
    return false;
}

void ir_stretch(const ir_function *from, ir_function *to) {
    stretcher s = {.of = ir_find_intervals(from),
                   .twins = ir_new_values(to, from->code.count),
                   .bounds = ARENA_NEW(&to->context->memory, ir_interval, from->code.count)};
    if (!ir_rewrite_begin(&s.rewrite, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        bool computes = ir_at(from, v)->op < IR_NONE && ir_at(from, v)->count;
        s.rewrite.map[v] = computes ? use_twins(&s, v) : 0;
        if (!s.rewrite.map[v])
            ir_copy(&s.rewrite, v);
        twin made = computes && is_short(type_of(from, v)) ? make_twin(&s, v) : (twin){0};
        /* One that is far from fitting is of data, not of an index. */
        if (made.value && made.bounds.low >= -(int64_t)UINT32_MAX && made.bounds.high <= UINT32_MAX)
            s.twins[v] = made.value, s.bounds[v] = made.bounds;
    }
}
