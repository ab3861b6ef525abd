/* A loop costs about the larger of its throughput and its longest recurrence, which is why several
 * vectors at once pay until their registers run out. Only the order of prices matters. */
#include "fallback/jit/price.h"

#include "fallback/jit.h"
#include "translator/passes.h"

#include <math.h>

enum {
    ASSUMED_TRIPS = 32,
    DEEPEST_WEIGHED = 4,
    MOST_RECURRENCES = 8,
    MOST_WIDENED = 800 /* instructions */
};

/* Throughput, in cycles. */
static const struct {
    double simple, slow, branch, spill;
    double load_scalar, load_vector, load_strided_lane, gather_lane;
    double locked, update_lane, extract_lane;
    double call, least_math, math_byte;
} cycles = {.simple = 1.0 / 3,
            .slow = 4,
            .branch = 0.5,
            .spill = 1.5,
            .load_scalar = 0.5,
            .load_vector = 0.8,
            .load_strided_lane = 0.8,
            .gather_lane = 3,
            .locked = 12,
            .update_lane = 1.5,
            .extract_lane = 0.7,
            .call = 30,
            .least_math = 15,
            .math_byte = 0.5};

enum { INTEGER_LATENCY = 1, FLOAT_LATENCY = 4, LOAD_LATENCY = 6, SLOW_LATENCY = 14 };

/* Fractions of a cost. */
static const struct {
    double beside_vectors; /* what is left of scalar work, whose units are otherwise idle */
    double unpacking;      /* added when a value is twice as wide as its mask */
    double straggling;     /* added when twice as many items wait for the slowest */
    double part, bulk;   /* added for each part, and for the largest code: both slow the compile */
    double masking;      /* added when lanes overshoot a group */
    double phase_part;   /* added for each part of a phase, of which a kernel has many */
    double unknown_mask; /* added when a batch that bets on a mask is twice as long */
    double later_axis;   /* added to break ties, since earlier axes tend to be longer */
} share = {.beside_vectors = 0.4,
           .unpacking = 0.3,
           .straggling = 0.15,
           .part = 0.015,
           .bulk = 0.2,
           .masking = 0.3,
           .phase_part = 0.015,
           .unknown_mask = 0.5,
           .later_axis = 0.001};

typedef struct pricing {
    const ir_function *f;
    const ir_axes *of;
    float *ready; /* by value: when a trip of its loop has it, counting from one argument */
    jit_schedule schedule;
    unsigned axes; /* those along which a batch has more than one item */
    double size;   /* in widened instructions */
} pricing;

/* One trip of a loop, or one batch. */
typedef struct price {
    double throughput, inner_loops;
} price;

static ir_motion lane_motion(const pricing *p, ir_value v) {
    return p->axes >> p->schedule.axis & 1 ? p->of[v].along[p->schedule.axis] : (ir_motion){0};
}

static int parts_along(const pricing *p, unsigned axes) {
    int parts = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        parts *= axes >> a & 1 ? p->schedule.copies[a] : 1;
    return parts;
}

static double vectors_for(const pricing *p, kernel_type type) {
    size_t bytes = p->schedule.lanes * kernel_type_size(type);
    double vectors = (double)bytes / jit_vector_bytes(vm_cpu_isa());
    return vectors <= 1 ? 1 : vectors * (1 + share.unpacking * log2(vectors));
}

static bool is_vector(const pricing *p, ir_value v) {
    return p->schedule.lanes > 1 && lane_motion(p, v).gait == IR_IRREGULAR;
}

/* The registers that hold a value. A linear one needs only its first lane. */
static double registers_for(const pricing *p, ir_value v) {
    if (lane_motion(p, v).gait != IR_IRREGULAR)
        return parts_along(p, p->of[v].varies & ~(1U << p->schedule.axis));
    return parts_along(p, p->of[v].varies) * vectors_for(p, ir_type_of(p->f, v).element);
}

static double access_cost(const pricing *p, ir_value v, ir_value data) {
    ir_value offset = ir_operand(p->f, v, 1);
    kernel_type type = ir_type_of(p->f, data).element;
    ir_motion motion = lane_motion(p, offset);
    double lanes = p->schedule.lanes, vectors = vectors_for(p, type), each;
    double steps = fabs(motion.stride / (double)kernel_type_size(type));
    if (lanes == 1 || motion.gait == IR_STILL)
        each = cycles.load_scalar;
    else if (motion.gait == IR_IRREGULAR)
        each = cycles.gather_lane * lanes;
    else
        each = steps <= 1 ? cycles.load_vector * vectors
                          : fmin(steps * vectors, cycles.load_strided_lane * lanes);
    return each * parts_along(p, p->of[offset].varies | p->of[data].varies);
}

