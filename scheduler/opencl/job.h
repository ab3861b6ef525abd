/* One attempt at a launch on a device. It changes nothing on the host but the staging's images. */
#ifndef SCHEDULER_OPENCL_JOB_H
#define SCHEDULER_OPENCL_JOB_H

#include "scheduler/opencl/program.h"
#include "scheduler/opencl/slicer.h"
#include "scheduler/opencl/staging.h"

typedef struct device_job {
    device_program *program;
    const staging *staging;
    vm_launch *launch;
    int64_t passes;
    uint64_t lines_size; /* the room for `print`, in words */

    /* What comes back, beside each written buffer's `after` if the launch ran to its end: */
    opencl_report report;
    uint64_t *lines; /* report.printed words, which the caller passes to free() */
} device_job;

/* Uploads, runs slices until they are done or the launch stops, and downloads. */
kernel_status job_run(device_job *job);

#endif
