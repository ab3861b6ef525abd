/* The device's side of a launch's arrays: a buffer for each staged one, there and back. */
#ifndef SCHEDULER_OPENCL_CARGO_H
#define SCHEDULER_OPENCL_CARGO_H

#include "scheduler/opencl/devices.h"
#include "scheduler/opencl/staging.h"

typedef struct cargo {
    device *device;
    const staging *staging;
    kernel_report *report;
    cl_mem buffers[VM_MAX_PARAMETERS]; /* by staged buffer */
    cl_mem arrays[VM_MAX_PARAMETERS];  /* by parameter */
} cargo;

/* Fails with the reason if a buffer would be too large. */
kernel_status cargo_check(const staging *s, const device *d);

/* Once the first three fields are set. Even if it fails, cargo_release follows. */
kernel_status cargo_upload(cargo *c);

/* Fills the `after` of each buffer that has one. */
kernel_status cargo_download(cargo *c);

/* After a failure no buffer is kept for reuse, since the device may be short of memory. */
void cargo_release(cargo *c, bool failed);

#endif
