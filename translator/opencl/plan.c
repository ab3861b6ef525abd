/* The passes for a device, and how the range is laid on its work-items. */
#include "translator/opencl/writer.h"

#include "translator/axes.h"
#include "translator/indices.h"
#include "translator/lockstep.h"
#include "translator/loops.h"

#include <math.h>
#include <stdlib.h>

enum {
    LINE_BYTES = 128,      /* neighbours that are further apart share no transfer */
    LOOP_WEIGHT = 8,       /* the trips that a loop is taken to make */
    LONGEST_BUNDLED = 256, /* instructions */
    /* The items in a bundle, which keep enough loads in flight to use a GPU's bandwidth: */
    BUNDLE = 4,
    BUNDLE_OF_BYTES = 8,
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

static bool reaches_global_memory(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    if (at->op == IR_ATOMIC)
        return ir_atomic_at(f, v).space == KERNEL_GLOBAL;
    return (at->op == IR_LOAD || at->op == IR_STORE || at->op == IR_LOAD_PACK ||
            at->op == IR_STORE_PACK) &&
           at->immediate == KERNEL_GLOBAL;
}

/* Grows with the memory that moves when neighbours along the axis run together. */
static double traffic_along(const ir_function *f, const ir_axes *of, int axis) {
    double bytes = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        if (!reaches_global_memory(f, v))
            continue;
        ir_motion motion = of[ir_operand(f, v, 1)].along[axis];
        double own =
            motion.gait == IR_IRREGULAR ? LINE_BYTES : fmin(abs(motion.stride), LINE_BYTES);
        for (ir_value loop = ir_loop_around(f, v); loop; loop = ir_loop_around(f, loop))
            own *= LOOP_WEIGHT;
        bytes += ir_at(f, v)->op == IR_LOAD ? own : 2 * own; /* a line is read, to be written */
    }
    return bytes;
}

/* Axes that are shorter than `shortest` in the sample come last, and those of one item after them.
 */
static void order_axes(const ir_function *f, uint64_t shortest, int *axes) {
    const ir_assumptions *assumed = &f->context->assumptions;
    const ir_axes *of = ir_analyse_axes(f, IR_RANGE_AXES, NULL);
    double traffic[KERNEL_MAX_AXES];
    int rank[KERNEL_MAX_AXES];
    for (int a = 0; of && a < KERNEL_MAX_AXES; a++) {
        traffic[a] = traffic_along(f, of, a);
        rank[a] = (assumed->words[VM_WORD_SIZE + a] < shortest) +
                  (ir_known_word(assumed, VM_WORD_SIZE + a) == 1);
        int place = a;
        for (; place > 0; place--) {
            int other = axes[place - 1];
            if (rank[other] == rank[a] ? traffic[other] <= traffic[a] : rank[other] < rank[a])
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

static void lay_out(const ir_function *f, unsigned variant, const opencl_sample *sample,
                    opencl_interface *interface) {
    bool serial = variant & OPENCL_SERIAL;
    order_axes(f, sample->heavy && serial ? OPENCL_SHORT_AXIS : 0, interface->axes);
    if (!sample->heavy || !runs_straight_through(f) ||
        sample->words[VM_WORD_SIZE + interface->axes[0]] < OPENCL_LONG_AXIS)
        return;
    /* A vector holds so many small elements that it pays even to gather them one by one. */
    if (serial)
        interface->wants_vectors = loads_small_elements(f);
    else if (variant & OPENCL_GPU)
        interface->bundle = loads_small_elements(f) ? BUNDLE_OF_BYTES : BUNDLE;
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
    ir_run(f, ir_branch_on_indices);
    f->context->lane_bytes = interface->wants_vectors ? 1 : sizeof(uint32_t);
    ir_run(f, ir_narrow);
    ir_run(f, ir_remove_dead);
    ir_run(f, ir_hoist_arithmetic);
    if (sample->heavy && variant & OPENCL_SERIAL && !opencl_cooperates(f->context->kernel))
        interface->in_lockstep = ir_run_in_lockstep(f, interface->axes[0]);
}

kernel_status opencl_plan(ir_context *context, unsigned variant, const opencl_sample *sample,
                          ir_function *f, opencl_interface *interface) {
    context->target = (ir_target_traits){
        .packs = variant & OPENCL_PTX,
        .halves = variant & OPENCL_PTX,
        .aligned_rows = variant & OPENCL_ALIGNED_ROWS,
        .warpgroups = variant & OPENCL_HOPPER,
        .estimates = variant & OPENCL_SERIAL && sample && context->kernel->fast_math,
    };
    interface->bundle = 1;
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
