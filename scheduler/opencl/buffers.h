/* A device's memory. Each of these is called between device_enter and device_leave. */
#ifndef SCHEDULER_OPENCL_BUFFERS_H
#define SCHEDULER_OPENCL_BUFFERS_H

#include "scheduler/opencl/devices.h"

/* A buffer of at least `size` bytes, which hold anything. It is quick once the device is warm. */
kernel_status buffer_take(device *d, size_t size, cl_mem *buffer);

/* Ends the use of a buffer that was taken with that size. NULL is allowed. */
void buffer_give(device *d, size_t size, cl_mem buffer);

/* Releases the buffers that are kept for buffer_take. */
void buffer_drop_spares(device *d);

/* A buffer that is the host's own memory, on a device that shares it. Writing the buffer from that
 * memory, or reading it there, copies nothing, and tells each side what the other has changed. */
kernel_status buffer_wrap(device *d, void *host, size_t size, bool written, cl_mem *buffer);
void buffer_unwrap(device *d, size_t size, cl_mem buffer);

/* Each returns when it is done, and so is every command before it. */
kernel_status buffer_write(device *d, cl_mem buffer, size_t offset, const void *data, size_t size);
kernel_status buffer_read(device *d, cl_mem buffer, size_t offset, void *data, size_t size);
kernel_status buffer_copy(device *d, cl_mem to, size_t to_offset, cl_mem from, size_t from_offset,
                          size_t size);

/* A short read that takes half the time, for a driver whose clFinish reports a failed command. */
kernel_status buffer_read_and_finish(device *d, cl_mem buffer, void *data, size_t size);

#endif
