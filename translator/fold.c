/* Folds an instruction as it is emitted. Constants fold with the interpreter's own arithmetic, and
 * the algebra is for integers and bools only, where it is exact.
 *
 * A load may be moved wherever its operands are ready, because its offset depends on its checks. So
 * no rule may drop an operand of an integer add or mul: x * 0 stays. */
#include "translator/build.h"

#include "vm/arithmetic.h"

static unsigned op_of(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op;
}

static uint64_t bits_of(const ir_function *f, ir_value v) {
    return ir_at(f, v)->immediate;
}

/* Whether the value is `op` of something and a constant. */
static bool has_constant(const ir_function *f, ir_value v, kernel_op op) {
    return op_of(f, v) == op && ir_is_const(f, ir_operand(f, v, 1));
}

/* The scalar that every lane holds, or 0. */
static ir_value splatted(ir_function *f, ir_value v) {
    if (ir_is_const(f, v))
        return ir_const(f, ir_scalar(ir_type_of(f, v).element), bits_of(f, v));
    return op_of(f, v) == IR_SPLAT ? ir_operand(f, v, 0) : 0;
}

/* Computes on constants now, and on splats once rather than in every lane. */
static ir_value fold_operands(ir_function *f, const ir_draft *d) {
    uint64_t bits[3] = {0};
    bool constant = true, uniform = d->type.lanes > 1;
    for (uint32_t i = 0; i < d->count; i++) {
        bits[i] = bits_of(f, d->operands[i]);
        constant &= ir_is_const(f, d->operands[i]);
        uniform &= ir_is_const(f, d->operands[i]) || op_of(f, d->operands[i]) == IR_SPLAT;
    }
    if (constant)
        return ir_const(f, d->type,
                        vm_compute(d->op, ir_type_of(f, d->operands[0]).element, d->type.element,
                                   f->context->kernel->fast_math, bits));
    if (!uniform)
        return 0;
    ir_value scalars[3] = {0};
    for (uint32_t i = 0; i < d->count; i++)
        scalars[i] = splatted(f, d->operands[i]);
    return ir_splat(f, ir_apply(f, d->op, d->type.element, scalars), d->type.lanes);
}

static bool commutes(unsigned op, kernel_type type) {
    switch (op) {
    case KERNEL_OP_ADD:
    case KERNEL_OP_MUL:
    case KERNEL_OP_AND:
    case KERNEL_OP_OR:
    case KERNEL_OP_XOR:
    case KERNEL_OP_EQ:
    case KERNEL_OP_NE: return true;
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX: return !vm_is_float(type);
    default: return false;
    }
}

/* Leaves lt and le as the only orderings, and a commuting operation's constant on the right. */
static void order_operands(const ir_function *f, ir_draft *d) {
    ir_value a = d->operands[0], b = d->operands[1];
    if (d->op == KERNEL_OP_GT || d->op == KERNEL_OP_GE)
        d->op = d->op == KERNEL_OP_GT ? KERNEL_OP_LT : KERNEL_OP_LE;
    else if (!commutes(d->op, ir_type_of(f, a).element) || ir_is_const(f, b) ||
             (!ir_is_const(f, a) && a < b))
        return;
    d->operands[0] = b, d->operands[1] = a;
}

/* The x of `x / c * c + x % c`, which is how a global id is made from a group's and a local one. */
static ir_value undivided(const ir_function *f, ir_value product, ir_value rest) {
    if (op_of(f, rest) != KERNEL_OP_REM || op_of(f, product) != KERNEL_OP_MUL)
        return 0;
    ir_value x = ir_operand(f, rest, 0), c = ir_operand(f, rest, 1);
    for (uint32_t i = 0; i < 2; i++) {
        ir_value quotient = ir_operand(f, product, i);
        if (op_of(f, quotient) == KERNEL_OP_DIV && ir_operand(f, quotient, 0) == x &&
            ir_operand(f, quotient, 1) == c && ir_operand(f, product, !i) == c && ir_is_const(f, c))
            return x;
    }
    return 0;
}

