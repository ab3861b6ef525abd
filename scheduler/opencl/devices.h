/* The machine's OpenCL devices. Each lives as long as the process. */
#ifndef SCHEDULER_OPENCL_DEVICES_H
#define SCHEDULER_OPENCL_DEVICES_H

#include "scheduler/device.h"
#include "scheduler/opencl/driver.h"

enum { DEVICE_MOST_SPARES = 32 };

typedef struct spare_buffer {
    cl_mem buffer;
    size_t size;
} spare_buffer;

struct device {
    _Atomic(struct device *) next;
    int number;
    cl_platform_id platform;
    cl_device_id id;
    char name[192];
    const char *model, *kind; /* as the name and kind of kernel_unit_info */
    const char *unfit;        /* why no kernel can run on it, or NULL */
    bool gpu, integrated, nvidia;
    bool serial;       /* as in OPENCL_SERIAL */
    bool takes_ptx;    /* as in OPENCL_PTX */
    tile_target tiles; /* the best form of them that it runs */
    unsigned features; /* opencl_feature */
    cl_uint compute_units;
    cl_ulong total_bytes, largest_buffer, local_bytes;
    size_t argument_bytes, widest_group[KERNEL_MAX_AXES];

    /* A waiting thread holds the turnstile, so a long launch cannot take the lock twice running. */
    pthread_mutex_t turnstile, lock;
    /* Under the lock: */
    cl_context context;
    cl_command_queue queue;
    bool guarded;
    spare_buffer spares[DEVICE_MOST_SPARES]; /* from the oldest */
    int spare_count;
    uint64_t spare_bytes;
    char *pinned; /* the slots that long transfers go through, once there has been one */
    /* Written under it: */
    atomic_bool open;
    _Atomic uint64_t bytes_in_use;
};

static inline uint64_t device_free_bytes(const device *d) {
    uint64_t used = d->bytes_in_use;
    return used < d->total_bytes ? d->total_bytes - used : 0;
}

extern const char device_no_gpu[];

/* Neither asks a driver. The first gives the reason, if devices have been listed and none is one.
 */
const char *device_gpu_known_absent(void);
bool device_gpu_is_open(void);

/* Every OpenCL call about a device is made between these two, by one thread at a time. No host code
 * may run in between. `guarded` adds driver_guard. */
kernel_status device_enter(device *d, bool guarded);
void device_leave(device *d);

/* Makes the context and the queue if there are none yet. Called inside the guard. */
kernel_status device_open(device *d);

/* Enters the device and opens it. If it fails, it has not entered. */
kernel_status device_enter_open(device *d);

#endif