static double atomic_cost(const pricing *p, ir_value v) {
    ir_atomic atomic = ir_atomic_at(p->f, v);
    double lanes = p->schedule.lanes, parts = jit_part_count(&p->schedule);
    double offsets = fmax(lanes, vectors_for(p, KERNEL_I64) * jit_vector_bytes(vm_cpu_isa()) / 8);
    double extracts = lanes > 1 ? cycles.extract_lane * offsets : 0;
    double vector =
        atomic.alone ? cycles.update_lane * lanes + extracts : cycles.call + cycles.locked * lanes;
    if (!jit_combines(atomic) || p->of[ir_operand(p->f, v, 1)].varies & p->axes)
        return parts * vector;
    return parts * cycles.simple * vectors_for(p, ir_type_of(p->f, v).element) + extracts +
           (atomic.alone ? 2 * FLOAT_LATENCY : cycles.call + cycles.locked);
}

static double operation_cost(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    kernel_type operand = ir_type_of(p->f, ir_operand(p->f, v, 0)).element;
    double count = registers_for(p, v);
    if (is_vector(p, v))
        count = fmax(count, parts_along(p, p->of[v].varies) * vectors_for(p, operand));
    if (ir_is_math(p->f, v))
        return parts_along(p, p->of[v].varies) *
               (cycles.call + fmax(cycles.least_math, cycles.math_byte * p->schedule.lanes *
                                                          (double)kernel_type_size(operand)));
    if (at->op == IR_CHECK) /* as a guard, it leaves a loop that does not change its index */
        return ir_operand(p->f, v, 0) < ir_parent(p->f, v) ? 0 : 2 * cycles.simple * count;
    if (ir_is_cheap(p->f, v))
        return cycles.simple * count *
               (p->schedule.lanes > 1 && !is_vector(p, v) ? share.beside_vectors : 1);
    bool by_lane = is_vector(p, v) && vm_is_integer(operand);
    if (!by_lane)
        return cycles.slow * count;
    bool by_call = !ir_is_const(p->f, ir_operand(p->f, v, 1));
    return parts_along(p, p->of[v].varies) *
           (cycles.slow * p->schedule.lanes + by_call * cycles.call);
}

static double instruction_cost(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    switch (at->op) {
    case IR_LOAD: return access_cost(p, v, v);
    case IR_STORE: return 2 * access_cost(p, v, ir_operand(p->f, v, 2));
    case IR_ATOMIC: return atomic_cost(p, v);
    case IR_IF:
    case IR_BREAK_IF:
        return cycles.branch +
               cycles.simple *
                   parts_along(p, p->of[v].agreed ? 0 : p->of[ir_operand(p->f, v, 0)].varies);
    default: return at->type.element && at->count ? operation_cost(p, v) : 0;
    }
}

static double latency(const ir_function *f, ir_value v) {
    if (ir_at(f, v)->op == IR_LOAD)
        return LOAD_LATENCY;
    if (ir_class_of(ir_at(f, v)->op) != IR_CLASS_PURE)
        return 0;
    return !ir_is_cheap(f, v)                      ? SLOW_LATENCY
           : vm_is_float(ir_type_of(f, v).element) ? FLOAT_LATENCY
                                                   : INTEGER_LATENCY;
}

/* The longest way from one of a loop's arguments to its own next value. */
static double recurrence(const pricing *p, ir_value loop, uint32_t index) {
    const ir_function *f = p->f;
    ir_value repeat = ir_end(f, loop) - 1;
    for (ir_value v = loop + 1; v < repeat; v++) {
        double start = v == loop + 1 + index ? 0 : -INFINITY;
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            if (ir_operand(f, v, i) > loop)
                start = fmax(start, p->ready[ir_operand(f, v, i)]);
        p->ready[v] = (float)(start + latency(f, v));
    }
    return ir_operand(f, repeat, index) > loop ? p->ready[ir_operand(f, repeat, index)] : 0;
}

static double longest_recurrence(const pricing *p, ir_value loop) {
    const ir_instruction *last = ir_at(p->f, ir_end(p->f, loop) - 1);
    double longest = 0;
    for (uint32_t i = 0; last->op == IR_REPEAT && i < last->count && i < MOST_RECURRENCES; i++)
        longest = fmax(longest, recurrence(p, loop, i));
    return longest;
}

/* The vector registers that a loop needs from one trip to the next. */
static double carried_registers(const pricing *p, ir_value loop) {
    unsigned apart = p->of[loop].varies & p->axes;
    double count = apart ? 2 * parts_along(p, apart) : 0; /* a mask, and a result to blend */
    for (ir_value v = loop + 1; ir_at(p->f, v)->op == IR_ARGUMENT; v++)
        count += is_vector(p, v) || p->schedule.lanes == 1 ? registers_for(p, v) : 0;
    return count;
}

