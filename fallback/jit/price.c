/* A loop costs about the larger of its throughput and its longest recurrence, which is why several
 * vectors at once pay until their registers run out. Only the order of prices matters. */
#include "fallback/jit/price.h"

#include "fallback/jit.h"
#include "translator/loops.h"
#include "translator/passes.h"
#include "translator/sample.h"

#include <math.h>

enum {
    ASSUMED_TRIPS = 20,
    FEWEST_TRIPS = 4, /* the sample may be of an odd trip, or an odd launch */
    MOST_TRIPS = 1 << 16,
    DEEPEST_WEIGHED = 4,
    MOST_RECURRENCES = 8,
    BRANCH_SIZE = 6,
    MOST_WIDENED = 640 /* instructions */
};

/* Throughput, in cycles. */
static const struct {
    double simple, slow, branch, spill;
    double load_scalar, load_vector, load_strided_lane, gather_lane, masked_store;
    double locked, update_lane, extract_lane;
    double call, least_math, math_byte;
    double line;   /* for each cache line that an access leaves after one use */
    double window; /* of work that the processor looks ahead over */
} cycles = {.simple = 1.0 / 3,
            .slow = 4,
            .branch = 0.5,
            .spill = 3,
            .load_scalar = 0.5,
            .load_vector = 0.8,
            .load_strided_lane = 0.8,
            .gather_lane = 2,
            .masked_store = 3,
            .locked = 12,
            .update_lane = 1.5,
            .extract_lane = 0.7,
            .call = 30,
            .least_math = 15,
            .math_byte = 0.5,
            .line = 3,
            .window = 80};

enum {
    INTEGER_LATENCY = 1,
    FLOAT_LATENCY = 4,
    LOAD_LATENCY = 6,
    GATHER_LATENCY = 30,
    SLOW_LATENCY = 14
};

/* Fractions of a cost. */
static const struct {
    double beside_vectors; /* what is left of scalar work, whose units are otherwise idle */
    double unpacking;      /* added when a value is twice as wide as its mask */
    double straggling;     /* added when twice as many items wait for the slowest */
    double part, bulk;   /* added for each part, and for the largest code: both slow the compile */
    double masking;      /* added when lanes overshoot a group */
    double phase_part;   /* added for each part of a phase, of which a kernel has many */
    double unknown_mask; /* added when a batch that bets on a mask is twice as long */
    double
        rows_apart; /* added when a batch goes along several rows, which prefetchers follow badly */
    double later_axis; /* added to break ties, since earlier axes tend to be longer */
} share = {.beside_vectors = 0.4,
           .unpacking = 0.5,
           .straggling = 0.15,
           .part = 0.015,
           .bulk = 0.2,
           .masking = 0.3,
           .phase_part = 0.015,
           .unknown_mask = 0.5,
           .rows_apart = 0.3,
           .later_axis = 0.001};

typedef struct pricing {
    const ir_function *f;
    const ir_axes *of;
    float *ready; /* by value: when a trip of its loop has it, counting from one argument */
    const float *trips;
    const jit_record *const *records;
    jit_schedule schedule;
    int along;     /* the lane axis */
    int depth;     /* of loops */
    unsigned axes; /* those along which a batch has more than one item */
    double size;   /* in widened instructions */
} pricing;

/* One trip of a loop, or one batch. */
typedef struct price {
    double throughput, inner_loops;
} price;

static ir_motion lane_motion(const pricing *p, ir_value v) {
    return p->axes >> p->along & 1 ? p->of[v].along[p->along] : (ir_motion){0};
}

static int parts_along(const pricing *p, unsigned axes) {
    int parts = 1;
    for (int a = 0; a < IR_AXES; a++)
        parts *= axes >> a & 1 ? jit_copies(&p->schedule, a) : 1;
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
        return parts_along(p, p->of[v].varies & ~(1U << p->along));
    return parts_along(p, p->of[v].varies) * vectors_for(p, ir_type_of(p->f, v).element);
}

/* The cache lines that a batch's access touches and the next will not, beyond those that it uses
 * up. Within a loop the next trip is taken to come back to them. */
static double lines_left(const pricing *p, ir_value v) {
    const ir_axes *offset = &p->of[ir_operand(p->f, v, 1)];
    if (p->depth || offset->along[p->schedule.axis].gait != IR_IRREGULAR)
        return 0;
    double lines = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        lines *= offset->along[a].gait == IR_IRREGULAR ? jit_span(&p->schedule, a) : 1;
    return lines;
}

/* Whether some items of a vector may be inactive at the instruction. */
static bool is_masked(const pricing *p, ir_value v) {
    for (ir_value r = ir_parent(p->f, v); r; r = ir_parent(p->f, r))
        if ((p->of[r].varies | p->of[r].escapes) >> p->along & 1)
            return true;
    return false;
}

