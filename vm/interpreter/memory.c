/* Array steps. A reference is several i64 values (vm/type.h), so views, bounds checks and addresses
 * are plain arithmetic on those, and any of them may differ between lanes. */
#include "vm/interpreter/ramp.h"

#include "vm/check/hooks.h"

#include <string.h>

static vm_value *extents(vm_value *array) {
    return array + VM_SLOT_EXTENTS;
}

static vm_value *strides(vm_value *array, vm_type type) {
    return extents(array) + type.rank;
}

VM_INLINE vm_value combine(vm_batch *batch, kernel_op op, vm_value a, vm_value b) {
    return vm_combine(batch, op, KERNEL_U64, a, b);
}

static int64_t lane_number(const vm_value *value, uint32_t lane) {
    return (int64_t)vm_lane_bits(value, sizeof(int64_t), lane);
}

/* Traps unless index < limit in every active lane. */
VM_INLINE void check_below(vm_batch *batch, vm_site site, const vm_value *array, vm_value index,
                           vm_value limit) {
    vm_value beyond = combine(batch, KERNEL_OP_GE, vm_share(index), vm_share(limit));
    if (!beyond.lanes && !beyond.base)
        return;
    vm_mask outside;
    if (!vm_where(batch, beyond, &outside))
        return;
    uint32_t lane = vm_mask_next(&outside, 0);
    vm_trap_lane(batch, lane,
                 (vm_trap){.site = site,
                           .index = lane_number(&index, lane),
                           .extent = lane_number(&limit, lane),
                           .array = lane_number(&array[VM_SLOT_ARRAY], lane)});
}

/* Takes a number of elements, and moves the reference along a dimension by that many. */
VM_INLINE void advance(vm_batch *batch, vm_value *array, vm_type type, uint32_t dimension,
                       vm_value count) {
    vm_value bytes =
        combine(batch, KERNEL_OP_MUL, count, vm_share(strides(array, type)[dimension]));
    array[VM_SLOT_OFFSET] = combine(batch, KERNEL_OP_ADD, array[VM_SLOT_OFFSET], bytes);
}

VM_INLINE void check_index(vm_batch *batch, vm_value *array, vm_type type, uint32_t dimension,
                           vm_value index) {
    vm_site site = {.fault = VM_FAULT_INDEX, .dimension = dimension, .rank = type.rank};
    check_below(batch, site, array, index, extents(array)[dimension]);
}

VM_INLINE void apply_index(vm_batch *batch, vm_value *array, vm_type type, uint32_t dimension,
                           vm_value index) {
    check_index(batch, array, type, dimension, index);
    advance(batch, array, type, dimension, index);
}

/* ---- Loads and stores ---- */

static uint64_t parameter_data(const vm_launch *launch, int64_t number) {
    return launch->words[launch->kernel->variables.at[number - 1].word];
}

/* Where the parameters that a reference points into begin. An index into it has been checked, so
 * no active lane has the empty reference. */
VM_INLINE vm_value find_data(vm_batch *batch, const vm_value *number) {
    if (vm_is_uniform(number))
        return vm_uniform(parameter_data(batch->launch, (int64_t)number->base));
    vm_lanes *data = vm_new_lanes(batch);
    if (!data)
        return vm_uniform(0);
    lane_U64 *addresses = (lane_U64 *)data->bytes;
    VM_EACH_LANE(lane, &batch->active) {
        addresses[lane] = parameter_data(batch->launch, lane_number(number, lane));
    }
    return (vm_value){.lanes = data};
}

/* The block that a local or private array's address counts from. */
static vm_value find_block(const vm_batch *batch, kernel_space space) {
    if (space == KERNEL_LOCAL)
        return vm_uniform((uintptr_t)batch->local_block);
    return (vm_value){.base = (uintptr_t)batch->private_blocks,
                      .slope = batch->launch->private_bytes};
}

VM_INLINE vm_value pop_indices(vm_batch *batch, vm_type type) {
    vm_value *indices = batch->top - type.rank, *array = indices - vm_slot_count(type);
    batch->top = indices;
    for (uint32_t d = 0; d < type.rank; d++)
        apply_index(batch, array, type, d, indices[d]);
    if (batch->halted)
        return vm_uniform(0);
    vm_value data = find_data(batch, &array[VM_SLOT_ARRAY]);
    if (type.space != KERNEL_GLOBAL)
        data = combine(batch, KERNEL_OP_ADD, data, find_block(batch, type.space));
    return combine(batch, KERNEL_OP_ADD, data, vm_share(array[VM_SLOT_OFFSET]));
}

