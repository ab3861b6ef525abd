/* The passes for a device, and how the range is laid on its work-items. */
#include "translator/opencl/writer.h"

#include "translator/ahead.h"
#include "translator/axes.h"
#include "translator/indices.h"
#include "translator/lockstep.h"
#include "translator/loops.h"
#include "translator/teams.h"
#include "translator/traffic.h"

enum {
    LONGEST_BUNDLED = 256, /* instructions */
    /* The items in a bundle, which keep enough loads in flight to use a GPU's bandwidth: */
    BUNDLE = 4,
    BUNDLE_OF_BYTES = 8,
    STENCIL_ROWS = 2,  /* that a bundle is folded into, so that its items share what they load */
    STENCIL_LOADS = 3, /* the fewest, from one array */
    MOST_BUNDLED_F64 = 64, /* instructions; more are bound by arithmetic, and short of registers */
};

static kernel_status assume(ir_context *context, unsigned variant, const opencl_sample *sample) {
    const vm_function *kernel = context->kernel;
    uint64_t *fixed = ARENA_NEW(&context->memory, uint64_t, kernel->word_count);
    uint64_t *words = ARENA_NEW(&context->memory, uint64_t, kernel->word_count);
    if (!fixed || !words)
        return error_out_of_memory();
    for (uint32_t w = 0; sample && w < kernel->word_count; w++)
        fixed[w] = sample->fixed[w], words[w] = sample->words[w];
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        if (opencl_is_accessed(array, KERNEL_LOCAL) ||
            (variant & OPENCL_UNIT_STRIDES && opencl_is_accessed(array, KERNEL_GLOBAL))) {
            uint32_t word = vm_stride_word(array, array->type.rank - 1);
            fixed[word] = UINT64_MAX;
            words[word] = kernel_type_size(array->type.element);
        }
    }
    context->assumptions =
        (ir_assumptions){.fixed = fixed, .words = words, .disjoint = variant & OPENCL_DISJOINT};
    return KERNEL_OK;
}

/* Axes that are shorter than `shortest` in the sample come last, and those of one item after them.
 */
static void order_axes(const ir_function *f, uint64_t shortest, int *axes) {
    const ir_assumptions *assumed = &f->context->assumptions;
    double traffic[KERNEL_MAX_AXES], reach[KERNEL_MAX_AXES];
    int rank[KERNEL_MAX_AXES];
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        traffic[a] = ir_traffic_along(f, a);
        reach[a] = ir_reach_along(f, a);
        rank[a] = (assumed->words[VM_WORD_SIZE + a] < shortest) +
                  (ir_known_word(assumed, VM_WORD_SIZE + a) == 1);
        int place = a;
        for (; place > 0; place--) {
            int other = axes[place - 1];
            if (rank[other] != rank[a]         ? rank[other] < rank[a]
                : traffic[other] != traffic[a] ? traffic[other] < traffic[a]
                                               : reach[other] <= reach[a])
                break;
            axes[place] = other;
        }
        axes[place] = a;
    }
}

/* Only then can a compiler interleave items, and start one's loads before another's have arrived.
 */
static bool runs_straight_through(const ir_function *f) {
    for (ir_value v = 1; v < f->code.count; v++)
        if (ir_at(f, v)->op == IR_LOOP || opencl_can_trap(ir_at(f, v)->op))
            return false;
    return f->code.count <= LONGEST_BUNDLED;
}

static bool loads_small_elements(const ir_function *f) {
    for (ir_value v = 1; v < f->code.count; v++)
        if (ir_at(f, v)->op == IR_LOAD &&
            kernel_type_size(ir_type_of(f, v).element) < sizeof(uint32_t))
            return true;
    return false;
}

static bool is_heavy_in_f64(const ir_function *f) {
    int cost = 0;
    for (ir_value v = 1; v < f->code.count; v++)
        if (ir_type_of(f, v).element == KERNEL_F64 && ir_at(f, v)->op < IR_NONE)
            cost += ir_is_math(f, v) ? MOST_BUNDLED_F64 / 2 : 1;
    return cost > MOST_BUNDLED_F64;
}

static bool is_stencil(const ir_function *f) {
    int loads[VM_MAX_PARAMETERS + 1] = {0}; /* by array operand */
    for (ir_value v = 1; v < f->code.count; v++)
        if (ir_at(f, v)->op == IR_LOAD && ir_array(f, ir_operand(f, v, 0)) &&
            ++loads[ir_at(f, ir_operand(f, v, 0))->immediate] == STENCIL_LOADS)
            return true;
    return false;
}

static void choose_bundle(const ir_function *f, const opencl_sample *sample,
                          opencl_interface *interface) {
    if (is_heavy_in_f64(f))
        return;
    bool small = loads_small_elements(f);
    if (!small && is_stencil(f) &&
        sample->words[VM_WORD_SIZE + interface->axes[1]] >= OPENCL_LONG_AXIS)
        interface->bundle_rows = STENCIL_ROWS;
    interface->bundle = small ? BUNDLE_OF_BYTES : BUNDLE / interface->bundle_rows;
}

/* A warp is better as a patch if neighbours along x share memory hardly better than those along y,
 * or if items only compute in loops that they leave at times that depend on both. */