/* Constants move outwards, so that addresses which differ by one share the rest. */
static ir_value fold_add(ir_function *f, ir_value a, ir_value b) {
    if (ir_equals(f, b, 0))
        return a;
    if (undivided(f, a, b) || undivided(f, b, a))
        return undivided(f, a, b) | undivided(f, b, a);
    if (has_constant(f, b, KERNEL_OP_ADD)) {
        ir_value other = a;
        a = b, b = other;
    }
    if (!has_constant(f, a, KERNEL_OP_ADD))
        return 0;
    ir_value rest = ir_operand(f, a, 0), constant = ir_operand(f, a, 1);
    return ir_is_const(f, b)
               ? ir_binary(f, KERNEL_OP_ADD, rest, ir_binary(f, KERNEL_OP_ADD, constant, b))
               : ir_binary(f, KERNEL_OP_ADD, ir_binary(f, KERNEL_OP_ADD, rest, b), constant);
}

/* The second and third rules find the distance between two lanes. */
static ir_value fold_sub(ir_function *f, ir_value a, ir_value b) {
    if (ir_is_const(f, b))
        return ir_binary(f, KERNEL_OP_ADD, a, ir_unary(f, KERNEL_OP_NEG, b));
    if (op_of(f, a) == KERNEL_OP_SUB && ir_operand(f, a, 0) == b)
        return ir_unary(f, KERNEL_OP_NEG, ir_operand(f, a, 1));
    for (uint32_t i = 0; i < 2 && op_of(f, a) == KERNEL_OP_ADD; i++)
        if (ir_operand(f, a, i) == b)
            return ir_operand(f, a, !i);
    return 0;
}

static ir_value fold_mul(ir_function *f, ir_value a, ir_value b) {
    if (ir_equals(f, b, 1))
        return a;
    bool scaled = has_constant(f, a, KERNEL_OP_MUL);
    if (!ir_is_const(f, b) || !(scaled || has_constant(f, a, KERNEL_OP_ADD)))
        return 0;
    ir_value rest = ir_operand(f, a, 0);
    ir_value product = ir_binary(f, KERNEL_OP_MUL, ir_operand(f, a, 1), b);
    return scaled ? ir_binary(f, KERNEL_OP_MUL, rest, product)
                  : ir_binary(f, KERNEL_OP_ADD, ir_binary(f, KERNEL_OP_MUL, rest, b), product);
}

static ir_value fold_not(ir_function *f, ir_value a) {
    unsigned op = op_of(f, a);
    if (op == KERNEL_OP_NOT)
        return ir_operand(f, a, 0);
    if ((op != KERNEL_OP_LT && op != KERNEL_OP_LE) || ir_type_of(f, a).lanes > 1 ||
        vm_is_float(ir_type_of(f, ir_operand(f, a, 0)).element))
        return 0;
    return ir_binary(f, op == KERNEL_OP_LT ? KERNEL_OP_LE : KERNEL_OP_LT, ir_operand(f, a, 1),
                     ir_operand(f, a, 0));
}

static ir_value fold_integer(ir_function *f, const ir_draft *d) {
    ir_value a = d->operands[0], b = d->operands[1];
    bool zero = ir_equals(f, b, 0), ones = ir_equals(f, b, UINT64_MAX);
    switch (d->op) {
    case KERNEL_OP_ADD: return fold_add(f, a, b);
    case KERNEL_OP_MUL: return fold_mul(f, a, b);
    case KERNEL_OP_NOT: return fold_not(f, a);
    case KERNEL_OP_SUB: return fold_sub(f, a, b);
    case KERNEL_OP_DIV: return ir_equals(f, b, 1) ? a : 0;
    case KERNEL_OP_AND: return ones || a == b ? a : zero ? b : 0;
    case KERNEL_OP_OR: return zero || a == b ? a : ones ? b : 0;
    case KERNEL_OP_XOR:
    case KERNEL_OP_SHL:
    case KERNEL_OP_SHR: return zero ? a : 0;
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX: return a == b ? a : 0;
    case KERNEL_OP_EQ:
    case KERNEL_OP_LE: return a == b ? ir_const(f, d->type, true) : 0;
    case KERNEL_OP_NE:
    case KERNEL_OP_LT: return a == b ? ir_const(f, d->type, false) : 0;
    default: return 0;
    }
}

