/* OpenCL devices, as the scheduler sees them. The loader is opened on first need. */
#ifndef SCHEDULER_DEVICE_H
#define SCHEDULER_DEVICE_H

#include "scheduler/portion.h"

enum {
    DEVICE_BEST = -1, /* a GPU if there is one, and otherwise any device */
    DEVICE_GPU = -2,  /* the best device that is not this CPU; CPU platforms are left unopened */
};

/* The programs built for one kernel. Zeroed, it is empty. Threads share it. */
typedef struct device_cache {
    _Atomic(struct device_program *) programs;
} device_cache;

void device_cache_free(device_cache *cache);

typedef struct device_request {
    int device; /* a number from device_describe, DEVICE_BEST or DEVICE_GPU */
    device_cache *cache;
    const kernel_view *views; /* by parameter; unset for scalars */
    portion part;
} device_request;

/* Runs all passes of a launch, and gives the number of the device. KERNEL_OK means that the device
 * took the launch, which may have stopped early: see launch->status. An empty range is taken too.
 * Any other status means that nothing was written or printed, and the last error says why. */
kernel_status device_execute(const device_request *request, vm_launch *launch, int *number);

/* Why this process has no GPU, if that is known without asking a driver now; otherwise NULL. */
const char *device_gpu_absence(void);

/* Describes device `number`. Fails past the last; for 0 the error says why there is none. */
kernel_status device_describe(int number, kernel_unit_info *info);

#endif
