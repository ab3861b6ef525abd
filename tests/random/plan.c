/* Draws the plan of one kernel, and measures the arrays that plans describe. */
#include "tests/random/plan.h"

enum { PLAN_STREAM = 2 };

int64_t plan_draw_offset(chance *random) {
    static const int64_t edges[] = {0,
                                    0,
                                    128,
                                    256,
                                    32768,
                                    INT64_C(1) << 31,
                                    INT64_C(1) << 31,
                                    -(INT64_C(1) << 31),
                                    INT64_C(1) << 32,
                                    INT64_C(1) << 32,
                                    INT64_C(1) << 53};
    int64_t edge = CHANCE_PICK(random, edges);
    return edge - chance_between(random, -3, chance_percent(random, 70) ? 12 : 200);
}

unsigned plan_draw_liberties(chance *random) {
    enum { BOTH = PLAN_STRIDED | PLAN_OVERLAID, ALL = BOTH | PLAN_RAGGED };
    static const unsigned liberties[] = {0, 0, 0, PLAN_OVERLAID, PLAN_STRIDED, BOTH, ALL, ALL, ALL};
    return CHANCE_PICK(random, liberties);
}

unsigned plan_all_axes(const plan *kernel) {
    return (1U << kernel->axes) - 1;
}

unsigned plan_array_axes(const plan_array *array) {
    unsigned axes = 0;
    for (int d = 0; d < KERNEL_MAX_RANK; d++)
        axes |= array->dimensions[d].axes;
    return axes;
}

bool plan_is_rough(const plan_signature *signature, int array) {
    return signature->portable && array == signature->array_count - 1;
}

int64_t plan_count_items(const int64_t *sizes, unsigned axes) {
    int64_t items = 1;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        if (axes & 1U << axis)
            items *= sizes[axis];
    return items;
}

void plan_measure(const plan_array *array, int rank, const int64_t *sizes, int64_t n,
                  int64_t *extent) {
    for (int d = 0; d < rank; d++) {
        const plan_dimension *dimension = &array->dimensions[d];
        int64_t slots = dimension->slots * (dimension->times_n ? n : 1);
        extent[d] =
            dimension->before + plan_count_items(sizes, dimension->axes) * slots + dimension->after;
    }
}

/* `room` is how many times larger the array may still grow, for each work-item. */
static void draw_slots(chance *random, plan_dimension *dimension, int *room) {
    dimension->transposed = chance_percent(random, 15);
    dimension->mirrored = dimension->axes && chance_percent(random, 12);
    if (dimension->axes && chance_percent(random, 12))
        dimension->turn = chance_between(random, 1, 70);
    dimension->slots = 1;
    if (*room >= PLAN_MOST_N && chance_percent(random, dimension->axes ? 25 : 85)) {
        dimension->times_n = chance_percent(random, 30);
        dimension->blocked = dimension->axes && chance_percent(random, 30);
        int most = *room > 100 || chance_percent(random, 25) ? *room : 4;
        if (!dimension->times_n)
            dimension->slots = chance_between(random, 2, most);
        *room /= dimension->times_n ? PLAN_MOST_N : dimension->slots;
    }
    if (*room >= 2 && chance_percent(random, 30)) {
        dimension->before = chance_below(random, 3);
        dimension->after = chance_below(random, 3);
        *room /= dimension->axes ? 2 : 4;
    }
}

/* Mostly axis 0 goes to the last dimension, as it does in C order. */
plan_array plan_draw_array(chance *random, unsigned axes, int rank, int room) {
    plan_array array = {0};
    bool natural = chance_percent(random, 60);
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        int in_order = axis < rank ? rank - 1 - axis : 0;
        array.dimensions[natural ? in_order : chance_below(random, rank)].axes |= axes & 1U << axis;
    }
    for (int d = rank - 1; d >= 0; d--)
        draw_slots(random, &array.dimensions[d], &room);
    return array;
}

