/* The figures are rough, since only the order of prices matters. */
#include "fallback/jit/costs.h"

#include "support/integer.h"
#include "translator/passes.h"

#include <math.h>

/* Throughput, in cycles. */
static const struct {
    double simple, slow, branch;
    double load_scalar, load_vector, load_strided_lane, gather_lane, quick_gather_lane,
        masked_store;
    double locked, update_lane, extract_lane;
    double least_math, math_byte;
    double line; /* for each cache line that an access leaves after one use */
} cycles = {.simple = 1.0 / 3,
            .slow = 4,
            .branch = 0.5,
            .load_scalar = 0.5,
            .load_vector = 0.8,
            .load_strided_lane = 0.8,
            .gather_lane = 2,
            .quick_gather_lane = 1.5,
            .masked_store = 3,
            .locked = 12,
            .update_lane = 1.5,
            .extract_lane = 0.7,
            .least_math = 15,
            .math_byte = 0.5,
            .line = 3};

enum {
    INTEGER_LATENCY = 1,
    VECTOR_INTEGER_LATENCY = 2,
    FLOAT_LATENCY = 4,
    LOAD_LATENCY = 6,
    GATHER_LATENCY = 30,
    SLOW_LATENCY = 14
};

enum { BRANCH_SIZE = 6 };

/* Fractions of a cost. */
static const struct {
    double beside_vectors;  /* what is left of scalar work, whose units are otherwise idle */
    double unpacking;       /* added when a value is twice as wide as its mask */
    double phase_unpacking; /* the same in a phase, whose masks are mostly full */
} share = {.beside_vectors = 0.4, .unpacking = 0.5, .phase_unpacking = 0.3};

int jit_parts_along(const jit_costing *p, unsigned axes) {
    int parts = 1;
    for (int a = 0; a < IR_AXES; a++)
        parts *= axes >> a & 1 ? jit_copies(&p->schedule, a) : 1;
    return parts;
}

static double vectors_for(const jit_costing *p, kernel_type type) {
    size_t bytes = p->schedule.lanes * kernel_type_size(type);
    double vectors = (double)bytes / vm_vector_bytes(vm_cpu_isa());
    double unpacking = p->pricer->phase ? share.phase_unpacking : share.unpacking;
    return vectors <= 1 ? 1 : vectors * (1 + unpacking * log2(vectors));
}

double jit_registers_for(const jit_costing *p, ir_value v) {
    if (jit_lane_motion(p, v).gait != IR_IRREGULAR)
        return jit_parts_along(p, p->of[v].varies & ~(1U << p->along));
    return jit_parts_along(p, p->of[v].varies) * vectors_for(p, ir_type_of(p->f, v).element);
}

/* The lines that an access in a loop finds evicted, by the batch's other rows, in each trip. */
static double lines_crowded_out(const jit_costing *p, ir_value v) {
    enum { WAYS = 8 };
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (p->pricer->sets[v][a] && jit_span(&p->schedule, a) > WAYS * p->pricer->sets[v][a])
            return jit_span(&p->schedule, a);
    return 0;
}

/* The lines that a row must come back to, because they also hold the next row's elements. */
static double lines_shared(const jit_costing *p, const ir_axes *offset) {
    double stride = fabs((double)offset->along[p->schedule.axis].stride);
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (p->pricer->size[a] > 1 && p->schedule.copies[a] == 1 && offset->along[a].stride &&
            fabs((double)offset->along[a].stride) < stride)
            return jit_batch_items(&p->schedule) * fmin(1, stride / CACHE_LINE);
    return 0;
}

/* The cache lines that a batch's access touches and the next will not, beyond those that it uses
 * up. Within a loop the next trip is taken to come back to those that remain. */
static double lines_left(const jit_costing *p, ir_value v) {
    const ir_axes *offset = &p->of[ir_operand(p->f, v, 1)];
    if (p->depth)
        return lines_crowded_out(p, v);
    if (p->pricer->phase)
        return 0;
    if (offset->along[p->schedule.axis].gait != IR_IRREGULAR)
        return lines_shared(p, offset);
    double lines = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        lines *= offset->along[a].gait == IR_IRREGULAR ? jit_span(&p->schedule, a) : 1;
    return lines;
}

/* Whether a vector is likely to have inactive items at the instruction. A border test leaves most
 * vectors whole. */
static bool is_masked(const jit_costing *p, ir_value v) {
    for (ir_value r = ir_parent(p->f, v); r; r = ir_parent(p->f, r)) {
        bool at_border = ir_at(p->f, r)->op == IR_IF && !jit_is_vector(p, ir_operand(p->f, r, 0));
        if (!at_border && (p->of[r].varies | p->of[r].escapes) >> p->along & 1)
            return true;
    }
    return false;
}

