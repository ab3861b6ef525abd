/* Transfers block, so that the driver never holds host memory after a failure. */
#include "scheduler/opencl/buffers.h"

kernel_status buffer_take(device *d, size_t size, cl_mem *buffer) {
    cl_int code;
    *buffer = driver.clCreateBuffer(d->context, CL_MEM_READ_WRITE, size, NULL, &code);
    return driver_check("clCreateBuffer", code);
}

void buffer_give(device *d, size_t size, cl_mem buffer) {
    (void)d, (void)size;
    if (buffer)
        DRIVER_RELEASE(clReleaseMemObject, buffer);
}

kernel_status buffer_write(device *d, cl_mem buffer, size_t offset, const void *data, size_t size) {
    cl_event event;
    if (DRIVER_CALL(clEnqueueWriteBuffer, d->queue, buffer, CL_TRUE, offset, size, data, 0, NULL,
                    &event))
        return KERNEL_ERROR_UNIT;
    return driver_await(&event, 1);
}

kernel_status buffer_read(device *d, cl_mem buffer, size_t offset, void *data, size_t size) {
    cl_event event;
    if (DRIVER_CALL(clEnqueueReadBuffer, d->queue, buffer, CL_TRUE, offset, size, data, 0, NULL,
                    &event))
        return KERNEL_ERROR_UNIT;
    return driver_await(&event, 1);
}
