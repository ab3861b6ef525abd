/* Chooses a schedule: every plausible one is priced, and the cheapest wins. */
#include "fallback/jit/schedule.h"

#include "fallback/jit/hope.h"
#include "fallback/jit/price.h"
#include "support/error.h"
#include "support/integer.h"
#include "translator/passes.h"

#include <math.h>
#include <stdlib.h>

/* The factor by which the caches may put prices out. */
enum { DOUBT = 3 };

/* More would lengthen every loop's masked end, which needs two registers for each. */
enum { MOST_TRIP_COPIES = 4 };

typedef struct search {
    jit_pricer pricer;
    jit_schedule best;
    double lowest;
    bool one_part;
} search;

static void consider(search *s, jit_schedule schedule) {
    if (s->one_part && jit_part_count(&schedule) > 1)
        return;
    double price = jit_price(&s->pricer, &schedule);
    if (price < s->lowest)
        s->lowest = price, s->best = schedule;
}

/* Every batch of one vector shape with copies along `axis` and one other. */
static void consider_copies(search *s, int axis, int other, int lanes) {
    for (int along = 1; along <= JIT_MAX_PARTS; along *= 2)
        for (int across = 1; along * across <= JIT_MAX_PARTS &&
                             (other != IR_LOOP_AXIS || across <= MOST_TRIP_COPIES);
             across *= 2) {
            jit_schedule schedule = {axis, lanes, {1, 1, 1}};
            schedule.copies[axis] = along;
            schedule.copies[other] = across;
            consider(s, schedule);
        }
}

/* A bool's byte on its way to or from a cell, which is no reason for narrow lanes. */
static bool is_flag_in_cell(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    return at->type.element == KERNEL_U8 && f->context->cells.count &&
           (at->op == IR_LOAD ? at->immediate == KERNEL_PRIVATE
                              : at->op == KERNEL_OP_CONVERT &&
                                    ir_type_of(f, ir_operand(f, v, 0)).element == KERNEL_BOOL);
}

/* Enough to fill a register with the narrowest data, or a few where that spreads a call's cost. */
static int most_lanes(const jit_pricer *p) {
    int size = 4;
    for (ir_value v = p->phase + 1; v < jit_priced_end(p); v++) {
        const ir_instruction *at = ir_at(p->f, v);
        int own = ir_is_math(p->f, v) ? 2 : (int)kernel_type_size(at->type.element);
        if (p->of[v].varies && !is_flag_in_cell(p->f, v) && at->type.element > KERNEL_BOOL &&
            own < size)
            size = own;
    }
    return vm_vector_bytes(vm_cpu_isa()) / size;
}

static kernel_status parse_schedule(const char *text, jit_schedule *schedule) {
    int *fields[] = {&schedule->axis,      &schedule->lanes,     &schedule->copies[0],
                     &schedule->copies[1], &schedule->copies[2], &schedule->copies[IR_LOOP_AXIS]};
    bool valid = true, ended = false;
    const char *at = text;
    for (size_t i = 0; i < COUNT_OF(fields) && valid && !ended; i++) {
        char *end;
        long number = strtol(at, &end, 10);
        ended = !*end && i + 2 >= COUNT_OF(fields);
        valid = end != at && (ended || *end == ",,xxx"[i]) && number >= (i > 0) &&
                number <= JIT_MAX_LANES;
        *fields[i] = (int)number;
        at = end + 1;
    }
    if (valid && schedule->axis < KERNEL_MAX_AXES && !(schedule->lanes & (schedule->lanes - 1)) &&
        jit_part_count(schedule) <= JIT_MAX_PARTS)
        return KERNEL_OK;
    return error_set(
        KERNEL_ERROR_UNIT,
        "KERNELCAST_SCHEDULE is '%.32s', not like 0,8,2x4x1: an axis, a power of two "
        "up to %d for the lanes, and three or four counts of copies whose product is at most %d",
        text, JIT_MAX_LANES, JIT_MAX_PARTS);
}

/* Leaves a phase only the copies that divide its group. */
static void fit_to_group(jit_schedule *schedule, const int64_t *size) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        while (schedule->copies[a] > 1 && !jit_divides_group(schedule, size, a))
            schedule->copies[a]--;
}

/* Sets the schedule if there is no choice to make, and says so in `settled`. */
static kernel_status find_forced(const ir_function *f, jit_schedule *schedule, bool *settled) {
    const char *forced = getenv("KERNELCAST_SCHEDULE");
    *schedule = jit_scalar_schedule;
    *settled = jit_must_be_scalar(f->context->kernel);
    if (*settled || !forced || !*forced)
        return KERNEL_OK;
    *settled = true;
    return parse_schedule(forced, schedule);
}

