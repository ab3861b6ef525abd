/* Computes i64 data in fewer bytes, so that a vector holds more of it. Dynamic languages widen
 * every integer that they read, and narrow it again to store it.
 *
 * A value needs only the bytes that its bounds do, and only those that its users look at. Values
 * that are still or linear are left alone: they stay scalars.
 *
 * Code without lanes is for a device whose registers hold 32 bits. There, all is narrowed but the
 * sums and products that make offsets, which its compiler turns into modes of addressing. */
#include "translator/axes.h"
#include "translator/intervals.h"
#include "translator/loops.h"
#include "translator/passes.h"

enum { FULL = sizeof(int64_t), PATIENT_SWEEPS = 8, LARGEST_FOR_FLOATS = 1 << 20 };

typedef struct narrower {
    ir_rewrite rewrite;
    const ir_interval *bounds;
    const ir_axes *of;
    uint8_t *wanted; /* by value: the low bytes that its users look at */
    bool *addresses; /* by value, if there are no lanes: whether it is such a sum or product */
    bool changed;
} narrower;

static unsigned larger(unsigned a, unsigned b) {
    return a > b ? a : b;
}

static kernel_type type_of_size(unsigned bytes, bool with_sign) {
    return (with_sign ? KERNEL_I8 : KERNEL_U8) + __builtin_ctz(bytes);
}

/* The size of the least type, signed or not, that holds the bounds. */
static unsigned bytes_to_hold(ir_interval bounds) {
    unsigned bytes = 1;
    while (bytes < FULL &&
           !ir_covers(ir_interval_of_type(type_of_size(bytes, bounds.low < 0)), bounds))
        bytes *= 2;
    return bytes;
}

/* Signed if that will do, since more instructions are. */
static kernel_type type_for(ir_interval bounds, unsigned bytes) {
    return type_of_size(
        bytes, bounds.low < 0 || ir_covers(ir_interval_of_type(type_of_size(bytes, true)), bounds));
}

/* Whether it is a vector, along whichever of the axes the lanes turn out to run. */
static bool is_wide_data(const narrower *n, ir_value v) {
    bool irregular = n->addresses ? !n->addresses[v] : n->of[v].varies;
    for (int a = 0; a < IR_AXES; a++)
        irregular &= n->of[v].along[a].gait == IR_IRREGULAR || n->of[v].along[a].gait == IR_STILL;
    return irregular && ir_type_of(n->rewrite.from, v).element == KERNEL_I64;
}

/* Whether the low bytes of the result depend on just those of the operands. */
static bool works_on_low_bytes(unsigned op) {
    switch (op) {
    case IR_ARGUMENT:
    case IR_RESULT:
    case KERNEL_OP_ADD:
    case KERNEL_OP_SUB:
    case KERNEL_OP_MUL:
    case KERNEL_OP_NEG:
    case KERNEL_OP_AND:
    case KERNEL_OP_OR:
    case KERNEL_OP_XOR:
    case KERNEL_OP_NOT:
    case KERNEL_OP_SHL:
    case KERNEL_OP_SELECT: return true;
    default: return false;
    }
}

/* A shift takes its count modulo the width, so it needs a type in which the count stays as it is.
 */
static unsigned bytes_for_count(const narrower *n, ir_value v) {
    const ir_function *f = n->rewrite.from;
    if (ir_at(f, v)->op != KERNEL_OP_SHL && ir_at(f, v)->op != KERNEL_OP_SHR)
        return 1;
    ir_interval count = n->bounds[ir_operand(f, v, 1)];
    unsigned bytes = count.low < 0 ? FULL : 1;
    while (bytes < FULL && count.high >= 8 * (int64_t)bytes)
        bytes *= 2;
    return bytes;
}

/* What the type that an instruction is computed in must hold. Few processors convert vectors of
 * anything but i32 to floats. */