static price price_range(pricing *p, ir_value first, ir_value end, int depth);

static double price_loop(pricing *p, ir_value loop, int depth) {
    price trip = price_range(p, loop + 1, ir_end(p->f, loop), depth + 1);
    double spare = vm_cpu_isa() == VM_AVX512 || vm_cpu_isa() == VM_NEON ? 26 : 12; /* registers */
    double cost = trip.throughput + 1 + cycles.spill * fmax(0, carried_registers(p, loop) - spare);
    if (trip.inner_loops == 0)
        cost = hypot(cost, longest_recurrence(p, loop));
    double items = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        items *= p->of[loop].varies >> a & 1 ? jit_span(&p->schedule, a) : 1;
    return ASSUMED_TRIPS * (cost + trip.inner_loops) * (1 + share.straggling * log2(items));
}

static price price_range(pricing *p, ir_value first, ir_value end, int depth) {
    price total = {0};
    for (ir_value v = first; v < end; v++) {
        if (ir_at(p->f, v)->op == IR_LOOP && depth < DEEPEST_WEIGHED) {
            total.inner_loops += price_loop(p, v, depth);
            v = ir_end(p->f, v);
        }
        total.throughput += instruction_cost(p, v);
        p->size += ir_at(p->f, v)->count ? registers_for(p, v) : 0;
    }
    return total;
}

/* How well batches fill what they run over. */
typedef struct fit {
    double items;   /* of a batch that do useful work; 0 if the schedule makes no sense */
    double borders; /* a fraction added for those left to the general code, at twice the cost */
    double call;    /* cycles for each batch, where rows are short */
} fit;

static fit fit_in_range(const jit_schedule *schedule, const int64_t *size) {
    fit result = {.items = 1, .call = size[schedule->axis] < JIT_LONG_AXIS ? cycles.call : 0};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        int span = jit_span(schedule, a);
        if (size[a] < JIT_LONG_AXIS && (schedule->copies[a] > 1 || (size[a] == 1 && span > 1)))
            return (fit){0};
        result.items *= fmin(span, (double)size[a]);
        result.borders += size[a] < JIT_LONG_AXIS ? 0 : 2.0 * (span - 1) / (double)size[a];
    }
    return result;
}

static fit fit_in_group(const jit_schedule *schedule, const int64_t *size) {
    fit result = {.items = 1, .borders = share.phase_part * jit_part_count(schedule)};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        int span = jit_span(schedule, a);
        if (!jit_divides_group(schedule, size, a) && (schedule->copies[a] > 1 || size[a] == 1))
            return (fit){0};
        result.items *= (double)size[a] / ceil((double)size[a] / span);
        result.borders += jit_divides_group(schedule, size, a) ? 0 : share.masking;
    }
    return result;
}

/* A fraction added for the bet that a mask spares the bits that change along a batch. */
static double mask_risk(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    if ((at->op != KERNEL_OP_AND && at->op != KERNEL_OP_XOR) || !lane_motion(p, v).stride)
        return 0;
    double reach =
        fabs((double)lane_motion(p, v).stride) * jit_span(&p->schedule, p->schedule.axis);
    const ir_instruction *mask = ir_at(p->f, ir_operand(p->f, v, 1));
    if (mask->op != IR_CONST)
        return share.unknown_mask * log2(reach);
    uint64_t touched = at->op == KERNEL_OP_AND ? ~mask->immediate : mask->immediate;
    return touched ? reach / (double)(touched & (0 - touched)) : 0;
}

double jit_price(const jit_pricer *pricer, const jit_schedule *schedule) {
    pricing *p = &(pricing){
        .f = pricer->f, .of = pricer->of, .ready = pricer->scratch, .schedule = *schedule};
    fit shape = (pricer->phase ? fit_in_group : fit_in_range)(schedule, pricer->size);
    if (shape.items == 0)
        return INFINITY;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        p->axes |= (jit_span(schedule, a) > 1) << a;
    price batch = price_range(p, pricer->phase + 1, jit_priced_end(pricer), 0);
    int parts = jit_part_count(schedule);
    if (parts > 1 && p->size > MOST_WIDENED)
        return INFINITY;
    double risk = 0;
    for (ir_value v = pricer->phase + 1; v < jit_priced_end(pricer); v++)
        risk = fmax(risk, mask_risk(p, v));
    double cost = (batch.throughput + batch.inner_loops + 1 + shape.call) / shape.items;
    return cost *
           (1 + share.part * parts + shape.borders + risk + share.bulk * p->size / MOST_WIDENED) *
           (1 + share.later_axis * schedule->axis);
}