static bool is_better_compact(const ir_function *f, const int *axes) {
    const ir_axes *of = ir_analyse_axes(f, IR_RANGE_AXES, NULL);
    unsigned both = 1U << axes[0] | 1U << axes[1];
    double along_x = ir_traffic_along(f, axes[0]), along_y = ir_traffic_along(f, axes[1]);
    bool parts = false, loads = false;
    for (ir_value v = 1; of && v < f->code.count; v++) {
        parts |= ir_at(f, v)->op == IR_LOOP && (of[v].varies & both) == both;
        loads |= ir_at(f, v)->op == IR_LOAD && ir_loop_around(f, v);
    }
    return (along_x > 0 && along_y < 2 * along_x) || (parts && !loads);
}

static void lay_out(const ir_function *f, unsigned variant, const opencl_sample *sample,
                    opencl_interface *interface) {
    bool serial = variant & OPENCL_SERIAL;
    order_axes(f, sample->heavy && serial ? OPENCL_SHORT_AXIS : 0, interface->axes);
    if (variant & OPENCL_GPU && ir_contains(f, IR_LOOP))
        interface->compact = is_better_compact(f, interface->axes);
    if (!sample->heavy || !runs_straight_through(f) ||
        sample->words[VM_WORD_SIZE + interface->axes[0]] < OPENCL_LONG_AXIS)
        return;
    /* A vector holds so many small elements that it pays even to gather them one by one. */
    if (serial)
        interface->wants_vectors = loads_small_elements(f);
    else if (variant & OPENCL_GPU)
        choose_bundle(f, sample, interface);
}

static bool loops_only_gather(const ir_function *f, int axis) {
    const ir_axes *of = ir_analyse_axes(f, 1U << axis, NULL);
    for (ir_value v = 1; of && v < f->code.count; v++)
        if (ir_at(f, v)->op == IR_LOAD && ir_loop_around(f, v) &&
            of[ir_operand(f, v, 1)].along[axis].gait != IR_IRREGULAR)
            return false;
    return true;
}

/* Teams are for code without checks, and reading ahead for code with them. */
static void reshape_loops(ir_function *f, opencl_interface *interface) {
    ir_run(f, ir_hoist_arithmetic);
    interface->in_teams = ir_run_in_teams(f, interface->axes[0]);
    bool gathers = loops_only_gather(f, interface->axes[0]);
    interface->gathers = ir_read_ahead(f) && gathers;
}

static void fit(ir_function *f, unsigned variant, const opencl_sample *sample,
                opencl_interface *interface) {
    interface->premise = ir_adopt_premise(f, sample->guards, &interface->memory);
    if (f->context->target.estimates)
        ir_run(f, ir_expand_arithmetic);
    /* A loop over items is vectorised only if it has none inside it. */
    for (int round = 0; sample->heavy && variant & OPENCL_SERIAL && round < 2; round++) {
        ir_run(f, ir_unroll);
        ir_optimise(f);
    }
}

/* No pass here moves a load, since the checks that held it in its place are gone. */
static void finish(ir_function *f, unsigned variant, const opencl_sample *sample,
                   opencl_interface *interface) {
    ir_run(f, ir_drop_proven);
    ir_run(f, ir_remove_dead);
    if (!opencl_cooperates(f->context->kernel) && !ir_failed(f->context))
        lay_out(f, variant, sample, interface);
    if (sample->heavy && variant & OPENCL_GPU && !opencl_cooperates(f->context->kernel) &&
        ir_contains(f, IR_LOOP))
        reshape_loops(f, interface);
    ir_run(f, ir_branch_on_indices);
    f->context->lane_bytes = interface->wants_vectors ? 1 : sizeof(uint32_t);
    ir_run(f, ir_narrow);
    ir_run(f, ir_remove_dead);
    ir_run(f, ir_hoist_arithmetic);
    if (sample->heavy && variant & OPENCL_SERIAL && !opencl_cooperates(f->context->kernel))
        interface->in_lockstep = ir_run_in_lockstep(f, interface->axes[0]);
}

static bool takes_estimates(const vm_function *kernel, unsigned variant,
                            const opencl_sample *sample) {
    return sample && kernel->fast_math &&
           (variant & OPENCL_SERIAL ||
            (variant & OPENCL_GPU && sample->heavy && !kernel->block_items));
}

kernel_status opencl_plan(ir_context *context, unsigned variant, const opencl_sample *sample,
                          ir_function *f, opencl_interface *interface) {
    context->target = (ir_target_traits){
        .packs = variant & OPENCL_PTX,
        .halves = variant & OPENCL_PTX,
        .aligned_rows = variant & OPENCL_ALIGNED_ROWS,
        .warpgroups = variant & OPENCL_HOPPER,
        .estimates = takes_estimates(context->kernel, variant, sample),
        .has_maths = variant & OPENCL_GPU,
    };
    interface->bundle = interface->bundle_rows = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        interface->axes[a] = a;
    if (assume(context, variant, sample) || ir_translate(context, f))
        return error_current()->status;
    if (sample)
        fit(f, variant, sample, interface);
    if (!ir_failed(context))
        interface->fills = ir_find_fills(f);
    if (!ir_cooperate(f) && sample)
        finish(f, variant, sample, interface);
    interface->has_loops = ir_contains(f, IR_LOOP);
    return ir_status(context);
}
