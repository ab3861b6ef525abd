/* Copying between the host's arrays and the images of device buffers. */
#include "scheduler/opencl/staging.h"

#include "fallback/parallel.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* A run of elements along a footprint's first dimension. */
typedef struct row {
    char *host;
    size_t image; /* an offset */
    size_t count, size, host_step, image_step;
} row;

typedef void row_visitor(const staged_buffer *buffer, row r);

typedef struct visit {
    const staged_array *array;
    row_visitor *visitor;
} visit;

/* Visits the footprint's elements from number `first` up to `end`. */
static void visit_elements(void *context, size_t first, size_t end) {
    const visit *v = context;
    const footprint *f = &v->array->footprint;
    const staged_buffer *buffer = v->array->buffer;
    size_t length = f->rank ? f->extent[0] : 1;
    row r = {.size = f->size,
             .host_step = f->stride[0],
             .image_step = buffer->packed ? f->size : f->stride[0]};
    for (; first < end; first += r.count) {
        size_t offset = 0, rest = first;
        for (int d = 0; d < f->rank; rest /= f->extent[d++])
            offset += rest % f->extent[d] * f->stride[d];
        r.count = MIN(end - first, length - first % length);
        r.host = f->first + offset;
        r.image = buffer->packed ? first * f->size : f->span.begin - buffer->span.begin + offset;
        v->visitor(buffer, r);
    }
}

static void visit_rows(const staged_array *array, row_visitor *visitor) {
    const footprint *f = &array->footprint;
    size_t count = footprint_packed_size(f) / f->size;
    if (f->nested)
        parallel_for(count, f->size, visit_elements, &(visit){array, visitor});
    else
        visit_elements(&(visit){array, visitor}, 0, count);
}

/* These are inlined with a constant size, so that a copy or a comparison is an instruction. */
#define BY_SIZE static inline __attribute__((always_inline))

BY_SIZE uint64_t load(const char *from, size_t size) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } piece;
    memcpy(&piece, from, size);
    return size == 1 ? piece.u8 : size == 2 ? piece.u16 : size == 4 ? piece.u32 : piece.u64;
}

BY_SIZE void copy_pieces(char *to, size_t to_step, const char *from, size_t from_step, size_t count,
                         size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

/* Most stretches have changed everywhere or nowhere, and counting the changes is vectorised. */
BY_SIZE void commit_pieces(const staged_buffer *buffer, row r, size_t size) {
    enum { STRETCH = 64 };
    const char *before = buffer->before + r.image, *after = buffer->after + r.image;
    bool is_dense = r.image_step == size && r.host_step == size;
    for (size_t first = 0, end; first < r.count; first = end) {
        end = MIN(first + STRETCH, r.count);
        if (is_dense && end - first == STRETCH) {
            uint8_t changes = 0;
            for (size_t i = 0, at = first * size; i < STRETCH; i++, at += size)
                changes += load(before + at, size) != load(after + at, size);
            if (changes == STRETCH)
                memcpy(r.host + first * size, after + first * size, STRETCH * size);
            if (changes % STRETCH == 0)
                continue;
        }
        for (size_t i = first, at = first * r.image_step; i < end; i++, at += r.image_step)
            if (load(before + at, size) != load(after + at, size))
                memcpy(r.host + i * r.host_step, after + at, size);
    }
}

static void copy_row(char *to, size_t to_step, const char *from, size_t from_step, row r) {
    switch (to_step == r.size && from_step == r.size ? 0 : r.size) {
    case 8: copy_pieces(to, to_step, from, from_step, r.count, 8); break;
    case 4: copy_pieces(to, to_step, from, from_step, r.count, 4); break;
    case 2: copy_pieces(to, to_step, from, from_step, r.count, 2); break;
    case 1: copy_pieces(to, to_step, from, from_step, r.count, 1); break;
    default: memcpy(to, from, r.count * r.size);
    }
}

static void gather_row(const staged_buffer *buffer, row r) {
    copy_row(buffer->copy + r.image, r.image_step, r.host, r.host_step, r);
}

static void scatter_row(const staged_buffer *buffer, row r) {
    copy_row(r.host, r.host_step, buffer->after + r.image, r.image_step, r);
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
    return buffer && staged_is_borrowed(buffer) && (!buffer->packed || array == buffer->first);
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
    if (buffer->overwritten) {
        buffer->direct = is_dense;
        buffer->after = is_dense ? buffer->first->footprint.first : new_image(buffer->size);
        return buffer->after;
    }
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
        if (staged_is_borrowed(&s->buffers[i]) && !make_images(&s->buffers[i]))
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
        if (is_distinct(array) && !array->buffer->direct &&
            (array->buffer->packed ? array->buffer->written : array->parameter->written))
            visit_rows(array, array->buffer->overwritten ? scatter_row : commit_row);
    }
}

void staging_free(staging *s) {
    for (uint32_t i = 0; i < s->buffer_count; i++) {
        free(s->buffers[i].copy);
        if (!s->buffers[i].direct)
            free(s->buffers[i].after);
    }
    arena_free(&s->memory);
}
