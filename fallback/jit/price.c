/* A loop costs about the larger of its throughput and its longest recurrence, which is why several
 * vectors at once pay until their registers run out. Only the order of prices matters. */
#include "fallback/jit/price.h"

#include "fallback/jit/costs.h"
#include "fallback/jit/registers.h"
#include "support/integer.h"
#include "translator/loops.h"
#include "translator/sample.h"

#include <math.h>

enum {
    ASSUMED_TRIPS = 20,
    FEWEST_TRIPS = 4, /* the sample may be of an odd trip, or an odd launch */
    MOST_TRIPS = 1 << 16,
    DEEPEST_WEIGHED = 4,
    MOST_RECURRENCES = 8,
    MOST_WIDENED = 720, /* instructions */
    WINDOW_CYCLES = 80, /* of work that the processor looks ahead over */
};

/* Fractions that are added to a cost. */
static const struct {
    double straggling;   /* when twice as many items wait for the slowest */
    double part, bulk;   /* for each part, and for the largest code: both slow the compile */
    double masking;      /* when lanes overshoot a group */
    double phase_part;   /* for each part of a phase, of which a kernel has many */
    double unknown_mask; /* when a batch that bets on a mask is twice as long */
    double lost_batch;   /* when every batch is left to the general code */
    double rows_apart;   /* when a batch goes along several rows, which prefetchers follow badly */
    double bursts;       /* when it reads many lines of each array from memory at once */
    double later_axis;   /* to break ties, since earlier axes tend to be longer */
} share = {.straggling = 0.15,
           .part = 0.015,
           .bulk = 0.2,
           .masking = 0.3,
           .phase_part = 0.015,
           .unknown_mask = 0.5,
           .lost_batch = 6,
           .rows_apart = 0.3,
           .bursts = 0.3,
           .later_axis = 0.001};

/* One trip of a loop, or one batch. */
typedef struct price {
    double throughput, inner_loops; /* cycles */
    double size;
} price;

/* Times the values from `first` up to `end`, counting from `origin`, or if that is 0 from all that
 * come before. Gives the latest. */
static double time_values(const jit_costing *p, ir_value first, ir_value end, ir_value origin) {
    const ir_function *f = p->f;
    double latest = 0;
    for (ir_value v = first; v < end; v++) {
        double start = v == origin || !origin ? 0 : -INFINITY;
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            if (ir_operand(f, v, i) >= first)
                start = fmax(start, p->pricer->scratch[ir_operand(f, v, i)]);
        p->pricer->scratch[v] =
            (float)(start + (p->of[v].varies || origin ? jit_latency(p, v) : 0));
        latest = fmax(latest, p->pricer->scratch[v]);
    }
    return latest;
}

/* The longest way from one of a loop's arguments to its own next value. */
static double longest_recurrence(const jit_costing *p, ir_value loop) {
    double longest = 0;
    for (uint32_t i = 0; i < ir_at(p->f, loop)->count && i < MOST_RECURRENCES; i++) {
        ir_value argument = loop + 1 + i, next = ir_next_of(p->f, argument);
        time_values(p, loop + 1, next + 1, argument);
        longest = fmax(longest, next > loop ? p->pricer->scratch[next] : 0);
    }
    return longest;
}

/* The processor overlaps one trip, or batch, with the next only as far as it can look ahead. */
static double exposed_latency(const jit_costing *p, ir_value first, ir_value end,
                              double throughput) {
    return time_values(p, first, end, 0) * fmin(1, throughput / WINDOW_CYCLES);
}

static price price_range(jit_costing *p, ir_value first, ir_value end);

/* Adds to the price of what is around it. */
static void price_loop(jit_costing *p, ir_value loop, price *total) {
    p->depth++;
    price trip = price_range(p, loop + 1, ir_end(p->f, loop));
    p->depth--;
    double cost = trip.throughput + 1 + jit_carried_spills(p, loop);
    if (trip.inner_loops == 0)
        cost = hypot(cost, fmax(longest_recurrence(p, loop),
                                exposed_latency(p, loop + 1, ir_end(p->f, loop), trip.throughput)));
    double items = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        items *= p->of[loop].varies >> a & 1 ? jit_span(&p->schedule, a) : 1;
    double trips =
        p->pricer->trips[loop] < 0
            ? floor(-(double)p->pricer->trips[loop] / jit_span(&p->schedule, IR_LOOP_AXIS))
            : p->pricer->trips[loop];
    total->inner_loops += trips * (cost + trip.inner_loops) * (1 + share.straggling * log2(items));
    total->size += trip.size;
}

