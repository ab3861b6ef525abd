/* Draws launches, and lays their arrays out between guard pages. */
#include "tests/random/launch.h"

#include "support/integer.h"
#include "tests/random/draft.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_LAUNCH_STREAM = 16, GUARD_BYTES = 1 << 22 };

/* A view before it has memory: `origin` is where element 0 lies, from any point of its stretch. */
typedef struct layout {
    int64_t origin[PLAN_ARRAYS];
    bool strided, overlaid, ragged;
} layout;

static void draw_sizes(chance *random, const plan_signature *signature, kernel_range *range) {
    int room = (int)least(signature->most_items, chance_percent(random, 8) ? 6000 : 1200);
    int first = chance_percent(random, 70) ? 0 : chance_below(random, range->axes);
    for (int i = 0; i < range->axes; i++) {
        int axis = (first + i) % range->axes;
        int most = i > 0 ? 11 : chance_percent(random, 50) ? 1 + room / (2 * range->axes) : 40;
        most = most < room ? most : room;
        int size = chance_between(random, 1, most);
        if (size > 16 && chance_percent(random, 15))
            size &= ~15;
        if (signature->grouped) {
            int group = chance_between(random, 1, i > 0 ? 2 : 64);
            range->group[axis] = group = group < size ? group : size;
            size -= size % group;
        }
        range->size[axis] = size;
        room /= size;
    }
}

/* Only the largest group fills the local arrays that the kernel declares. */
static void draw_groups(chance *random, const plan_signature *signature, kernel_range *range) {
    bool largest = chance_percent(random, 55);
    int items = (int)least(signature->most_items, chance_percent(random, 10) ? 4000 : 600);
    int room = 1 + (int)(items / plan_count_items(signature->group, ~0U));
    room += room == 1;
    for (int axis = 0; axis < range->axes; axis++) {
        int most = (int)signature->group[axis];
        range->group[axis] = largest ? most : chance_between(random, 1, most);
        int groups = chance_between(random, 1, axis + 1 < range->axes && room > 4 ? 4 : room);
        range->size[axis] = groups * range->group[axis];
        room /= groups;
    }
}

static void draw_range(chance *random, launch *drawn) {
    const plan *kernel = drawn->kernel;
    kernel_range *range = &drawn->range;
    *range = (kernel_range){.axes = kernel->axes, .size = {1, 1, 1}};
    (drawn->signature->cooperates ? draw_groups : draw_sizes)(random, drawn->signature, range);
    for (int axis = 0; axis < kernel->axes; axis++) {
        range->offset[axis] = kernel->offset[axis];
        if (kernel->offset_kind == PLAN_ANY_OFFSET && chance_percent(random, 75))
            range->offset[axis] = plan_draw_offset(random);
    }
}

static void measure(launch *drawn, int index) {
    vm_type type = drawn->signature->arrays[index].type;
    int64_t extent[KERNEL_MAX_RANK];
    plan_measure(&drawn->kernel->arrays[index], type.rank, drawn->range.size, drawn->n, extent);
    drawn->views[index] = kernel_view_nd(type.element, NULL, type.rank, extent);
}

/* Two elements of tallies may be one and the same, but never partly so. */
static bool may_straddle(const launch *drawn, const layout *places, int index) {
    return places->ragged && !(drawn->signature->arrays[index].access & PLAN_TALLY);
}

static void reverse(kernel_view *view, int d, int64_t *origin) {
    *origin += (view->extent[d] - 1) * view->stride[d];
    view->stride[d] = -view->stride[d];
}

/* Gives each element `cell` bytes of its own, unless its dimension may be broadcast. A `packed`
 * view has its cells side by side along the last dimension. */
static void draw_strides(chance *random, launch *drawn, layout *places, int index, int64_t cell,
                         bool packed) {
    kernel_view *view = &drawn->views[index];
    const plan_array *array = &drawn->kernel->arrays[index];
    bool dense = !places->strided || chance_percent(random, 35);
    int order[KERNEL_MAX_RANK] = {0};
    for (int i = 0; i < view->rank; i++) { /* innermost first */
        int other = dense || packed || chance_percent(random, 60) ? i : chance_below(random, i + 1);
        order[i] = order[other];
        order[other] = view->rank - 1 - i;
    }
    int64_t stride = cell;
    for (int i = 0; i < view->rank; i++) {
        int d = order[i], kind = dense || (packed && i == 0) ? -1 : chance_below(random, 12);
        if (kind >= 0 && kind < 3)
            stride += cell * chance_between(random, 1, 2);
        else if (kind == 3 && places->ragged)
            stride += chance_between(random, 1, 7);
        view->stride[d] = stride;
        stride *= view->extent[d];
        if (kind == 2 || kind == 4 || kind == 5)
            reverse(view, d, &places->origin[index]);
        else if (kind == 6 && !(array->owned && array->dimensions[d].axes))
            view->stride[d] = 0;
        else if (kind == 7 && !array->owned &&
                 (!places->ragged || may_straddle(drawn, places, index)))
            view->stride[d] = cell; /* a sliding window */
    }
}