/* Whether it is a load for which there is one instruction that gathers. */
static bool gathers_at_once(const jit_costing *p, ir_value v) {
    return ir_at(p->f, v)->op == IR_LOAD &&
           vm_cpu_gathers((int)kernel_type_size(ir_type_of(p->f, v).element), p->schedule.lanes);
}

/* The instructions that pick the lanes of an irregular load, or 0 if it gathers. */
static double picking(const jit_costing *p, ir_value v) {
    enum { FOR_TABLE_VECTOR = 3, FOR_WINDOW = 16 };
    jit_window window = p->pricer->windows[v];
    ir_type type = {ir_type_of(p->f, v).element, p->schedule.lanes};
    if (ir_at(p->f, v)->op != IR_LOAD || !jit_is_vector(p, ir_operand(p->f, v, 1)))
        return 0;
    if (jit_table_vectors(window, type))
        return FOR_TABLE_VECTOR * jit_table_vectors(window, type);
    return jit_fits_window(window, type, p->along) && !is_masked(p, v) ? FOR_WINDOW : 0;
}

static double access_cost(const jit_costing *p, ir_value v, ir_value data) {
    ir_value offset = ir_operand(p->f, v, 1);
    kernel_type type = ir_type_of(p->f, data).element;
    ir_motion motion = jit_lane_motion(p, offset);
    double lanes = p->schedule.lanes, vectors = vectors_for(p, type), each;
    double steps = fabs(motion.stride / (double)kernel_type_size(type));
    bool stores = data != v,
         packed = p->pricer->records[v] && steps == p->pricer->records[v]->count;
    if (picking(p, v) > 0)
        return cycles.simple * picking(p, v) * jit_parts_along(p, p->of[offset].varies);
    if (lanes == 1 || motion.gait == IR_STILL)
        each = cycles.load_scalar;
    else if (motion.gait == IR_IRREGULAR)
        each = (gathers_at_once(p, v) ? cycles.quick_gather_lane : cycles.gather_lane) * lanes;
    else if (stores && is_masked(p, v))
        each = steps == 1 && kernel_type_size(type) >= 4 ? cycles.masked_store * vectors
                                                         : JIT_CALL_CYCLES;
    else if (steps <= 1)
        each = cycles.load_vector * vectors;
    else
        each = fmin(packed   ? log2(steps) * vectors
                    : stores ? INFINITY
                             : steps * vectors,
                    cycles.load_strided_lane * lanes);
    return each * jit_parts_along(p, p->of[offset].varies | p->of[data].varies) +
           cycles.line * lines_left(p, v);
}

static double atomic_cost(const jit_costing *p, ir_value v) {
    ir_atomic atomic = ir_atomic_at(p->f, v);
    double lanes = p->schedule.lanes, parts = jit_part_count(&p->schedule);
    double offsets = fmax(lanes, vectors_for(p, KERNEL_I64) * vm_vector_bytes(vm_cpu_isa()) / 8);
    double extracts = lanes > 1 ? cycles.extract_lane * offsets : 0;
    double vector = atomic.alone ? cycles.update_lane * lanes + extracts
                                 : JIT_CALL_CYCLES + cycles.locked * lanes;
    if (!jit_combines(atomic) || p->of[ir_operand(p->f, v, 1)].varies & p->axes)
        return parts * vector;
    return parts * cycles.simple * vectors_for(p, ir_type_of(p->f, v).element) + extracts +
           (atomic.alone ? 2 * FLOAT_LATENCY : JIT_CALL_CYCLES + cycles.locked);
}

/* The simple instructions that ir_expand_arithmetic makes of each register of an operation, or 0.
 */
static double expansion(const jit_costing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    bool wide = kernel_type_size(at->type.element) == 8, fuses = vm_cpu_isa() != VM_SSE2;
    switch (at->op) {
    case KERNEL_OP_SIN:
    case KERNEL_OP_COS:
    case KERNEL_OP_TAN: return p->f->context->target.estimates && fuses ? 28 : 0;
    case KERNEL_OP_FMOD: return fuses ? 16 : 0;
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM:
        if (!vm_is_integer(at->type.element) || ir_is_cheap(p->f, v) || !jit_is_vector(p, v))
            return 0;
        return wide ? 20 : ir_is_const(p->f, ir_operand(p->f, v, 1)) ? 7 : 14;
    default: return 0;
    }
}

static bool is_call(const jit_costing *p, ir_value v) {
    return ir_is_math(p->f, v) && expansion(p, v) == 0;
}

