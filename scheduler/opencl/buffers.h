/* A device's memory. Each of these is called between device_enter and device_leave. */
#ifndef SCHEDULER_OPENCL_BUFFERS_H
#define SCHEDULER_OPENCL_BUFFERS_H

#include "scheduler/opencl/devices.h"

/* A buffer of at least `size` bytes, which hold anything. It is quick once the device is warm. */
kernel_status buffer_take(device *d, size_t size, cl_mem *buffer);

/* Ends the use of a buffer that was taken with that size. NULL is allowed. */
void buffer_give(device *d, size_t size, cl_mem buffer);

/* Both return when they are done, and so is every command before them. */
kernel_status buffer_write(device *d, cl_mem buffer, size_t offset, const void *data, size_t size);
kernel_status buffer_read(device *d, cl_mem buffer, size_t offset, void *data, size_t size);

#endif