static ir_interval all_bounds(const narrower *n, ir_value v) {
    const ir_function *f = n->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    ir_interval bounds = at->type.element == KERNEL_I64  ? n->bounds[v]
                         : vm_is_float(at->type.element) ? ir_interval_of_type(KERNEL_I32)
                                                         : ir_nothing;
    for (uint32_t i = 0; i < at->count && !works_on_low_bytes(at->op); i++)
        bounds = ir_hull(bounds, n->bounds[ir_operand(f, v, i)]);
    return bounds;
}

/* Such as `j != i`, which is compared lane by lane although the id is linear. */
static bool is_mask_in_loop(const narrower *n, ir_value v) {
    const ir_function *f = n->rewrite.from;
    return n->of[v].varies && ir_type_of(f, v).element == KERNEL_BOOL && ir_loop_around(f, v) &&
           !(f->context->kernel->features & VM_COOPERATES) &&
           !ir_leaves(f, v + 1, ir_loop_around(f, v));
}

/* For an operation that needs its operands whole. Ids too are worth narrowing on their way to a
 * float. */
static unsigned exact_size(const narrower *n, ir_value v) {
    const ir_function *f = n->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    if (at->op >= IR_NONE || ir_type_of(f, ir_operand(f, v, 0)).element != KERNEL_I64)
        return FULL;
    bool to_float = at->op == KERNEL_OP_CONVERT && vm_is_float(at->type.element);
    bool keeps_meaning = (at->op >= KERNEL_OP_EQ && at->op <= KERNEL_OP_GE) ||
                         at->op == KERNEL_OP_MIN || at->op == KERNEL_OP_MAX ||
                         at->op == KERNEL_OP_ABS || at->op == KERNEL_OP_SHR ||
                         at->op == KERNEL_OP_DIV || at->op == KERNEL_OP_REM ||
                         (at->op == KERNEL_OP_CONVERT && at->type.element == KERNEL_BOOL);
    bool data = is_wide_data(n, v) || is_mask_in_loop(n, v);
    for (uint32_t i = 0; i < at->count; i++)
        data |= is_wide_data(n, ir_operand(f, v, i));
    return (to_float && (n->addresses || n->of[v].varies)) || (keeps_meaning && data)
               ? bytes_to_hold(all_bounds(n, v))
               : FULL;
}

/* Less than a full register gains nothing, and needs shuffles to meet the masks; but an i32 is
 * worth having for what few processors can do to an i64. */
static unsigned fewest_bytes(const narrower *n, ir_value v) {
    const ir_function *f = n->rewrite.from;
    unsigned op = ir_at(f, v)->op, filling = larger(f->context->lane_bytes, bytes_for_count(n, v));
    bool is_slow = op == KERNEL_OP_MUL || op == KERNEL_OP_DIV || op == KERNEL_OP_REM ||
                   op == KERNEL_OP_CONVERT;
    return is_slow && filling == FULL ? sizeof(int32_t) : filling;
}

/* The argument whose next value this sum is, or else 0. */
static ir_value stepped_by(const ir_function *f, ir_value v) {
    ir_value first = ir_at(f, v)->op == KERNEL_OP_ADD ? ir_operand(f, v, 0) : 0;
    return ir_at(f, first)->op == IR_ARGUMENT && ir_next_of(f, first) == v ? first : 0;
}

/* The bytes in which to compute an instruction. */
static unsigned size_of(const narrower *n, ir_value v) {
    if (!works_on_low_bytes(ir_at(n->rewrite.from, v)->op))
        return larger(exact_size(n, v), fewest_bytes(n, v));
    if (!is_wide_data(n, v))
        return FULL;
    if (!n->addresses && stepped_by(n->rewrite.from, v) &&
        size_of(n, stepped_by(n->rewrite.from, v)) == FULL)
        return FULL; /* or the loop would no longer be seen to count */
    unsigned held = bytes_to_hold(n->bounds[v]);
    return larger(held < n->wanted[v] ? held : n->wanted[v], fewest_bytes(n, v));
}

