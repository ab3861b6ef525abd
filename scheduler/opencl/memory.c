/* The memory of arrays that live on a device. */
#include "scheduler/opencl/buffers.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { SEED_BYTES = 16 << 10 };

static kernel_status check_room(const device *d, size_t size) {
    if (size > d->largest_buffer)
        return error_set(KERNEL_ERROR_UNIT,
                         "it takes %zu bytes, and the largest buffer on %s has %" PRIu64, size,
                         d->name, (uint64_t)d->largest_buffer);
    if (size > device_free_bytes(d))
        return error_set(KERNEL_ERROR_UNIT, "it takes %zu bytes, and %s has %" PRIu64 " free", size,
                         d->name, device_free_bytes(d));
    return KERNEL_OK;
}

kernel_status device_allocate(device *d, void *host, size_t size, device_memory *memory) {
    if (check_room(d, size) || device_enter_open(d))
        return KERNEL_ERROR_UNIT;
    cl_mem buffer = NULL;
    bool aliased = host && d->integrated;
    kernel_status status =
        aliased ? buffer_wrap(d, host, size, true, &buffer) : buffer_take(d, size, &buffer);
    device_leave(d);
    if (!status)
        *memory = (device_memory){d, buffer, size, aliased};
    return status;
}

void device_release(device_memory *memory) {
    device *d = memory->device;
    if (d && driver_is_usable() && !device_enter(d, false)) {
        (memory->aliased ? buffer_unwrap : buffer_give)(d, memory->size, memory->buffer);
        device_leave(d);
    }
    *memory = (device_memory){0};
}

kernel_status device_transfer(device_address to, device_address from, size_t size) {
    assert(to.memory || from.memory);
    device *d = (to.memory ? to.memory : from.memory)->device;
    if (device_enter(d, false))
        return KERNEL_ERROR_UNIT;
    kernel_status status =
        !from.memory ? buffer_write(d, to.memory->buffer, to.offset, from.host, size)
        : !to.memory
            ? buffer_read(d, from.memory->buffer, from.offset, to.host, size)
            : buffer_copy(d, to.memory->buffer, to.offset, from.memory->buffer, from.offset, size);
    device_leave(d);
    return status;
}

/* NVIDIA's clEnqueueFillBuffer has failed from 2 GiB, and a kernel would need a build. So a short
 * run is written, and then doubled in place. */
kernel_status device_fill(device_address to, size_t size, const void *pattern,
                          size_t pattern_size) {
    char seed[SEED_BYTES];
    size_t filled = MIN(size, sizeof seed);
    for (size_t at = 0; at < filled; at += pattern_size)
        memcpy(seed + at, pattern, pattern_size);
    kernel_status status = device_transfer(to, (device_address){.host = seed}, filled);
    for (; !status && filled < size; filled *= 2)
        status = device_transfer((device_address){to.memory, to.offset + filled, NULL}, to,
                                 MIN(filled, size - filled));
    return status;
}