vm_value vm_pop_indices(vm_batch *batch, vm_type type) {
    return pop_indices(batch, type);
}

typedef enum direction { LOADING, STORING } direction;

/* Memory needs no alignment, so every access is a memcpy. */
static inline void copy(direction way, void *lanes, uint64_t address, size_t size) {
    void *memory = vm_pointer_to(address);
    memcpy(way == LOADING ? lanes : memory, way == LOADING ? memory : lanes, size);
}

/* Inlined for each size and direction, so that a lane's copy is one move. */
VM_INLINE void copy_each(const vm_batch *batch, direction way, unsigned char *lanes,
                         const lane_U64 *addresses, size_t size) {
    if (batch->dense) {
#pragma GCC unroll 4
        for (size_t lane = batch->first, last = batch->last; lane <= last; lane++)
            copy(way, lanes + lane * size, addresses[lane], size);
        return;
    }
    for (size_t w = batch->first / 64; w <= batch->last / 64; w++) {
        for (uint64_t rest = batch->active.words[w]; rest; rest &= rest - 1) {
            size_t lane = 64 * w + (size_t)__builtin_ctzll(rest);
            copy(way, lanes + lane * size, addresses[lane], size);
        }
    }
}

/* Takes an address, and copies the active lanes from or to it, in order. */
VM_INLINE void transfer(vm_batch *batch, direction way, unsigned char *lanes, vm_value address,
                        size_t size) {
    if (address.slope == size && batch->dense) {
        size_t skipped = batch->first * size, bytes = (batch->last + 1) * size - skipped;
        copy(way, lanes + skipped, address.base + skipped, bytes);
        /* The next batch is likely to want what follows, which can arrive while this one computes.
         */
        for (size_t ahead = bytes; ahead < 2 * bytes; ahead += VM_CACHE_LINE)
            __builtin_prefetch(vm_pointer_to(address.base + skipped + ahead));
        return;
    }
    if (!vm_spread(batch, &address, sizeof(uint64_t)))
        return;
    const lane_U64 *addresses = (const lane_U64 *)address.lanes->bytes;
    switch (size) {
    case 1: copy_each(batch, way, lanes, addresses, 1); break;
    case 2: copy_each(batch, way, lanes, addresses, 2); break;
    case 4: copy_each(batch, way, lanes, addresses, 4); break;
    default: copy_each(batch, way, lanes, addresses, 8); break;
    }
    vm_release(batch, address.lanes);
}

/* Both take their values, and find the reference on top of the stack. */
VM_INLINE vm_value load(vm_batch *batch, vm_type type, vm_value address) {
    size_t size = batch->sizes[type.element];
    vm_value value = {0};
    if (batch->checker)
        check_access(batch, vm_top_array(batch, type), address, false);
    if (!vm_is_uniform(&address))
        value.lanes = vm_new_lanes(batch);
    if (batch->halted)
        return value;
    if (value.lanes)
        transfer(batch, LOADING, value.lanes->bytes, address, size);
    else
        copy(LOADING, &value.base, address.base, size);
    return value;
}

VM_INLINE void store(vm_batch *batch, vm_type type, vm_value address, vm_value value) {
    size_t size = batch->sizes[type.element];
    if (batch->checker)
        check_access(batch, vm_top_array(batch, type), address, true);
    if (batch->halted)
        return;
    if (vm_is_uniform(&address))
        copy(STORING, &(uint64_t){vm_lane_bits(&value, size, batch->last)}, address.base, size);
    else if (vm_spread(batch, &value, size))
        transfer(batch, STORING, value.lanes->bytes, address, size);
    vm_release(batch, value.lanes);
}

static void run_load(vm_batch *batch, vm_type type) {
    vm_value value = load(batch, type, pop_indices(batch, type));
    vm_drop_to(batch, vm_top_array(batch, type));
    vm_push(batch, value);
}

static void run_store(vm_batch *batch, vm_type type) {
    vm_value value = vm_pop(batch);
    store(batch, type, pop_indices(batch, type), value);
    vm_drop_to(batch, vm_top_array(batch, type));
}

