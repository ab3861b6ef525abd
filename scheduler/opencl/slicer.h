/* Cutting a launch into enqueues: boxes of whole work-groups, in order, pass after pass. */
#ifndef SCHEDULER_OPENCL_SLICER_H
#define SCHEDULER_OPENCL_SLICER_H

#include "scheduler/portion.h"

typedef struct slicer {
    int64_t offset[KERNEL_MAX_AXES], size[KERNEL_MAX_AXES]; /* the first as OPENCL_BEGIN */
    size_t local[KERNEL_MAX_AXES];
    size_t flat; /* unless 0, `local` is the launch's group, and the device's is a line this long */
    int64_t groups[KERNEL_MAX_AXES]; /* that cover the range */
    int64_t next[KERNEL_MAX_AXES];   /* the first group that no slice has had */
    int64_t pass;                    /* that it belongs to */
} slicer;

typedef struct device_slice {
    int64_t begin[KERNEL_MAX_AXES], count[KERNEL_MAX_AXES]; /* as OPENCL_BEGIN and OPENCL_COUNT */
    size_t global[KERNEL_MAX_AXES], local[KERNEL_MAX_AXES]; /* the enqueue's, in whole groups */
    int64_t groups, item_count, pass;
} device_slice;

/* For a portion that is not empty. A group has at most `largest` items, and `widest` along an axis.
 */
slicer slicer_start(const portion *part, size_t largest, const size_t *widest);

/* The same for a kernel that cooperates, whose groups are the launch's. */
slicer slicer_start_flat(const portion *part, const uint64_t *words, size_t device_group);

/* The next slice, of 1 to `groups` groups. */
device_slice slicer_next(slicer *s, int64_t groups);

#endif
