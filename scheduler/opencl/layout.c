/* Deciding where on the device each array lies. */
#include "scheduler/opencl/staging.h"

#include "support/error.h"
#include "translator/opencl/emit.h"
#include "vm/tiles/fragment.h"

#include <stdlib.h>
#include <string.h>

static bool must_share(const staged_array *a, const staged_array *b) {
    return (a->parameter->written || b->parameter->written) &&
           footprints_may_meet(&a->footprint, &b->footprint);
}

static void join(staged_buffer *buffer, staged_array *array) {
    const footprint *f = &array->footprint;
    const staged_array *first = buffer->first;
    array->buffer = buffer;
    buffer->array_count++;
    buffer->written |= array->parameter->written;
    buffer->atomic |= array->parameter->atomic;
    buffer->packed &= f->nested && footprints_equal(f, &first->footprint);
    buffer->typed &= vm_stored_as(array->parameter->type.element) ==
                     vm_stored_as(first->parameter->type.element);
    if (f->span.begin < buffer->span.begin)
        buffer->span.begin = f->span.begin;
    if (f->span.end > buffer->span.end)
        buffer->span.end = f->span.end;
}

/* Starts a buffer that mirrors its span early, so as to align its widest atomic elements. */
static void align_atomics(staged_buffer *buffer, staged_array *const *members, uint32_t count) {
    const footprint *widest = NULL;
    for (uint32_t m = 0; m < count; m++)
        if (members[m]->parameter->atomic &&
            members[m]->footprint.size > (widest ? widest->size : 1))
            widest = &members[m]->footprint;
    if (widest)
        buffer->span.begin -= (buffer->span.begin - widest->span.begin) % widest->size;
}

/* Starts a buffer with an array, and adds all that must share it, directly or through others. */
static void fill_buffer(staging *s, staged_array *first, const holding *resident) {
    staged_buffer *buffer = &s->buffers[s->buffer_count++];
    *buffer = (staged_buffer){
        .span = first->footprint.span, .packed = true, .typed = true, .first = first};
    staged_array *members[VM_MAX_PARAMETERS] = {first};
    uint32_t count = 1;
    join(buffer, first);
    for (uint32_t m = 0; m < count; m++) {
        for (staged_array *other = first + 1; other < s->arrays + s->array_count; other++) {
            if (!other->buffer && must_share(members[m], other)) {
                join(buffer, other);
                members[count++] = other;
            }
        }
    }
    if (count > 1 || (buffer->written && first->footprint.repeats))
        s->variant &= ~OPENCL_DISJOINT;
    if (resident) {
        buffer->holding = resident;
        buffer->packed = false;
        buffer->span.begin = (uintptr_t)resident->block->base;
        buffer->size = resident->block->capacity;
        return;
    }
    if (!buffer->packed)
        align_atomics(buffer, members, count);
    buffer->size = buffer->packed ? footprint_packed_size(&first->footprint)
                                  : buffer->span.end - buffer->span.begin;
    if (buffer->atomic)
        buffer->size += -buffer->size % sizeof(uint32_t);
}

/* A distance between elements on the host, as it is on the device. */
static int64_t on_device(const staged_array *array, int64_t distance) {
    if (!array->buffer->packed)
        return distance;
    int64_t packed = (int64_t)footprint_packed_offset(&array->footprint, llabs(distance));
    return distance < 0 ? -packed : packed;
}

/* Gives whether the elements are aligned. */
static bool place(staging *s, const staged_array *array, const kernel_view *view) {
    staged_buffer *buffer = array->buffer;
    int64_t size = (int64_t)kernel_type_size(view->type), stride = size;
    int64_t start =
        buffer->size ? on_device(array, (int64_t)((uintptr_t)view->data - buffer->span.begin)) : 0;
    s->words[array->parameter->word] = start;
    bool aligned = start % size == 0;
    int64_t rows = start;
    for (int d = 0; d < view->rank; d++) {
        /* A stride that is never stepped along may as well be the one that suits best. */
        stride = buffer->size && view->extent[d] > 1 ? on_device(array, view->stride[d]) : size;
        s->words[vm_stride_word(array->parameter, d)] = stride;
        aligned &= stride % size == 0;
        rows |= d < view->rank - 1 ? stride : stride != size;
    }
    if (stride != size)
        s->variant &= ~OPENCL_UNIT_STRIDES;
    if (rows % VM_PACK_BYTES && view->rank > 1 && !array->parameter->written)
        s->variant &= ~OPENCL_ALIGNED_ROWS;
    buffer->typed &= aligned;
    return aligned;
}

kernel_status staging_plan(staging *s, const device_request *request, program_request *wanted) {
    const vm_launch *launch = request->launch;
    const kernel_view *views = request->views;
    const vm_function *kernel = launch->kernel;
    s->array_count = kernel->parameter_count;
    s->arrays = ARENA_NEW(&s->memory, staged_array, s->array_count);
    s->buffers = ARENA_NEW(&s->memory, staged_buffer, s->array_count);
    s->words = ARENA_NEW(&s->memory, uint64_t, kernel->word_count);
    if (s->memory.failed)
        return error_out_of_memory();
    memcpy(s->words, launch->words, kernel->word_count * sizeof *s->words);
    s->variant = OPENCL_TYPED | OPENCL_DISJOINT | OPENCL_UNIT_STRIDES;
    /* A buffer is itself aligned, unless it is the host's memory. */
    if (kernel->block_items && request->device->tiles > TILE_FOR_DEVICE &&
        !request->device->integrated)
        s->variant |= OPENCL_ALIGNED_ROWS;

    for (uint32_t i = 0; i < s->array_count; i++) {
        s->arrays[i].parameter = &kernel->variables.at[i];
        if (opencl_is_accessed(s->arrays[i].parameter, KERNEL_GLOBAL))
            s->arrays[i].footprint = footprint_of(&views[i]);
    }
    for (uint32_t i = 0; i < s->array_count; i++) {
        staged_array *array = &s->arrays[i];
        if (!opencl_is_accessed(array->parameter, KERNEL_GLOBAL))
            continue;
        if (!array->buffer)
            fill_buffer(s, array,
                        staging_keeps_residents(kernel) ? lease_find(request->lease, &views[i])
                                                        : NULL);
        if (!place(s, array, &views[i]) && array->parameter->atomic)
            return error_set(KERNEL_ERROR_UNIT,
                             "atomics on a device need aligned elements, and those of %s overlap "
                             "others in a way that prevents it",
                             array->parameter->name);
        if (!array->buffer->typed)
            s->variant = 0; /* rare enough that one program serves all such launches */
    }
    *wanted = (program_request){request->cache, request->device, kernel,
                                s->words,       s->variant,      launch->local_bytes};
    return KERNEL_OK;
}