static unsigned bytes_looked_at(const narrower *n, ir_value v, uint32_t index) {
    const ir_function *f = n->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    if (ir_receiver(f, v, index))
        return size_of(n, ir_receiver(f, v, index));
    if (at->op == KERNEL_OP_CONVERT && vm_is_integer(at->type.element))
        return kernel_type_size(at->type.element);
    return works_on_low_bytes(at->op) ? size_of(n, v) : FULL;
}

/* Backwards, and again while a loop's arguments want more. If that is slow, they want all. */
static void find_wanted(narrower *n) {
    const ir_function *f = n->rewrite.from;
    n->changed = true;
    for (int sweep = 0; n->changed; sweep++) {
        n->changed = false;
        for (ir_value v = 1; sweep == PATIENT_SWEEPS && v < f->code.count; v++)
            n->wanted[v] = ir_at(f, v)->op == IR_ARGUMENT ? FULL : n->wanted[v];
        for (ir_value v = f->code.count; --v > 0;) {
            for (uint32_t i = 0; i < ir_at(f, v)->count; i++) {
                ir_value operand = ir_operand(f, v, i);
                unsigned bytes = larger(n->wanted[operand], bytes_looked_at(n, v, i));
                n->changed |= bytes != n->wanted[operand] && ir_at(f, operand)->op == IR_ARGUMENT;
                n->wanted[operand] = (uint8_t)bytes;
            }
        }
    }
}

static kernel_type type_of(const narrower *n, ir_value v) {
    return type_for(all_bounds(n, v), size_of(n, v));
}

static ir_value in_type(ir_function *f, ir_value v, kernel_type type) {
    return ir_type_of(f, v).element == KERNEL_I64 ? ir_convert(f, v, type) : v;
}

/* Gives the last of the arguments or results that start at `first`. */
static ir_value receive(narrower *n, ir_value first) {
    ir_rewrite *r = &n->rewrite;
    ir_value last = first - 1 + ir_receiver_count(r->from, first - 1);
    for (ir_value v = first; v <= last; v++) {
        ir_type type = size_of(n, v) < FULL ? ir_scalar(type_of(n, v)) : ir_type_of(r->from, v);
        r->map[v] = ir_receive(r->to, ir_at(r->from, v)->op, type);
    }
    for (ir_value v = first; v <= last; v++)
        r->map[v] = ir_convert(r->to, r->map[v], ir_type_of(r->from, v).element);
    return last;
}

static void pass_on(narrower *n, ir_value v) {
    ir_rewrite *r = &n->rewrite;
    const ir_instruction *old = ir_at(r->from, v);
    for (uint32_t i = 0; i < old->count; i++) {
        ir_value receiver = ir_receiver(r->from, v, i);
        r->scratch[i] =
            in_type(r->to, ir_mapped(r, v, i), receiver ? type_of(n, receiver) : KERNEL_I64);
    }
    if (old->op == IR_LOOP)
        r->map[v] = ir_open_loop(r->to, old->count, r->scratch);
    else
        ir_emit(r->to, old->op, IR_VOID, r->map[ir_target(r->from, v)], old->count, r->scratch);
}

/* Half more keeps a small quotient clear of whole numbers, by more than f32 rounds it. */
static ir_value divide_as_floats(ir_function *f, ir_value a, int64_t b) {
    ir_type real = ir_scalar(KERNEL_F32);
    ir_value x = ir_binary(f, KERNEL_OP_ADD, ir_convert(f, a, KERNEL_F32),
                           ir_const(f, real, vm_float_bits(KERNEL_F32, 0.5)));
    x = ir_binary(f, KERNEL_OP_MUL, x, ir_const(f, real, vm_float_bits(KERNEL_F32, 1 / (double)b)));
    return IR_EMIT(f, IR_TRUNCATE, ir_scalar(KERNEL_I32), 0, x);
}