static void draw_overlay(chance *random, const plan_signature *signature, plan *kernel, int index,
                         int parent) {
    const plan_parameter *over = &signature->arrays[index], *under = &signature->arrays[parent];
    plan_array *array = &kernel->arrays[index];
    *array = kernel->arrays[parent];
    array->parent = parent;
    array->overlay = chance_between(random, PLAN_SAME, PLAN_SPLIT);
    plan_dimension *last = &array->dimensions[over->type.rank - 1], original = *last;
    int ratio = (int)(kernel_type_size(under->type.element) / kernel_type_size(over->type.element));
    if (array->overlay == PLAN_REVERSED) {
        last->mirrored = last->axes && !original.mirrored;
        last->before = original.after;
        last->after = original.before;
    } else if (array->overlay == PLAN_SHIFTED) {
        last->before = 0;
    } else if (array->overlay == PLAN_SPLIT && ratio > 1 && !last->blocked) {
        last->slots *= ratio;
        last->before *= ratio;
        last->after *= ratio;
    } else {
        array->overlay = PLAN_SAME;
    }
}

/* A tally lies only over one of its own kind and type. */
static bool can_overlay(const plan_parameter *over, const plan_parameter *under) {
    if (over->access & PLAN_TALLY)
        return over->access == under->access && vm_same_type(over->type, under->type);
    return over->type.rank == under->type.rank;
}

/* The pool gives its threads copies of a small tally, so some are large. Where a tally follows
 * some axes but not all, its indices look like a work-item's own and yet collide. */
static plan_array draw_shape(chance *random, const plan_parameter *parameter, unsigned axes,
                             bool needs_all_axes) {
    if (!needs_all_axes && chance_percent(random, parameter->access & PLAN_WRITE ? 15 : 45))
        axes &= (unsigned)chance_next(random);
    bool tally = parameter->access & PLAN_TALLY;
    if (tally && chance_percent(random, 25))
        axes = 0;
    int room = axes ? 24 : tally && chance_percent(random, 30) ? 100000 : 600;
    if (tally && chance_percent(random, axes ? 60 : 15))
        room = 1;
    return plan_draw_array(random, axes, parameter->type.rank, room);
}

static void draw_arrays(chance *random, const plan_signature *signature, plan *kernel) {
    for (int i = 0; i < signature->array_count; i++) {
        const plan_parameter *parameter = &signature->arrays[i];
        bool written = parameter->access & PLAN_WRITE;
        unsigned axes = plan_all_axes(kernel);
        int parent = i > 1 ? chance_between(random, 1, i - 1) : 0;
        if (parameter->access & PLAN_TALLY)
            parent = i - 1;
        if (plan_is_rough(signature, i)) {
            kernel->arrays[i] = (plan_array){
                .dimensions = {{.axes = axes, .slots = 1}, {.slots = PLAN_ROUGH_RESULTS}}};
        } else if (i && i == signature->chain) {
            kernel->arrays[i] = (plan_array){.dimensions = {{.axes = axes, .slots = 2}}};
        } else if (parent && !kernel->arrays[parent].parent &&
                   can_overlay(parameter, &signature->arrays[parent]) &&
                   chance_percent(random, 40)) {
            draw_overlay(random, signature, kernel, i, parent);
        } else {
            kernel->arrays[i] = draw_shape(random, parameter, axes, i == 0);
        }
        kernel->arrays[kernel->arrays[i].parent].owned |= written;
        kernel->arrays[i].owned = written;
    }
    for (int i = 0; i < signature->array_count; i++)
        if (kernel->arrays[i].parent)
            kernel->arrays[i].owned = kernel->arrays[kernel->arrays[i].parent].owned;
}

plan plan_draw(const plan_signature *signature, uint64_t seed) {
    static const int axes[] = {1, 1, 2, 2, 3};
    static const kernel_status hazards[] = {KERNEL_ERROR_INDEX, KERNEL_ERROR_INDEX,
                                            KERNEL_ERROR_DIVISION, KERNEL_ERROR_ASSERT};
    chance random = chance_start(seed, PLAN_STREAM);
    plan kernel = {.seed = seed, .axes = CHANCE_PICK(&random, axes)};
    if (signature->cooperates)
        kernel.axes = signature->axes;
    kernel.offset_kind = chance_between(&random, PLAN_NO_OFFSET, PLAN_ANY_OFFSET);
    for (int axis = 0; axis < kernel.axes && kernel.offset_kind == PLAN_KNOWN_OFFSET; axis++)
        kernel.offset[axis] = plan_draw_offset(&random);
    if (chance_percent(&random, signature->cooperates ? 18 : 12)) {
        kernel.hazard = CHANCE_PICK(&random, hazards);
        kernel.one_victim = chance_percent(&random, 75);
    }
    draw_arrays(&random, signature, &kernel);
    return kernel;
}
