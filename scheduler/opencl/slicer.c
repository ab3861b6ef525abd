/* The shapes of work-groups and of slices. */
#include "scheduler/opencl/slicer.h"

#include "support/integer.h"
#include "translator/teams.h"

/* Within these, drivers that count items in 32 bits, or groups in 16 along the later axes, cope. */
enum { MOST_ITEMS = 1 << 30, MOST_ROWS = 65535 };

/* Padding up to this many items costs less than compiling for another shape. */
enum { HARMLESS_PADDING = 1 << 16 };

/* Spans that are longer than a tile are made of whole ones, and so of whole vectors. */
enum { SERIAL_TILE = 64, LONGEST_SPAN = 1 << 14 };

/* The shapes are few, since some drivers compile the kernel again for each. A plane's is as wide as
 * a warp, and as tall as a column of floats that fills one transfer. */
enum { LINE, PLANE, PATCH };
static const size_t shapes[][KERNEL_MAX_AXES] = {
    [LINE] = {256, 1, 1}, [PLANE] = {32, 8, 1}, [PATCH] = {8, 32, 1}, {4, 64, 1},
    {1, 256, 1},          {4, 4, 16},           {1, 1, 256},
};

static size_t volume(const size_t *shape) {
    return shape[0] * shape[1] * shape[2];
}

static int64_t covering(int64_t items, int64_t each) {
    return (items - 1) / each + 1;
}

static slicer slicer_of(const portion *part, const opencl_interface *interface) {
    slicer s = {.local = {1, 1, 1},
                .bundle = interface->bundle,
                .bundle_rows = interface->bundle_rows,
                .pass = part->first_pass};
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        s.offset[axis] = part->box.begin[interface->axes[axis]];
        s.size[axis] = part->box.end[interface->axes[axis]] - s.offset[axis];
    }
    return s;
}

static void set_tile(slicer *s, size_t x, size_t y, size_t z) {
    s->tile[0] = x, s->tile[1] = y, s->tile[2] = z;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        s->groups[axis] = covering(s->size[axis], (int64_t)s->tile[axis]);
}

static void set_shape(slicer *s, const size_t *shape, size_t largest, const size_t *widest) {
    /* Grows from one item, along each axis in turn, as far as the shape and the limits allow. */
    size_t *local = s->local;
    local[0] = local[1] = local[2] = 1;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        while (2 * local[axis] <= shape[axis] && 2 * local[axis] <= widest[axis] &&
               2 * volume(local) <= largest)
            local[axis] *= 2;
    set_tile(s, local[0] * s->bundle, local[1] * s->bundle_rows, local[2]);
}

static double padded_items(const slicer *s) {
    return (double)s->groups[0] * (double)s->groups[1] * (double)s->groups[2] *
           (double)volume(s->tile);
}

slicer slicer_start(const portion *part, const opencl_interface *interface, size_t largest,
                    const size_t *widest) {
    slicer best = slicer_of(part, interface);
    bool is_plane = best.size[1] >= (int64_t)shapes[PLANE][1];
    bool is_patch = interface->compact && best.size[1] >= (int64_t)shapes[PATCH][1];
    set_shape(&best, shapes[is_patch ? PATCH : is_plane ? PLANE : LINE], largest, widest);
    size_t choices =
        best.bundle > 1 ? PLANE + 1 : COUNT_OF(shapes); /* a bundle needs whole warps */
    for (size_t i = 0; i < choices && padded_items(&best) > HARMLESS_PADDING; i++) {
        slicer other = best;
        set_shape(&other, shapes[i], largest, widest);
        if (1.5 * padded_items(&other) < padded_items(&best))
            best = other;
    }
    return best;
}

slicer slicer_start_teams(const portion *part, const opencl_interface *interface, size_t group) {
    slicer s = slicer_of(part, interface);
    s.local[0] = group;
    set_tile(&s, group / IR_TEAM, 1, 1);
    return s;
}

slicer slicer_start_serial(const portion *part, const opencl_interface *interface, int64_t spans,
                           int64_t shortest_span) {
    slicer s = slicer_of(part, interface);
    s.spans = spans;
    s.shortest_span = shortest_span;
    set_tile(&s, SERIAL_TILE, 1, 1);
    return s;
}

slicer slicer_start_flat(const portion *part, const opencl_interface *interface,
                         const uint64_t *words, size_t device_group) {
    slicer s = slicer_of(part, interface);
    const uint64_t *group = &words[VM_WORD_GROUP];
    s.cooperates = true;
    s.local[0] = device_group;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        s.offset[axis] =
            (s.offset[axis] - (int64_t)words[VM_WORD_OFFSET + axis]) / (int64_t)group[axis];
    set_tile(&s, group[0], group[1], group[2]);
    return s;
}

/* Where work-items run several items each, fits their number along x to the slice. */
static void share_rows(const slicer *s, device_slice *slice) {
    int64_t length = slice->count[0], local = (int64_t)s->local[0];
    if (s->spans) {
        int64_t span =
            least(greatest(slice->item_count / s->spans, s->shortest_span), LONGEST_SPAN);
        slice->span = span - span % (span < SERIAL_TILE ? 1 : SERIAL_TILE);
        slice->global[0] = covering(length, slice->span);
    } else if (s->bundle > 1) {
        int64_t warps = covering(length, (int64_t)s->bundle * OPENCL_BUNDLE_STEP);
        slice->global[0] = covering(warps * OPENCL_BUNDLE_STEP, local) * local;
    }
}

device_slice slicer_next(slicer *s, int64_t groups) {
    device_slice slice = {.groups = 1, .item_count = 1, .pass = s->pass};
    groups =
        least(groups, MOST_ITEMS / greatest((int64_t)volume(s->tile), (int64_t)volume(s->local)));
    /* A slice has several rows only if they are whole, and likewise for planes. */
    bool whole = true, carry = true;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        int64_t tile = (int64_t)s->tile[axis], first = s->next[axis];
        int64_t room = whole ? groups / slice.groups : 1;
        int64_t taken = least(s->groups[axis] - first, axis ? least(room, MOST_ROWS) : room);
        int64_t items = least(taken * tile, s->size[axis] - first * tile);
        slice.begin[axis] = s->offset[axis] + (s->cooperates ? first : first * tile);
        slice.count[axis] = s->cooperates ? taken : items;
        slice.local[axis] = s->local[axis];
        slice.global[axis] = taken * slice.local[axis];
        slice.groups *= taken;
        slice.item_count *= items;
        whole &= taken == s->groups[axis];
        if (carry)
            s->next[axis] = (first + taken) % s->groups[axis];
        carry &= s->next[axis] == 0;
    }
    s->pass += carry;
    share_rows(s, &slice);
    return slice;
}
