/* Draws signatures and plans. */
#include "tests/random/plan.h"

#include <stdio.h>

enum { SIGNATURE_STREAM = 1, PLAN_STREAM };

static void add_array(plan_signature *signature, const char *name, int element, int rank,
                      unsigned access) {
    plan_parameter *array = &signature->arrays[signature->array_count++];
    *array = (plan_parameter){.type = {.element = element, .rank = rank}, .access = access};
    snprintf(array->name, sizeof array->name, "%s", name);
}

/* Types and ranks repeat often, since only like arrays can be selected between or overlaid. */
static void add_random_array(chance *random, plan_signature *signature) {
    static const int ranks[] = {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, 6};
    static const unsigned accesses[] = {PLAN_READ, PLAN_READ, PLAN_WRITE, PLAN_READ | PLAN_WRITE};
    static const char *const roles[] = {"", "in", "out", "both"};
    int index = signature->array_count;
    vm_type last = signature->arrays[index - 1].type;
    int element = chance_between(random, KERNEL_BOOL, KERNEL_BF16);
    if (chance_percent(random, 40))
        element = index > 1 ? last.element : KERNEL_F32;
    int rank = chance_percent(random, 50) ? last.rank : CHANCE_PICK(random, ranks);
    unsigned access = index == 1 ? PLAN_READ : CHANCE_PICK(random, accesses);
    if (index == 2)
        access |= PLAN_WRITE;
    char name[16];
    snprintf(name, sizeof name, "%s%d", roles[access], index);
    add_array(signature, name, element, rank, access);
}

plan_signature plan_draw_signature(uint64_t seed, bool portable, bool bundled) {
    chance random = chance_start(seed, SIGNATURE_STREAM);
    plan_signature signature = {.portable = portable, .bundled = bundled};
    signature.liberties = plan_draw_liberties(&random);
    signature.grouped = chance_percent(&random, 15);
    signature.prints = chance_percent(&random, 6);
    signature.calls_host = chance_percent(&random, 5) && !portable;

    unsigned access = chance_percent(&random, 25) ? PLAN_READ | PLAN_WRITE : PLAN_WRITE;
    add_array(&signature, "hash", KERNEL_U64, chance_between(&random, 1, 2), access);
    for (int left = chance_between(&random, 2, PLAN_ARRAYS - 2); left > 0; left--)
        add_random_array(&random, &signature);
    if (portable)
        add_array(&signature, "rough", KERNEL_F64, 2, PLAN_WRITE);

    signature.scalar_count = chance_between(&random, 1, PLAN_SCALARS);
    for (int i = 0; i < signature.scalar_count; i++) {
        plan_parameter *scalar = &signature.scalars[i];
        snprintf(scalar->name, sizeof scalar->name, "s%d", i);
        scalar->type = vm_scalar(chance_between(&random, KERNEL_BOOL, KERNEL_F64));
        if (i == 0)
            scalar->type.element = chance_percent(&random, 50) ? KERNEL_I64 : KERNEL_I32;
    }
    return signature;
}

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
        if (!dimension->times_n)
            dimension->slots = chance_between(random, 2, *room > 100 ? *room : 4);
        *room /= dimension->times_n ? PLAN_MOST_N : dimension->slots;
    }
    if (*room >= 2 && chance_percent(random, 30)) {
        dimension->before = chance_below(random, 3);
        dimension->after = chance_below(random, 3);
        *room /= dimension->axes ? 2 : 4;
    }
}

/* Mostly axis 0 goes to the last dimension, as it does in C order. */
static plan_array draw_array(chance *random, unsigned axes, int rank) {
    plan_array array = {0};
    bool natural = chance_percent(random, 60);
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        int in_order = axis < rank ? rank - 1 - axis : 0;
        array.dimensions[natural ? in_order : chance_below(random, rank)].axes |= axes & 1U << axis;
    }
    int room = axes ? 24 : 600;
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

static void draw_arrays(chance *random, const plan_signature *signature, plan *kernel) {
    for (int i = 0; i < signature->array_count; i++) {
        const plan_parameter *parameter = &signature->arrays[i];
        bool written = parameter->access & PLAN_WRITE;
        unsigned axes = plan_all_axes(kernel);
        int parent = i > 1 ? chance_between(random, 1, i - 1) : 0;
        if (plan_is_rough(signature, i)) {
            kernel->arrays[i] = (plan_array){
                .dimensions = {{.axes = axes, .slots = 1}, {.slots = PLAN_ROUGH_RESULTS}}};
        } else if (parent && !kernel->arrays[parent].parent &&
                   signature->arrays[parent].type.rank == parameter->type.rank &&
                   chance_percent(random, 40)) {
            draw_overlay(random, signature, kernel, i, parent);
        } else {
            if (i > 0 && chance_percent(random, written ? 15 : 45))
                axes &= (unsigned)chance_next(random);
            kernel->arrays[i] = draw_array(random, axes, parameter->type.rank);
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
    kernel.offset_kind = chance_between(&random, PLAN_NO_OFFSET, PLAN_ANY_OFFSET);
    for (int axis = 0; axis < kernel.axes && kernel.offset_kind == PLAN_KNOWN_OFFSET; axis++)
        kernel.offset[axis] = plan_draw_offset(&random);
    if (chance_percent(&random, 12)) {
        kernel.hazard = CHANCE_PICK(&random, hazards);
        kernel.one_victim = chance_percent(&random, 75);
    }
    draw_arrays(&random, signature, &kernel);
    return kernel;
}