static double access_cost(const pricing *p, ir_value v, ir_value data) {
    ir_value offset = ir_operand(p->f, v, 1);
    kernel_type type = ir_type_of(p->f, data).element;
    ir_motion motion = lane_motion(p, offset);
    double lanes = p->schedule.lanes, vectors = vectors_for(p, type), each;
    double steps = fabs(motion.stride / (double)kernel_type_size(type));
    bool stores = data != v, packed = p->records[v] && steps == p->records[v]->count;
    if (lanes == 1 || motion.gait == IR_STILL)
        each = cycles.load_scalar;
    else if (motion.gait == IR_IRREGULAR)
        each = cycles.gather_lane * lanes;
    else if (stores && is_masked(p, v))
        each =
            steps == 1 && kernel_type_size(type) >= 4 ? cycles.masked_store * vectors : cycles.call;
    else if (steps <= 1)
        each = cycles.load_vector * vectors;
    else
        each =
            fmin(stores && !packed ? INFINITY : steps * vectors, cycles.load_strided_lane * lanes);
    return each * parts_along(p, p->of[offset].varies | p->of[data].varies) +
           cycles.line * lines_left(p, v);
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

/* The simple instructions that ir_expand_arithmetic makes of each register of an operation, or 0.
 */
static double expansion(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    bool wide = kernel_type_size(at->type.element) == 8, fuses = vm_cpu_isa() != VM_SSE2;
    switch (at->op) {
    case KERNEL_OP_SIN:
    case KERNEL_OP_COS:
    case KERNEL_OP_TAN: return p->f->context->target.estimates && fuses ? 28 : 0;
    case KERNEL_OP_FMOD: return fuses ? 16 : 0;
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM:
        if (!vm_is_integer(at->type.element) || ir_is_cheap(p->f, v) || !is_vector(p, v))
            return 0;
        return wide ? 20 : ir_is_const(p->f, ir_operand(p->f, v, 1)) ? 7 : 14;
    default: return 0;
    }
}

static bool is_call(const pricing *p, ir_value v) {
    return ir_is_math(p->f, v) && expansion(p, v) == 0;
}

static double operation_cost(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    kernel_type operand = ir_type_of(p->f, ir_operand(p->f, v, 0)).element;
    double count = registers_for(p, v);
    if (is_vector(p, v))
        count = fmax(count, parts_along(p, p->of[v].varies) * vectors_for(p, operand));
    if (is_call(p, v))
        return parts_along(p, p->of[v].varies) *
               (cycles.call + fmax(cycles.least_math, cycles.math_byte * p->schedule.lanes *
                                                          (double)kernel_type_size(operand)));
    if (at->op == IR_CHECK) /* as a guard, it leaves a loop that does not change its index */
        return ir_operand(p->f, v, 0) < ir_parent(p->f, v) ? 0 : 2 * cycles.simple * count;
    if (expansion(p, v) > 0)
        return cycles.simple * count * expansion(p, v);
    if (!ir_is_cheap(p->f, v))
        return cycles.slow * count;
    return cycles.simple * count *
           (p->schedule.lanes > 1 && !is_vector(p, v) ? share.beside_vectors : 1);
}

/* Over all the items that a value varies with. */
static double trips_in_batch(const pricing *p, ir_value v) {
    return parts_along(p, p->of[v].varies) * jit_span(&p->schedule, IR_LOOP_AXIS);
}

/* In widened instructions, each weighed by how long it takes to compile. */
static double instruction_size(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    if (at->op == IR_IF || at->op == IR_BREAK_IF)
        return p->of[v].agreed ? 1
                               : BRANCH_SIZE * parts_along(p, p->of[ir_operand(p->f, v, 0)].varies);
    if ((at->op == IR_LOAD || at->op == IR_STORE) && is_vector(p, ir_operand(p->f, v, 1)))
        return 2.0 * p->schedule.lanes * parts_along(p, p->of[ir_operand(p->f, v, 1)].varies);
    if (at->op == IR_LOAD && p->of[v].varies >> IR_LOOP_AXIS && ir_at(p->f, at->arm)->op != IR_LOOP)
        return 2.0 * BRANCH_SIZE * registers_for(p, v); /* it has a masked form too */
    if (at->op == IR_ADD_IN_TURN)
        return 2 * trips_in_batch(p, v);
    if (at->op == IR_CHECK)
        return BRANCH_SIZE * registers_for(p, v);
    bool divides = at->op == KERNEL_OP_DIV || at->op == KERNEL_OP_REM;
    return at->count ? registers_for(p, v) * (1 + expansion(p, v) * (divides ? 2 : 1)) : 0;
}

static double instruction_cost(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    switch (at->op) {
    case IR_LOAD: return access_cost(p, v, v);
    case IR_STORE: return 2 * access_cost(p, v, ir_operand(p->f, v, 2));
    case IR_ATOMIC: return atomic_cost(p, v);
    case IR_PROVEN: return 0;
    case IR_ADD_IN_TURN: return cycles.extract_lane * trips_in_batch(p, v);
    case IR_ASSUME: return cycles.branch;
    case IR_ACROSS:
        return parts_along(p, p->of[v].varies) *
               (jit_copies(&p->schedule, IR_LOOP_AXIS) + 2 * log2(p->schedule.lanes));
    case IR_IF:
    case IR_BREAK_IF:
        return cycles.branch +
               cycles.simple *
                   parts_along(p, p->of[v].agreed ? 0 : p->of[ir_operand(p->f, v, 0)].varies);
    default: return at->type.element && at->count ? operation_cost(p, v) : 0;
    }
}

static double latency(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    if (at->op == IR_LOAD)
        return is_vector(p, ir_operand(p->f, v, 1)) ? GATHER_LATENCY : LOAD_LATENCY;
    if (ir_class_of(at->op) != IR_CLASS_PURE || at->op == IR_PROVEN || !at->count || is_call(p, v))
        return 0;
    if (at->op == IR_ADD_IN_TURN)
        return FLOAT_LATENCY * jit_span(&p->schedule, IR_LOOP_AXIS);
    if (expansion(p, v) > 0)
        return expansion(p, v) * FLOAT_LATENCY / 2;
    if (!ir_is_cheap(p->f, v))
        return SLOW_LATENCY;
    return vm_is_float(at->type.element) || at->op == KERNEL_OP_MUL ? FLOAT_LATENCY
                                                                    : INTEGER_LATENCY;
}

/* Times the values from `first` up to `end`, counting from `origin`, or if that is 0 from all that
 * come before. Gives the latest. */
static double time_values(const pricing *p, ir_value first, ir_value end, ir_value origin) {
    const ir_function *f = p->f;
    double latest = 0;
    for (ir_value v = first; v < end; v++) {
        double start = v == origin || !origin ? 0 : -INFINITY;
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            if (ir_operand(f, v, i) >= first)
                start = fmax(start, p->ready[ir_operand(f, v, i)]);
        p->ready[v] = (float)(start + (p->of[v].varies || origin ? latency(p, v) : 0));
        latest = fmax(latest, p->ready[v]);
    }
    return latest;
}

/* The longest way from one of a loop's arguments to its own next value. */
static double longest_recurrence(const pricing *p, ir_value loop) {
    double longest = 0;
    for (uint32_t i = 0; i < ir_at(p->f, loop)->count && i < MOST_RECURRENCES; i++) {
        ir_value argument = loop + 1 + i, next = ir_next_of(p->f, argument);
        time_values(p, loop + 1, next + 1, argument);
        longest = fmax(longest, next > loop ? p->ready[next] : 0);
    }
    return longest;
}

/* The processor overlaps one trip, or batch, with the next only as far as it can look ahead. */
static double exposed_latency(const pricing *p, ir_value first, ir_value end, double throughput) {
    return time_values(p, first, end, 0) * fmin(1, throughput / cycles.window);
}

/* The vector registers that a loop needs from one trip to the next. */
static double carried_registers(const pricing *p, ir_value loop) {
    unsigned apart = p->of[loop].varies & p->axes;
    double count = apart ? 2 * parts_along(p, apart) : 0; /* a mask, and a result to blend */
    for (ir_value v = loop + 1; ir_at(p->f, v)->op == IR_ARGUMENT; v++)
        count += is_vector(p, v) || p->schedule.lanes == 1 ? registers_for(p, v) : 0;
    return count;
}

static price price_range(pricing *p, ir_value first, ir_value end);

static double price_loop(pricing *p, ir_value loop) {
    p->depth++;
    price trip = price_range(p, loop + 1, ir_end(p->f, loop));
    p->depth--;
    double spare = vm_cpu_isa() == VM_AVX512 || vm_cpu_isa() == VM_NEON ? 26 : 12; /* registers */
    double cost = trip.throughput + 1 + cycles.spill * fmax(0, carried_registers(p, loop) - spare);
    if (trip.inner_loops == 0)
        cost = hypot(cost, fmax(longest_recurrence(p, loop),
                                exposed_latency(p, loop + 1, ir_end(p->f, loop), trip.throughput)));
    double items = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        items *= p->of[loop].varies >> a & 1 ? jit_span(&p->schedule, a) : 1;
    double trips = p->trips[loop] < 0
                       ? floor(-p->trips[loop] / jit_span(&p->schedule, IR_LOOP_AXIS))
                       : p->trips[loop];
    return trips * (cost + trip.inner_loops) * (1 + share.straggling * log2(items));
}

static price price_range(pricing *p, ir_value first, ir_value end) {
    price total = {0};
    for (ir_value v = first; v < end; v++) {
        if (ir_at(p->f, v)->op == IR_LOOP && p->depth < DEEPEST_WEIGHED) {
            total.inner_loops += price_loop(p, v);
            v = ir_end(p->f, v);
        }
        total.throughput += instruction_cost(p, v);
        p->size += instruction_size(p, v);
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
        if (size[a] > 1 && size[schedule->axis] == 1)
            return (fit){0};
        if (schedule->copies[a] > 1 && size[schedule->axis] < JIT_LONG_AXIS &&
            jit_span(schedule, schedule->axis) > 1)
            return (fit){0};
        result.items *= fmin(span, (double)size[a]);
        result.borders += size[a] < JIT_LONG_AXIS
                              ? 0
                              : (2 * span > size[a] ? 2.0 : 0.7) * (span - 1) / (double)size[a];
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
    double reach = fabs((double)lane_motion(p, v).stride) * jit_span(&p->schedule, p->along);
    const ir_instruction *mask = ir_at(p->f, ir_operand(p->f, v, 1));
    if (mask->op != IR_CONST)
        return share.unknown_mask * log2(reach);
    uint64_t touched = at->op == KERNEL_OP_AND ? ~mask->immediate : mask->immediate;
    return touched ? reach / (double)(touched & (0 - touched)) : 0;
}

/* A loop that starts where a spread search has ended only confirms its find. */
static float likely_trips(ir_sampler *sampler, ir_value v) {
    const ir_function *f = sampler->f;
    ir_counted loop = ir_count_loop(f, v);
    if (ir_at(f, loop.start)->op == IR_RESULT && loop.start + 1 == v && ir_contains(f, IR_SPREAD))
        return 1;
    double trips = fmin(fmax(ir_sample_trips(sampler, v, ASSUMED_TRIPS), FEWEST_TRIPS), MOST_TRIPS);
    return (float)(loop.spread ? -trips : trips);
}

jit_pricer jit_begin_pricing(const ir_function *f, const int64_t *size, const bool *bets) {
    arena *memory = &f->context->memory;
    jit_pricer pricer = {.f = f,
                         .of = ir_analyse_axes(f, IR_ALL_AXES, bets),
                         .size = size,
                         .records = jit_find_records(f),
                         .scratch = ARENA_NEW(memory, float, f->code.count),
                         .trips = ARENA_NEW(memory, float, f->code.count)};
    ir_sampler sampler = {.f = f};
    for (ir_value v = 1; v < f->code.count && !memory->failed; v++)
        if (ir_at(f, v)->op == IR_LOOP)
            pricer.trips[v] = likely_trips(&sampler, v);
    return pricer;
}

double jit_price(const jit_pricer *pricer, const jit_schedule *schedule) {
    pricing *p = &(pricing){.f = pricer->f,
                            .of = pricer->of,
                            .ready = pricer->scratch,
                            .trips = pricer->trips,
                            .records = pricer->records,
                            .schedule = *schedule,
                            .along = jit_lane_axis(schedule),
                            .axes = jit_long_axes(schedule)};
    fit shape = (pricer->phase ? fit_in_group : fit_in_range)(schedule, pricer->size);
    if (shape.items == 0)
        return INFINITY;
    price batch = price_range(p, pricer->phase + 1, jit_priced_end(pricer));
    int parts = jit_part_count(schedule);
    if (!pricer->phase && batch.inner_loops == 0 && parts > schedule->copies[schedule->axis])
        shape.borders += share.rows_apart;
    if (parts > 1 && p->size > MOST_WIDENED)
        return INFINITY;
    double risk = 0;
    for (ir_value v = pricer->phase + 1; v < jit_priced_end(pricer); v++)
        risk = fmax(risk, mask_risk(p, v));
    if (batch.inner_loops == 0)
        batch.throughput =
            hypot(batch.throughput,
                  exposed_latency(p, pricer->phase + 1, jit_priced_end(pricer), batch.throughput));
    double cost = (batch.throughput + batch.inner_loops + 1 + shape.call) / shape.items;
    return cost *
           (1 + share.part * parts + shape.borders + risk + share.bulk * p->size / MOST_WIDENED) *
           (1 + share.later_axis * schedule->axis);
}