static int64_t size_of(const kernel_view *view) {
    return (int64_t)kernel_type_size(view->type);
}

static void overlay(chance *random, launch *drawn, layout *places, int index, int64_t cell) {
    const plan_array *array = &drawn->kernel->arrays[index];
    const kernel_view *under = &drawn->views[array->parent];
    kernel_view *view = &drawn->views[index];
    int last = view->rank - 1;
    int64_t *origin = &places->origin[index];
    memcpy(view->stride, under->stride, sizeof view->stride);
    *origin = places->origin[array->parent];
    drawn->home[index] = array->parent;
    if (array->overlay == PLAN_SPLIT) {
        view->stride[last] = size_of(view);
        return;
    }
    if (array->overlay == PLAN_REVERSED)
        reverse(view, last, origin);
    else if (array->overlay == PLAN_SHIFTED)
        *origin += (under->extent[last] - view->extent[last]) * under->stride[last];
    int64_t spare = chance_below(random, (int)(cell - size_of(view)) + 1);
    *origin += !may_straddle(drawn, places, index) || chance_percent(random, 75)
                   ? spare - spare % size_of(view)
                   : spare;
}

static bool may_overlay(const launch *drawn, const layout *places, int index) {
    const plan_array *array = &drawn->kernel->arrays[index];
    return places->overlaid && (places->strided || array->overlay != PLAN_REVERSED) &&
           (places->ragged || drawn->views[index].type == drawn->views[array->parent].type);
}

/* Lays out an array that has no parent, and those that lie over it in this launch. */
static void draw_family(chance *random, launch *drawn, layout *places, int root) {
    bool joins[PLAN_ARRAYS] = {false}, packed = false;
    int64_t cell = size_of(&drawn->views[root]);
    for (int i = root + 1; root && i < drawn->signature->array_count; i++) {
        const plan_array *array = &drawn->kernel->arrays[i];
        if (array->parent != root || !may_overlay(drawn, places, i) || chance_percent(random, 15))
            continue;
        bool splits = array->overlay == PLAN_SPLIT, widens = size_of(&drawn->views[i]) > cell;
        if (splits ? cell != size_of(&drawn->views[root]) : widens && packed)
            continue;
        joins[i] = true;
        packed |= splits;
        cell = widens ? size_of(&drawn->views[i]) : cell;
    }
    if (!packed && places->strided && chance_percent(random, 15))
        cell *= 2; /* the arrays may be fields of a record */
    draw_strides(random, drawn, places, root, cell, packed);
    for (int i = root + 1; i < drawn->signature->array_count; i++)
        if (joins[i])
            overlay(random, drawn, places, i, cell);
}

/* Cuts the end off one array, so that plain indices overrun it. */
static void shorten(chance *random, launch *drawn) {
    int index = chance_below(random, drawn->signature->array_count);
    kernel_view *view = &drawn->views[index];
    int d = chance_below(random, view->rank), by = chance_percent(random, 70) ? 1 : 5;
    unsigned axes = drawn->kernel->arrays[index].dimensions[d].axes;
    if (!axes || view->extent[d] <= by)
        return;
    view->extent[d] -= by;
    drawn->hazard = KERNEL_ERROR_INDEX;
    drawn->one_victim = by == 1 && plan_count_items(drawn->range.size, ~axes) == 1 &&
                        !drawn->signature->cooperates &&
                        !(drawn->signature->arrays[index].access & PLAN_TALLY);
}

static void widen_to_view(const kernel_view *view, int64_t origin, int64_t *low, int64_t *high) {
    int64_t first = origin, last = origin + size_of(view);
    for (int d = 0; d < view->rank; d++)
        *(view->stride[d] < 0 ? &first : &last) += (view->extent[d] - 1) * view->stride[d];
    *low = first < *low ? first : *low;
    *high = last > *high ? last : *high;
}

