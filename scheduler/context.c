/* Contexts. A fill is an ordinary launch, of one of context_kernels.c, on the context's units. */
#include "kernelcast_context.h"

#include "scheduler/context_kernels.h"
#include "scheduler/inventory.h"
#include "scheduler/views.h"
#include "support/error.h"
#include "vm/type.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ELEMENTS (INT64_C(1) << 60) /* which leaves a range room to round up */

struct kernel_context {
    kernel_context_info info; /* but for the counter */
    _Atomic uint64_t counter;
    const char *units; /* NULL, or `text` */
    char text[];
};

kernel_context *kernel_context_create(const char *units, kernel_type type, uint64_t seed) {
    if (!kernel_type_name(type)) {
        error_set(KERNEL_ERROR_ARGUMENT, "the context's type, %d, is not a kernel_type", type);
        return NULL;
    }
    kernel_unit_info found;
    if (inventory_find(units, &found))
        return NULL;
    size_t size = units ? strlen(units) + 1 : 0;
    kernel_context *context = malloc(sizeof *context + size);
    if (!context) {
        error_out_of_memory();
        return NULL;
    }
    context->info = (kernel_context_info){.type = type, .seed = seed};
    memcpy(context->info.unit, found.unit, sizeof context->info.unit);
    atomic_init(&context->counter, 0);
    context->units = units ? memcpy(context->text, units, size) : NULL;
    return context;
}

void kernel_context_free(kernel_context *context) {
    free(context);
}

kernel_context_info kernel_context_describe(const kernel_context *context) {
    if (!context)
        return (kernel_context_info){0};
    kernel_context_info info = context->info;
    info.counter = context->counter;
    return info;
}

void kernel_context_seek(kernel_context *context, uint64_t counter) {
    if (context)
        context->counter = counter;
}

/* ---- Checks ---- */

static kernel_status check_fill(const kernel_context *context, kernel_fill fill, kernel_type type) {
    if (!context)
        return error_set(KERNEL_ERROR_ARGUMENT, "the context is NULL");
    if ((unsigned)fill > KERNEL_EXPONENTIAL)
        return error_set(KERNEL_ERROR_ARGUMENT, "the fill, %d, is not a kernel_fill", fill);
    if (fill != KERNEL_ZEROS && vm_is_scalar(type) && !vm_is_float(type))
        return error_set(KERNEL_ERROR_ARGUMENT, "random numbers are f16, bf16, f32 or f64, not %s",
                         kernel_type_name(type));
    return KERNEL_OK;
}

/* Also counts the elements, each once. */
static kernel_status check_view(const kernel_view *view, kernel_fill fill, int64_t *count) {
    if (view_check(view))
        return KERNEL_ERROR_ARGUMENT;
    if (view->read_only)
        return error_set(KERNEL_ERROR_ARGUMENT, "cannot fill a view that is read-only");
    *count = 1;
    for (int d = 0; d < view->rank; d++)
        *count &= view->extent[d] != 0;
    for (int d = 0; d < view->rank && *count; d++) {
        if (view->stride[d] == 0 && view->extent[d] > 1 && fill != KERNEL_ZEROS)
            return error_set(KERNEL_ERROR_ARGUMENT,
                             "the view's dimension %d has a stride of 0, but each random number "
                             "needs an element of its own",
                             d);
        if (view->stride[d] && view->extent[d] > MOST_ELEMENTS / *count)
            return error_set(KERNEL_ERROR_ARGUMENT, "a view of %s is too large to fill",
                             view_shape_of(view->rank, view->extent).text);
        *count *= view->stride[d] ? view->extent[d] : 1;
    }
    return KERNEL_OK;
}

/* ---- Filling ---- */

/* The same elements in the same order, each once, in rows as long as they can be. */
static kernel_view merge_dimensions(const kernel_view *view) {
    kernel_view merged = kernel_view_1d(view->type, view->data, 1);
    int last = -1;
    for (int d = 0; d < view->rank; d++) {
        if (view->extent[d] == 1 || view->stride[d] == 0)
            continue;
        int64_t reach;
        if (last < 0 || __builtin_mul_overflow(view->extent[d], view->stride[d], &reach) ||
            reach != merged.stride[last])
            merged.extent[++last] = 1;
        merged.extent[last] *= view->extent[d];
        merged.stride[last] = view->stride[d];
        merged.rank = last + 1;
    }
    return merged;
}

kernel_status kernel_context_fill(kernel_context *context, kernel_view view, kernel_fill fill) {
    static const char *const contents[] = {"zeros", "uniform numbers", "normal numbers",
                                           "exponential numbers"};
    int64_t count = 0;
    if (check_fill(context, fill, view.type) || check_view(&view, fill, &count))
        return KERNEL_ERROR_ARGUMENT;
    if (!count)
        return KERNEL_OK;
    uint64_t drawn = fill == KERNEL_ZEROS ? 0 : (uint64_t)count;
    uint64_t first = atomic_fetch_add(&context->counter, drawn);
    kernel_status status =
        context_launch(context->units, merge_dimensions(&view), fill, context->info.seed, first);
    if (!status)
        return KERNEL_OK;
    /* The numbers go back, unless another thread has since claimed those that follow. */
    atomic_compare_exchange_strong(&context->counter, &(uint64_t){first + drawn}, first);
    return error_set(status, "could not fill an array of %s with %s: %s",
                     kernel_type_name(view.type), contents[fill], error_current()->message);
}

kernel_array *kernel_context_array(kernel_context *context, kernel_fill fill, int rank,
                                   const int64_t *extent) {
    kernel_type type = kernel_context_describe(context).type;
    if (check_fill(context, fill, type))
        return NULL;
    kernel_array *array = kernel_array_create(context->units, type, rank, extent);
    if (!array || fill == KERNEL_ZEROS ||
        !kernel_context_fill(context, kernel_array_view(array), fill))
        return array;
    kernel_array_free(array);
    return NULL;
}
