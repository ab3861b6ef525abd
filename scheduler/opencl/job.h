/* One attempt to run a kernel on buffers that are already on a device. */
#ifndef SCHEDULER_OPENCL_JOB_H
#define SCHEDULER_OPENCL_JOB_H

#include "scheduler/opencl/program.h"
#include "scheduler/portion.h"

typedef struct device_job {
    device_program *program;
    vm_launch *launch;
    portion part;          /* not empty */
    const uint64_t *words; /* those that the program was found for */
    const cl_mem *arrays;  /* by parameter */
    uint64_t lines_size;   /* the room for `print`, in words */

    /* What comes back: */
    bool started;         /* a slice was enqueued, so the buffers may have changed */
    int64_t compile_time; /* nanoseconds, of builds that the run turned out to need */
    opencl_report report;
    uint64_t *lines; /* report.printed words, which the caller passes to free() */
} device_job;

/* Runs slices until they are done or the launch stops. On return the device has finished them. */
kernel_status job_run(device_job *job);

/* The site of the job's trap, or NULL if it has none. */
const vm_site *job_trap_site(const device_job *job);

/* Raises that trap in the launch, and prints the job's lines. */
void job_deliver(const device_job *job);

#endif
