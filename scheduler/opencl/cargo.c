/* On a device that shares the host's memory, a buffer is its image and nothing is transferred. */
#include "scheduler/opencl/cargo.h"

#include "fallback/parallel.h"
#include "scheduler/opencl/buffers.h"

#include <inttypes.h>

enum { WRAPPED_ALIGNMENT = 16 };

kernel_status cargo_check(const staging *s, const device *d) {
    for (const staged_buffer *b = s->buffers; b < s->buffers + s->buffer_count; b++)
        if (b->size > d->largest_buffer)
            return error_set(KERNEL_ERROR_UNIT,
                             "%s needs a buffer of %zu bytes, and the largest on %s has %" PRIu64,
                             b->first->parameter->name, b->size, d->name,
                             (uint64_t)d->largest_buffer);
    return KERNEL_OK;
}

/* The host memory that the device works on in place, or NULL. */
static char *wrapped_image(const cargo *c, const staged_buffer *b) {
    char *image = b->after ? b->after : b->before;
    return c->device->integrated && (uintptr_t)image % WRAPPED_ALIGNMENT == 0 ? image : NULL;
}

static kernel_status upload(cargo *c, const staged_buffer *b, cl_mem *buffer) {
    char *image = wrapped_image(c, b);
    if (image && b->before && b->after)
        parallel_copy(b->after, b->before, b->size);
    if (image)
        return buffer_wrap(c->device, image, b->size, b->written || b->atomic, buffer);
    if (buffer_take(c->device, b->size, buffer) ||
        (b->before && buffer_write(c->device, *buffer, 0, b->before, b->size)))
        return KERNEL_ERROR_UNIT;
    c->report->bytes_to_device += b->before ? (int64_t)b->size : 0;
    return KERNEL_OK;
}

static bool has_borrowed(const staging *s) {
    for (uint32_t i = 0; i < s->buffer_count; i++)
        if (staged_is_borrowed(&s->buffers[i]))
            return true;
    return false;
}

static kernel_status upload_borrowed(cargo *c) {
    const staging *s = c->staging;
    if (device_enter(c->device, false))
        return KERNEL_ERROR_UNIT;
    kernel_status status = KERNEL_OK;
    for (uint32_t i = 0; !status && i < s->buffer_count; i++)
        if (staged_is_borrowed(&s->buffers[i]))
            status = upload(c, &s->buffers[i], &c->buffers[i]);
    device_leave(c->device);
    return status;
}

kernel_status cargo_upload(cargo *c) {
    const staging *s = c->staging;
    for (uint32_t i = 0; i < s->buffer_count; i++)
        c->buffers[i] = s->buffers[i].holding ? s->buffers[i].holding->memory.buffer : NULL;
    kernel_status status = has_borrowed(s) ? upload_borrowed(c) : KERNEL_OK;
    for (uint32_t i = 0; i < s->array_count; i++)
        c->arrays[i] = s->arrays[i].buffer ? c->buffers[s->arrays[i].buffer - s->buffers] : NULL;
    return status;
}

static kernel_status download(cargo *c, bool direct) {
    const staging *s = c->staging;
    for (uint32_t i = 0; i < s->buffer_count; i++) {
        const staged_buffer *b = &s->buffers[i];
        if (!b->after || b->direct != direct)
            continue;
        if (buffer_read(c->device, c->buffers[i], 0, b->after, b->size))
            return KERNEL_ERROR_UNIT;
        c->report->bytes_to_host += wrapped_image(c, b) ? 0 : (int64_t)b->size;
    }
    return KERNEL_OK;
}

/* What goes straight to the host's arrays goes last, when the least can still fail. */
kernel_status cargo_download(cargo *c) {
    if (!has_borrowed(c->staging))
        return KERNEL_OK;
    if (device_enter(c->device, false))
        return KERNEL_ERROR_UNIT;
    kernel_status status = download(c, false) ? KERNEL_ERROR_UNIT : download(c, true);
    device_leave(c->device);
    return status;
}

void cargo_release(cargo *c, bool failed) {
    const staging *s = c->staging;
    if (!(failed || has_borrowed(s)) || !driver_is_usable() || device_enter(c->device, false))
        return;
    for (uint32_t i = 0; i < s->buffer_count; i++) {
        const staged_buffer *b = &s->buffers[i];
        if (staged_is_borrowed(b))
            (wrapped_image(c, b) ? buffer_unwrap : buffer_give)(c->device, b->size, c->buffers[i]);
    }
    if (failed)
        buffer_drop_spares(c->device);
    device_leave(c->device);
}
