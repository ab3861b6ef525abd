/* The shapes of work-groups and of slices. */
#include "scheduler/opencl/slicer.h"

#include "support/integer.h"

/* Within these, drivers that count items in 32 bits, or groups in 16 along the later axes, cope. */
enum { MOST_ITEMS = 1 << 30, MOST_ROWS = 65535 };

/* Padding up to this many items costs less than compiling for another shape. */
enum { HARMLESS_PADDING = 1 << 16 };

/* The shapes are few, since some drivers compile the kernel again for each. */
enum { LINE, SQUARE };
static const size_t shapes[][KERNEL_MAX_AXES] = {
    [LINE] = {256, 1, 1}, [SQUARE] = {16, 16, 1}, {1, 256, 1}, {4, 4, 16}, {1, 1, 256},
};

static size_t volume(const size_t *shape) {
    return shape[0] * shape[1] * shape[2];
}

static slicer slicer_of(const portion *part) {
    slicer s = {.pass = part->first_pass};
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        s.offset[axis] = part->box.begin[axis];
        s.size[axis] = part->box.end[axis] - part->box.begin[axis];
    }
    return s;
}

static void count_groups(slicer *s) {
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        s->groups[axis] = (s->size[axis] - 1) / (int64_t)s->local[axis] + 1;
}

static void set_shape(slicer *s, const size_t *shape, size_t largest, const size_t *widest) {
    /* Grows from one item, along each axis in turn, as far as the shape and the limits allow. */
    size_t *local = s->local;
    local[0] = local[1] = local[2] = 1;
    for (size_t side = 2; side <= volume(shape); side *= 2)
        for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
            if (side <= shape[axis] && side <= widest[axis] && 2 * volume(local) <= largest)
                local[axis] *= 2;
    count_groups(s);
}

static double padded_items(const slicer *s) {
    return (double)s->groups[0] * (double)s->groups[1] * (double)s->groups[2] *
           (double)volume(s->local);
}

slicer slicer_start(const portion *part, size_t largest, const size_t *widest) {
    slicer best = slicer_of(part);
    bool is_plane = best.size[1] >= (int64_t)shapes[SQUARE][1];
    set_shape(&best, shapes[is_plane ? SQUARE : LINE], largest, widest);
    for (size_t i = 0; i < COUNT_OF(shapes) && padded_items(&best) > HARMLESS_PADDING; i++) {
        slicer other = best;
        set_shape(&other, shapes[i], largest, widest);
        if (1.5 * padded_items(&other) < padded_items(&best))
            best = other;
    }
    return best;
}

slicer slicer_start_flat(const portion *part, const uint64_t *words, size_t device_group) {
    slicer s = slicer_of(part);
    s.flat = device_group;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        s.local[axis] = words[VM_WORD_GROUP + axis];
        s.offset[axis] =
            (s.offset[axis] - (int64_t)words[VM_WORD_OFFSET + axis]) / (int64_t)s.local[axis];
    }
    count_groups(&s);
    return s;
}

device_slice slicer_next(slicer *s, int64_t groups) {
    device_slice slice = {.groups = 1, .item_count = 1, .pass = s->pass};
    groups = least(groups, MOST_ITEMS / (int64_t)volume(s->local));
    /* A slice has several rows only if they are whole, and likewise for planes. */
    bool whole = true, carry = true;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        int64_t local = (int64_t)s->local[axis], first = s->next[axis];
        int64_t room = whole ? groups / slice.groups : 1;
        int64_t taken = least(s->groups[axis] - first, axis ? least(room, MOST_ROWS) : room);
        int64_t items = least(taken * local, s->size[axis] - first * local);
        slice.begin[axis] = s->offset[axis] + (s->flat ? first : first * local);
        slice.count[axis] = s->flat ? taken : items;
        slice.local[axis] = !s->flat ? s->local[axis] : axis ? 1 : s->flat;
        slice.global[axis] = taken * slice.local[axis];
        slice.groups *= taken;
        slice.item_count *= items;
        whole &= taken == s->groups[axis];
        if (carry)
            s->next[axis] = (first + taken) % s->groups[axis];
        carry &= s->next[axis] == 0;
    }
    s->pass += carry;
    return slice;
}
