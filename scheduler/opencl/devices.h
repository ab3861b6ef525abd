/* The machine's OpenCL devices. Each lives as long as the process. */
#ifndef SCHEDULER_OPENCL_DEVICES_H
#define SCHEDULER_OPENCL_DEVICES_H

#include "scheduler/device.h"
#include "scheduler/opencl/driver.h"

typedef struct device {
    _Atomic(struct device *) next;
    int number;
    cl_platform_id platform;
    cl_device_id id;
    char name[192];
    const char *unfit; /* why no kernel can run on it, or NULL */
    bool gpu, integrated, nvidia;
    bool serial;       /* as in OPENCL_SERIAL */
    bool takes_ptx;    /* as in OPENCL_PTX */
    unsigned features; /* opencl_feature */
    cl_uint compute_units;
    cl_ulong largest_buffer, local_bytes;
    size_t argument_bytes, widest_group[KERNEL_MAX_AXES];

    /* A waiting thread holds the turnstile, so a long launch cannot take the lock twice running. */
    pthread_mutex_t turnstile, lock;
    /* Under the lock: */
    cl_context context;
    cl_command_queue queue;
    bool guarded;
} device;

/* The device for a device_request, or NULL with the reason. */
device *device_find(int wanted);

/* Every OpenCL call about a device is made between these two, by one thread at a time. No host code
 * may run in between. `guarded` adds driver_guard. */
kernel_status device_enter(device *d, bool guarded);
void device_leave(device *d);

/* Makes the context and the queue if there are none yet. Called inside the guard. */
kernel_status device_open(device *d);

#endif
