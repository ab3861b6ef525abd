/* The JIT's pipeline of passes. */
#include "fallback/jit/versions.h"

#include "fallback/jit.h"
#include "fallback/jit/bets.h"
#include "fallback/jit/dump.h"
#include "fallback/jit/hope.h"
#include "fallback/jit/spread.h"
#include "fallback/jit/widen.h"
#include "fallback/jit/workspace.h"
#include "support/error.h"
#include "support/integer.h"
#include "translator/axes.h"

/* The milliseconds within which a kernel must compile to be sure of hopeful code, and to get a
 * rival to it. */
enum { LONGEST_FOR_HOPE = 150, LONGEST_FOR_RIVAL = 36 };

/* It grows with operands, with lanes beyond a register, and with the depth of regions. */
static int64_t compile_time(const ir_function *f) {
    int64_t effort = 0, depth = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        depth += ir_opens_region(at->op) - (at->op == IR_END);
        effort += (1 + (int64_t)at->count) * (1 + at->type.lanes / 16) * (64 + depth);
    }
    return effort / 3000;
}

int64_t jit_compile_time(const jit_versions *v) {
    return compile_time(&v->general) + compile_time(&v->hopeful[0]) + compile_time(&v->hopeful[1]);
}

/* Twice, since an unrolled loop may leave a small one around it. */
static ir_function unrolled(ir_function f) {
    bool has_privates = jit_has_private_arrays(f.context->kernel); /* which loops set to zero */
    for (int round = 0; round < 2 && (has_privates || f.context->kernel->features & VM_USES_LOOPS);
         round++) {
        ir_run(&f, ir_unroll);
        ir_optimise(&f);
    }
    if (has_privates) {
        ir_run(&f, ir_dissolve_privates);
        ir_run(&f, ir_promote_variables);
        ir_optimise(&f);
    }
    return f;
}

/* For that many lanes; or if they are not yet known, JIT_MAX_LANES. */
static ir_function narrowed(ir_function f, unsigned lane_axes, int lanes) {
    if (lanes <= 1)
        return f;
    f.context->lane_axes = (uint8_t)lane_axes;
    f.context->lane_bytes =
        (uint8_t)least(greatest(vm_vector_bytes(vm_cpu_isa()) / lanes, 1), sizeof(int64_t));
    ir_run(&f, ir_narrow);
    return f;
}

static ir_function placed(ir_function f) {
    if (jit_has_private_arrays(f.context->kernel) ||
        f.context->kernel->features & (VM_COOPERATES | VM_USES_ATOMICS)) {
        ir_run(&f, jit_use_workspace);
    }
    ir_optimise(&f);
    return f;
}

/* As it is for the items that are away from the edges of the range. */
static ir_function inland(ir_function f) {
    if (f.context->kernel->features & VM_USES_LOOPS) {
        ir_run(&f, jit_count_trips);
        ir_optimise(&f);
    }
    ir_run(&f, jit_bet_on_borders);
    ir_optimise(&f);
    return f;
}

static ir_function with_bets(ir_function f) {
    if (!(f.context->kernel->features & VM_USES_LOOPS))
        ir_run(&f, jit_bet_on_fields); /* which would keep a loop's stores from being spread */
    ir_run(&f, jit_bet_on_values);
    ir_run(&f, jit_prove_checks);
    ir_run(&f, ir_remove_dead);
    ir_run(&f, ir_simplify_proven);
    ir_run(&f, ir_apply_intervals);
    ir_optimise(&f);
    ir_run(&f, ir_saturate);
    if (f.context->assumptions.disjoint && !f.context->hears_outside) {
        ir_run(&f, ir_keep_elements);
        ir_run(&f, ir_promote_variables);
        ir_optimise(&f);
    }
    return f;
}

/* No code, if there is no loop to spread. */
static ir_function spread(ir_function f) {
    if (f.context->kernel->features & VM_USES_LOOPS)
        ir_run(&f, jit_spread_loops);
    if (!ir_contains(&f, IR_SPREAD))
        return (ir_function){0};
    ir_run(&f, ir_promote_variables);
    ir_optimise(&f);
    return f;
}

static ir_function fitted(ir_function f, int lane_axis, int lanes) {
    return f.code.count ? placed(narrowed(f, 1U << lane_axis, lanes)) : f;
}

/* A kernel with its bets made, and the same with its loops spread. */
typedef struct sources {
    ir_function by_items, by_trips;
} sources;

static ir_function fitted_along(const sources *s, int lane_axis, int lanes) {
    return fitted(lane_axis == IR_LOOP_AXIS ? s->by_trips : s->by_items, lane_axis, lanes);
}