static price price_range(jit_costing *p, ir_value first, ir_value end) {
    price total = {0};
    for (ir_value v = first; v < end; v++) {
        if (ir_at(p->f, v)->op == IR_LOOP && p->depth < DEEPEST_WEIGHED) {
            price_loop(p, v, &total);
            v = ir_end(p->f, v);
        }
        total.throughput += jit_throughput(p, v) + jit_reloads(p, v);
        total.size += jit_code_size(p, v);
    }
    return total;
}

/* How well batches fill what they run over. */
typedef struct fit {
    double items;   /* of a batch that do useful work; 0 if the schedule makes no sense */
    double borders; /* a fraction added for those left to the general code, at twice the cost */
    double call;    /* cycles for each batch, where rows are short */
} fit;

static fit fit_in_range(const jit_pricer *pricer, const jit_schedule *schedule) {
    const int64_t *size = pricer->size;
    fit result = {.items = 1, .call = size[schedule->axis] < JIT_LONG_AXIS ? JIT_CALL_CYCLES : 0};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        int span = jit_span(schedule, a);
        if (a != schedule->axis && span > 1 && span == jit_short_size(pricer, a) &&
            size[schedule->axis] >= JIT_LONG_AXIS) {
            result.items *= span;
            continue;
        }
        if (size[a] >= JIT_LONG_AXIS &&
            span > size[a] / 2) /* some rows would have no whole batch */
            return (fit){0};
        if (size[a] < JIT_LONG_AXIS && (schedule->copies[a] > 1 || (size[a] == 1 && span > 1)))
            return (fit){0};
        if (size[a] > 1 && size[schedule->axis] == 1)
            return (fit){0};
        if (schedule->copies[a] > 1 && size[schedule->axis] < JIT_LONG_AXIS &&
            jit_span(schedule, schedule->axis) > 1)
            return (fit){0};
        result.items *= fmin(span, (double)size[a]);
        result.borders += size[a] < JIT_LONG_AXIS ? 0 : 0.7 * (span - 1) / (double)size[a];
    }
    return result;
}

