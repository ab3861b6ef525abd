/* Making a buffer on a GPU takes far longer than a small launch, so a few are kept for reuse. */
#include "scheduler/opencl/buffers.h"

#include <string.h>

enum {
    SMALLEST_BUFFER = 256,
    SPARE_SHARE = 8,              /* spares take at most this fraction of a device's memory */
    MOST_SHARED_SPARE = 64 << 20, /* bytes, where that is the host's */
};

/* Sizes are rounded up by an eighth at most, so that near ones find each other's buffers. */
static size_t size_class(const device *d, size_t size) {
    size_t step = SMALLEST_BUFFER;
    while (step < size / 16)
        step *= 2;
    size_t rounded = size + -size % step;
    return rounded <= d->largest_buffer ? rounded : size;
}

static cl_mem remove_spare(device *d, int at) {
    cl_mem buffer = d->spares[at].buffer;
    d->spare_bytes -= d->spares[at].size;
    memmove(&d->spares[at], &d->spares[at + 1],
            (size_t)(--d->spare_count - at) * sizeof *d->spares);
    return buffer;
}

void buffer_drop_spares(device *d) {
    while (d->spare_count)
        DRIVER_RELEASE(clReleaseMemObject, remove_spare(d, 0));
}

/* Drivers allocate at the first use, so that is now. */
static kernel_status create(device *d, size_t size, cl_mem *buffer) {
    cl_int code;
    *buffer = driver.clCreateBuffer(d->context, CL_MEM_READ_WRITE, size, NULL, &code);
    if (driver_check("clCreateBuffer", code))
        return KERNEL_ERROR_UNIT;
    if (d->integrated || !buffer_write(d, *buffer, 0, &(char){0}, 1))
        return KERNEL_OK;
    DRIVER_RELEASE(clReleaseMemObject, *buffer);
    *buffer = NULL;
    return KERNEL_ERROR_UNIT;
}

kernel_status buffer_take(device *d, size_t size, cl_mem *buffer) {
    size = size_class(d, size);
    int at = d->spare_count - 1;
    while (at >= 0 && d->spares[at].size != size)
        at--;
    if (at >= 0) {
        *buffer = remove_spare(d, at);
    } else if (create(d, size, buffer)) {
        if (d->spare_bytes < size / SPARE_SHARE)
            return KERNEL_ERROR_UNIT;
        buffer_drop_spares(d);
        if (create(d, size, buffer))
            return KERNEL_ERROR_UNIT;
    }
    d->bytes_in_use += size;
    return KERNEL_OK;
}

void buffer_give(device *d, size_t size, cl_mem buffer) {
    if (!buffer)
        return;
    size = size_class(d, size);
    d->bytes_in_use -= size;
    uint64_t room = d->integrated ? MOST_SHARED_SPARE : d->total_bytes / SPARE_SHARE;
    if (size > room) {
        DRIVER_RELEASE(clReleaseMemObject, buffer);
        return;
    }
    while (d->spare_count == DEVICE_MOST_SPARES || d->spare_bytes + size > room)
        DRIVER_RELEASE(clReleaseMemObject, remove_spare(d, 0));
    d->spares[d->spare_count++] = (spare_buffer){buffer, size};
    d->spare_bytes += size;
}

kernel_status buffer_wrap(device *d, void *host, size_t size, bool written, cl_mem *buffer) {
    cl_int code;
    cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    *buffer = driver.clCreateBuffer(d->context, flags, size, host, &code);
    d->bytes_in_use += code == CL_SUCCESS ? size : 0;
    return driver_check("clCreateBuffer", code);
}

void buffer_unwrap(device *d, size_t size, cl_mem buffer) {
    if (!buffer)
        return;
    d->bytes_in_use -= size;
    DRIVER_RELEASE(clReleaseMemObject, buffer);
}
