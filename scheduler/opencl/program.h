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

/* The launch's program for the device and the set of opencl_variant, built on first need: with PTX
 * if the device takes that, and otherwise without. NULL, with the reason, if there is none. */
device_program *program_find(device_cache *cache, device *d, const vm_launch *launch,
                             unsigned variant);

#endif