static kernel_status choose_schedules(const sources *s, const int64_t *size,
                                      jit_schedule *schedules) {
    jit_forms forms = {.scalar = placed(s->by_items)};
    for (int axis = 0; axis < IR_AXES; axis++)
        if (axis == IR_LOOP_AXIS || size[axis] > 1)
            forms.along[axis] = fitted_along(s, axis, JIT_MAX_LANES);
    return ir_status(s->by_items.context) ? error_current()->status
                                          : jit_choose_schedules(&forms, size, schedules);
}

/* No code, if there is no such schedule or the rows are too short for it. */
static ir_function widen_hopefully(const sources *s, const jit_schedule *schedule,
                                   const int64_t *size, bool overlaps) {
    if (!schedule->lanes ||
        (size[schedule->axis] < JIT_LONG_AXIS && jit_span(schedule, schedule->axis) > 1))
        return (ir_function){0};
    ir_function source = fitted_along(s, jit_lane_axis(schedule), schedule->lanes);
    return jit_widen(&source, schedule,
                     overlaps && jit_span(schedule, schedule->axis) > 1 ? JIT_OVERLAPPING
                                                                        : JIT_HOPEFUL);
}

/* Where batches may overlap, they cover the ends of the rows too, and leave the general code only
 * single items at the borders. */
static int general_lanes_for(const jit_schedule *schedule, const int64_t *size, bool overlaps) {
    bool covered =
        overlaps && jit_span(schedule, schedule->axis) <= least(size[schedule->axis], 512) / 2;
    return covered || jit_lane_axis(schedule) == IR_LOOP_AXIS ? 1 : schedule->lanes;
}

/* LLVM's time grows with the square of the masked accesses in a function. A kernel whose batches
 * may overlap has none, so it gains from hopeful code at any size that leaves room for both
 * versions. */
static bool deserves_hope(const ir_function *scalar) {
    int64_t time = compile_time(scalar);
    return !jit_must_be_scalar(scalar->context->kernel) &&
           (time <= LONGEST_FOR_HOPE ||
            (time <= JIT_LONGEST_COMPILE / 3 && jit_find_hope(scalar).idempotent));
}

static kernel_status widen_for_runs(ir_function scalar, const int64_t *size, bool hopes,
                                    jit_versions *out) {
    *out = (jit_versions){0};
    sources s = {.by_items = hopes ? with_bets(unrolled(inland(scalar))) : scalar};
    s.by_trips = hopes ? spread(s.by_items) : s.by_trips;
    if (choose_schedules(&s, size, out->schedule))
        return error_current()->status;
    const jit_schedule *schedule = out->schedule;
    jit_dump_ir("scalar.ir", schedule->copies[IR_LOOP_AXIS] ? &s.by_trips : &s.by_items);

    /* Another thread may be running an overlapped item as it was written, so it is that form which
     * must be idempotent. */
    out->overlaps = jit_find_hope(&scalar).idempotent;
    if (hopes)
        out->hopeful[0] = widen_hopefully(&s, schedule, size, out->overlaps);
    out->overlaps &= out->hopeful[0].code.count != 0;
    out->general_lanes = general_lanes_for(schedule, size, out->overlaps);
    scalar = fitted(scalar, schedule->axis, out->general_lanes);
    out->general = jit_widen(
        &scalar, &(jit_schedule){schedule->axis, out->general_lanes, {1, 1, 1}}, JIT_GENERAL);

    if (out->hopeful[0].code.count && jit_compile_time(out) < LONGEST_FOR_RIVAL)
        out->hopeful[1] = widen_hopefully(&s, &schedule[1], size, out->overlaps);
    if (jit_compile_time(out) > LONGEST_FOR_RIVAL)
        out->hopeful[1] = (ir_function){0};
    return ir_status(scalar.context);
}

static kernel_status widen_for_groups(ir_function f, jit_versions *out) {
    /* Sweeps have their copies already. */
    if (!f.context->kernel->block_items && compile_time(&f) <= LONGEST_FOR_HOPE)
        f = unrolled(f);
    f = narrowed(f, IR_RANGE_AXES, JIT_MAX_LANES);
    ir_run(&f, ir_remove_dead);
    if (ir_cooperate(&f))
        return error_current()->status;
    f = placed(f);
    jit_dump_ir("scalar.ir", &f);
    const jit_phase_plan *plans =
        jit_plan_phases(&f, compile_time(&f) <= LONGEST_FOR_HOPE, out->schedule);
    if (!plans)
        return error_current()->status;
    out->general = jit_widen_phases(&f, plans);
    return ir_status(f.context);
}

kernel_status jit_make_versions(ir_function scalar, const int64_t *size, jit_versions *out) {
    *out = (jit_versions){0};
    if (scalar.context->kernel->features & VM_COOPERATES)
        return widen_for_groups(scalar, out);
    bool hopes = deserves_hope(&scalar);
    kernel_status status = widen_for_runs(scalar, size, hopes, out);
    if (!status && hopes && jit_compile_time(out) > JIT_LONGEST_COMPILE)
        return widen_for_runs(scalar, size, false, out);
    return status;
}
