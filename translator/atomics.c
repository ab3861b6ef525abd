/* Atomics as plain code, and the proof that a work-item has an element to itself.
 *
 * An array is *owned* if all its atomics agree, for each axis of the range, on a dimension whose
 * index tells items apart along that axis. Plain accesses do not matter: one that met another
 * item's atomic would be a race already. */
#include "translator/passes.h"

#include <string.h>

enum { DEEPEST_INDEX = 8, LARGEST_SCALE = 1 << 20, MOST_TERMS = 32 };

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

/* A sum of ids with constant factors. */
typedef struct affine {
    int64_t id[KERNEL_MAX_AXES], group[KERNEL_MAX_AXES], constant;
} affine;

static bool is_moderate(int64_t number) {
    return number >= -LARGEST_SCALE && number <= LARGEST_SCALE;
}

/* Adds `scale` times the value to the sum, unless it has no such form. */
static bool add_affine(const ir_function *f, ir_value v, int64_t scale, int depth, affine *sum) {
    const ir_instruction *at = ir_at(f, v);
    if (depth == DEEPEST_INDEX || !is_moderate(scale))
        return false;
    switch (at->op) {
    case IR_ID: sum->id[at->immediate] += scale; return true;
    case IR_GROUP: sum->group[at->immediate] += scale; return true;
    case IR_CONST:
        sum->constant += is_moderate((int64_t)at->immediate) ? scale * (int64_t)at->immediate : 0;
        return is_moderate((int64_t)at->immediate);
    case KERNEL_OP_ADD:
        return add_affine(f, ir_operand(f, v, 0), scale, depth + 1, sum) &&
               add_affine(f, ir_operand(f, v, 1), scale, depth + 1, sum);
    case KERNEL_OP_MUL: {
        const ir_instruction *factor = ir_at(f, ir_operand(f, v, 1));
        return factor->op == IR_CONST && is_moderate((int64_t)factor->immediate) &&
               add_affine(f, ir_operand(f, v, 0), scale * (int64_t)factor->immediate, depth + 1,
                          sum);
    }
    default: return false;
    }
}

/* 0 if it is not known. */
static int64_t known_word(const ir_function *f, uint32_t word) {
    const ir_assumptions *assumed = &f->context->assumptions;
    return ir_is_known(assumed, word) ? (int64_t)assumed->words[word] : 0;
}

/* Along an axis, the item with global id i keeps to the indices from (i + shift) * width up to the
 * next item's, in one dimension. A width of 0 claims nothing. */
typedef struct claim {
    int64_t dimension, width, shift;
} claim;

static void claim_by_index(const ir_function *f, ir_value index, int dimension, claim *claims) {
    affine sum = {0};
    if (!add_affine(f, index, 1, 0, &sum))
        return;
    int axis = -1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        if ((sum.id[a] || sum.group[a]) && axis >= 0)
            return;
        axis = sum.id[a] || sum.group[a] ? a : axis;
    }
    if (axis < 0 || sum.id[axis] <= 0)
        return;
    int64_t width = sum.id[axis], group = known_word(f, VM_WORD_GROUP + axis);
    if (!(f->context->kernel->features & VM_COOPERATES) ||
        (group && sum.group[axis] == width * group))
        claims[axis] = (claim){dimension, width, sum.constant / width - (sum.constant % width < 0)};
}

static bool is_word(const ir_function *f, ir_value v, uint32_t word) {
    if (ir_is_const(f, v))
        return known_word(f, word) && ir_equals(f, v, (uint64_t)known_word(f, word));
    return ir_at(f, v)->op == IR_WORD && ir_at(f, v)->immediate == word;
}

/* A term of an offset counts only if it is an index into the whole of one of the array's own
 * dimensions. `stride` is 0 where folding has taken away a factor of 1. */
static void claim_by_term(const ir_function *f, const vm_variable *array, ir_value check,
                          ir_value stride, claim *claims) {
    const ir_instruction *at = ir_at(f, check);
    if (at->op != IR_CHECK || f->context->sites.at[at->immediate].fault != VM_FAULT_INDEX)
        return;
    for (int d = 0; d < array->type.rank; d++)
        if (is_word(f, ir_operand(f, check, 1), vm_extent_word(array, d)) &&
            (stride ? is_word(f, stride, vm_stride_word(array, d))
                    : known_word(f, vm_stride_word(array, d)) == 1))
            claim_by_index(f, ir_operand(f, check, 0), d, claims);
}

static void claim_by_offset(const ir_function *f, const vm_variable *array, ir_value offset,
                            claim *claims) {
    ir_value pending[MOST_TERMS + 2] = {offset};
    for (int count = 1, seen = 0; count && seen < MOST_TERMS; seen++) {
        ir_value v = pending[--count];
        if (ir_at(f, v)->op == KERNEL_OP_ADD) {
            pending[count++] = ir_operand(f, v, 0);
            pending[count++] = ir_operand(f, v, 1);
        } else if (ir_at(f, v)->op == KERNEL_OP_MUL) {
            claim_by_term(f, array, ir_operand(f, v, 0), ir_operand(f, v, 1), claims);
            claim_by_term(f, array, ir_operand(f, v, 1), ir_operand(f, v, 0), claims);
        } else {
            claim_by_term(f, array, v, 0, claims);
        }
    }
}

typedef struct ownership {
    bool seen, shared;
    claim claims[KERNEL_MAX_AXES];
} ownership;

static void note_atomic(const ir_function *f, ir_value v, const vm_variable *array, ownership *o) {
    claim claims[KERNEL_MAX_AXES] = {{0}};
    claim_by_offset(f, array, ir_operand(f, v, 1), claims);
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        o->shared |= !claims[a].width && known_word(f, VM_WORD_SIZE + a) != 1;
    /* An order is there for some other party, and with system scope that may be the host. */
    vm_ordering ordering = ir_atomic_at(f, v).ordering;
    o->shared |= ordering.scope == KERNEL_SCOPE_SYSTEM || ordering.order != KERNEL_RELAXED ||
                 (o->seen && memcmp(claims, o->claims, sizeof claims) != 0);
    memcpy(o->claims, claims, sizeof claims);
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
        note_atomic(f, v, array, &owners[array - f->context->kernel->variables.at]);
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
