/* A unit, a precision and a random generator, to pass around as one. It makes and fills arrays on
 * its unit. The generator is Philox4x32-10, and its streams are the same on every unit. */
#ifndef KERNELCAST_CONTEXT_H
#define KERNELCAST_CONTEXT_H

#include "kernelcast_array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kernel_context kernel_context;

/* `units` are as for kernel_array_create. `type` is that of the arrays; random ones need a float.
 * Threads may share a context. */
KERNEL_API kernel_context *kernel_context_create(const char *units, kernel_type type,
                                                 uint64_t seed);
KERNEL_API void kernel_context_free(kernel_context *context);

typedef struct kernel_context_info {
    char unit[16]; /* the first of `units` that is available, as kernel_find_unit names it */
    kernel_type type;
    uint64_t seed;
    uint64_t counter; /* how many numbers it has drawn */
} kernel_context_info;

KERNEL_API kernel_context_info kernel_context_describe(const kernel_context *context);

/* Moves to another place in the stream. */
KERNEL_API void kernel_context_seek(kernel_context *context, uint64_t counter);

typedef enum kernel_fill {
    KERNEL_ZEROS,
    KERNEL_UNIFORM,     /* from 0 up to, but not including, 1 */
    KERNEL_NORMAL,      /* of mean 0 and deviation 1 */
    KERNEL_EXPONENTIAL, /* of mean 1 */
} kernel_fill;

/* Element n of the view, counted in C order, gets number counter + n of the stream, in the view's
 * own type. A random fill moves the counter past them, unless it fails; its view's elements must
 * not overlap, and a stride of 0 is refused. */
KERNEL_API kernel_status kernel_context_fill(kernel_context *context, kernel_view view,
                                             kernel_fill fill);

/* A new array, so filled. */
KERNEL_API kernel_array *kernel_context_array(kernel_context *context, kernel_fill fill, int rank,
                                              const int64_t *extent);

#ifdef __cplusplus
}
#endif

#endif