static ir_value fold_select(ir_function *f, ir_value a, ir_value b, ir_value condition) {
    if (a == b || ir_is_const(f, condition))
        return ir_equals(f, condition, false) ? b : a;
    if (op_of(f, condition) == KERNEL_OP_NOT)
        return ir_select(f, b, a, ir_operand(f, condition, 0));
    if (ir_type_of(f, a).element != KERNEL_BOOL)
        return 0;
    if (a == condition || ir_equals(f, a, true))
        return ir_binary(f, KERNEL_OP_OR, condition, b);
    if (b == condition || ir_equals(f, b, false))
        return ir_binary(f, KERNEL_OP_AND, condition, a);
    if (ir_is_const(f, a) || ir_is_const(f, b))
        return ir_binary(f, ir_is_const(f, a) ? KERNEL_OP_AND : KERNEL_OP_OR,
                         ir_unary(f, KERNEL_OP_NOT, condition), ir_is_const(f, a) ? b : a);
    return 0;
}

/* An integer in the middle of two conversions is idle if it holds all the bits that are kept. */
static ir_value fold_convert(ir_function *f, ir_value a, kernel_type to) {
    kernel_type middle = ir_type_of(f, a).element;
    if (middle == to)
        return a;
    if (op_of(f, a) != KERNEL_OP_CONVERT || !vm_is_integer(middle))
        return 0;
    ir_value source = ir_operand(f, a, 0);
    kernel_type from = ir_type_of(f, source).element;
    bool narrows = vm_is_integer(from) && vm_is_integer(to) &&
                   kernel_type_size(to) <= kernel_type_size(middle);
    bool preserves = from == KERNEL_BOOL ||
                     (vm_is_integer(from) && kernel_type_size(from) < kernel_type_size(middle) &&
                      (vm_is_signed(middle) || !vm_is_signed(from)));
    return narrows || preserves ? ir_convert(f, source, to) : 0;
}

static ir_value fold_bytecode(ir_function *f, ir_draft *d) {
    ir_value folded = fold_operands(f, d);
    if (folded)
        return folded;
    if (d->count == 2)
        order_operands(f, d);
    ir_value a = d->operands[0];
    switch (d->op) {
    case KERNEL_OP_SELECT: return fold_select(f, a, d->operands[1], d->operands[2]);
    case KERNEL_OP_CONVERT: return fold_convert(f, a, d->type.element);
    case KERNEL_OP_BITCAST: return ir_type_of(f, a).element == d->type.element ? a : 0;
    default: return vm_is_float(ir_type_of(f, a).element) ? 0 : fold_integer(f, d);
    }
}

ir_value ir_fold(ir_function *f, ir_draft *d) {
    ir_value a = d->operands[0], b = d->operands[1];
    bool scalar = ir_type_of(f, a).lanes == 1;
    switch (d->op) {
    case IR_SPLAT: return ir_is_const(f, a) ? ir_const(f, d->type, bits_of(f, a)) : 0;
    case IR_EXTRACT:
    case IR_ANY:
    case IR_ALL: return scalar ? a : splatted(f, a);
    case IR_INSERT: return scalar ? b : 0;
    case IR_FIRST: return scalar || splatted(f, a) ? ir_i64(f, 0) : 0;
    case IR_CHECK:
        return ir_is_const(f, a) && ir_is_const(f, b) && bits_of(f, a) < bits_of(f, b) ? a : 0;
    case IR_ASSUME:
    case IR_ASSERT: return ir_equals(f, a, true) ? a : 0;
    case IR_GUARD: return ir_equals(f, a, true) ? b : 0;
    case IR_AFTER: return ir_is_const(f, a) ? b : 0;
    default: return d->op < IR_NONE ? fold_bytecode(f, d) : 0;
    }
}
