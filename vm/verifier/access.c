/* The instructions that move elements: loads and stores, their vector and tile forms, and atomics.
 * Each takes an array, its indices and some values, and marks the array with what it does to it. */
#include "vm/verifier/verifier.h"

static bool emit_half_conversion(verifier *v, kernel_op op, kernel_type from) {
    return verify_emit_library(v, vm_library_function(op, from));
}

/* Turns what memory holds into the value of an element, or back. */
static bool emit_element_conversion(verifier *v, kernel_type element, bool loading) {
    kernel_type from = loading ? KERNEL_U16 : KERNEL_F32;
    switch (element) {
    case KERNEL_BOOL:
        return verify_emit(v, (vm_step){.op = KERNEL_OP_CONVERT,
                                        .type = vm_scalar(loading ? KERNEL_U8 : KERNEL_BOOL),
                                        .to = loading ? KERNEL_BOOL : KERNEL_U8});
    case KERNEL_F16:
        return emit_half_conversion(v, loading ? KERNEL_OP_FROM_F16 : KERNEL_OP_TO_F16, from);
    case KERNEL_BF16:
        return emit_half_conversion(v, loading ? KERNEL_OP_FROM_BF16 : KERNEL_OP_TO_BF16, from);
    default: return true;
    }
}

/* Finds the array beneath `above` values and its indices, and checks that they are as many. */
static bool find_array(verifier *v, uint32_t above, vm_type *type) {
    uint32_t floor = verify_floor(v);
    uint32_t top = v->stack.count;
    while (top > floor && !v->stack.at[top - 1].type.rank)
        top--;
    if (top > floor) {
        *type = v->stack.at[top - 1].type;
        if (v->stack.count - top == type->rank + above)
            return true;
    }
    char operands[48] = "its indices";
    if (above)
        text_append(operands, sizeof operands, above == 1 ? " and a value" : " and %u values",
                    above);
    if (top == floor)
        return verify_fail(v, "'%s' needs an array and then %s, but the stack holds no array",
                           verify_name(v), operands);
    return verify_fail(v, "'%s' on %s needs %u operand%s after the array (%s), but found %u",
                       verify_name(v), vm_name_type(*type).text, type->rank + above,
                       type->rank + above == 1 ? "" : "s", operands, v->stack.count - top);
}

/* What an access does beside naming an element. */
typedef struct traffic {
    uint32_t popped, pushed;
    kernel_type type;  /* of those values */
    kernel_type added; /* or, unless it is 0, of those that are popped */
    unsigned marks;
    vm_shape popped_shape, pushed_shape;
} traffic;

static bool move_values(verifier *v, vm_type array, traffic moved) {
    verify_value value;
    vm_type popped = {moved.added ? moved.added : moved.type, .shape = moved.popped_shape};
    for (uint32_t i = 0; i < moved.popped; i++)
        if (!verify_pop_type(v, "a value", popped, &value))
            return false;
    for (int d = 0; d < array.rank; d++)
        if (!verify_pop_type(v, "an index", vm_scalar(KERNEL_I64), &value))
            return false;
    if (!verify_pop(v, "an array", &value))
        return false;
    if (v->reachable)
        graph_mark(&v->origins, value.origin, moved.marks);
    for (uint32_t i = 0; i < moved.pushed; i++)
        if (!verify_push(v, (verify_value){.type = {moved.type, .shape = moved.pushed_shape}}))
            return false;
    return true;
}

static traffic plain_traffic(bool loading, uint32_t count) {
    return (traffic){.popped = loading ? 0 : count,
                     .pushed = loading ? count : 0,
                     .marks = VERIFY_NO_REDUCTION | (loading ? VERIFY_READ : VERIFY_WRITTEN)};
}

static bool check_element(verifier *v, bool loading) {
    vm_step step = {.op = v->at->op};
    traffic moved = plain_traffic(loading, 1);
    if (!find_array(v, moved.popped, &step.type))
        return false;
    kernel_type element = step.type.element;
    moved.type = vm_loaded_as(element);
    if (!move_values(v, step.type, moved))
        return false;
    return loading ? verify_emit(v, step) && emit_element_conversion(v, element, true)
                   : emit_element_conversion(v, element, false) && verify_emit(v, step);
}

static bool check_vector(verifier *v, bool loading) {
    vm_step step = {.op = v->at->op, .index = (uint32_t)v->at->operand};
    traffic moved = plain_traffic(loading, step.index);
    if (!find_array(v, moved.popped, &step.type))
        return false;
    moved.type = vm_stored_as(step.type.element);
    return move_values(v, step.type, moved) && verify_emit(v, step);
}

