/* An optimistic analysis: everything starts still, and sweeps go on until nothing moves more. */
#include "translator/axes.h"

#include "translator/build.h"
#include "translator/sample.h"

#include <stdlib.h>

enum { LARGEST_STRIDE = 1 << 20, HEAVIEST = 200, PATIENT_SWEEPS = 12 };

typedef struct analysis {
    const ir_function *f;
    ir_axes_rules rules;
    ir_axes *of;
    bool *received; /* by argument or result: whether anything has been passed to it yet */
    bool changed;
    ir_corners corners;
} analysis;

static const ir_motion irregular = {.gait = IR_IRREGULAR};

static ir_motion moving(ir_motion base, kernel_type type, uint64_t stride) {
    int64_t wrapped = vm_extend(vm_signed(type), vm_wrap(type, stride));
    base.stride = (int32_t)wrapped;
    return wrapped < -LARGEST_STRIDE || wrapped > LARGEST_STRIDE ? irregular : base;
}

/* A run's ends tell whether it wraps only if it cannot go all the way round its type. */
static ir_motion mostly(ir_motion base, kernel_type operand, int32_t operand_stride,
                        int32_t stride) {
    uint64_t reach = (uint64_t)abs(operand_stride) * IR_LONGEST_RUN;
    return reach == vm_wrap(operand, reach) ? (ir_motion){IR_MOSTLY_LINEAR, base.weight, stride}
                                            : irregular;
}

/* A quotient stays put for long only if the divisor is large, which one that changes in a loop
 * seldom always is. */
static bool may_be_large(const ir_function *f, ir_value divisor) {
    const ir_instruction *at = ir_at(f, divisor);
    if (at->op == IR_CONST)
        return vm_extend(at->type.element, at->immediate) >= IR_SMALLEST_DIVISOR;
    for (ir_value r = ir_parent(f, divisor); r; r = ir_parent(f, r))
        if (ir_at(f, r)->op == IR_LOOP)
            return false;
    return true;
}

/* Whether an `and` or a `xor` with this operand is likely to keep a run's steps as they are. */
static bool may_spare_low_bits(const ir_function *f, unsigned op, ir_value mask) {
    const ir_instruction *at = ir_at(f, mask);
    uint64_t low_bits = IR_SMALLEST_DIVISOR - 1;
    if (at->op == IR_CONST)
        return (at->immediate & low_bits) == (op == KERNEL_OP_AND ? low_bits : 0);
    return op == KERNEL_OP_XOR ||
           (at->op == KERNEL_OP_ADD && ir_equals(f, ir_operand(f, mask, 1), UINT64_MAX));
}

/* For an integer or bool whose operands are all linear, with some stride that is not 0. Each case
 * that is only mostly linear has its test in fallback/jit/linear.c. */
static ir_motion combine(const ir_function *f, ir_value v, ir_motion base, const int32_t *strides,
                         bool betting) {
    const ir_instruction *at = ir_at(f, v);
    kernel_type type = at->type.element, operand = ir_type_of(f, ir_operand(f, v, 0)).element;
    const ir_instruction *last = ir_at(f, ir_operand(f, v, at->count - 1));
    uint64_t a = (uint64_t)strides[0], b = (uint64_t)strides[1];
    int32_t only = a && b ? 0 : strides[0] + strides[1]; /* the stride, if just one side moves */
    switch (at->op) {
    case KERNEL_OP_ADD: return moving(base, type, a + b);
    case KERNEL_OP_SUB: return moving(base, type, a - b);
    case KERNEL_OP_NEG:
    case KERNEL_OP_NOT: return moving(base, type, 0 - a);
    case KERNEL_OP_MUL:
        return last->op == IR_CONST ? moving(base, type, a * last->immediate) : irregular;
    case KERNEL_OP_SHL:
        return last->op == IR_CONST
                   ? moving(base, type, a << last->immediate % (8 * kernel_type_size(type)))
                   : irregular;
    case KERNEL_OP_BITCAST:
    case KERNEL_OP_CONVERT:
        if (type == KERNEL_BOOL)
            return irregular;
        return kernel_type_size(type) <= kernel_type_size(operand)
                   ? moving(base, type, a)
                   : mostly(base, operand, only, only);
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX: return only ? mostly(base, operand, only, only) : irregular;
    case KERNEL_OP_EQ:
    case KERNEL_OP_NE:
    case KERNEL_OP_LT:
    case KERNEL_OP_LE: return only ? mostly(base, operand, only, 0) : irregular;
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM:
        return !b && may_be_large(f, ir_operand(f, v, 1))
                   ? mostly(base, operand, only, at->op == KERNEL_OP_REM ? only : 0)
                   : irregular;
    case KERNEL_OP_AND:
    case KERNEL_OP_XOR:
        return betting && only && may_spare_low_bits(f, at->op, ir_operand(f, v, a != 0))
                   ? mostly(base, operand, only, only)
                   : irregular;
    case KERNEL_OP_SELECT:
        return a == b ? moving(base, type, a) : only ? mostly(base, operand, 0, only) : irregular;
    default: return irregular;
    }
}

