/* Moves the active lanes from and to memory, in order. That needs no alignment, so every access is
 * a memcpy. All is inlined for each direction, size and form, which makes a lane's one move. */
#include "vm/interpreter/batch.h"

#include <string.h>

typedef enum direction { LOADING, STORING } direction;
typedef enum form { RAMP, NARROW, WIDE } form; /* of the offsets */

typedef struct route {
    unsigned char *lanes;
    uint64_t base, slope;
    const void *offsets;
} route;

VM_INLINE uint64_t address_of(const route *r, form shape, size_t lane) {
    switch (shape) {
    case RAMP: return r->base + lane * r->slope;
    case NARROW: return r->base + (uint64_t)((const lane_I32 *)r->offsets)[lane];
    default: return r->base + ((const lane_U64 *)r->offsets)[lane];
    }
}

VM_INLINE void copy(direction way, void *lanes, uint64_t address, size_t size) {
    void *memory = vm_pointer_to(address);
    memcpy(way == LOADING ? lanes : memory, way == LOADING ? memory : lanes, size);
}

/* Whether the 64 lanes from this one have neighbouring elements, as most do of an index that is
 * clamped or wrapped. */
VM_INLINE bool is_run(const vm_batch *batch, const route *r, form shape, size_t lane, size_t size) {
    if (shape == WIDE || address_of(r, shape, lane + 63) - address_of(r, shape, lane) != 63 * size)
        return false;
    return shape == RAMP
               ? r->slope == size
               : batch->exact->is_ramp((const lane_U32 *)r->offsets + lane, (uint32_t)size);
}

VM_INLINE void copy_each(const vm_batch *batch, direction way, route r, form shape, size_t size) {
    for (size_t w = batch->first / 64, last = batch->last / 64; w <= last; w++) {
        uint64_t members = batch->active.words[w];
        if (members != UINT64_MAX) {
            for (; members; members &= members - 1) {
                size_t lane = 64 * w + (size_t)__builtin_ctzll(members);
                copy(way, r.lanes + lane * size, address_of(&r, shape, lane), size);
            }
        } else if (is_run(batch, &r, shape, 64 * w, size)) {
            copy(way, r.lanes + 64 * w * size, address_of(&r, shape, 64 * w), 64 * size);
        } else {
#pragma GCC unroll 8
            for (size_t lane = 64 * w; lane < 64 * w + 64; lane++)
                copy(way, r.lanes + lane * size, address_of(&r, shape, lane), size);
        }
    }
}

VM_INLINE void copy_sized(const vm_batch *batch, direction way, route r, form shape, size_t size) {
    switch (size) {
    case 1: copy_each(batch, way, r, shape, 1); break;
    case 2: copy_each(batch, way, r, shape, 2); break;
    case 4: copy_each(batch, way, r, shape, 4); break;
    default: copy_each(batch, way, r, shape, 8); break;
    }
}

/* Neighbouring elements, for lanes that are all active. */
VM_INLINE void copy_all(const vm_batch *batch, direction way, route r, size_t size) {
    size_t skipped = batch->first * size, bytes = (batch->last + 1) * size - skipped;
    copy(way, r.lanes + skipped, r.base + skipped, bytes);
    /* The next batch is likely to want what follows, which can arrive while this one computes. */
    for (size_t ahead = bytes; ahead < 2 * bytes; ahead += CACHE_LINE)
        __builtin_prefetch(vm_pointer_to(r.base + skipped + ahead));
}

VM_INLINE void transfer(vm_batch *batch, direction way, vm_lanes *lanes, const vm_address *address,
                        size_t size) {
    const vm_value *offset = &address->offset;
    route r = {lanes->bytes, address->base + offset->base, offset->slope, NULL};
    if (!offset->lanes) {
        if (r.slope == size && batch->dense)
            copy_all(batch, way, r, size);
        else
            copy_sized(batch, way, r, RAMP, size);
    } else if (offset->lanes->size == sizeof(uint64_t)) {
        r.offsets = offset->lanes->bytes;
        copy_sized(batch, way, r, WIDE, size);
    } else {
        vm_lanes *offsets = vm_lanes_of(batch, offset, sizeof(int32_t));
        r.offsets = offsets ? offsets->bytes : NULL;
        if (offsets)
            copy_sized(batch, way, r, NARROW, size);
        vm_release(batch, offsets);
    }
}

vm_lanes *vm_read(vm_batch *batch, const vm_address *address, size_t size) {
    vm_lanes *lanes = vm_new_lanes(batch, size);
    if (lanes)
        transfer(batch, LOADING, lanes, address, size);
    return lanes;
}

void vm_write(vm_batch *batch, const vm_address *address, const vm_value *value, size_t size) {
    if (vm_is_uniform(&address->offset)) {
        uint64_t bits = vm_lane_bits(value, size, batch->last);
        vm_copy_element(vm_pointer_to(address->base + address->offset.base), &bits, size);
        return;
    }
    vm_lanes *lanes = vm_lanes_of(batch, value, size);
    if (lanes)
        transfer(batch, STORING, lanes, address, size);
    vm_release(batch, lanes);
}
