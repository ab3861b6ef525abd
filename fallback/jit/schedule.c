/* Chooses a schedule: every plausible one is priced, in rough cycles for each work-item, and the
 * cheapest wins. A loop costs the larger of its throughput and its longest chain of dependences,
 * which is why several vectors at once pay until their registers run out. */
#include "fallback/jit/schedule.h"

#include "fallback/jit.h"
#include "support/error.h"
#include "translator/axes.h"
#include "translator/passes.h"

#include <math.h>
#include <stdlib.h>

enum {
    ASSUMED_TRIPS = 32,
    DEEPEST_WEIGHED = 4,
    MOST_RECURRENCES = 8,
    MOST_WIDENED = 800 /* instructions */
};

static const double issue_cost = 1.0 / 3; /* of a simple instruction */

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
    /* Masks are as narrow as the lanes allow, so wider values cost some unpacking too. */
    return vectors <= 1 ? 1 : vectors * (1 + 0.3 * log2(vectors));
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
        each = 0.5;
    else if (motion.gait == IR_IRREGULAR)
        each = 2.5 * lanes;
    else
        each = steps <= 1 ? 0.8 * vectors : fmin(steps * vectors, 0.8 * lanes);
    return each * parts_along(p, p->of[offset].varies | p->of[data].varies);
}

static double operation_cost(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    kernel_type operand = ir_type_of(p->f, ir_operand(p->f, v, 0)).element;
    double count = registers_for(p, v);
    if (is_vector(p, v))
        count = fmax(count, parts_along(p, p->of[v].varies) * vectors_for(p, operand));
    if (ir_is_math(p->f, v))
        return parts_along(p, p->of[v].varies) *
               (30 + fmax(15, 0.5 * p->schedule.lanes * (double)kernel_type_size(operand)));
    if (at->op == IR_CHECK) /* as a guard, it leaves a loop that does not change its index */
        return ir_operand(p->f, v, 0) < ir_parent(p->f, v) ? 0 : 2 * issue_cost * count;
    if (ir_is_cheap(p->f, v)) /* beside vector work, the scalar units are otherwise idle */
        return issue_cost * count * (p->schedule.lanes > 1 && !is_vector(p, v) ? 0.4 : 1);
    bool by_lane = is_vector(p, v) && vm_is_integer(operand);
    return 4 * (by_lane ? parts_along(p, p->of[v].varies) * p->schedule.lanes : count);
}

static double instruction_cost(const pricing *p, ir_value v) {
    const ir_instruction *at = ir_at(p->f, v);
    switch (at->op) {
    case IR_LOAD: return access_cost(p, v, v);
    case IR_STORE: return 2 * access_cost(p, v, ir_operand(p->f, v, 2));
    case IR_IF:
    case IR_BREAK_IF:
        return 0.5 + issue_cost * parts_along(p, p->of[ir_operand(p->f, v, 0)].varies);
    default: return at->type.element && at->count ? operation_cost(p, v) : 0;
    }
}

static double latency(const ir_function *f, ir_value v) {
    if (ir_at(f, v)->op == IR_LOAD)
        return 6;
    if (ir_class_of(ir_at(f, v)->op) != IR_CLASS_PURE)
        return 0;
    return !ir_is_cheap(f, v) ? 14 : vm_is_float(ir_type_of(f, v).element) ? 4 : 1;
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
    double spare = vm_cpu_isa() == VM_AVX512 || vm_cpu_isa() == VM_NEON ? 26 : 12;
    double cost = trip.throughput + 1 + 1.5 * fmax(0, carried_registers(p, loop) - spare);
    if (trip.inner_loops == 0)
        cost = hypot(cost, longest_recurrence(p, loop));
    /* A batch goes on until its slowest item is done. */
    double items = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        items *= p->of[loop].varies >> a & 1 ? jit_span(&p->schedule, a) : 1;
    return ASSUMED_TRIPS * (cost + trip.inner_loops) * (1 + 0.1 * log2(items));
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

static double price_schedule(pricing *p, const int64_t *size) {
    double items = 1, borders = 0;
    p->axes = 0;
    p->size = 0;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        int span = jit_span(&p->schedule, a);
        if (size[a] < JIT_LONG_AXIS && (p->schedule.copies[a] > 1 || (size[a] == 1 && span > 1)))
            return INFINITY;
        p->axes |= (span > 1) << a;
        items *= fmin(span, (double)size[a]);
        borders += size[a] < JIT_LONG_AXIS ? 0 : 2.0 * (span - 1) / (double)size[a];
    }
    price batch = price_range(p, 1, p->f->code.count, 0);
    int parts = jit_part_count(&p->schedule);
    if (parts > 1 && p->size > MOST_WIDENED)
        return INFINITY;
    /* Larger batches leave more to the borders and take longer to compile. A short run of batches
     * pays for a call, and with nothing else to go by, earlier axes are the likelier to be long. */
    double call = size[p->schedule.axis] < JIT_LONG_AXIS ? 30 : 0;
    double cost = (batch.throughput + batch.inner_loops + 1 + call) / items;
    return cost * (1 + 0.015 * parts + borders + 0.2 * p->size / MOST_WIDENED) *
           (1 + 0.001 * p->schedule.axis);
}

