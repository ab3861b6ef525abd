/* The host's side of moving arrays: which buffer holds each, laid out how, and the images of those
 * buffers in host memory. Nothing here calls OpenCL, or touches a view's gaps.
 *
 * Arrays that may share bytes with one that is written share a buffer, so that they alias on the
 * device as they do on the host. If a buffer's arrays all have one nested footprint, it is packed;
 * otherwise it mirrors their span, with zeros in the gaps. Views of an array that lives on the
 * device need none of this: their buffer is that array's. */
#ifndef SCHEDULER_OPENCL_STAGING_H
#define SCHEDULER_OPENCL_STAGING_H

#include "scheduler/footprint.h"
#include "scheduler/lease.h"
#include "scheduler/opencl/program.h"

typedef struct staged_buffer {
    vm_span span;
    size_t size; /* 0 if its one array is empty */
    bool packed, written;
    bool atomic; /* atomics may rewrite any word of it, so `size` is whole words */
    bool typed;  /* as in OPENCL_TYPED */
    const struct staged_array *first;
    uint32_t array_count;
    const holding *holding; /* if it lives on the device; then it has no images */
    bool overwritten;       /* the launch writes all of it and reads none, so it has no `before` */
    bool direct;            /* `after` is the host's own memory */
    char *before;           /* what the device is given: `copy`, or the host's own memory */
    char *copy;
    char *after; /* for what the device gives back, if the buffer is written */
} staged_buffer;

static inline bool staged_is_borrowed(const staged_buffer *buffer) {
    return buffer->size && !buffer->holding;
}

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

/* A kernel that prints may have to start again, so all of its arrays are staged from the host. */
static inline bool staging_keeps_residents(const vm_function *kernel) {
    return !(kernel->features & VM_USES_PRINT);
}

/* Lays the arrays out, without reading them, and says which program that calls for. `s` starts
 * zeroed, and is freed even on failure. It fails if the elements of atomics cannot be aligned. */
kernel_status staging_plan(staging *s, const device_request *request, program_request *wanted);

/* Makes each buffer's `before`, and room for its `after`. */
kernel_status staging_gather(staging *s);

/* Writes to the host's arrays the elements in which `after` differs from `before`. The others may
 * have been changed meanwhile by another thread, and are left alone. */
void staging_commit(const staging *s);

void staging_free(staging *s);

#endif
