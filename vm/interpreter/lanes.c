/* The storage of lanes, and the passages between ramps, lanes and masks. */
#include "vm/interpreter/bounds.h"

#include <string.h>

/* The room is not from the arena, since to zero it would take a fair part of a slice's time. */
vm_lanes *vm_allocate_lanes(vm_batch *batch) {
    vm_lanes *lanes = ARENA_NEW(&batch->memory, vm_lanes, 1);
    unsigned char *room =
        lanes ? vm_take_room(&batch->rooms, batch->capacity * sizeof(uint64_t)) : NULL;
    if (!room) {
        vm_trap_memory(batch);
        return NULL;
    }
    lanes->room = room;
    return lanes;
}

/* A share in lanes that all hold the same bits, or NULL. */
static vm_lanes *repeat(vm_batch *batch, uint64_t bits, size_t size) {
    static const uint64_t copies[] = {
        [1] = 0x0101010101010101, [2] = 0x0001000100010001, [4] = 0x0000000100000001, [8] = 1};
    uint64_t pattern = (bits & UINT64_MAX >> (64 - 8 * size)) * copies[size];
    uint64_t hash = pattern * UINT64_C(0x9e3779b97f4a7c15) >> 56;
    struct vm_repeat *known = &batch->repeats[(hash + size) % VM_REPEATS];
    if (!known->lanes || known->pattern != pattern || known->lanes->size != size) {
        vm_release(batch, known->lanes);
        *known = (struct vm_repeat){pattern, vm_new_lanes(batch, size)};
        if (!known->lanes)
            return NULL;
        batch->exact->ramp((lane_U64 *)known->lanes->bytes, pattern, 0, batch->capacity * size / 8);
    }
    known->lanes->references++;
    return known->lanes;
}

/* Writes a value's lanes from `begin` up to `end`. */
static void fill(const vm_batch *batch, unsigned char *bytes, const vm_value *value, size_t size,
                 size_t begin, size_t end) {
    void *to = bytes + begin * size;
    uint64_t base = value->base + begin * value->slope;
    if (vm_has_lanes_of(value, size))
        memcpy(to, value->lanes->bytes + begin * size, (end - begin) * size);
    else if (value->lanes)
        batch->exact
            ->convert[vm_narrow_type(value->lanes->size)][vm_unsigned(vm_narrow_type(size))](
                to, value->lanes->bytes + begin * value->lanes->size, NULL, NULL, end - begin);
    else if (size == sizeof(uint64_t))
        batch->exact->ramp(to, base, value->slope, end - begin);
    else
        batch->exact->narrow_ramp(to, (uint32_t)base, (uint32_t)value->slope, end - begin);
}

vm_lanes *vm_make_lanes(vm_batch *batch, const vm_value *value, size_t size, uint32_t begin,
                        uint32_t end) {
    if (vm_is_uniform(value))
        return repeat(batch, value->base, size);
    vm_lanes *lanes = vm_new_lanes(batch, size);
    if (lanes)
        fill(batch, lanes->bytes, value, size, begin, end);
    return lanes;
}

/* Makes a value the sole owner of all its lanes, at that size. */
static bool own(vm_batch *batch, vm_value *value, size_t size) {
    if (vm_is_uniform(value) && size < sizeof(uint32_t))
        *value = (vm_value){.lanes = repeat(batch, value->base, size)};
    if (vm_has_lanes_of(value, size) && value->lanes->references == 1 &&
        value->lanes->bytes == value->lanes->room)
        return true;
    vm_lanes *lanes = batch->halted ? NULL : vm_new_lanes(batch, size);
    if (!lanes)
        return false;
    fill(batch, lanes->bytes, value, size, 0, batch->capacity);
    vm_release(batch, value->lanes);
    *value = (vm_value){.lanes = lanes};
    return true;
}

void vm_merge(vm_batch *batch, vm_value *target, const vm_value *value, size_t size,
              const vm_mask *mask) {
    if (vm_is_same(target, value))
        return;
    uint32_t first = vm_mask_next(mask, 0), last = vm_mask_last(mask);
    vm_bounds bounds = VM_UNBOUNDED;
    if (size == sizeof(uint64_t)) {
        bounds =
            vm_either(vm_bounds_of(target, 0, batch->count - 1), vm_bounds_of(value, first, last));
        size = vm_common_size(target, value, bounds);
    }
    if (!own(batch, target, size))
        return;
    target->lanes->bounds = bounds;
    uint32_t begin = first / VM_BLOCK * VM_BLOCK, end = (last / VM_BLOCK + 1) * VM_BLOCK;
    vm_lanes *from = vm_has_lanes_of(value, size) ? vm_share(*value).lanes
                                                  : vm_make_lanes(batch, value, size, begin, end);
    if (from)
        batch->exact->merge[size](target->lanes->bytes + begin * size, from->bytes + begin * size,
                                  &mask->words[begin / VM_BLOCK], (end - begin) / VM_BLOCK);
    vm_release(batch, from);
}

bool vm_where(const vm_batch *batch, const vm_value *condition, vm_mask *mask) {
    if (condition->base) {
        vm_mask_copy(mask, &batch->active);
        return true;
    }
    vm_mask_clear(mask, &batch->active);
    if (!condition->lanes)
        return false;
    size_t first = batch->first / 64, last = batch->last / 64;
    batch->exact->pack(&mask->words[first], condition->lanes->bytes + 64 * first, last + 1 - first);
    uint64_t members = 0;
    for (size_t w = first; w <= last; w++)
        members |= mask->words[w] &= batch->active.words[w];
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
    batch->whole =
        !batch->frames.count || vm_mask_equal(mask, &VECTOR_LAST(&batch->frames).running);
    if (vm_mask_equal(mask, &batch->active))
        return;
    vm_mask_copy(&batch->active, mask);
    batch->first = vm_mask_next(mask, 0);
    batch->last = vm_mask_last(mask);
    batch->dense = is_dense(batch);
    batch->begin = batch->first / VM_BLOCK * VM_BLOCK;
    batch->end = (batch->last / VM_BLOCK + 1) * VM_BLOCK;
}

void vm_activate_all(vm_batch *batch) {
    vm_mask all;
    vm_mask_clear(&all, &batch->active);
    for (uint32_t lane = 0; lane < batch->count; lane += 64)
        all.words[lane / 64] =
            batch->count - lane < 64 ? ~(UINT64_MAX << batch->count % 64) : UINT64_MAX;
    vm_activate(batch, &all);
}
