/* OpenCL devices, as the scheduler sees them. The loader is opened on first need. */
#ifndef SCHEDULER_DEVICE_H
#define SCHEDULER_DEVICE_H

#include "scheduler/portion.h"
#include "vm/tiles/tiles.h"

typedef struct device device;

/* ---- Finding one ---- */

enum {
    DEVICE_BEST = -1, /* a GPU if there is one, and otherwise any device */
    DEVICE_GPU = -2,  /* the best device that is not this CPU; CPU platforms are left unopened */
};

/* The device of that number, DEVICE_BEST or DEVICE_GPU; or NULL with the reason. */
device *device_find(int wanted);
int device_number(const device *d);
tile_target device_tile_target(const device *d);

/* Describes it. Fails past the last; for 0 the error says why there is none. */
kernel_status device_describe(int wanted, kernel_unit_info *info);

/* Makes exit() on the calling thread wait for a driver's compiler before any destructor runs. */
void device_guard_thread(void);

/* ---- Its memory ---- */

typedef struct device_memory {
    device *device; /* NULL if there is no memory */
    void *buffer;
    size_t size;
    bool aliased; /* it is the host's own, so that transfers between the two copy nothing */
} device_memory;

/* Memory that holds anything or, if the device can share `host` and that is not NULL, is it. */
kernel_status device_allocate(device *d, void *host, size_t size, device_memory *memory);

/* Empties `memory`, and leaves the last error as it is. */
void device_release(device_memory *memory);

/* A place in a device's memory or, where `memory` is NULL, at `host`. */
typedef struct device_address {
    const device_memory *memory;
    size_t offset;
    char *host;
} device_address;

/* One of the two is on a device, or both are on the same one. They do not overlap. */
kernel_status device_transfer(device_address to, device_address from, size_t size);

/* Repeats a pattern, whose size is a power of two that divides `size`. */
kernel_status device_fill(device_address to, size_t size, const void *pattern, size_t pattern_size);

/* ---- Launching on it ---- */

/* The programs built for one kernel. Zeroed, it is empty. Threads share it. */
typedef struct device_cache {
    _Atomic(struct device_program *) programs;
} device_cache;

void device_cache_free(device_cache *cache);

typedef struct device_request {
    device *device;
    device_cache *cache;
    vm_launch *launch;
    const kernel_view *views; /* by parameter; unset for scalars */
    struct lease *lease;      /* of those among them that may live on a device; not yet begun */
    portion part;
    kernel_report *report; /* whose bytes and times it adds to */
    bool *unbuilt;         /* unless NULL, a launch that needs a build sets this and is declined */
} device_request;

/* KERNEL_OK means that the device took the launch, which may have stopped early: see
 * launch->status. An empty portion is taken too. After KERNEL_ERROR_LOST no unit can run it. Any
 * other status means that nothing was printed and that another unit can; the last error says why.
 */
kernel_status device_execute(const device_request *request);

/* ---- For "auto": none of these waits for a driver ---- */

/* Why this process has no GPU, if that is known; otherwise NULL. */
const char *device_gpu_absence(void);

/* Counts nanoseconds of work that a GPU might have done. Once there has been enough, it has the
 * best one found and timed in the background, and gives true. */
bool device_scout(double time);

typedef struct device_costs {
    device *device;
    double latency, byte_time; /* nanoseconds, of a transfer and of each of its bytes */
    double lanes;              /* about how many work-items it runs at once */
    bool shares_memory;
} device_costs;

/* What that found, or NULL. */
const device_costs *device_scouted(void);

/* Whether device_execute would start without a build. */
bool device_has_program(const device_request *request);

/* Starts that build, unless the background is busy. The request's cache is the module's. */
bool device_build_in_background(const device_request *request, kernel_module *module);

#endif