/* A batch that spans the other axes which are short. */
static void consider_thick(search *s, int axis, int lanes) {
    jit_schedule schedule = {axis, lanes, {1, 1, 1}};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (a != axis && jit_short_size(&s->pricer, a) > 1)
            schedule.copies[a] = jit_short_size(&s->pricer, a);
    if (jit_part_count(&schedule) > 1 && jit_part_count(&schedule) <= JIT_MAX_PARTS)
        consider(s, schedule);
}

/* Lanes along loops, for a block of items whose rows share their loads. */
static void consider_blocks(search *s, int axis, int lanes) {
    for (int other = 0; other < KERNEL_MAX_AXES; other++)
        for (int along = 2; other != axis && along * along <= JIT_MAX_PARTS; along *= 2)
            for (int across = 2; across <= along; across *= 2) {
                jit_schedule schedule = {axis, lanes, {1, 1, 1, 1}};
                schedule.copies[axis] = along;
                schedule.copies[other] = across;
                consider(s, schedule);
            }
}

static void consider_lanes(search *s, int axis, int lanes) {
    if (axis != IR_LOOP_AXIS)
        consider_thick(s, axis, lanes);
    for (int other = 0; other < KERNEL_MAX_AXES; other++)
        if (axis == IR_LOOP_AXIS) {
            consider_copies(s, other, axis, lanes);
            consider_blocks(s, other, lanes);
        } else if (other != axis) {
            consider_copies(s, axis, other, lanes);
        }
}

static void consider_vectors(search *s, int axis) {
    int fewest = vm_vector_bytes(vm_cpu_isa()) / (int)sizeof(double);
    for (int lanes = most_lanes(&s->pricer); lanes >= fewest; lanes /= 2)
        consider_lanes(s, axis, lanes);
}

static void consider_scalars(search *s) {
    /* A phase branches too much to gain from copies, unless they combine their atomics. */
    bool copies = !s->pricer.phase;
    for (ir_value v = s->pricer.phase + 1; v < jit_priced_end(&s->pricer); v++)
        copies |= ir_at(s->pricer.f, v)->op == IR_ATOMIC;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        if (copies)
            consider_lanes(s, axis, 1);
        else
            consider(s, (jit_schedule){axis, 1, {1, 1, 1}});
}

/* What is left of a forced schedule where no loop can be spread. */
static void keep_to_items(jit_schedule *schedule) {
    schedule->copies[IR_LOOP_AXIS] = 0;
}

static search begin_search(const ir_function *f, const int64_t *size, const bool *bets) {
    return (search){jit_begin_pricing(f, size, bets), jit_scalar_schedule, INFINITY, false};
}

/* Then no price can tell how long the lanes will wait for one another. */
static bool loops_unevenly(const jit_pricer *p) {
    for (ir_value v = 1; p->of && v < p->f->code.count; v++)
        if (ir_at(p->f, v)->op == IR_LOOP && p->of[v].varies | p->of[v].escapes)
            return true;
    return false;
}

/* The cheapest with lanes along an axis, or with none for IR_AXES. */
static search search_along(const jit_forms *forms, const int64_t *size, int axis) {
    const ir_function *f = axis == IR_AXES ? &forms->scalar : &forms->along[axis];
    if (!f->code.count)
        return (search){.lowest = INFINITY};
    search s = begin_search(f, size, axis == IR_LOOP_AXIS ? NULL : jit_find_hope(f).bets);
    if (ir_failed(f->context))
        return s;
    if (axis == IR_AXES)
        consider_scalars(&s);
    else
        consider_vectors(&s, axis);
    return s;
}

kernel_status jit_choose_schedules(const jit_forms *forms, const int64_t *size,
                                   jit_schedule schedules[JIT_RIVALS]) {
    bool settled;
    kernel_status status = find_forced(&forms->scalar, schedules, &settled);
    if (!forms->along[IR_LOOP_AXIS].code.count)
        keep_to_items(schedules);
    schedules[1] = (jit_schedule){0};
    if (settled)
        return status;
    search found[IR_AXES + 1], *best = &found[IR_AXES];
    for (int axis = IR_AXES; axis >= 0; axis--) {
        found[axis] = search_along(forms, size, axis);
        best = found[axis].lowest < best->lowest ? &found[axis] : best;
    }
    schedules[0] = best->best;
    if (loops_unevenly(&best->pricer) && jit_batch_items(schedules) > 1) {
        schedules[1] = (jit_schedule){schedules->axis, 1, {1, 1, 1}};
        return ir_status(forms->scalar.context);
    }
    double bar = DOUBT * best->lowest;
    for (const search *s = found; s <= &found[IR_AXES]; s++)
        if (s != best && s->best.axis == best->best.axis && s->lowest < bar)
            bar = s->lowest, schedules[1] = s->best;
    return ir_status(forms->scalar.context);
}

