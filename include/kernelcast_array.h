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
 * of it: a slice, a transpose, a field, another type. Such a view is for kernel_bind_array,
 * kernel_copy and kernel_visit. Never read or write through its pointer, since the elements may be
 * elsewhere. Threads may share an array. */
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

/* ---- Visits: other libraries work on arrays where they are ---- */

#define KERNEL_MAX_VISITED 8 /* views in one visit */

/* What a visitor has done to the views that it writes, which decides what a failure loses. */
typedef enum kernel_effect {
    KERNEL_CHANGED,     /* anything */
    KERNEL_OVERWRITTEN, /* wrote without reading them, so that starting again does no harm */
    KERNEL_UNTOUCHED,   /* nothing */
} kernel_effect;

/* Where a visit takes place. View i keeps its strides, and its element [0, 0, ...] is offset[i]
 * bytes into memory[i]. None of it is valid after the visitor has returned. */
typedef struct kernel_site {
    char unit[16];                     /* "cpu" or "opencl:N" */
    void *queue;                       /* the device's cl_command_queue; NULL on the host */
    void *memory[KERNEL_MAX_VISITED];  /* on a device a cl_mem, or NULL for an empty view */
    size_t offset[KERNEL_MAX_VISITED]; /* 0 on the host, where `memory` is the address */

    /* For the visitor to set: */
    kernel_effect effect;
    void *event; /* its last command's cl_event, if Kernelcast is to check and release that */
} kernel_site;

/* Gives NULL, or else why it failed. It need not wait for the commands that it has queued. On a
 * device it has that device to itself and must not call Kernelcast, and any change that it makes to
 * signal handlers, as compilers do, is undone. */
typedef const char *(*kernel_visitor)(void *user, kernel_site *site);

/* Waits for queued work that conflicts with the views, brings them to the first of `units`, and
 * calls the visitor on this thread. It may write the views that are not read_only. All is done on
 * return. "auto" is the home of the arrays, or else a device that has one now, and then the host.
 * Borrowed memory is copied to a device, and back only on success; a device declines borrowed
 * views that overlap, unless both are only read.
 *
 * After a failure the next unit is tried, if the views can be had as they were; past the last, the
 * status is KERNEL_ERROR_UNIT. If they cannot, it is KERNEL_ERROR_LOST on a device, and
 * KERNEL_ERROR_HOST on the host, where they stay as the visitor left them. */
KERNEL_API kernel_status kernel_visit(const char *units, const kernel_view *views, int count,
                                      kernel_visitor visitor, void *user);

#ifdef __cplusplus
}
#endif

#endif
