/* The JIT's pipeline. */
#include "fallback/jit/bets.h"
#include "fallback/jit/dump.h"
#include "fallback/jit/hope.h"
#include "fallback/jit/spread.h"
#include "fallback/jit/widen.h"
#include "fallback/jit/workspace.h"
#include "fallback/llvm/engine.h"
#include "support/error.h"
#include "support/integer.h"
#include "translator/axes.h"
#include "translator/passes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Only a kernel that compiles within this many milliseconds is given a hopeful version too. */
enum { LONGEST_FOR_TWO_VERSIONS = 150 };

/* What is handed to LLVM. */
typedef struct versions {
    jit_schedule schedule;
    ir_function source; /* what the schedule was chosen for */
    int general_lanes;
    bool overlaps;
    ir_function general, hopeful; /* the second may have no code */
} versions;

/* Unloading needs the right to compile, so released code waits here for the next compile. */
static _Atomic(jit_code *) released;

void jit_release(jit_program *program) {
    jit_code *code = (jit_code *)program;
    if (!code)
        return;
    code->next_released = released;
    while (!atomic_compare_exchange_weak(&released, &code->next_released, code))
        continue;
}

static void unload_released(void) {
    for (jit_code *code = atomic_exchange(&released, NULL), *next; code; code = next) {
        next = code->next_released;
        llvm_unload(code);
        free(code);
    }
}

static jit_code *new_code(const ir_context *context, const versions *wide) {
    const jit_schedule *schedule = &wide->schedule;
    jit_code *code = calloc(1, sizeof *code + context->sites.count * sizeof(vm_site));
    if (!code) {
        error_out_of_memory();
        return NULL;
    }
    code->schedule = *schedule;
    code->general_lanes = wide->general_lanes;
    code->overlaps = wide->overlaps;
    code->streams = context->streamed != 0;
    code->cell_bytes = jit_cell_bytes(context);
    code->base.program = (vm_program){.run = jit_run_slice, .axis = schedule->axis};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        code->base.program.grain[a] = jit_span(schedule, a);
    jit_name_schedule(schedule, code->base.schedule, sizeof code->base.schedule);
    for (uint32_t i = 0; i < context->sites.count; i++)
        code->sites[i] = context->sites.at[i];
    return code;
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

/* Roughly LLVM's milliseconds, which grow with operands, with lanes beyond a register, and with the
 * depth of regions. */
static int64_t compile_time(const ir_function *f) {
    int64_t effort = 0, depth = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        depth += ir_opens_region(at->op) - (at->op == IR_END);
        effort += (1 + (int64_t)at->count) * (1 + at->type.lanes / 16) * (64 + depth);
    }
    return effort / 3000;
}

