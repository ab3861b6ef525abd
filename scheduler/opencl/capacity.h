/* What a launch may ask of a device, and the reasons when it asks for more. */
#ifndef SCHEDULER_OPENCL_CAPACITY_H
#define SCHEDULER_OPENCL_CAPACITY_H

#include "scheduler/opencl/program.h"

/* The most work-items that a group of the program may have. */
size_t capacity_largest_group(const device_program *p);

/* For a kernel that cooperates: the work-items in the device's group, and OPENCL_EXCHANGE's size.
 */
size_t capacity_work_group(const device_program *p, const vm_launch *launch);
size_t capacity_exchange_bytes(const device_program *p, const vm_launch *launch);

/* Fails with the reason unless the device can hold the launch's groups. */
kernel_status capacity_check(const device_program *p, const vm_launch *launch);

#endif
