/* Making and measuring views and ranges. */
#include "vm/view.h"

kernel_view kernel_view_nd(kernel_type type, void *data, int rank, const int64_t *extent) {
    kernel_view view = {.data = data, .type = type, .rank = rank};
    if (rank > KERNEL_MAX_RANK)
        return view; /* which binding refuses */
    uint64_t stride = kernel_type_size(type);
    for (int d = rank - 1; d >= 0; d--) {
        view.extent[d] = extent[d];
        view.stride[d] = (int64_t)stride;
        stride *= (uint64_t)extent[d];
    }
    return view;
}

kernel_view kernel_view_1d(kernel_type type, void *data, int64_t length) {
    return kernel_view_nd(type, data, 1, &length);
}

kernel_view kernel_view_2d(kernel_type type, void *data, int64_t rows, int64_t columns) {
    return kernel_view_nd(type, data, 2, (int64_t[]){rows, columns});
}

kernel_range kernel_range_1d(int64_t x) {
    return (kernel_range){.axes = 1, .size = {x, 1, 1}};
}

kernel_range kernel_range_2d(int64_t x, int64_t y) {
    return (kernel_range){.axes = 2, .size = {x, y, 1}};
}

kernel_range kernel_range_3d(int64_t x, int64_t y, int64_t z) {
    return (kernel_range){.axes = 3, .size = {x, y, z}};
}

bool vm_view_span(const kernel_view *view, vm_span *span) {
    *span = (vm_span){0};
    for (int d = 0; d < view->rank; d++)
        if (view->extent[d] == 0)
            return true;
    span->begin = span->end = (uintptr_t)view->data;
    for (int d = 0; d < view->rank; d++) {
        int64_t reach;
        if (__builtin_mul_overflow(view->extent[d] - 1, view->stride[d], &reach))
            return false;
        uintptr_t *side = reach < 0 ? &span->begin : &span->end;
        if (__builtin_add_overflow(*side, reach, side))
            return false;
    }
    return !__builtin_add_overflow(span->end, kernel_type_size(view->type), &span->end) &&
           span->end <= INTPTR_MAX;
}
