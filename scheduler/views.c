/* Checking views, and making views of their elements. */
#include "scheduler/views.h"

#include "kernelcast_array.h"
#include "support/error.h"
#include "vm/view.h"

#include <inttypes.h>
#include <string.h>

#define REFUSE(...) error_set(KERNEL_ERROR_ARGUMENT, __VA_ARGS__)

static kernel_status check_rank(int rank) {
    if (rank < 1 || rank > KERNEL_MAX_RANK)
        return REFUSE("the view's rank, %d, is not from 1 to %d", rank, KERNEL_MAX_RANK);
    return KERNEL_OK;
}

kernel_status view_check(const kernel_view *view) {
    if (!view)
        return REFUSE("the view is NULL");
    if (!kernel_type_name(view->type))
        return REFUSE("the view's type, %d, is not a kernel_type", view->type);
    if (check_rank(view->rank))
        return KERNEL_ERROR_ARGUMENT;
    bool empty = false;
    for (int d = 0; d < view->rank; d++) {
        if (view->extent[d] < 0)
            return REFUSE("the view's extent %d is negative: %" PRId64, d, view->extent[d]);
        empty |= view->extent[d] == 0;
    }
    if (!view->data && !empty)
        return REFUSE("the view's data is NULL");
    if (!vm_view_span(view, &(vm_span){0}))
        return REFUSE("the view's extents and strides overflow the address space");
    return KERNEL_OK;
}

view_shape view_shape_of(int rank, const int64_t *extent) {
    view_shape shape = {""};
    for (int d = 0; d < rank; d++)
        text_append(shape.text, sizeof shape.text, "%s%" PRId64, d ? " x " : "", extent[d]);
    return shape;
}

static kernel_status check_dimension(const kernel_view *view, int dimension) {
    if (view_check(view))
        return KERNEL_ERROR_ARGUMENT;
    if (dimension < 0 || dimension >= view->rank)
        return REFUSE("a view of rank %d has no dimension %d", view->rank, dimension);
    return KERNEL_OK;
}

/* An empty view's strides are unchecked, so its pointer stays as it is. */
static void narrow(kernel_view *view, int dimension, int64_t start, int64_t count, int64_t step) {
    view->extent[dimension] = count;
    for (int d = 0; d < view->rank; d++)
        if (!view->extent[d])
            return;
    view->data = (char *)view->data + start * view->stride[dimension];
    view->stride[dimension] *= count > 1 ? step : 1;
}

kernel_status kernel_view_slice(kernel_view *view, int dimension, int64_t start, int64_t stop,
                                int64_t step) {
    if (check_dimension(view, dimension))
        return KERNEL_ERROR_ARGUMENT;
    if (!step)
        return REFUSE("a slice's step cannot be 0");
    int64_t extent = view->extent[dimension], low = -(step < 0), high = extent + low;
    if (start < low || start > high || stop < low || stop > high)
        return REFUSE("the slice from %" PRId64 " to %" PRId64
                      " is out of bounds for dimension %d, "
                      "where both must be from %" PRId64 " to %" PRId64,
                      start, stop, dimension, low, high);
    bool empty = step > 0 ? stop <= start : stop >= start;
    narrow(view, dimension, start, empty ? 0 : (stop - start - (step > 0 ? 1 : -1)) / step + 1,
           step);
    return KERNEL_OK;
}

kernel_status kernel_view_pick(kernel_view *view, int dimension, int64_t index) {
    if (check_dimension(view, dimension))
        return KERNEL_ERROR_ARGUMENT;
    if (index < 0 || index >= view->extent[dimension])
        return REFUSE("index %" PRId64 " is out of bounds for dimension %d with extent %" PRId64,
                      index, dimension, view->extent[dimension]);
    narrow(view, dimension, index, 1, 1);
    for (int d = dimension + 1; d < view->rank; d++) {
        view->extent[d - 1] = view->extent[d];
        view->stride[d - 1] = view->stride[d];
    }
    view->rank -= view->rank > 1;
    return KERNEL_OK;
}

kernel_status kernel_view_permute(kernel_view *view, const int *order) {
    if (view_check(view))
        return KERNEL_ERROR_ARGUMENT;
    kernel_view permuted = *view;
    bool taken[KERNEL_MAX_RANK] = {0};
    for (int d = 0; d < view->rank; d++) {
        if (!order || order[d] < 0 || order[d] >= view->rank || taken[order[d]])
            return REFUSE("the order must name each dimension from 0 to %d once", view->rank - 1);
        taken[order[d]] = true;
        permuted.extent[d] = view->extent[order[d]];
        permuted.stride[d] = view->stride[order[d]];
    }
    *view = permuted;
    return KERNEL_OK;
}

kernel_status kernel_view_broadcast(kernel_view *view, int rank, const int64_t *extent) {
    if (view_check(view) || check_rank(rank))
        return KERNEL_ERROR_ARGUMENT;
    if (!extent)
        return REFUSE("the extents are NULL");
    kernel_view wide = {view->data, view->type, rank, .read_only = view->read_only};
    memcpy(wide.extent, extent, (size_t)rank * sizeof *extent);
    for (int from = 0, to = rank - view->rank; from < view->rank; from++, to++) {
        if (to >= 0 && view->extent[from] == extent[to])
            wide.stride[to] = view->stride[from];
        else if (view->extent[from] != 1)
            return REFUSE("a view of %s does not broadcast to %s",
                          view_shape_of(view->rank, view->extent).text,
                          view_shape_of(rank, extent).text);
    }
    if (view_check(&wide))
        return KERNEL_ERROR_ARGUMENT;
    *view = wide;
    return KERNEL_OK;
}