/* Mostly the arrays touch the guard page at one end or the other. */
static void allocate(chance *random, launch *drawn, const layout *places, int home) {
    int64_t low = INT64_MAX, high = INT64_MIN, page = sysconf(_SC_PAGESIZE);
    for (int i = 0; i < drawn->signature->array_count; i++)
        if (drawn->home[i] == home)
            widen_to_view(&drawn->views[i], places->origin[i], &low, &high);
    int64_t margin = chance_percent(random, 70) ? 0 : 8 * chance_below(random, 12);
    if (places->ragged && chance_percent(random, 25))
        margin += chance_between(random, 1, 7);
    int64_t size = (high - low + margin + page - 1) / page * page;

    launch_stretch *stretch = &drawn->stretches[home];
    uint8_t *mapped = mmap(NULL, (size_t)(size + 2 * (int64_t)GUARD_BYTES), PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool usable = mapped != MAP_FAILED &&
                  mprotect(mapped + GUARD_BYTES, (size_t)size, PROT_READ | PROT_WRITE) == 0;
    *stretch = (launch_stretch){.bytes = draft_need(usable ? mapped + GUARD_BYTES : NULL),
                                .size = (size_t)size,
                                .initial = draft_need(malloc((size_t)size))};
    int64_t start = chance_percent(random, 60) ? size - margin - high : margin - low;
    for (int i = 0; i < drawn->signature->array_count; i++)
        if (drawn->home[i] == home)
            drawn->views[i].data = stretch->bytes + (start + places->origin[i]);
}

int64_t launch_element_count(const kernel_view *view) {
    int64_t count = 1;
    for (int d = 0; d < view->rank; d++)
        count *= view->extent[d];
    return count;
}

uint8_t *launch_element(const kernel_view *view, int64_t number) {
    uint8_t *element = view->data;
    for (int d = view->rank - 1; d >= 0; number /= view->extent[d--])
        element += number % view->extent[d] * view->stride[d];
    return element;
}

static void fill(chance *random, launch *drawn, int home) {
    launch_stretch *stretch = &drawn->stretches[home];
    for (size_t at = 0; at < stretch->size; at += sizeof(uint64_t))
        memcpy(stretch->bytes + at, &(uint64_t){chance_next(random)}, sizeof(uint64_t));
    for (int i = 0; i < drawn->signature->array_count; i++) {
        const kernel_view *view = &drawn->views[i];
        unsigned access = drawn->signature->arrays[i].access;
        if (drawn->home[i] != home || access == PLAN_WRITE)
            continue;
        for (int64_t e = launch_element_count(view) - 1; e >= 0; e--) {
            uint64_t bits = chance_value(random, view->type);
            if (view->type == KERNEL_BOOL) /* any byte but 0 is true */
                bits <<= chance_below(random, 8);
            else if (access & PLAN_TALLY && vm_is_float(view->type))
                bits = vm_float_bits(view->type, chance_between(random, -50, 50));
            memcpy(launch_element(view, e), &bits, (size_t)size_of(view));
        }
    }
    memcpy(stretch->initial, stretch->bytes, stretch->size);
}

static void draw_arrays(chance *random, launch *drawn, unsigned liberties) {
    layout places = {.strided = liberties & PLAN_STRIDED,
                     .overlaid = liberties & PLAN_OVERLAID,
                     .ragged = liberties & PLAN_RAGGED};
    int count = drawn->signature->array_count;
    for (int i = 0; i < count; i++) {
        measure(drawn, i);
        drawn->home[i] = i;
    }
    for (int i = 0; i < count; i++)
        if (drawn->home[i] == i && !plan_is_rough(drawn->signature, i))
            draw_family(random, drawn, &places, i);
    if (!drawn->kernel->hazard && chance_percent(random, 8))
        shorten(random, drawn);
    for (int i = 0; i < count; i++)
        if (drawn->home[i] == i) {
            allocate(random, drawn, &places, i);
            fill(random, drawn, i);
        }
}

static void draw_scalars(chance *random, launch *drawn) {
    drawn->n = chance_between(random, 1, PLAN_MOST_N);
    for (int i = 0; i < drawn->signature->scalar_count; i++) {
        kernel_type type = drawn->signature->scalars[i].type.element;
        bool small = vm_is_integer(type) && chance_percent(random, 50);
        drawn->scalars[i] = small ? (uint64_t)chance_below(random, 9) : chance_value(random, type);
    }
}

launch launch_draw(const plan_signature *signature, const plan *kernel, int series, int number) {
    launch drawn = {.signature = signature,
                    .kernel = kernel,
                    .hazard = kernel->hazard,
                    .one_victim = kernel->one_victim};
    uint64_t seed = chance_start(kernel->seed, FIRST_LAUNCH_STREAM + (uint64_t)series).state;
    chance shared = chance_start(seed, (uint64_t)number / 2);
    draw_scalars(&shared, &drawn);
    unsigned liberties = signature->bundled ? signature->liberties : plan_draw_liberties(&shared);

    chance random = chance_start(shared.state, (uint64_t)number);
    draw_range(&random, &drawn);
    drawn.passes = chance_percent(&random, 20) ? chance_between(&random, 2, 3) : 1;
    drawn.read_only = chance_percent(&random, 50);
    draw_arrays(&random, &drawn, liberties);
    return drawn;
}

void launch_free(launch *drawn) {
    for (int i = 0; i < PLAN_ARRAYS; i++) {
        if (drawn->stretches[i].size)
            munmap(drawn->stretches[i].bytes - GUARD_BYTES,
                   drawn->stretches[i].size + 2 * (size_t)GUARD_BYTES);
        free(drawn->stretches[i].initial);
    }
}

static kernel_status bind_scalar(kernel_instance *kernel, const plan_parameter *scalar,
                                 uint64_t bits) {
    kernel_type type = scalar->type.element;
    if (vm_is_float(type))
        return kernel_bind_float(kernel, scalar->name, vm_float_value(type, bits));
    if (vm_is_signed(type))
        return kernel_bind_int(kernel, scalar->name, vm_extend(type, bits));
    return kernel_bind_uint(kernel, scalar->name, bits);
}

static bool is_written(const kernel_instance *kernel, const char *name) {
    kernel_parameter parameter;
    for (int i = 0; kernel_get_parameter(kernel, i, &parameter); i++)
        if (strcmp(parameter.name, name) == 0)
            return parameter.written;
    return false;
}

/* No launch touches these arrays. */
static kernel_status bind_pins(unsigned liberties, kernel_instance *kernel) {
    static uint32_t memory[4];
    kernel_view pin = kernel_view_1d(KERNEL_U32, memory, 2), peg = pin;
    if (liberties & PLAN_RAGGED)
        peg.data = (uint8_t *)memory + 1;
    else if (!(liberties & PLAN_OVERLAID))
        peg.data = &memory[2];
    if (liberties & PLAN_STRIDED) {
        pin.data = &memory[1];
        pin.stride[0] = -pin.stride[0];
    }
    kernel_status status = kernel_bind_array(kernel, "pin", pin);
    return status ? status : kernel_bind_array(kernel, "peg", peg);
}

static kernel_status bind_local(const launch *drawn, const plan_store *store,
                                kernel_instance *kernel) {
    int64_t extent[KERNEL_MAX_RANK];
    int rank = store->parameter.type.rank;
    plan_measure(&store->shape, rank, drawn->range.group, drawn->n, extent);
    return kernel_bind_local(kernel, store->parameter.name, rank, extent);
}

kernel_status launch_bind(const launch *drawn, kernel_instance *kernel) {
    const plan_signature *signature = drawn->signature;
    kernel_status status = kernel_bind_int(kernel, "n", drawn->n);
    if (signature->bundled && !status)
        status = bind_pins(signature->liberties, kernel);
    for (int i = 0; i < signature->scalar_count && !status; i++)
        status = bind_scalar(kernel, &signature->scalars[i], drawn->scalars[i]);
    for (int i = 0; i < signature->store_count && !status; i++)
        if (signature->stores[i].at_launch)
            status = bind_local(drawn, &signature->stores[i], kernel);
    for (int i = 0; i < signature->array_count && !status; i++) {
        const launch_stretch *stretch = &drawn->stretches[i];
        if (stretch->size)
            memcpy(stretch->bytes, stretch->initial, stretch->size);
        kernel_view view = drawn->views[i];
        view.read_only = drawn->read_only && !is_written(kernel, signature->arrays[i].name);
        status = kernel_bind_array(kernel, signature->arrays[i].name, view);
    }
    return status;
}

static void describe_list(FILE *out, const char *name, const int64_t *values, int count) {
    fprintf(out, " %s ", name);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", values[i]);
}

void launch_describe(const launch *drawn, FILE *out) {
    const plan_signature *signature = drawn->signature;
    fprintf(out, "# k%" PRIu64 ":", drawn->kernel->seed);
    describe_list(out, "range", drawn->range.size, drawn->range.axes);
    describe_list(out, "offset", drawn->range.offset, drawn->range.axes);
    describe_list(out, "group", drawn->range.group, drawn->range.axes);
    fprintf(out, " passes %" PRId64 " n=%" PRId64, drawn->passes, drawn->n);
    for (int i = 0; i < signature->scalar_count; i++)
        fprintf(out, " %s=0x%" PRIx64, signature->scalars[i].name, drawn->scalars[i]);
    for (int i = 0; i < signature->array_count; i++) {
        const kernel_view *view = &drawn->views[i];
        const launch_stretch *stretch = &drawn->stretches[drawn->home[i]];
        fprintf(out, "\n#   %s:", signature->arrays[i].name);
        describe_list(out, "extents", view->extent, view->rank);
        describe_list(out, "strides", view->stride, view->rank);
        fprintf(out, " at byte %td of the %zu of stretch %d",
                (uint8_t *)view->data - stretch->bytes, stretch->size, drawn->home[i]);
    }
    fputc('\n', out);
}
