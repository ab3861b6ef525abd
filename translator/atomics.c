/* Atomics as plain code, and the proof that a work-item has an element to itself.
 *
 * An array is *owned* if all its atomics agree, for each axis of the range, on a dimension whose
 * index tells items apart along that axis. Plain accesses do not matter: one that met another
 * item's atomic would be a race already. */
#include "translator/owners.h"
#include "translator/passes.h"

#include <string.h>

/* Equal floats differ at most in the sign of zero, which a bitwise `or` or `and` settles. */
static ir_value float_extreme(ir_function *f, bool lesser, ir_value a, ir_value b) {
    ir_value tie =
        ir_binary(f, lesser ? KERNEL_OP_OR : KERNEL_OP_AND, ir_bits_of(f, a), ir_bits_of(f, b));
    tie = ir_apply(f, KERNEL_OP_BITCAST, ir_type_of(f, a).element, (ir_value[3]){tie});
    ir_value ordered = ir_binary(f, lesser ? KERNEL_OP_MIN : KERNEL_OP_MAX, a, b); /* a, if a NaN */
    ordered = ir_select(f, tie, ordered, ir_binary(f, KERNEL_OP_EQ, a, b));
    return ir_select(f, b, ordered, ir_binary(f, KERNEL_OP_NE, b, b));
}

/* In the value's type, which may differ from the element's. */
static ir_value sum(ir_function *f, kernel_op op, ir_value old, ir_value value) {
    ir_value wide = ir_binary(f, op, ir_convert(f, old, ir_type_of(f, value).element), value);
    return ir_convert(f, wide, ir_type_of(f, old).element);
}

ir_value ir_atomic_update(ir_function *f, kernel_op op, ir_value old, const ir_value *values) {
    switch (op) {
    case KERNEL_OP_ATOMIC_ADD: return sum(f, KERNEL_OP_ADD, old, values[0]);
    case KERNEL_OP_ATOMIC_SUB: return sum(f, KERNEL_OP_SUB, old, values[0]);
    case KERNEL_OP_ATOMIC_AND: return ir_binary(f, KERNEL_OP_AND, old, values[0]);
    case KERNEL_OP_ATOMIC_OR: return ir_binary(f, KERNEL_OP_OR, old, values[0]);
    case KERNEL_OP_ATOMIC_XOR: return ir_binary(f, KERNEL_OP_XOR, old, values[0]);
    case KERNEL_OP_ATOMIC_MIN:
    case KERNEL_OP_ATOMIC_MAX: {
        bool lesser = op == KERNEL_OP_ATOMIC_MIN;
        return vm_is_float(ir_type_of(f, old).element)
                   ? float_extreme(f, lesser, old, values[0])
                   : ir_binary(f, lesser ? KERNEL_OP_MIN : KERNEL_OP_MAX, old, values[0]);
    }
    case KERNEL_OP_ATOMIC_CAS:
        return ir_select(f, values[1], old,
                         ir_binary(f, KERNEL_OP_EQ, ir_bits_of(f, old), ir_bits_of(f, values[0])));
    default: return values[0];
    }
}

/* ---- Who owns an element ---- */

typedef struct ownership {
    bool seen, shared;
    ir_claims claims;
} ownership;

static void note_atomic(const ir_function *f, ir_value v, ownership *o) {
    ir_claims claims = ir_claims_of(f, v);
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        o->shared |= !claims.along[a].width &&
                     ir_known_word(&f->context->assumptions, VM_WORD_SIZE + a) != 1;
    /* An order is there for some other party, and with system scope that may be the host. */
    vm_ordering ordering = ir_atomic_at(f, v).ordering;
    o->shared |= ordering.scope == KERNEL_SCOPE_SYSTEM || ordering.order != KERNEL_RELAXED ||
                 (o->seen && memcmp(&claims, &o->claims, sizeof claims) != 0);
    o->claims = claims;
    o->seen = true;
}

/* False if an atomic's array is chosen at run time, and so could be any. */
static bool find_owners(const ir_function *f, ownership *owners) {
    for (ir_value v = 1; v < f->code.count; v++) {
        if (ir_at(f, v)->op != IR_ATOMIC || ir_atomic_at(f, v).space != KERNEL_GLOBAL)
            continue;
        const vm_variable *array = ir_array(f, ir_operand(f, v, 0));
        if (!array)
            return false;
        note_atomic(f, v, &owners[array - f->context->kernel->variables.at]);
    }
    return true;
}

static void make_plain(ir_rewrite *r, ir_value v) {
    ir_atomic atomic = ir_atomic_at(r->from, v);
    ir_value array = ir_mapped(r, v, 0), offset = ir_mapped(r, v, 1), values[2] = {0};
    for (int i = 0; i < vm_atomic_arity(atomic.op); i++)
        values[i] = ir_mapped(r, v, 2 + i);
    r->map[v] = IR_EMIT(r->to, IR_LOAD, ir_type_of(r->from, v), atomic.space, array, offset);
    if (atomic.op != KERNEL_OP_ATOMIC_LOAD)
        IR_EMIT(r->to, IR_STORE, IR_VOID, atomic.space, array, offset,
                ir_atomic_update(r->to, atomic.op, r->map[v], values));
}

static bool has_two_types(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op == IR_ATOMIC && ir_at(f, v)->count > 2 &&
           ir_type_of(f, ir_operand(f, v, 2)).element != ir_type_of(f, v).element;
}

static void make_retry_loop(ir_rewrite *r, ir_value v) {
    ir_function *f = r->to;
    ir_type type = ir_type_of(r->from, v);
    ir_value array = ir_mapped(r, v, 0), offset = ir_mapped(r, v, 1), value = ir_mapped(r, v, 2);
    ir_atomic load = ir_atomic_at(r->from, v), swap = load;
    load.op = KERNEL_OP_ATOMIC_LOAD, load.ordering.order = KERNEL_RELAXED, load.dropped = false;
    swap.op = KERNEL_OP_ATOMIC_CAS, swap.dropped = false;
    ir_value guess = ir_variable(f, IR_EMIT(f, IR_ATOMIC, type, load.bits, array, offset));
    ir_value loop = ir_open_loop(f, 0, NULL), old = ir_get(f, guess);
    ir_value updated = ir_atomic_update(f, ir_atomic_at(r->from, v).op, old, &value);
    ir_value found = IR_EMIT(f, IR_ATOMIC, type, swap.bits, array, offset, old, updated);
    ir_set(f, guess, found);
    ir_break_if(f, loop, ir_binary(f, KERNEL_OP_EQ, ir_bits_of(f, found), ir_bits_of(f, old)));
    ir_close(f, loop);
    r->map[v] = ir_get(f, guess);
}

void ir_relax_atomics(const ir_function *from, ir_function *to) {
    const vm_function *kernel = to->context->kernel;
    ownership *owners = ARENA_NEW(&to->context->memory, ownership, kernel->parameter_count + 1);
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    bool provable = to->context->assumptions.disjoint && !(kernel->features & VM_MAY_WAIT) &&
                    find_owners(from, owners);
    for (ir_value v = 1; v < from->code.count; v++) {
        bool plain = false;
        if (ir_at(from, v)->op == IR_ATOMIC) {
            kernel_space space = ir_atomic_at(from, v).space;
            plain = space == KERNEL_PRIVATE ||
                    (provable && space == KERNEL_GLOBAL &&
                     !owners[ir_array(from, ir_operand(from, v, 0)) - kernel->variables.at].shared);
        }
        (plain ? make_plain : has_two_types(from, v) ? make_retry_loop : ir_copy)(&r, v);
    }
}
