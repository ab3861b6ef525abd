/* Copying between the host's arrays and the images of device buffers. */
#include "scheduler/opencl/staging.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A run of elements along a footprint's first dimension. */
typedef struct row {
    char *host;
    size_t image; /* an offset */
    size_t count, size, host_step, image_step;
} row;

typedef void row_visitor(const staged_buffer *buffer, row r);

static void visit_rows(const staged_array *array, row_visitor *visit) {
    const footprint *f = &array->footprint;
    const staged_buffer *buffer = array->buffer;
    row r = {
        .count = f->rank ? f->extent[0] : 1,
        .size = f->size,
        .host_step = f->stride[0],
        .image_step = buffer->packed ? f->size : f->stride[0],
    };
    size_t index[KERNEL_MAX_RANK] = {0}, offset = 0;
    for (size_t rows = 0;; rows++) {
        r.host = f->first + offset;
        r.image =
            buffer->packed ? rows * r.count * r.size : f->span.begin - buffer->span.begin + offset;
        visit(buffer, r);
        int d = 1;
        for (; d < f->rank && ++index[d] == f->extent[d]; d++) {
            offset -= (f->extent[d] - 1) * f->stride[d];
            index[d] = 0;
        }
        if (d >= f->rank)
            return;
        offset += f->stride[d];
    }
}

static void gather_row(const staged_buffer *buffer, row r) {
    char *image = buffer->copy + r.image;
    if (r.host_step == r.size) {
        memcpy(image, r.host, r.count * r.size);
        return;
    }
    for (size_t i = 0; i < r.count; i++)
        memcpy(image + i * r.image_step, r.host + i * r.host_step, r.size);
}

/* Inlined with a constant size, so that the comparison and the copy are an instruction each. */
static inline __attribute__((always_inline)) void commit_pieces(const staged_buffer *buffer, row r,
                                                                size_t size) {
    const char *before = buffer->before + r.image, *after = buffer->after + r.image;
    for (size_t i = 0, at = 0; i < r.count; i++, at += r.image_step)
        if (memcmp(before + at, after + at, size) != 0)
            memcpy(r.host + i * r.host_step, after + at, size);
}

static void commit_row(const staged_buffer *buffer, row r) {
    /* Where elements overlap in part, the kernel may have written only some bytes of one. */
    switch (buffer->typed ? r.size : 1) {
    case 8: commit_pieces(buffer, r, 8); break;
    case 4: commit_pieces(buffer, r, 4); break;
    case 2: commit_pieces(buffer, r, 2); break;
    default:
        for (size_t byte = 0; byte < r.size; byte++, r.host++, r.image++)
            commit_pieces(buffer, r, 1);
    }
}

/* Whether an array has elements that no earlier array of its buffer stands for. */
static bool is_distinct(const staged_array *array) {
    const staged_buffer *buffer = array->buffer;
    return buffer && buffer->size && (!buffer->packed || array == buffer->first);
}

/* A large image is touched once, so with small pages most of its cost would be their faults. */
static char *new_image(size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    void *image;
    if (size < HUGE_PAGE)
        return malloc(size);
    if (posix_memalign(&image, HUGE_PAGE, size))
        return NULL;
    madvise(image, size, MADV_HUGEPAGE); /* only advice */
    return image;
}

static bool make_images(staged_buffer *buffer) {
    bool is_dense = buffer->packed && buffer->size == buffer->span.end - buffer->span.begin;
    if (is_dense && !buffer->written && !buffer->atomic) {
        buffer->before = buffer->first->footprint.first;
        return true;
    }
    buffer->before = buffer->copy =
        buffer->packed ? new_image(buffer->size) : calloc(buffer->size, 1);
    if (buffer->copy && buffer->atomic) /* the last word may be part padding */
        memset(buffer->copy + buffer->size - sizeof(uint32_t), 0, sizeof(uint32_t));
    buffer->after = buffer->written ? new_image(buffer->size) : NULL;
    return buffer->copy && (buffer->after || !buffer->written);
}

kernel_status staging_gather(staging *s) {
    for (uint32_t i = 0; i < s->buffer_count; i++)
        if (s->buffers[i].size && !make_images(&s->buffers[i]))
            return error_set(KERNEL_ERROR_MEMORY, "out of memory for a copy of %s, of %zu bytes",
                             s->buffers[i].first->parameter->name, s->buffers[i].size);
    for (uint32_t i = 0; i < s->array_count; i++)
        if (is_distinct(&s->arrays[i]) && s->arrays[i].buffer->copy)
            visit_rows(&s->arrays[i], gather_row);
    return KERNEL_OK;
}

void staging_commit(const staging *s) {
    for (uint32_t i = 0; i < s->array_count; i++) {
        const staged_array *array = &s->arrays[i];
        if (is_distinct(array) &&
            (array->buffer->packed ? array->buffer->written : array->parameter->written))
            visit_rows(array, commit_row);
    }
}

void staging_free(staging *s) {
    for (uint32_t i = 0; i < s->buffer_count; i++) {
        free(s->buffers[i].copy);
        free(s->buffers[i].after);
    }
    arena_free(&s->memory);
}