/* For that many lanes; or if they are not yet known, JIT_MAX_LANES. */
static ir_function narrowed(ir_function f, unsigned lane_axes, int lanes) {
    if (lanes == 1)
        return f;
    f.context->lane_axes = (uint8_t)lane_axes;
    f.context->lane_bytes =
        (uint8_t)least(greatest(jit_vector_bytes(vm_cpu_isa()) / lanes, 1), sizeof(int64_t));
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

static ir_function with_bets(ir_function f) {
    ir_run(&f, jit_bet_on_values);
    ir_run(&f, jit_prove_checks);
    ir_run(&f, ir_apply_intervals);
    ir_optimise(&f);
    ir_run(&f, ir_saturate);
    if (f.context->assumptions.disjoint && f.context->kernel->features & VM_USES_LOOPS) {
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

/* Chooses the schedule, and fits the kernel to it. */
static kernel_status schedule_runs(ir_function f, const int64_t *size, bool hopes, versions *out) {
    ir_function by_trips = hopes ? spread(f) : (ir_function){0};
    jit_forms forms = {.scalar = placed(f)};
    for (int axis = 0; axis < IR_AXES; axis++)
        if (axis == IR_LOOP_AXIS || size[axis] > 1)
            forms.along[axis] = fitted(axis == IR_LOOP_AXIS ? by_trips : f, axis, JIT_MAX_LANES);
    if (ir_status(f.context) || jit_choose_schedule(&forms, size, &out->schedule))
        return error_current()->status;
    int axis = jit_lane_axis(&out->schedule);
    out->source = fitted(axis == IR_LOOP_AXIS ? by_trips : f, axis, out->schedule.lanes);
    return KERNEL_OK;
}

/* Where batches may overlap, they cover the ends of the rows too, and leave the general code only
 * single items at the borders. Another thread may then be running the same item as it was written,
 * so it is that form which must be idempotent. */
static void plan_general(versions *out, const ir_function *scalar, const int64_t *size) {
    const jit_schedule *schedule = &out->schedule;
    out->overlaps = out->hopeful.code.count && jit_find_hope(scalar).idempotent;
    bool covered =
        out->overlaps && 2 * jit_span(schedule, schedule->axis) <= least(size[schedule->axis], 512);
    out->general_lanes = covered || jit_lane_axis(schedule) == IR_LOOP_AXIS ? 1 : schedule->lanes;
}

static kernel_status widen_for_runs(ir_function scalar, const int64_t *size, versions *out) {
    ir_context *context = scalar.context;
    bool hopes =
        compile_time(&scalar) <= LONGEST_FOR_TWO_VERSIONS && !jit_must_be_scalar(context->kernel);
    const jit_schedule *schedule = &out->schedule;
    if (schedule_runs(hopes ? with_bets(unrolled(scalar)) : scalar, size, hopes, out))
        return error_current()->status;
    if (hopes && (schedule->copies[IR_LOOP_AXIS] || size[schedule->axis] >= JIT_LONG_AXIS))
        out->hopeful = jit_widen(&out->source, schedule, JIT_HOPEFUL);

    plan_general(out, &scalar, size);
    scalar = fitted(scalar, schedule->axis, out->general_lanes);
    out->general = jit_widen(
        &scalar, &(jit_schedule){schedule->axis, out->general_lanes, {1, 1, 1}}, JIT_GENERAL);
    if (compile_time(&out->general) + compile_time(&out->hopeful) > JIT_LONGEST_COMPILE)
        out->hopeful = (ir_function){0};
    return ir_status(context);
}

static kernel_status widen_for_groups(ir_function f, versions *out) {
    if (compile_time(&f) <= LONGEST_FOR_TWO_VERSIONS)
        f = unrolled(f);
    f = narrowed(f, IR_RANGE_AXES, JIT_MAX_LANES);
    ir_run(&f, ir_remove_dead);
    if (ir_cooperate(&f))
        return error_current()->status;
    f = placed(f);
    const jit_phase_plan *plans = jit_plan_phases(&f, &out->schedule);
    if (!plans)
        return error_current()->status;
    out->source = f;
    out->general = jit_widen_phases(&f, plans);
    return ir_status(f.context);
}

static jit_code *compile(ir_context *context, const int64_t *size, int64_t patience) {
    ir_function scalar;
    versions wide = {0};
    if (ir_translate(context, &scalar) ||
        (context->kernel->features & VM_COOPERATES ? widen_for_groups(scalar, &wide)
                                                   : widen_for_runs(scalar, size, &wide)))
        return NULL;
    int64_t time = compile_time(&wide.general) + compile_time(&wide.hopeful);
    if (time > JIT_LONGEST_COMPILE || time > patience) {
        error_set(time > JIT_LONGEST_COMPILE ? KERNEL_ERROR_UNIT : KERNEL_ERROR_CANCELLED,
                  "the kernel is so large that compiling it would take about %" PRId64 " ms", time);
        return NULL;
    }
    jit_dump_ir("scalar.ir", &wide.source);
    jit_dump_ir("general.ir", &wide.general);
    jit_dump_ir("hopeful.ir", &wide.hopeful);
    jit_code *code = new_code(context, &wide);
    if (code && !llvm_compile(&wide.general, wide.hopeful.code.count ? &wide.hopeful : NULL, code))
        return code;
    free(code);
    return NULL;
}

jit_program *jit_prepare(const jit_request *request, int64_t patience) {
    vm_float_mode mode = vm_float_enter();
    ir_context context = {.kernel = request->kernel,
                          .assumptions = request->assumptions,
                          .target = {.estimates = request->kernel->fast_math, .peeks = true}};
    unload_released();
    jit_code *code = llvm_open() ? NULL : compile(&context, request->size, patience);
    arena_free(&context.memory);
    vm_float_restore(mode);
    return code ? &code->base : NULL;
}

kernel_status jit_describe(char *text, size_t size) {
    kernel_status status = llvm_open();
    if (!status)
        snprintf(text, size, "LLVM %u", llvm_version());
    return status;
}