static double operation_cost(const jit_costing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    kernel_type operand = ir_type_of(p->f, ir_operand(p->f, v, 0)).element;
    double count = jit_registers_for(p, v);
    if (jit_is_vector(p, v))
        count = fmax(count, jit_parts_along(p, p->of[v].varies) * vectors_for(p, operand));
    if (is_call(p, v))
        return jit_parts_along(p, p->of[v].varies) *
               (JIT_CALL_CYCLES + fmax(cycles.least_math, cycles.math_byte * p->schedule.lanes *
                                                              (double)kernel_type_size(operand)));
    if (at->op == IR_CHECK) /* as a guard, it leaves a loop that does not change its index */
        return ir_operand(p->f, v, 0) < ir_parent(p->f, v) ? 0 : 2 * cycles.simple * count;
    if (expansion(p, v) > 0)
        return cycles.simple * count * expansion(p, v);
    if (!ir_is_cheap(p->f, v))
        return cycles.slow * count;
    return cycles.simple * count *
           (p->schedule.lanes > 1 && !jit_is_vector(p, v) ? share.beside_vectors : 1);
}

/* Over all the items that a value varies with. */
static double trips_in_batch(const jit_costing *p, ir_value v) {
    return jit_parts_along(p, p->of[v].varies) * jit_span(&p->schedule, IR_LOOP_AXIS);
}

double jit_code_size(const jit_costing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    if (at->op == IR_IF || at->op == IR_BREAK_IF)
        return p->of[v].agreed
                   ? 1
                   : BRANCH_SIZE * jit_parts_along(p, p->of[ir_operand(p->f, v, 0)].varies);
    if ((at->op == IR_LOAD || at->op == IR_STORE) && jit_is_vector(p, ir_operand(p->f, v, 1)))
        return (gathers_at_once(p, v) ? 0.5 : 2) * p->schedule.lanes *
               jit_parts_along(p, p->of[ir_operand(p->f, v, 1)].varies);
    if (at->op == IR_LOAD && p->of[v].varies >> IR_LOOP_AXIS && ir_at(p->f, at->arm)->op != IR_LOOP)
        return 2.0 * BRANCH_SIZE * jit_registers_for(p, v); /* it has a masked form too */
    if (at->op == IR_ADD_IN_TURN)
        return 2 * trips_in_batch(p, v);
    if (at->op == IR_CHECK)
        return (jit_is_vector(p, v) ? BRANCH_SIZE : 3) * jit_registers_for(p, v);
    bool divides = at->op == KERNEL_OP_DIV || at->op == KERNEL_OP_REM;
    return at->count ? jit_registers_for(p, v) * (1 + expansion(p, v) * (divides ? 2 : 1)) : 0;
}

double jit_throughput(const jit_costing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    switch (at->op) {
    case IR_LOAD: return access_cost(p, v, v);
    case IR_STORE: return 2 * access_cost(p, v, ir_operand(p->f, v, 2));
    case IR_ATOMIC: return atomic_cost(p, v);
    case IR_PROVEN: return 0;
    case IR_ADD_IN_TURN: return cycles.extract_lane * trips_in_batch(p, v);
    case IR_ASSUME: return cycles.branch;
    case IR_ACROSS:
        return jit_parts_along(p, p->of[v].varies) *
               (jit_copies(&p->schedule, IR_LOOP_AXIS) + 2 * log2(p->schedule.lanes));
    case IR_IF:
    case IR_BREAK_IF:
        return cycles.branch +
               cycles.simple *
                   jit_parts_along(p, p->of[v].agreed ? 0 : p->of[ir_operand(p->f, v, 0)].varies);
    default: return at->type.element && at->count ? operation_cost(p, v) : 0;
    }
}

double jit_latency(const jit_costing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    if (at->op == IR_LOAD)
        return jit_is_vector(p, ir_operand(p->f, v, 1)) ? GATHER_LATENCY : LOAD_LATENCY;
    if (ir_class_of(at->op) != IR_CLASS_PURE || at->op == IR_PROVEN || !at->count || is_call(p, v))
        return 0;
    if (at->op == IR_ADD_IN_TURN)
        return FLOAT_LATENCY * jit_span(&p->schedule, IR_LOOP_AXIS);
    if (expansion(p, v) > 0)
        return expansion(p, v) * FLOAT_LATENCY / 2;
    if (!ir_is_cheap(p->f, v))
        return SLOW_LATENCY;
    if (vm_is_float(at->type.element) || at->op == KERNEL_OP_MUL)
        return FLOAT_LATENCY;
    return jit_is_vector(p, v) ? VECTOR_INTEGER_LATENCY : INTEGER_LATENCY;
}
