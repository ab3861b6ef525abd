/* Reducing views to footprints. Binding has checked that a view's span fits the address space, so
 * no sum here overflows. */
#include "scheduler/footprint.h"

#include <stdlib.h>
#include <string.h>

static void insert_dimension(footprint *f, size_t extent, size_t stride) {
    int d = f->rank++;
    for (; d > 0 && f->stride[d - 1] > stride; d--) {
        f->extent[d] = f->extent[d - 1];
        f->stride[d] = f->stride[d - 1];
    }
    f->extent[d] = extent;
    f->stride[d] = stride;
}

/* Appends a dimension, or lengthens the last one if the new one only continues or overlaps it. */
static void extend(footprint *f, size_t extent, size_t stride) {
    int last = f->rank - 1;
    if (last >= 0 && stride % f->stride[last] == 0 && stride / f->stride[last] <= f->extent[last]) {
        f->repeats |= stride / f->stride[last] < f->extent[last];
        f->extent[last] += (extent - 1) * (stride / f->stride[last]);
    } else {
        insert_dimension(f, extent, stride);
    }
}

footprint footprint_of(const kernel_view *view) {
    footprint f = {.nested = true}, sorted = {0};
    if (!vm_view_span(view, &f.span) || f.span.begin == f.span.end)
        return f;
    f.first = (char *)view->data - ((uintptr_t)view->data - f.span.begin);
    f.size = kernel_type_size(view->type);
    for (int d = 0; d < view->rank; d++) {
        f.repeats |= view->extent[d] > 1 && view->stride[d] == 0;
        if (view->extent[d] > 1 && view->stride[d] != 0)
            insert_dimension(&sorted, view->extent[d], llabs(view->stride[d]));
    }
    for (int d = 0; d < sorted.rank; d++)
        extend(&f, sorted.extent[d], sorted.stride[d]);
    size_t reach = f.size;
    for (int d = 0; d < f.rank; d++) {
        f.nested &= f.stride[d] >= reach;
        reach += (f.extent[d] - 1) * f.stride[d];
    }
    f.repeats |= !f.nested;
    return f;
}

bool footprints_equal(const footprint *a, const footprint *b) {
    return a->first == b->first && a->size == b->size &&
           memcmp(a->extent, b->extent, sizeof a->extent) == 0 &&
           memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

static size_t common_divisor(size_t a, size_t b) {
    while (b) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A footprint as clumps: its first `inner` dimensions make one, which the others repeat. */
typedef struct clumps {
    size_t size, period;
} clumps;

static clumps clumps_of(const footprint *f, int inner) {
    clumps c = {f->size, 0};
    for (int d = 0; d < f->rank; d++) {
        if (d < inner)
            c.size += (f->extent[d] - 1) * f->stride[d];
        else
            c.period = common_divisor(c.period, f->stride[d]);
    }
    return c;
}

/* Two fields of a record, or two columns of a matrix, keep to their own parts of a period. */
bool footprints_may_meet(const footprint *a, const footprint *b) {
    if (!vm_spans_overlap(a->span, b->span))
        return false;
    for (int i = 0; i <= a->rank; i++) {
        for (int k = 0; k <= b->rank; k++) {
            clumps one = clumps_of(a, i), other = clumps_of(b, k);
            size_t period = common_divisor(one.period, other.period);
            size_t phase =
                period ? (b->span.begin % period + period - a->span.begin % period) % period : 0;
            if (phase >= one.size && phase + other.size <= period)
                return false;
        }
    }
    return true;
}

size_t footprint_packed_offset(const footprint *f, size_t offset) {
    size_t index = 0;
    for (int d = f->rank - 1; d >= 0; d--) {
        index = index * f->extent[d] + offset / f->stride[d];
        offset %= f->stride[d];
    }
    return index * f->size;
}

size_t footprint_packed_size(const footprint *f) {
    size_t size = f->size;
    for (int d = 0; d < f->rank; d++)
        size *= f->extent[d];
    return size;
}
