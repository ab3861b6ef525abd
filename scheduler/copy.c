/* kernel_copy. A run of bytes is one transfer. Any other copy is a kernel, which runs where the
 * elements are; but a device is spared its build when the host can gather or scatter instead. */
#include "kernelcast_array.h"

#include "fallback/parallel.h"
#include "scheduler/copy.h"
#include "scheduler/footprint.h"
#include "scheduler/lease.h"
#include "scheduler/streams.h"
#include "scheduler/strided.h"
#include "scheduler/units.h"
#include "scheduler/views.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct side {
    kernel_view view;
    block *block;  /* NULL if it is always on the host */
    device *place; /* where it is */
} side;

static kernel_status copy(side to, side from);

/* ---- Simplifying ---- */

static void reverse(kernel_view *view, int d) {
    view->data = (char *)view->data + (view->extent[d] - 1) * view->stride[d];
    view->stride[d] = -view->stride[d];
}

static void append_dimension(kernel_view *view, const kernel_view *source, int d) {
    view->extent[view->rank] = source->extent[d];
    view->stride[view->rank++] = source->stride[d];
}

static bool continues(const kernel_view *view, const kernel_view *source, int d) {
    return view->rank && view->stride[view->rank - 1] == source->extent[d] * source->stride[d];
}

/* Rearranges both views alike, so that the first runs forwards in C order, and joins the dimensions
 * that are one run in both. */
static void simplify(kernel_view *first, kernel_view *second) {
    int order[KERNEL_MAX_RANK], count = 0;
    for (int d = 0; d < first->rank; d++) {
        if (first->extent[d] == 1)
            continue;
        if (first->stride[d] < 0)
            reverse(first, d), reverse(second, d);
        int at = count++;
        for (; at > 0 && first->stride[order[at - 1]] < first->stride[d]; at--)
            order[at] = order[at - 1];
        order[at] = d;
    }
    kernel_view one = *first, other = *second;
    *first = kernel_view_1d(one.type, one.data, 1);
    *second = kernel_view_1d(other.type, other.data, 1);
    first->rank = second->rank = !count;
    for (int i = 0; i < count; i++) {
        int64_t outer = 1;
        if (continues(first, &one, order[i]) && continues(second, &other, order[i]))
            outer = first->extent[--first->rank], second->rank--;
        append_dimension(first, &one, order[i]);
        append_dimension(second, &other, order[i]);
        second->extent[second->rank - 1] = first->extent[first->rank - 1] *= outer;
    }
}

/* The view's size in bytes if it is dense in C order, and otherwise 0. */
static size_t dense_size(const kernel_view *view) {
    int64_t size = (int64_t)kernel_type_size(view->type);
    for (int d = view->rank; d-- > 0; size *= view->extent[d])
        if (view->stride[d] != size)
            return 0;
    return (size_t)size;
}

/* ---- The three ways ---- */

static device_address address_of(const lease *l, const side *s) {
    if (!s->place)
        return (device_address){.host = s->view.data};
    const holding *h = lease_find(l, &s->view);
    return (device_address){.memory = &h->memory,
                            .offset = (size_t)((char *)s->view.data - h->block->base)};
}

/* `to` is dense, and so is `from`, unless it is one element on the host. */
static kernel_status transfer(const side *to, const side *from) {
    size_t size = dense_size(&to->view);
    lease l;
    lease_open(&l, NULL, NULL);
    kernel_status status = lease_add(&l, &to->view, false, true);
    if (!status)
        status = lease_add(&l, &from->view, true, false);
    if (!status)
        status = lease_begin(&l, to->place ? to->place : from->place);
    if (!status) {
        if (!l.place)
            parallel_copy(to->view.data, from->view.data, size);
        else if (dense_size(&from->view))
            status = device_transfer(address_of(&l, to), address_of(&l, from), size);
        else
            status = device_fill(address_of(&l, to), size, from->view.data,
                                 kernel_type_size(to->view.type));
        lease_end(&l, status ? LEASE_REPEATABLE : LEASE_DONE);
        if (status && from->place && block_place(from->block, false))
            status = lease_unreadable(from->place);
    }
    lease_close(&l);
    return status;
}

static kernel_status copy_by_way_of_host(const side *to, const side *from) {
    side between = {.view = kernel_view_nd(to->view.type, NULL, to->view.rank, to->view.extent)};
    between.view.data = malloc((size_t)(between.view.extent[0] * between.view.stride[0]));
    if (!between.view.data)
        return error_out_of_memory();
    kernel_status status = copy(between, *from);
    if (!status)
        status = copy(*to, between);
    free(between.view.data);
    return status;
}

