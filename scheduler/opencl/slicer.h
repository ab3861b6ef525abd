/* Cutting a launch into enqueues: boxes of whole work-groups, in order, pass after pass. */
#ifndef SCHEDULER_OPENCL_SLICER_H
#define SCHEDULER_OPENCL_SLICER_H

#include "scheduler/portion.h"
#include "translator/opencl/emit.h"

/* Its axes are the device's. */
typedef struct slicer {
    int64_t offset[KERNEL_MAX_AXES], size[KERNEL_MAX_AXES]; /* the first as OPENCL_BEGIN */
    size_t tile[KERNEL_MAX_AXES];  /* the items of a group, which no slice divides */
    size_t local[KERNEL_MAX_AXES]; /* the device's work-items that run them */
    bool cooperates;
    int bundle, bundle_rows;         /* as in opencl_interface */
    int64_t spans, shortest_span;    /* as in slicer_start_serial, or 0 */
    int64_t groups[KERNEL_MAX_AXES]; /* that cover the range */
    int64_t next[KERNEL_MAX_AXES];   /* the first group that no slice has had */
    int64_t pass;                    /* that it belongs to */
} slicer;

typedef struct device_slice {
    int64_t begin[KERNEL_MAX_AXES], count[KERNEL_MAX_AXES]; /* as OPENCL_BEGIN and OPENCL_COUNT */
    size_t global[KERNEL_MAX_AXES], local[KERNEL_MAX_AXES]; /* the enqueue's, in whole groups */
    int64_t groups, item_count, pass, span;
} device_slice;

/* For a portion that is not empty. A group has at most `largest` work-items, and `widest` along an
 * axis. */
slicer slicer_start(const portion *part, const opencl_interface *interface, size_t largest,
                    const size_t *widest);

/* The same for a program that runs in teams, with so many work-items in a group. */
slicer slicer_start_teams(const portion *part, const opencl_interface *interface, size_t group);

/* The same for a serial program. A slice has about so many spans, unless they would be shorter. */
slicer slicer_start_serial(const portion *part, const opencl_interface *interface, int64_t spans,
                           int64_t shortest_span);

/* The same for a kernel that cooperates, whose groups are the launch's. */
slicer slicer_start_flat(const portion *part, const opencl_interface *interface,
                         const uint64_t *words, size_t device_group);

/* The next slice, of 1 to `groups` groups. */
device_slice slicer_next(slicer *s, int64_t groups);

#endif