/* Whether a MIN or a MAX is likely to give its still operand in more than the edge of the range. */
static bool clamps_widely(analysis *a, ir_value v, int axis) {
    unsigned op = ir_at(a->f, v)->op;
    const ir_context *context = a->f->context;
    if ((op != KERNEL_OP_MIN && op != KERNEL_OP_MAX) || !a->rules.bets || axis == IR_LOOP_AXIS ||
        context->kernel->features & VM_COOPERATES || !context->assumptions.words ||
        context->assumptions.words[VM_WORD_SIZE + axis] < IR_SMALLEST_DIVISOR)
        return false;
    ir_value moving = ir_operand(a->f, v, !a->of[ir_operand(a->f, v, 0)].along[axis].stride);
    for (size_t i = 0; i < COUNT_OF(a->corners.at); i++) {
        ir_sample result = ir_sample_of(&a->corners.at[i], v);
        if (result.known && result.bits != ir_sample_of(&a->corners.at[i], moving).bits)
            return true;
    }
    return false;
}

static ir_motion motion_of(analysis *a, ir_value v, int axis) {
    const ir_instruction *at = ir_at(a->f, v);
    if (at->op == IR_ID)
        return at->immediate == (uint64_t)axis ? (ir_motion){IR_LINEAR, 0, 1} : (ir_motion){0};
    if (at->op == IR_SEAT)
        return (ir_motion){IR_LINEAR, 0, 1};
    if (at->op == IR_WHOLE || at->op == IR_GROUP_ANY || at->op == IR_RANK || at->op == IR_ASSUME ||
        ((at->op == IR_ACROSS || at->op == IR_ADD_IN_TURN) && axis == IR_LOOP_AXIS))
        return (ir_motion){0};
    if (at->op == IR_WITHIN && axis == IR_LOOP_AXIS)
        return irregular;
    if (ir_class_of(at->op) == IR_CLASS_EFFECT ||
        (a->rules.may_be_regular && !a->rules.may_be_regular(a->rules.user, v)))
        return irregular;

    bool is_check = at->op == IR_CHECK || at->op == IR_PROVEN;
    ir_motion base = {0}, operands[3] = {{0}};
    for (uint32_t i = 0; i < at->count; i++) {
        operands[i] = a->of[ir_operand(a->f, v, i)].along[axis];
        base.gait = operands[i].gait > base.gait ? operands[i].gait : base.gait;
        base.weight += operands[i].weight;
    }
    if (base.gait == IR_STILL)
        return base;
    if (base.gait == IR_IRREGULAR || (at->op > IR_NONE && !is_check) ||
        vm_is_float(at->type.element) || ++base.weight > HEAVIEST)
        return irregular;
    if (is_check)
        return operands[1].gait == IR_STILL
                   ? (ir_motion){IR_MOSTLY_LINEAR, base.weight, operands[0].stride}
                   : irregular;
    int32_t strides[2] = {operands[0].stride, operands[1].stride};
    ir_motion motion = strides[0] || strides[1]
                           ? combine(a->f, v, base, strides, a->rules.bets && a->rules.bets[v])
                           : base;
    if (motion.stride && clamps_widely(a, v, axis))
        return irregular;
    motion.weight = motion.gait == IR_MOSTLY_LINEAR ? motion.weight : 0;
    return motion;
}

