/* Arrays that Kernelcast owns. Each lives on a unit, and moves only when something else needs it.
 *
 *     kernel_array *x = kernel_array_create("opencl", KERNEL_F32, 1, &n);
 *     kernel_copy(kernel_array_view(x), kernel_view_1d(KERNEL_F32, data, n));
 *     kernel_bind_array(step, "x", kernel_array_view(x));
 *     for (int i = 0; i < 1000; i++)
 *         kernel_execute(step, kernel_range_1d(n));
 *     kernel_copy(kernel_view_1d(KERNEL_F32, data, n), kernel_array_view(x));
 *     kernel_array_free(x);
 *
 * An array has addresses of its own in the host's address space, and any view within them is a view
 * of it: a slice, a transpose, a field, another type. Such a view is for kernel_bind_array and
 * kernel_copy. Never read or write through its pointer, since the elements may be elsewhere.
 * Threads may share an array. */
#ifndef KERNELCAST_ARRAY_H
#define KERNELCAST_ARRAY_H

#include "kernelcast.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kernel_array kernel_array;

/* A dense array of zeros. Its home is the first of `units` that has room: a device, "cpu" for any
 * unit of the host, or "auto", which leaves it wherever launches are quickest. NULL stands for the
 * default unit. A launch under "auto" goes to the home of its arrays. */
KERNEL_API kernel_array *kernel_array_create(const char *units, kernel_type type, int rank,
                                             const int64_t *extent);

/* Work that is queued on the array keeps it alive until it is done. NULL is allowed. */
KERNEL_API void kernel_array_free(kernel_array *array);

/* The whole array, in C order. */
KERNEL_API kernel_view kernel_array_view(const kernel_array *array);

typedef struct kernel_array_info {
    char home[16];  /* "cpu", "opencl:N" or "auto" */
    char place[16]; /* where its elements are now: "cpu", or "opencl:N" if they are there at all */
} kernel_array_info;

KERNEL_API kernel_array_info kernel_array_describe(const kernel_array *array);

/* Copies elements between any two views, of arrays or of borrowed memory, that have one type and
 * the same extents. They may overlap, and a stride of zero in `from` repeats an element. Only those
 * elements cross to or from a device, and an array stays where it is.
 *
 * If a device fails while it has an array's only copy, using that array gives KERNEL_ERROR_LOST,
 * until a copy replaces all of it. */
KERNEL_API kernel_status kernel_copy(kernel_view to, kernel_view from);

/* Each changes a view, of an array or not, into a view of its elements, or fails and leaves it.
 * A slice has the elements start, start + step, ... short of stop, and the step may be negative. A
 * pick drops its dimension; the pick of a view of rank 1 has rank 1 and extent 1. After a
 * permutation, dimension d is the one that was order[d]. */
KERNEL_API kernel_status kernel_view_slice(kernel_view *view, int dimension, int64_t start,
                                           int64_t stop, int64_t step);
KERNEL_API kernel_status kernel_view_pick(kernel_view *view, int dimension, int64_t index);
KERNEL_API kernel_status kernel_view_permute(kernel_view *view, const int *order);

/* Gives a view these extents, by NumPy's rule for broadcasting. */
KERNEL_API kernel_status kernel_view_broadcast(kernel_view *view, int rank, const int64_t *extent);

#ifdef __cplusplus
}
#endif

#endif