/* A load pops its padding where a store pops its value. */
static bool check_tile(verifier *v, bool loading) {
    vm_step step = {.op = v->at->op, .bits = v->at->operand};
    traffic moved = plain_traffic(loading, 1);
    moved.popped = 1;
    if (!find_array(v, moved.popped, &step.type))
        return false;
    moved.type = vm_loaded_as(step.type.element);
    if (!v->lifts) {
        vm_shape shape = loading ? (vm_shape)step.bits : VECTOR_LAST(&v->stack).type.shape;
        if (vm_list_length(shape) != step.type.rank)
            return verify_fail(v, "'%s' on %s needs a tile of rank %d, but the shape is %s",
                               verify_name(v), vm_name_type(step.type).text, step.type.rank,
                               vm_name_shape(shape).text);
        *(loading ? &moved.pushed_shape : &moved.popped_shape) = shape;
    }
    return move_values(v, step.type, moved) && verify_emit(v, step);
}

/* The type of a float that is added to an integer element, or of an f64 added to an f32; else 0. */
static kernel_type wider_value(const verifier *v, const vm_step *step) {
    if (step->op != KERNEL_OP_ATOMIC_ADD && step->op != KERNEL_OP_ATOMIC_SUB)
        return 0;
    kernel_type value = VECTOR_LAST(&v->stack).type.element, element = step->type.element;
    return vm_is_float(value) && value != element && element != KERNEL_F64 ? value : 0;
}

static unsigned atomic_marks(const vm_step *step) {
    kernel_op op = step->op == KERNEL_OP_ATOMIC_SUB ? KERNEL_OP_ATOMIC_ADD : step->op;
    bool reduces = op >= KERNEL_OP_ATOMIC_ADD && step->dropped && !step->to &&
                   step->ordering.order == KERNEL_RELAXED &&
                   step->ordering.scope != KERNEL_SCOPE_SYSTEM;
    return VERIFY_ATOMIC | (op == KERNEL_OP_ATOMIC_STORE ? 0 : VERIFY_READ) |
           (op == KERNEL_OP_ATOMIC_LOAD ? 0 : VERIFY_WRITTEN) |
           (reduces ? VERIFY_REDUCTION << (op - KERNEL_OP_ATOMIC_ADD) : VERIFY_NO_REDUCTION);
}

static bool check_atomic(verifier *v) {
    kernel_op op = v->at->op;
    traffic moved = {.popped = vm_atomic_arity(op), .pushed = op != KERNEL_OP_ATOMIC_STORE};
    /* There is a next instruction, since the last is an `end`. */
    vm_step step = {.op = op, .dropped = moved.pushed && v->at[1].op == KERNEL_OP_DROP};
    if (!verify_ordering(v, &step.ordering) || !find_array(v, moved.popped, &step.type))
        return false;
    moved.type = vm_stored_as(step.type.element);
    step.to = moved.added = wider_value(v, &step);
    moved.marks = atomic_marks(&step);
    vm_domain domain = vm_opcodes[op].domain;
    const char *wanted = verify_outside_domain(domain, vm_scalar(step.type.element));
    if (wanted && domain != VM_DOMAIN_SCALAR)
        return verify_fail(v, "'%s' works on arrays of %s, but found %s", verify_name(v), wanted,
                           vm_name_type(step.type).text);
    bool observes = moved.pushed && !step.dropped && step.type.space == KERNEL_GLOBAL;
    bool polls = observes && op < KERNEL_OP_ATOMIC_ADD;
    verify_uses(v, VM_USES_ATOMICS | (observes ? VERIFY_OBSERVES : 0) | (polls ? VERIFY_POLLS : 0));
    return move_values(v, step.type, moved) && verify_emit(v, step);
}

bool verify_access(verifier *v) {
    switch (v->at->op) {
    case KERNEL_OP_LOAD: return check_element(v, true);
    case KERNEL_OP_STORE: return check_element(v, false);
    case KERNEL_OP_VLOAD: return check_vector(v, true);
    case KERNEL_OP_VSTORE: return check_vector(v, false);
    case KERNEL_OP_TILE_LOAD:
    case KERNEL_OP_GATHER: return check_tile(v, true);
    case KERNEL_OP_TILE_STORE:
    case KERNEL_OP_SCATTER: return check_tile(v, false);
    default: return check_atomic(v);
    }
}