/* A group whose size is not known is taken to be one row that nothing divides. */
static void find_group_size(const ir_assumptions *assumed, int64_t *size) {
    enum { LARGE_PRIME = 251 };
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        bool known = ir_is_known(assumed, VM_WORD_GROUP + a);
        size[a] = known ? (int64_t)assumed->words[VM_WORD_GROUP + a] : a == 0 ? LARGE_PRIME : 1;
    }
}

static jit_schedule one_part(const jit_schedule *schedule, int lanes) {
    return (jit_schedule){schedule->axis, lanes, {1, 1, 1}};
}

/* Where the bets are lost, one item at a time may beat gathering. */
static jit_schedule find_fallback(search *without_bets, const jit_schedule *hopeful) {
    without_bets->lowest = INFINITY;
    consider(without_bets, one_part(hopeful, hopeful->lanes));
    consider(without_bets, one_part(hopeful, 1));
    return without_bets->best;
}

ir_value jit_sole_condition(const ir_function *f, ir_value phase) {
    ir_value v = phase + 1;
    while (ir_class_of(ir_at(f, v)->op) == IR_CLASS_PURE ||
           ir_class_of(ir_at(f, v)->op) == IR_CLASS_READ)
        v++;
    if (ir_at(f, v)->op != IR_IF)
        return 0;
    ir_value end = ir_end(f, v);
    bool alone = ir_at(f, end - 2)->op == IR_ELSE && ir_at(f, end - 1)->op == IR_BREAK &&
                 end + 2 == ir_end(f, phase);
    return alone ? ir_operand(f, v, 0) : 0;
}

/* The phases of a kernel that had tiles are laid out already: the items that take part are
 * neighbours in memory, and so make one batch, unless that would be too much code. */
static jit_phase_plan plan_sweep(const ir_function *f, ir_value phase) {
    enum { LONGEST_COPIED = 400 };
    ir_value condition = jit_sole_condition(f, phase);
    int64_t items = f->context->kernel->block_items;
    if (ir_at(f, condition)->op == KERNEL_OP_LT &&
        ir_at(f, ir_operand(f, condition, 0))->op == IR_ID)
        items = (int64_t)ir_at(f, ir_operand(f, condition, 1))->immediate;
    int lanes = (int)least(items, vm_vector_bytes(vm_cpu_isa()) / (int)sizeof(float));
    int copies = ir_end(f, phase) - phase <= LONGEST_COPIED ? (int)items / lanes : 1;
    return (jit_phase_plan){{0, lanes, {copies, 1, 1}}, {0, lanes, {1, 1, 1}}};
}

jit_phase_plan *jit_plan_phases(const ir_function *f, bool copies, jit_schedule *costliest) {
    int64_t size[KERNEL_MAX_AXES], count = 0;
    find_group_size(&f->context->assumptions, size);
    for (ir_value v = 1; v < f->code.count; v++)
        count += ir_at(f, v)->op == IR_PHASE;
    search s = begin_search(f, size, jit_find_hope(f).bets), wary = begin_search(f, size, NULL);
    jit_phase_plan *plans = ARENA_NEW(&f->context->memory, jit_phase_plan, count + 1),
                   *next = plans;
    bool settled;
    if (ir_status(f->context) || find_forced(f, costliest, &settled))
        return NULL;
    keep_to_items(costliest);
    s.one_part = !copies;
    double highest = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        if (ir_at(f, v)->op != IR_PHASE)
            continue;
        s.pricer.phase = wary.pricer.phase = v;
        if (settled) {
            *next = (jit_phase_plan){*costliest, one_part(costliest, costliest->lanes)};
            fit_to_group(&next++->hopeful, size);
            continue;
        }
        if (f->context->kernel->block_items) {
            *next = plan_sweep(f, v);
            if (jit_batch_items(&next->hopeful) > jit_batch_items(costliest))
                *costliest = next->hopeful;
            next++;
            continue;
        }
        s.lowest = INFINITY;
        consider_scalars(&s);
        for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
            consider_vectors(&s, axis);
        *next++ = (jit_phase_plan){s.best, find_fallback(&wary, &s.best)};
        if (s.lowest > highest)
            highest = s.lowest, *costliest = s.best;
    }
    return plans;
}

void jit_name_schedule(const jit_schedule *schedule, char *text, size_t size) {
    snprintf(text, size, "%d,%d,%dx%dx%d", schedule->axis, schedule->lanes, schedule->copies[0],
             schedule->copies[1], schedule->copies[2]);
    if (schedule->copies[IR_LOOP_AXIS])
        text_append(text, size, "x%d", schedule->copies[IR_LOOP_AXIS]);
}
