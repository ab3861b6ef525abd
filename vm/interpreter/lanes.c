/* The storage of lanes, and the passages between ramps, lanes and masks. */
#include "vm/interpreter/batch.h"

#include <string.h>

enum { VECTOR_LANES = 32 }; /* the most that one turn of a routine's loop handles */

#define EVERY_BYTE UINT64_C(0x0101010101010101)

vm_lanes *vm_allocate_lanes(vm_batch *batch) {
    size_t size = sizeof(vm_lanes) + VM_CACHE_LINE + batch->capacity * sizeof(uint64_t);
    vm_lanes *lanes = arena_array(&batch->memory, 1, size);
    if (lanes)
        lanes->bytes = (unsigned char *)(lanes + 1) + -(uintptr_t)(lanes + 1) % VM_CACHE_LINE;
    else
        vm_trap_memory(batch);
    return lanes;
}

/* A share in lanes that all hold the same bits, or NULL. */
static vm_lanes *repeat(vm_batch *batch, uint64_t bits, size_t size) {
    static const uint64_t copies[] = {
        [1] = EVERY_BYTE, [2] = 0x0001000100010001, [4] = 0x0000000100000001, [8] = 1};
    uint64_t pattern = bits * copies[size];
    uint64_t hash = pattern * UINT64_C(0x9e3779b97f4a7c15) >> 56;
    struct vm_repeat *known = &batch->repeats[hash % VM_REPEATS];
    if (!known->lanes || known->pattern != pattern || known->size < size) {
        vm_release(batch, known->lanes);
        *known = (struct vm_repeat){pattern, size, vm_new_lanes(batch)};
        if (!known->lanes)
            return NULL;
        batch->exact->ramp((lane_U64 *)known->lanes->bytes, pattern, 0,
                           (batch->capacity * size + 7) / 8);
    }
    known->lanes->references++;
    return known->lanes;
}

vm_lanes *vm_lanes_of_ramp(vm_batch *batch, uint64_t base, uint64_t slope, size_t size) {
    if (!slope)
        return repeat(batch, base, size);
    vm_lanes *lanes = vm_new_lanes(batch);
    if (lanes)
        batch->exact->ramp((lane_U64 *)lanes->bytes, base, slope, batch->count);
    return lanes;
}

/* Makes a value the sole owner of its lanes. */
static bool own(vm_batch *batch, vm_value *value, size_t size) {
    if (!vm_spread(batch, value, size))
        return false;
    if (value->lanes->references == 1)
        return true;
    vm_lanes *copy = vm_new_lanes(batch);
    if (!copy)
        return false;
    memcpy(copy->bytes, value->lanes->bytes, batch->count * size);
    vm_release(batch, value->lanes);
    value->lanes = copy;
    return true;
}

/* Eight bools as the bits of one byte, and back. No two partial products meet, so none carries. */
static uint64_t pack(uint64_t bools) {
    return (bools & EVERY_BYTE) * UINT64_C(0x0102040810204080) >> 56;
}

static uint64_t unpack(uint8_t bits) {
    uint64_t one_each = bits * EVERY_BYTE & UINT64_C(0x8040201008040201);
    return (one_each + 0x7f * EVERY_BYTE) >> 7 & EVERY_BYTE;
}

static bool make_flags(vm_batch *batch) {
    if (batch->flags)
        return true;
    batch->flags = vm_new_lanes(batch);
    if (!batch->flags)
        return false;
    lane_U64 *bools = (lane_U64 *)batch->flags->bytes;
    const uint8_t *bits = (const uint8_t *)batch->active.words;
    for (size_t i = batch->begin / 8, end = (batch->end + 7) / 8; i < end; i++)
        bools[i] = unpack(bits[i]);
    return true;
}

void vm_merge(vm_batch *batch, vm_value *target, vm_value value, size_t size) {
    if (!vm_is_same(target, &value) && own(batch, target, size) && vm_spread(batch, &value, size)) {
        unsigned char *to = target->lanes->bytes;
        const unsigned char *from = value.lanes->bytes;
        size_t first = batch->first, begin = batch->begin;
        if (batch->dense)
            memcpy(to + first * size, from + first * size, (batch->last + 1 - first) * size);
        else if (make_flags(batch))
            batch->exact->merge[size](to + begin * size, from + begin * size,
                                      batch->flags->bytes + begin, NULL, batch->end - begin);
    }
    vm_release(batch, value.lanes);
}

bool vm_where(vm_batch *batch, vm_value condition, vm_mask *mask) {
    if (condition.base) {
        vm_mask_copy(mask, &batch->active);
        return true;
    }
    vm_mask_clear(mask, &batch->active);
    if (!condition.lanes)
        return false;
    const lane_U64 *bools = (const lane_U64 *)condition.lanes->bytes;
    uint64_t members = 0;
    for (size_t w = batch->first / 64; w <= batch->last / 64; w++) {
        uint64_t word = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            word |= pack(bools[8 * w + i]) << 8 * i;
        members |= mask->words[w] = word & batch->active.words[w];
    }
    vm_release(batch, condition.lanes);
    return members;
}

static bool is_dense(const vm_batch *batch) {
    for (uint32_t w = batch->first / 64; w <= batch->last / 64; w++) {
        uint64_t gaps = ~batch->active.words[w];
        if (w == batch->first / 64)
            gaps &= UINT64_MAX << batch->first % 64;
        if (w == batch->last / 64)
            gaps &= UINT64_MAX >> (63 - batch->last % 64);
        if (gaps)
            return false;
    }
    return true;
}

void vm_activate(vm_batch *batch, const vm_mask *mask) {
    if (vm_mask_equal(mask, &batch->active))
        return;
    vm_mask_copy(&batch->active, mask);
    batch->first = vm_mask_next(mask, 0);
    batch->last = vm_mask_last(mask);
    batch->dense = is_dense(batch);
    batch->begin = batch->first / VECTOR_LANES * VECTOR_LANES;
    batch->end = (batch->last / VECTOR_LANES + 1) * VECTOR_LANES;
    if (batch->end > batch->count)
        batch->end = batch->count;
    vm_release(batch, batch->flags);
    batch->flags = NULL;
}

void vm_activate_all(vm_batch *batch) {
    vm_mask all;
    vm_mask_clear(&all, &batch->active);
    for (uint32_t lane = 0; lane < batch->count; lane += 64)
        all.words[lane / 64] =
            batch->count - lane < 64 ? ~(UINT64_MAX << batch->count % 64) : UINT64_MAX;
    vm_activate(batch, &all);
}