static kernel_status copy(side to, side from) {
    const side *remote = from.place && !to.place ? &from : &to;
    simplify(remote == &to ? &to.view : &from.view, remote == &to ? &from.view : &to.view);
    footprint target = footprint_of(&to.view), source = footprint_of(&from.view);
    if (footprints_may_meet(&target, &source) || (to.block && from.block && to.place != from.place))
        return copy_by_way_of_host(&to, &from);
    bool fills = to.place && !from.place && !source.rank;
    if (dense_size(&to.view) && (dense_size(&from.view) || fills))
        return transfer(&to, &from);
    if (!to.place != !from.place && dense_size(&remote->view))
        return copy_by_way_of_host(&to, &from);
    return strided_copy(to.view, from.view, unit_at(remote->place));
}

/* ---- Checking ---- */

static kernel_status check_side(const kernel_view *view, const char *name) {
    if (view_check(view))
        return error_set(KERNEL_ERROR_ARGUMENT, "in the %s of a copy, %s", name,
                         kernel_last_error()->message);
    return KERNEL_OK;
}

kernel_status copy_check(const kernel_view *to, const kernel_view *from) {
    if (check_side(to, "target") || check_side(from, "source"))
        return KERNEL_ERROR_ARGUMENT;
    if (to->type != from->type || to->rank != from->rank ||
        memcmp(to->extent, from->extent, (size_t)to->rank * sizeof *to->extent) != 0)
        return error_set(KERNEL_ERROR_ARGUMENT,
                         "a copy needs one type and shape, but its target is %s of %s and its "
                         "source is %s of %s",
                         view_shape_of(to->rank, to->extent).text, kernel_type_name(to->type),
                         view_shape_of(from->rank, from->extent).text,
                         kernel_type_name(from->type));
    if (to->read_only)
        return error_set(KERNEL_ERROR_ARGUMENT, "the target of a copy is read-only");
    for (int d = 0; d < to->rank; d++)
        if (to->extent[d] > 1 && !to->stride[d] && footprint_of(to).size)
            return error_set(KERNEL_ERROR_ARGUMENT,
                             "the target of a copy repeats its elements along dimension %d", d);
    return KERNEL_OK;
}

static side side_of(const lease *l, kernel_view view, bool writing) {
    const holding *h = lease_find(l, &view);
    return (side){view, h ? h->block : NULL, h ? block_place(h->block, writing) : NULL};
}

/* A source that is in two places is read where the target is, or else on the host. */
static side source_for(const lease *l, kernel_view view, const side *to) {
    side on_device = side_of(l, view, true);
    return to->place && on_device.place == to->place ? on_device : side_of(l, view, false);
}

static bool is_same(const kernel_view *a, const kernel_view *b) {
    return a->data == b->data &&
           memcmp(a->stride, b->stride, (size_t)a->rank * sizeof *a->stride) == 0;
}

static bool covers(const side *s) {
    footprint f = footprint_of(&s->view);
    return s->block && f.nested && footprint_packed_size(&f) == s->block->size;
}

/* Whether a copy that failed so has no more need of what its target held, nor of its device. */
static bool can_replace(const side *to, const side *from, kernel_status failure) {
    if (!covers(to) || to->block == from->block)
        return false;
    bool has_source =
        from->place ? failure == KERNEL_ERROR_UNIT : !from->block || !block_is_lost(from->block);
    return block_is_lost(to->block) || (block_place(to->block, false) && has_source);
}

/* A target whose device fails is written on the host, if that has it or all of it is replaced. */
static kernel_status copy_held(const lease *l, kernel_view target, kernel_view source) {
    side to = side_of(l, target, true);
    kernel_status status = copy(to, source_for(l, source, &to));
    if (!status || !to.block)
        return status;
    side from = side_of(l, source, false);
    bool replaces = can_replace(&to, &from, status);
    if (replaces)
        block_abandon(to.block, true);
    else if (!to.place || block_place(to.block, false))
        return status;
    status = copy((side){target, to.block, NULL}, from);
    if (status && replaces)
        block_abandon(to.block, false);
    return status;
}

kernel_status kernel_copy(kernel_view to, kernel_view from) {
    if (copy_check(&to, &from))
        return KERNEL_ERROR_ARGUMENT;
    kernel_status status = streams_before_copy(&to, &from);
    if (status || !footprint_of(&to).size || is_same(&to, &from))
        return status;
    lease l;
    lease_open(&l, NULL, NULL);
    status = lease_add(&l, &to, false, true);
    if (!status)
        status = lease_add(&l, &from, true, false);
    if (!status)
        status = copy_held(&l, to, from);
    lease_close(&l);
    return status;
}