static fit fit_in_group(const jit_pricer *pricer, const jit_schedule *schedule) {
    const int64_t *size = pricer->size;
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
static double mask_risk(const jit_costing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    if ((at->op != KERNEL_OP_AND && at->op != KERNEL_OP_XOR) || !jit_lane_motion(p, v).stride)
        return 0;
    double reach = fabs((double)jit_lane_motion(p, v).stride) * jit_span(&p->schedule, p->along);
    const ir_instruction *mask = ir_at(p->f, ir_operand(p->f, v, 1));
    if (mask->op != IR_CONST)
        return share.unknown_mask * log2(reach);
    uint64_t touched = at->op == KERNEL_OP_AND ? ~mask->immediate : mask->immediate;
    return touched ? reach / (double)(touched & (0 - touched)) : 0;
}

/* The same for the bet that a quotient stays put, as a row's number does in a flat range. */
static double quotient_risk(const jit_costing *p, ir_value v) {
    if (p->pricer->divisors[v] <= 0 || jit_lane_motion(p, v).gait != IR_MOSTLY_LINEAR)
        return 0;
    double stride = fabs((double)jit_lane_motion(p, ir_operand(p->f, v, 0)).stride);
    return share.lost_batch * stride * jit_span(&p->schedule, p->along) / p->pricer->divisors[v];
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

static float likely_divisor(ir_sampler *sampler, ir_value v) {
    kernel_type type = ir_type_of(sampler->f, v).element;
    ir_sample divisor = ir_sample_of(sampler, ir_operand(sampler->f, v, 1));
    return divisor.known && vm_is_integer(type) ? (float)vm_extend(type, divisor.bits) : 0;
}

/* Rows that are a large power of two apart all want the same few sets. */
static void find_sets(const jit_pricer *pricer, ir_sampler *here, int axis) {
    enum { WAY_BYTES = 4096, LEAST_CROWDING_STRIDE = 512 };
    const ir_function *f = pricer->f;
    ir_sampler next = {.f = f};
    next.step[axis] = 1;
    for (ir_value v = 1; v < f->code.count && !f->context->memory.failed; v++) {
        if ((ir_at(f, v)->op != IR_LOAD && ir_at(f, v)->op != IR_STORE) || !ir_parent(f, v))
            continue;
        ir_sample one = ir_sample_of(here, ir_operand(f, v, 1)),
                  other = ir_sample_of(&next, ir_operand(f, v, 1));
        uint64_t stride = one.known && other.known ? other.bits - one.bits : 0;
        if (stride && stride % LEAST_CROWDING_STRIDE == 0)
            pricer->sets[v][axis] = (uint8_t)(WAY_BYTES >> __builtin_ctzll(stride | WAY_BYTES));
    }
}

jit_pricer jit_begin_pricing(const ir_function *f, const int64_t *size, const bool *bets) {
    arena *memory = &f->context->memory;
    jit_pricer pricer = {.f = f,
                         .of = ir_analyse_axes(f, IR_ALL_AXES, bets),
                         .size = size,
                         .records = jit_find_records(f),
                         .scratch = ARENA_NEW(memory, float, f->code.count),
                         .last_use = jit_find_last_uses(f),
                         .crowding = ARENA_NEW(memory, float, f->code.count),
                         .divisors = ARENA_NEW(memory, float, f->code.count),
                         .trips = ARENA_NEW(memory, float, f->code.count),
                         .sets = arena_array(memory, f->code.count, sizeof *pricer.sets)};
    pricer.windows = jit_find_windows(f, pricer.of);
    ir_sampler sampler = {.f = f};
    for (ir_value v = 1; v < f->code.count && !memory->failed; v++)
        if (ir_at(f, v)->op == IR_LOOP)
            pricer.trips[v] = likely_trips(&sampler, v);
        else if (ir_at(f, v)->op == KERNEL_OP_DIV || ir_at(f, v)->op == KERNEL_OP_REM)
            pricer.divisors[v] = likely_divisor(&sampler, v);
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        if (size[axis] > 1 && ir_contains(f, IR_LOOP))
            find_sets(&pricer, &sampler, axis);
    return pricer;
}

static bool has_rows_apart(const jit_pricer *pricer, const jit_schedule *schedule) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (a != schedule->axis && schedule->copies[a] > 1 && !jit_short_size(pricer, a))
            return true;
    return false;
}

double jit_price(const jit_pricer *pricer, const jit_schedule *schedule) {
    jit_costing *p = &(jit_costing){.pricer = pricer,
                                    .f = pricer->f,
                                    .of = pricer->of,

                                    .schedule = *schedule,
                                    .along = jit_lane_axis(schedule),
                                    .axes = jit_long_axes(schedule)};
    fit shape = (pricer->phase ? fit_in_group : fit_in_range)(pricer, schedule);
    if (shape.items == 0)
        return INFINITY;
    jit_count_live_registers(p);
    price batch = price_range(p, pricer->phase + 1, jit_priced_end(pricer));
    int parts = jit_part_count(schedule);
    if (!pricer->phase && batch.inner_loops == 0 && has_rows_apart(pricer, schedule))
        shape.borders += share.rows_apart;
    if (!pricer->phase && batch.inner_loops == 0 && pricer->f->context->assumptions.vast &&
        schedule->copies[schedule->axis] * schedule->lanes * (int)sizeof(float) > 2 * CACHE_LINE)
        shape.borders += share.bursts;
    if (parts > 1 && batch.size > MOST_WIDENED)
        return INFINITY;
    double risk = 0;
    for (ir_value v = pricer->phase + 1; v < jit_priced_end(pricer); v++)
        risk = fmax(risk, mask_risk(p, v) + quotient_risk(p, v));
    if (batch.inner_loops == 0)
        batch.throughput =
            hypot(batch.throughput,
                  exposed_latency(p, pricer->phase + 1, jit_priced_end(pricer), batch.throughput));
    double cost = (batch.throughput + batch.inner_loops + 1 + shape.call) / shape.items;
    return cost *
           (1 + share.part * parts + shape.borders + risk +
            share.bulk * batch.size / MOST_WIDENED) *
           (1 + share.later_axis * schedule->axis);
}