/* Prices every batch of one vector shape: copies along its own axis, and along one other. */
static void try_copies(pricing *p, const int64_t *size, jit_schedule *best, double *lowest) {
    int axis = p->schedule.axis, most = p->schedule.lanes == 1 ? 1 : JIT_MAX_PARTS;
    for (int other = (axis + 1) % KERNEL_MAX_AXES; other != axis;
         other = (other + 1) % KERNEL_MAX_AXES)
        for (int along = 1; along <= most; along *= 2)
            for (int across = 1; along * across <= most; across *= 2) {
                p->schedule = (jit_schedule){axis, p->schedule.lanes, {1, 1, 1}};
                p->schedule.copies[axis] = along;
                p->schedule.copies[other] = across;
                double cost = price_schedule(p, size);
                if (cost < *lowest)
                    *lowest = cost, *best = p->schedule;
            }
}

/* Enough to fill a register with the narrowest data, or a few where that spreads a call's cost. */
static int most_lanes(const pricing *p) {
    int size = 4;
    for (ir_value v = 1; v < p->f->code.count; v++) {
        const ir_instruction *at = ir_at(p->f, v);
        int own = ir_is_math(p->f, v) ? 2 : (int)kernel_type_size(at->type.element);
        if (p->of[v].varies && at->type.element > KERNEL_BOOL && own < size)
            size = own;
    }
    return jit_vector_bytes(vm_cpu_isa()) / size;
}

static kernel_status parse_schedule(const char *text, jit_schedule *schedule) {
    int *fields[] = {&schedule->axis, &schedule->lanes, &schedule->copies[0], &schedule->copies[1],
                     &schedule->copies[2]};
    bool valid = true;
    const char *at = text;
    for (size_t i = 0; i < COUNT_OF(fields) && valid; i++) {
        char *end;
        long number = strtol(at, &end, 10);
        valid = end != at && *end == ",,xx"[i] && number >= (i > 0) && number <= JIT_MAX_LANES;
        *fields[i] = (int)number;
        at = end + 1;
    }
    if (valid && schedule->axis < KERNEL_MAX_AXES && !(schedule->lanes & (schedule->lanes - 1)) &&
        jit_part_count(schedule) <= JIT_MAX_PARTS)
        return KERNEL_OK;
    return error_set(KERNEL_ERROR_UNIT,
                     "KERNELCAST_SCHEDULE is '%.32s', not like 0,8,2x4x1: an axis, a power of two "
                     "up to %d for the lanes, and copies whose product is at most %d",
                     text, JIT_MAX_LANES, JIT_MAX_PARTS);
}

kernel_status jit_choose_schedule(const ir_function *f, const int64_t *size,
                                  jit_schedule *schedule) {
    *schedule = (jit_schedule){0, 1, {1, 1, 1}};
    const char *forced = getenv("KERNELCAST_SCHEDULE");
    if (jit_must_be_scalar(f->context->kernel))
        return KERNEL_OK;
    if (forced && *forced)
        return parse_schedule(forced, schedule);

    pricing p = {.f = f,
                 .of = ir_analyse_axes(f, (1U << KERNEL_MAX_AXES) - 1),
                 .ready = ARENA_NEW(&f->context->memory, float, f->code.count)};
    if (ir_failed(f->context))
        return ir_status(f->context);
    double lowest = INFINITY;
    int bytes = jit_vector_bytes(vm_cpu_isa());
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        for (int lanes = most_lanes(&p); lanes > 0;
             lanes = lanes > bytes / 8 ? lanes / 2 : lanes > 1) {
            p.schedule = (jit_schedule){.axis = axis, .lanes = lanes};
            try_copies(&p, size, schedule, &lowest);
        }
    return KERNEL_OK;
}

void jit_name_schedule(const jit_schedule *schedule, char *text, size_t size) {
    snprintf(text, size, "%d,%d,%dx%dx%d", schedule->axis, schedule->lanes, schedule->copies[0],
             schedule->copies[1], schedule->copies[2]);
}
