/* Moving bytes to, from and within a device. A bus is quickest on pinned memory, so a long transfer
 * goes through two pinned slots by turns: the pool copies one while the bus has the other.
 *
 * Nothing is in flight on return, so the driver never holds host memory after a failure. */
#include "scheduler/opencl/buffers.h"

#include "fallback/parallel.h"

#include <string.h>
#include <sys/param.h>

enum { PINNED_FROM = 1 << 20, SLOT_BYTES = 8 << 20, SLOTS = 2, FEWEST_CHUNKS = 4 };

/* The slots stay mapped for the life of the process. */
static kernel_status pin(device *d) {
    if (d->pinned)
        return KERNEL_OK;
    cl_int code;
    size_t size = (size_t)SLOTS * SLOT_BYTES;
    cl_mem buffer = driver.clCreateBuffer(d->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (driver_check("clCreateBuffer", code))
        return KERNEL_ERROR_UNIT;
    d->pinned = driver.clEnqueueMapBuffer(d->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          size, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        DRIVER_RELEASE(clReleaseMemObject, buffer);
    return driver_check("clEnqueueMapBuffer", code);
}

/* A host that will not pin memory only makes transfers slower. */
static bool has_slots(device *d) {
    if (!d->integrated && pin(d))
        log_line("a transfer does without pinned memory: %s", kernel_last_error()->message);
    return d->pinned;
}

static bool goes_pinned(device *d, size_t size) {
    return size >= PINNED_FROM && has_slots(d);
}

typedef struct relay {
    device *device;
    cl_mem buffer;
    size_t offset, size, chunk_size;
    cl_event events[SLOTS]; /* NULL where the bus does not have the slot */
} relay;

static relay relay_for(device *d, cl_mem buffer, size_t offset, size_t size) {
    return (relay){d, buffer, offset, size, MIN(SLOT_BYTES, howmany(size, FEWEST_CHUNKS)), {0}};
}

typedef struct chunk {
    size_t at, size;
    char *slot;
    cl_event *event;
} chunk;

/* Its size is 0 past the last. */
static chunk nth_chunk(relay *r, size_t n) {
    size_t at = MIN(n * r->chunk_size, r->size);
    return (chunk){at, MIN(r->chunk_size, r->size - at), r->device->pinned + n % SLOTS * SLOT_BYTES,
                   &r->events[n % SLOTS]};
}

static kernel_status await_slot(cl_event *event) {
    kernel_status status = driver_await(event, *event != NULL);
    *event = NULL;
    return status;
}

static kernel_status finish(relay *r, kernel_status status) {
    for (int slot = 0; slot < SLOTS; slot++)
        if (await_slot(&r->events[slot]))
            status = KERNEL_ERROR_UNIT;
    return status;
}

static kernel_status write_pinned(relay r, const char *data) {
    cl_command_queue queue = r.device->queue;
    for (size_t n = 0; nth_chunk(&r, n).size; n++) {
        chunk c = nth_chunk(&r, n);
        if (await_slot(c.event))
            return finish(&r, KERNEL_ERROR_UNIT);
        parallel_copy(c.slot, data + c.at, c.size);
        if (DRIVER_CALL(clEnqueueWriteBuffer, queue, r.buffer, CL_FALSE, r.offset + c.at, c.size,
                        c.slot, 0, NULL, c.event) ||
            DRIVER_CALL(clFlush, queue))
            return finish(&r, KERNEL_ERROR_UNIT);
    }
    return finish(&r, KERNEL_OK);
}

static kernel_status start_reading(const relay *r, chunk c) {
    cl_command_queue queue = r->device->queue;
    if (c.size && (DRIVER_CALL(clEnqueueReadBuffer, queue, r->buffer, CL_FALSE, r->offset + c.at,
                               c.size, c.slot, 0, NULL, c.event) ||
                   DRIVER_CALL(clFlush, queue)))
        return KERNEL_ERROR_UNIT;
    return KERNEL_OK;
}

static kernel_status read_pinned(relay r, char *data) {
    if (start_reading(&r, nth_chunk(&r, 0)))
        return finish(&r, KERNEL_ERROR_UNIT);
    for (size_t n = 0; nth_chunk(&r, n).size; n++) {
        chunk c = nth_chunk(&r, n);
        if (start_reading(&r, nth_chunk(&r, n + 1)) || await_slot(c.event))
            return finish(&r, KERNEL_ERROR_UNIT);
        parallel_copy(data + c.at, c.slot, c.size);
    }
    return KERNEL_OK;
}

kernel_status buffer_write(device *d, cl_mem buffer, size_t offset, const void *data, size_t size) {
    if (goes_pinned(d, size))
        return write_pinned(relay_for(d, buffer, offset, size), data);
    cl_event event;
    if (DRIVER_CALL(clEnqueueWriteBuffer, d->queue, buffer, CL_TRUE, offset, size, data, 0, NULL,
                    &event))
        return KERNEL_ERROR_UNIT;
    return driver_await(&event, 1);
}

kernel_status buffer_read(device *d, cl_mem buffer, size_t offset, void *data, size_t size) {
    if (goes_pinned(d, size))
        return read_pinned(relay_for(d, buffer, offset, size), data);
    cl_event event;
    if (DRIVER_CALL(clEnqueueReadBuffer, d->queue, buffer, CL_TRUE, offset, size, data, 0, NULL,
                    &event))
        return KERNEL_ERROR_UNIT;
    return driver_await(&event, 1);
}

kernel_status buffer_read_and_finish(device *d, cl_mem buffer, void *data, size_t size) {
    bool pinned = has_slots(d);
    kernel_status status = DRIVER_CALL(clEnqueueReadBuffer, d->queue, buffer, !pinned, 0, size,
                                       pinned ? d->pinned : data, 0, NULL, NULL);
    if (DRIVER_CALL(clFinish, d->queue) || status)
        return KERNEL_ERROR_UNIT;
    if (pinned)
        memcpy(data, d->pinned, size);
    return KERNEL_OK;
}

kernel_status buffer_copy(device *d, cl_mem to, size_t to_offset, cl_mem from, size_t from_offset,
                          size_t size) {
    cl_event event;
    if (DRIVER_CALL(clEnqueueCopyBuffer, d->queue, from, to, from_offset, to_offset, size, 0, NULL,
                    &event))
        return KERNEL_ERROR_UNIT;
    return driver_await(&event, 1);
}
