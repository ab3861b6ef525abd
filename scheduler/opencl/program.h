/* Kernels built for a device. */
#ifndef SCHEDULER_OPENCL_PROGRAM_H
#define SCHEDULER_OPENCL_PROGRAM_H

#include "scheduler/opencl/devices.h"
#include "translator/opencl/emit.h"

typedef struct device_program {
    struct device_program *next;
    device *device;
    unsigned variant;
    const char *refusal; /* why it could not be built, or NULL */
    opencl_interface interface;
    cl_program program;
    cl_kernel kernel; /* its arguments belong to the thread that has entered the device */
    size_t largest_group;
    atomic_bool has_run; /* some drivers finish compiling only then */
} device_program;

/* All that decides which program a launch gets. */
typedef struct program_request {
    device_cache *cache;
    device *device;
    const vm_function *kernel;
    const uint64_t *words; /* the launch's, with each array's offset and strides on the device */
    unsigned variant;      /* the most of TYPED, DISJOINT and UNIT_STRIDES that holds there */
} program_request;

/* The program, built on first need: with PTX if the device takes that, and otherwise without. NULL,
 * with the reason, if there is none. */
device_program *program_find(const program_request *request);

/* Whether program_find would answer at once. This takes no lock, and asks no driver. */
bool program_is_settled(const program_request *request);

#endif
