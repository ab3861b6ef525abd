/* What a unit runs in place of a kernel with tiles: a *stand-in*, which is the kernel lowered for
 * that unit, with the same arguments, and with a group for each block. */
#ifndef SCHEDULER_TILED_H
#define SCHEDULER_TILED_H

#include "scheduler/instance.h"

typedef struct tiled_launch {
    kernel_instance *runner; /* the stand-in or, if it has no tiles, the kernel itself */
    portion part;            /* of the runner's range */

    kernel_instance *kernel, stand_in;
    int64_t done_before;
} tiled_launch;

/* Even if it fails, tiled_end must follow, which tells the kernel how the stand-in fared. */
kernel_status tiled_begin(tiled_launch *t, kernel_instance *kernel, tile_target target,
                          const portion *part);
void tiled_end(tiled_launch *t);

/* The target for a device, or for the checker, which plays one that has tensor cores. */
tile_target tiled_device_target(const device *d);

/* The kernel as a device would get it for any arguments. NULL, with the error set, on failure. */
const vm_function *tiled_portable_kernel(const kernel_instance *kernel);

void tiled_free_forms(kernel_cache *cache);

#endif
