/* The host's side of moving arrays: which buffer holds each, laid out how, and the images of those
 * buffers in host memory. Nothing here calls OpenCL, or touches a view's gaps.
 *
 * Arrays that may share bytes with one that is written share a buffer, so that they alias on the
 * device as they do on the host. If a buffer's arrays all have one nested footprint, it is packed;
 * otherwise it mirrors their span, with zeros in the gaps. */
#ifndef SCHEDULER_OPENCL_STAGING_H
#define SCHEDULER_OPENCL_STAGING_H

#include "scheduler/footprint.h"
#include "vm/launch.h"

typedef struct staged_buffer {
    vm_span span;
    size_t size; /* 0 if its one array is empty */
    bool packed, written;
    bool atomic; /* atomics may rewrite any word of it, so `size` is whole words */
    bool typed;  /* as in OPENCL_TYPED */
    const struct staged_array *first;
    const char *before; /* what the device is given: `copy`, or the host's own memory */
    char *copy;
    char *after; /* for what the device gives back, if the buffer is written */
} staged_buffer;

typedef struct staged_array {
    const vm_variable *parameter;
    footprint footprint;
    staged_buffer *buffer; /* NULL if the parameter is not an array that the kernel accesses */
} staged_array;

typedef struct staging {
    arena memory;
    staged_array *arrays; /* by parameter */
    staged_buffer *buffers;
    uint32_t array_count, buffer_count;
    uint64_t *words;  /* the launch's, with the device's offsets and strides */
    unsigned variant; /* the most of opencl_variant that holds */
} staging;

/* Lays the arrays out, without reading them. `s` starts zeroed, and is freed even on failure. It
 * fails if the elements of atomics cannot be aligned. */
kernel_status staging_plan(staging *s, const vm_launch *launch, const kernel_view *views);

/* Makes each buffer's `before`, and room for its `after`. */
kernel_status staging_gather(staging *s);

/* Writes to the host's arrays the elements in which `after` differs from `before`. The others may
 * have been changed meanwhile by another thread, and are left alone. */
void staging_commit(const staging *s);

void staging_free(staging *s);

#endif