static bool is_small_division(const narrower *n, ir_value v) {
    const ir_function *f = n->rewrite.from;
    ir_interval small = {0, LARGEST_FOR_FLOATS};
    if (n->addresses || ir_at(f, v)->op != KERNEL_OP_DIV || !ir_is_const(f, ir_operand(f, v, 1)))
        return false;
    int64_t b = n->bounds[ir_operand(f, v, 1)].low;
    return ir_covers(small, all_bounds(n, v)) && b & (b - 1);
}

/* The result is widened again, and folding takes that away wherever the next user narrows it. */
static void compute(narrower *n, ir_value v, kernel_type type) {
    ir_rewrite *r = &n->rewrite;
    const ir_instruction *old = ir_at(r->from, v);
    ir_value operands[3] = {0};
    for (uint32_t i = 0; i < old->count; i++)
        operands[i] = in_type(r->to, ir_mapped(r, v, i), type);
    ir_value result =
        type == KERNEL_I32 && is_small_division(n, v)
            ? divide_as_floats(r->to, operands[0], n->bounds[ir_operand(r->from, v, 1)].low)
            : ir_apply(r->to, old->op, old->type.element == KERNEL_I64 ? type : old->type.element,
                       operands);
    r->map[v] = ir_convert(r->to, result, old->type.element);
}

/* The items of a group often find their partners by masking their ids, which may yet be linear. */
static const ir_axes *analyse_axes(const ir_function *f) {
    bool *bets = ARENA_NEW(&f->context->memory, bool, f->code.count);
    for (ir_value v = 1; bets && v < f->code.count; v++)
        bets[v] = f->context->kernel->features & VM_COOPERATES && ir_at(f, v)->op < IR_NONE;
    return ir_analyse_axes(f, f->context->lane_axes, bets);
}

static bool *find_addresses(const ir_function *f) {
    bool *addresses = ARENA_NEW(&f->context->memory, bool, f->code.count);
    for (ir_value v = f->code.count; addresses && --v > 0;) {
        const ir_instruction *at = ir_at(f, v);
        bool accesses = at->op == IR_LOAD || at->op == IR_STORE || at->op == IR_ATOMIC ||
                        at->op == IR_LOAD_PACK || at->op == IR_STORE_PACK || at->op == IR_COPY_PACK;
        for (uint32_t i = accesses; (accesses || addresses[v]) && i < 2; i++) {
            unsigned op = ir_at(f, ir_operand(f, v, i))->op;
            addresses[ir_operand(f, v, i)] = op == KERNEL_OP_ADD || op == KERNEL_OP_MUL;
        }
    }
    return addresses;
}

/* A stride that is seen to be an i32 makes for a shorter product. */
static bool is_short_word(const narrower *n, ir_value v) {
    const ir_instruction *at = ir_at(n->rewrite.from, v);
    return n->addresses && at->op == IR_WORD && at->type.element == KERNEL_I64 &&
           ir_covers(ir_interval_of_type(KERNEL_I32), n->bounds[v]);
}

void ir_narrow(const ir_function *from, ir_function *to) {
    narrower n = {.bounds = ir_find_intervals(from),
                  .of = analyse_axes(from),
                  .wanted = ARENA_NEW(&to->context->memory, uint8_t, from->code.count),
                  .addresses = from->context->lane_axes ? NULL : find_addresses(from)};
    if (!ir_rewrite_begin(&n.rewrite, from, to))
        return;
    find_wanted(&n);
    for (ir_value v = 1; v < from->code.count; v++) {
        unsigned op = ir_at(from, v)->op;
        if (op == IR_ARGUMENT || op == IR_RESULT)
            v = receive(&n, v);
        else if (op == IR_LOOP || ir_class_of(op) == IR_CLASS_JUMP)
            pass_on(&n, v);
        else if (size_of(&n, v) < FULL)
            compute(&n, v, type_of(&n, v));
        else
            ir_copy(&n.rewrite, v);
        if (is_short_word(&n, v))
            n.rewrite.map[v] =
                ir_convert(to, ir_convert(to, n.rewrite.map[v], KERNEL_I32), KERNEL_I64);
    }
}