static void run_vector(vm_batch *batch, direction way, vm_type type, uint32_t count) {
    vm_value values[VM_MAX_VECTOR];
    for (uint32_t i = count; i-- > 0;)
        values[i] = way == STORING ? vm_pop(batch) : vm_uniform(0);
    vm_value last = combine(batch, KERNEL_OP_ADD, vm_share(batch->top[-1]), vm_uniform(count - 1));
    vm_value address = vm_pop_indices(batch, type), *array = vm_top_array(batch, type);
    uint32_t dimension = type.rank - 1U;
    check_index(batch, array, type, dimension, last);
    vm_release(batch, last.lanes);
    for (uint32_t i = 0; i < count; i++) {
        if (way == STORING)
            store(batch, type, vm_share(address), values[i]);
        else
            values[i] = load(batch, type, vm_share(address));
        address = combine(batch, KERNEL_OP_ADD, address, vm_share(strides(array, type)[dimension]));
    }
    vm_release(batch, address.lanes);
    vm_drop_to(batch, array);
    for (uint32_t i = 0; i < count && way == LOADING; i++)
        vm_push(batch, values[i]);
}

/* ---- Views ---- */

static void run_extent(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value *array = vm_top_array(batch, type);
    vm_value extent = vm_share(extents(array)[dimension]);
    vm_drop_to(batch, array);
    vm_push(batch, extent);
}

static void remove_slot(vm_batch *batch, vm_value *slot) {
    vm_release(batch, slot->lanes);
    batch->top--;
    memmove(slot, slot + 1, (size_t)(batch->top - slot) * sizeof *slot);
}

static void run_pick(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value index = vm_pop(batch), *array = vm_top_array(batch, type);
    apply_index(batch, array, type, dimension, index);
    remove_slot(batch, &strides(array, type)[dimension]);
    remove_slot(batch, &extents(array)[dimension]);
}

static void check_at_most(vm_batch *batch, vm_site site, const vm_value *array, vm_value bound,
                          vm_value most) {
    vm_value limit = combine(batch, KERNEL_OP_ADD, vm_share(most), vm_uniform(1));
    check_below(batch, site, array, bound, limit);
    vm_release(batch, limit.lanes);
}

static void run_slice(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value stop = vm_pop(batch), start = vm_pop(batch), *array = vm_top_array(batch, type);
    vm_value *extent = &extents(array)[dimension];
    vm_site site = {.fault = VM_FAULT_SLICE, .dimension = dimension, .rank = type.rank};
    check_at_most(batch, site, array, stop, *extent);
    check_at_most(batch, site, array, start, stop);
    vm_release(batch, extent->lanes);
    *extent = combine(batch, KERNEL_OP_SUB, stop, vm_share(start));
    advance(batch, array, type, dimension, start);
}

static void run_step(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value n = vm_pop(batch), *array = vm_top_array(batch, type);
    vm_value *extent = &extents(array)[dimension], *stride = &strides(array, type)[dimension];
    vm_check_divisor(batch, KERNEL_I64, n);

    /* `sign` is all ones where n is negative. */
    vm_value sign = vm_combine(batch, KERNEL_OP_SHR, KERNEL_I64, vm_share(n), vm_uniform(63));
    vm_value last = combine(batch, KERNEL_OP_SUB, *extent, vm_uniform(1));
    advance(batch, array, type, dimension,
            combine(batch, KERNEL_OP_AND, vm_share(last), vm_share(sign)));

    /* The extent is below 2^63 and |n| is at most that, so their sum cannot wrap. */
    vm_value flipped = combine(batch, KERNEL_OP_XOR, vm_share(n), vm_share(sign));
    vm_value magnitude = combine(batch, KERNEL_OP_SUB, flipped, sign);
    vm_value rounded_up = combine(batch, KERNEL_OP_ADD, last, vm_share(magnitude));
    *extent = combine(batch, KERNEL_OP_DIV, rounded_up, magnitude);
    *stride = combine(batch, KERNEL_OP_MUL, *stride, n);
}

void vm_run_array(vm_batch *batch, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_LOAD: run_load(batch, step->type); break;
    case KERNEL_OP_STORE: run_store(batch, step->type); break;
    case KERNEL_OP_VLOAD: run_vector(batch, LOADING, step->type, step->index); break;
    case KERNEL_OP_VSTORE: run_vector(batch, STORING, step->type, step->index); break;
    case KERNEL_OP_EXTENT: run_extent(batch, step->type, step->index); break;
    case KERNEL_OP_PICK: run_pick(batch, step->type, step->index); break;
    case KERNEL_OP_SLICE: run_slice(batch, step->type, step->index); break;
    default: run_step(batch, step->type, step->index); break;
    }
}
