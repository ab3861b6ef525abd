/* memcpy and memset in all their forms. Each becomes one kernel_copy between views of rank 3. */
#include "frontends/cuda/runtime/copies.h"

#include "frontends/cuda/runtime/images.h"
#include "frontends/cuda/runtime/status.h"
#include "kernelcast_array.h"

#include <string.h>

enum { SLICES, ROWS, ELEMENTS, RANK };

typedef struct transfer {
    cuda_job job;
    kernel_view to, from;
    bool fills;
    uint32_t value;
} transfer;

static kernel_status run(cuda_job *job) {
    transfer *t = (transfer *)job;
    if (t->fills)
        t->from.data = &t->value;
    return kernel_copy(t->to, t->from);
}

/* ---- Boxes ---- */

typedef struct box {
    cudaPitchedPtr memory;
    cudaPos start;
    bool must_be_device;
} box;

static bool is_empty(cudaExtent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

/* Adds to `sum`, and gives whether that stays a size. */
static bool add_product(int64_t *sum, size_t a, size_t b) {
    int64_t product;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

/* The view of a box that is not empty. Memory that the runtime does not know is pageable: the
 * program may reuse it on return, so the call must wait. */
static cudaError_t view_of(box b, kernel_type type, cudaExtent extent, kernel_view *view,
                           bool *wait) {
    size_t size = kernel_type_size(type), pitch = b.memory.pitch;
    int64_t slice = 0, offset = 0, span = 0;
    if (!add_product(&span, extent.width, size) || !add_product(&offset, b.start.x, 1))
        return cudaErrorInvalidValue;
    if (b.start.x + (size_t)span > pitch)
        return cudaErrorInvalidPitchValue;
    if (!b.memory.ptr || (extent.depth > 1 && extent.height > b.memory.ysize) ||
        !add_product(&slice, pitch, b.memory.ysize) || !add_product(&offset, b.start.y, pitch) ||
        !add_product(&offset, b.start.z, (size_t)slice) ||
        !add_product(&span, extent.height - 1, pitch) ||
        !add_product(&span, extent.depth - 1, (size_t)slice))
        return cudaErrorInvalidValue;
    kernel_view rest;
    bool is_known = cuda_view_from(b.memory.ptr, &rest, &(cuda_reach){0});
    if (is_known && !rest.extent[0] && !b.must_be_device)
        is_known = false; /* it only follows registered memory */
    if (is_known ? span > rest.extent[0] - offset : b.must_be_device)
        return cudaErrorInvalidValue;
    *wait |= !is_known;
    *view = (kernel_view){
        .data = (char *)b.memory.ptr + offset,
        .type = type,
        .rank = RANK,
        .extent = {(int64_t)extent.depth, (int64_t)extent.height, (int64_t)extent.width},
        .stride = {[SLICES] = slice, [ROWS] = (int64_t)pitch, [ELEMENTS] = (int64_t)size}};
    return cudaSuccess;
}

static cudaError_t copy_box(const cudaMemcpy3DParms *p, cuda_order order) {
    if (!p || p->srcArray || p->dstArray)
        return cudaErrorInvalidValue;
    if ((unsigned)p->kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (is_empty(p->extent))
        return cudaSuccess;
    bool within = p->kind == cudaMemcpyDeviceToDevice;
    box to = {p->dstPtr, p->dstPos, within || p->kind == cudaMemcpyHostToDevice};
    box from = {p->srcPtr, p->srcPos, within || p->kind == cudaMemcpyDeviceToHost};
    transfer t = {.job = {.run = run, .size = sizeof t}};
    cudaError_t error = view_of(to, KERNEL_U8, p->extent, &t.to, &order.wait);
    if (!error)
        error = view_of(from, KERNEL_U8, p->extent, &t.from, &order.wait);
    return error ? error : cuda_submit(order.stream, &t.job, order.wait);
}

cudaError_t cuda_fill(cudaPitchedPtr to, kernel_type type, uint32_t value, cudaExtent extent,
                      cuda_order order) {
    if (is_empty(extent))
        return cudaSuccess;
    transfer t = {.job = {.run = run, .size = sizeof t}, .fills = true, .value = value};
    if (view_of((box){.memory = to, .must_be_device = true}, type, extent, &t.to, &order.wait))
        return cudaErrorInvalidValue;
    t.from = t.to;
    memset(t.from.stride, 0, sizeof t.from.stride);
    return cuda_submit(order.stream, &t.job, order.wait);
}

/* ---- Copies ---- */

static cudaError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             size_t width, size_t height, cudaMemcpyKind kind, cuda_order order) {
    cudaMemcpy3DParms p = {.dstPtr = {to, to_pitch, width, height},
                           .srcPtr = {(void *)from, from_pitch, width, height},
                           .extent = {width, height, 1},
                           .kind = kind};
    return copy_box(&p, order);
}

static cudaError_t copy_bytes(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                              cuda_order order) {
    return copy_rows(to, size, from, size, size, 1, kind, order);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return CUDA_CALL(copy_bytes(to, from, size, kind, CUDA_AT_ONCE));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return CUDA_CALL(copy_bytes(to, from, size, kind, CUDA_IN(stream)));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
    return CUDA_CALL(copy_rows(to, to_pitch, from, from_pitch, width, height, kind, CUDA_AT_ONCE));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    return CUDA_CALL(
        copy_rows(to, to_pitch, from, from_pitch, width, height, kind, CUDA_IN(stream)));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) {
    return CUDA_CALL(copy_box(copy, CUDA_AT_ONCE));
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream) {
    return CUDA_CALL(copy_box(copy, CUDA_IN(stream)));
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t size) {
    return to_device || from_device ? cuda_note(cudaErrorInvalidDevice)
                                    : cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream) {
    return to_device || from_device
               ? cuda_note(cudaErrorInvalidDevice)
               : cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

/* ---- Variables ---- */

/* `way` is from the host or to it, and says which of the two is written. */
static cudaError_t copy_variable(const void *symbol, size_t offset, void *other, size_t size,
                                 cudaMemcpyKind kind, cudaMemcpyKind way, cuda_order order) {
    kernel_view variable;
    cudaError_t error = cuda_find_variable(symbol, &variable);
    if (error)
        return error;
    if (kind != way && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (offset > (size_t)variable.extent[0] || size > (size_t)variable.extent[0] - offset)
        return cudaErrorInvalidValue;
    char *place = (char *)variable.data + offset;
    return way == cudaMemcpyHostToDevice ? copy_bytes(place, other, size, kind, order)
                                         : copy_bytes(other, place, size, kind, order);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
    return CUDA_CALL(copy_variable(symbol, offset, (void *)from, size, kind, cudaMemcpyHostToDevice,
                                   CUDA_AT_ONCE));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    return CUDA_CALL(copy_variable(symbol, offset, (void *)from, size, kind, cudaMemcpyHostToDevice,
                                   CUDA_IN(stream)));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
    return CUDA_CALL(
        copy_variable(symbol, offset, to, size, kind, cudaMemcpyDeviceToHost, CUDA_AT_ONCE));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return CUDA_CALL(
        copy_variable(symbol, offset, to, size, kind, cudaMemcpyDeviceToHost, CUDA_IN(stream)));
}

/* ---- Fills ---- */

static cudaError_t set_rows(void *to, size_t pitch, int value, size_t width, size_t height,
                            cuda_order order) {
    return cuda_fill(make_cudaPitchedPtr(to, pitch, width, height), KERNEL_U8, (uint8_t)value,
                     make_cudaExtent(width, height, 1), order);
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
    return CUDA_CALL(set_rows(to, size, value, size, 1, CUDA_AT_ONCE));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    return CUDA_CALL(set_rows(to, size, value, size, 1, CUDA_IN(stream)));
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    return CUDA_CALL(set_rows(to, pitch, value, width, height, CUDA_AT_ONCE));
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return CUDA_CALL(set_rows(to, pitch, value, width, height, CUDA_IN(stream)));
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return CUDA_CALL(cuda_fill(to, KERNEL_U8, (uint8_t)value, extent, CUDA_AT_ONCE));
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
    return CUDA_CALL(cuda_fill(to, KERNEL_U8, (uint8_t)value, extent, CUDA_IN(stream)));
}