static void set_motion(ir_axes *value, int axis, ir_motion motion) {
    value->along[axis] = motion;
    value->varies |= (motion.gait != IR_STILL) << axis;
}

/* Merges what is passed into its receiver. Only exact strides survive that, and only where the
 * items all arrive together. */
static void pass_on(analysis *a, ir_value receiver, ir_value value, unsigned apart) {
    for (int axis = 0; axis < IR_AXES; axis++) {
        ir_motion held = a->of[receiver].along[axis], merged = a->of[value].along[axis];
        if (a->received[receiver] && held.stride != merged.stride)
            merged = irregular;
        else if (held.gait > merged.gait)
            merged = held;
        if (merged.gait == IR_MOSTLY_LINEAR || apart >> axis & 1 || (apart && merged.gait))
            merged = irregular;
        a->changed |= merged.gait != held.gait && ir_at(a->f, receiver)->op == IR_ARGUMENT;
        set_motion(&a->of[receiver], axis, merged);
    }
    a->received[receiver] = true;
}

static void add_axes(analysis *a, uint8_t *set, unsigned axes) {
    a->changed |= (axes & ~*set) != 0;
    *set |= axes;
}

/* The axes along which items may branch apart at an IF or a jump. */
static unsigned branch_axes(analysis *a, ir_value v, ir_value condition) {
    bool agreed = a->rules.bets && a->rules.bets[v] && a->of[condition].varies &&
                  !ir_is_irregular(&a->of[condition]);
    a->of[v].agreed = agreed;
    return agreed ? 0 : a->of[condition].varies;
}

/* Items take a break apart if its condition varies, or if some wait in a region on its way. */
static void follow_break(analysis *a, ir_value v) {
    const ir_function *f = a->f;
    unsigned apart = branch_axes(a, v, ir_condition(f, v));
    for (ir_value r = ir_parent(f, v); r != ir_target(f, v); r = ir_parent(f, r)) {
        apart |= a->of[r].varies;
        add_axes(a, &a->of[r].escapes, apart);
    }
    add_axes(a, &a->of[ir_target(f, v)].varies, apart);
}

static void visit(analysis *a, ir_value v, bool impatient) {
    const ir_function *f = a->f;
    const ir_instruction *at = ir_at(f, v);
    unsigned apart = 0;
    if (at->op == IR_IF) {
        add_axes(a, &a->of[v].varies, branch_axes(a, v, ir_operand(f, v, 0)));
    } else if (at->op == IR_BREAK || at->op == IR_BREAK_IF) {
        follow_break(a, v);
        apart = a->of[ir_target(f, v)].varies;
    } else if (at->op == IR_REPEAT) {
        apart = impatient ? a->rules.axes : 0; /* which bounds the number of sweeps */
    } else if (at->type.element && ir_class_of(at->op) != IR_CLASS_STRUCTURE) {
        for (int axis = 0; axis < IR_AXES; axis++)
            if (a->rules.axes >> axis & 1)
                set_motion(&a->of[v], axis, motion_of(a, v, axis));
    }
    for (uint32_t i = 0; i < at->count; i++)
        if (ir_receiver(f, v, i))
            pass_on(a, ir_receiver(f, v, i), ir_operand(f, v, i), apart);
}

const ir_axes *ir_settle_axes(const ir_function *f, const ir_axes_rules *rules, ir_axes *of) {
    analysis a = {.f = f,
                  .rules = *rules,
                  .of = of,
                  .received = ARENA_NEW(&f->context->memory, bool, f->code.count),
                  .changed = true,
                  .corners = ir_begin_corners(f)};
    if (!a.of || !a.received)
        return NULL;
    for (int sweep = 0; a.changed; sweep++) {
        a.changed = false;
        for (ir_value v = 1; v < f->code.count; v++)
            visit(&a, v, sweep >= PATIENT_SWEEPS);
    }
    return a.of;
}

const ir_axes *ir_analyse_axes(const ir_function *f, unsigned axes, const bool *bets) {
    return ir_settle_axes(f, &(ir_axes_rules){.axes = axes, .bets = bets},
                          ARENA_NEW(&f->context->memory, ir_axes, f->code.count));
}
