/* Measuring a launch against a device. */
#include "scheduler/opencl/capacity.h"

#include <inttypes.h>

/* Drivers for CPUs keep a group's private memory on one thread's stack, and crash past its end. */
enum { MOST_PRIVATE_BYTES = 1 << 20 };

static size_t items_that_fit_privately(const device_program *p) {
    size_t bytes = p->interface.private_bytes;
    return p->device->gpu || !bytes ? SIZE_MAX : MOST_PRIVATE_BYTES / bytes;
}

size_t capacity_largest_group(const device_program *p) {
    size_t fitting = items_that_fit_privately(p);
    return fitting < p->largest_group ? fitting : p->largest_group;
}

size_t capacity_work_group(const device_program *p, const vm_launch *launch) {
    return p->variant & OPENCL_SERIAL ? 1 : vm_group_items(launch->words);
}

size_t capacity_exchange_bytes(const device_program *p, const vm_launch *launch) {
    size_t items = vm_group_items(launch->words);
    return (items + -items % OPENCL_SEATING) * p->interface.exchange_bytes;
}

static kernel_status check_group(const device_program *p, const vm_launch *launch) {
    const device *d = p->device;
    const opencl_interface *interface = &p->interface;
    size_t items = capacity_work_group(p, launch), largest = d->widest_group[0];
    /* Such a build fits any group, whatever the driver's figure; at worst the enqueue fails. */
    if (!(p->variant & OPENCL_LARGE_GROUPS) && p->largest_group < largest)
        largest = p->largest_group;
    if (items > largest)
        return error_set(KERNEL_ERROR_UNIT,
                         "the group has %zu work-items, and %s runs this kernel with at most %zu",
                         items, d->name, largest);
    if (items > items_that_fit_privately(p))
        return error_set(KERNEL_ERROR_UNIT,
                         "the group needs %zu bytes of private memory, and %s is safe with %d",
                         items * interface->private_bytes, d->name, MOST_PRIVATE_BYTES);
    if (opencl_declared_bytes(p->variant)) /* the build has found room */
        return KERNEL_OK;
    size_t local_bytes = (interface->has_block ? launch->local_bytes : 0) + interface->local_bytes +
                         capacity_exchange_bytes(p, launch);
    if (local_bytes > d->local_bytes)
        return error_set(KERNEL_ERROR_UNIT,
                         "the group needs %zu bytes of local memory, and %s has %" PRIu64,
                         local_bytes, d->name, (uint64_t)d->local_bytes);
    return KERNEL_OK;
}

kernel_status capacity_check(const device_program *p, const vm_launch *launch) {
    return opencl_cooperates(launch->kernel) ? check_group(p, launch) : KERNEL_OK;
}
