/* Loads and stores: from a reference and its indices, by way of the bounds checks, to addresses.
 * Any slot of a reference (vm/type.h) may differ between lanes. */
#include "vm/interpreter/ramp.h"

#include "vm/check/hooks.h"

static int64_t lane_number(const vm_value *value, uint32_t lane) {
    return (int64_t)vm_lane_bits(value, sizeof(int64_t), lane);
}

void vm_check_below(vm_batch *batch, vm_site site, const vm_value *array, const vm_value *index,
                    const vm_value *limit) {
    vm_value beyond =
        vm_combine(batch, KERNEL_OP_GE, KERNEL_U64, vm_share(*index), vm_share(*limit));
    vm_mask outside;
    if (vm_where(batch, &beyond, &outside)) {
        uint32_t lane = vm_mask_next(&outside, 0);
        vm_trap_lane(batch, lane,
                     (vm_trap){.site = site,
                               .index = lane_number(index, lane),
                               .extent = lane_number(limit, lane),
                               .array = lane_number(&array[VM_SLOT_ARRAY], lane)});
    }
    vm_release(batch, beyond.lanes);
}

VM_INLINE void check_index(vm_batch *batch, const vm_value *array, vm_type type, uint32_t dimension,
                           const vm_value *index) {
    const vm_value *extent = &array[VM_SLOT_EXTENTS + dimension];
    vm_value below;
    if (vm_combine_ramps(batch, KERNEL_OP_LT, KERNEL_U64, index, extent, &below) && below.base)
        return;
    vm_site site = {.fault = VM_FAULT_INDEX, .dimension = dimension, .rank = type.rank};
    vm_check_below(batch, site, array, index, extent);
}

/* ---- Addresses ---- */

static vm_value sum(vm_batch *batch, vm_value a, vm_value b) {
    return vm_is_uniform(&a) && !a.base ? b : vm_combine(batch, KERNEL_OP_ADD, KERNEL_I64, a, b);
}

/* Takes a number of bytes. Only what differs between lanes goes to the offset. */
VM_INLINE void advance(vm_batch *batch, vm_address *address, vm_value bytes) {
    address->base += bytes.base;
    if (!bytes.lanes && !address->offset.lanes)
        address->offset.slope += bytes.slope;
    else if (bytes.lanes || bytes.slope)
        address->offset = sum(batch, address->offset, (vm_value){bytes.lanes, 0, bytes.slope});
}

VM_INLINE void apply_index(vm_batch *batch, vm_address *address, const vm_value *array,
                           vm_type type, uint32_t dimension, const vm_value *index) {
    const vm_value *stride = &array[VM_SLOT_EXTENTS + type.rank + dimension];
    vm_value bytes;
    check_index(batch, array, type, dimension, index);
    if (vm_combine_ramps(batch, KERNEL_OP_MUL, KERNEL_I64, index, stride, &bytes))
        advance(batch, address, bytes);
    else
        advance(batch, address,
                vm_combine(batch, KERNEL_OP_MUL, KERNEL_I64, vm_share(*index), vm_share(*stride)));
}

static uint64_t parameter_data(const vm_launch *launch, int64_t number) {
    return launch->words[launch->kernel->variables.at[number - 1].word];
}

/* Where the parameters that a reference points into begin, if that differs between lanes. */
static vm_value find_data(vm_batch *batch, const vm_value *number) {
    vm_lanes *data = vm_new_lanes(batch, sizeof(uint64_t));
    if (!data)
        return vm_uniform(0);
    lane_U64 *addresses = (lane_U64 *)data->bytes;
    VM_EACH_LANE(lane, &batch->active) {
        addresses[lane] = parameter_data(batch->launch, lane_number(number, lane));
    }
    return (vm_value){.lanes = data};
}

/* Checks the indices in those slots of the frame. The address is right unless the batch halts. */
static void locate_anywhere(vm_batch *batch, vm_address *address, const vm_value *array,
                            vm_type type, const uint32_t *indices) {
    *address = (vm_address){0};
    for (uint32_t d = 0; d < type.rank; d++)
        apply_index(batch, address, array, type, d, &batch->variables[indices[d]]);
    if (batch->halted)
        return; /* and otherwise, no active lane has the empty reference */
    advance(batch, address, vm_share(array[VM_SLOT_OFFSET]));
    if (vm_is_uniform(&array[VM_SLOT_ARRAY]))
        address->base += parameter_data(batch->launch, (int64_t)array[VM_SLOT_ARRAY].base);
    else
        advance(batch, address, find_data(batch, &array[VM_SLOT_ARRAY]));
    if (type.space == KERNEL_LOCAL)
        address->base += (uintptr_t)batch->local_block;
    if (type.space == KERNEL_PRIVATE)
        advance(batch, address,
                (vm_value){.base = (uintptr_t)batch->private_blocks,
                           .slope = batch->launch->private_bytes});
}

/* The same, with the usual case inline: ramps, in bounds, into one array in global memory. An index
 * whose slope is small cannot wrap around between its ends. */
VM_INLINE void locate(vm_batch *batch, vm_address *address, const vm_value *array, vm_type type,
                      const uint32_t *indices) {
    uint64_t base = array[VM_SLOT_OFFSET].base, slope = array[VM_SLOT_OFFSET].slope;
    bool usual = type.space == KERNEL_GLOBAL && vm_is_uniform(&array[VM_SLOT_ARRAY]) &&
                 !array[VM_SLOT_OFFSET].lanes;
    for (uint32_t d = 0; d < type.rank && usual; d++) {
        const vm_value *index = &batch->variables[indices[d]];
        const vm_value *extent = &array[VM_SLOT_EXTENTS + d], *stride = extent + type.rank;
        usual = !index->lanes && vm_is_uniform(extent) && vm_is_uniform(stride) &&
                index->slope == (uint64_t)(int32_t)index->slope &&
                index->base + batch->first * index->slope < extent->base &&
                index->base + batch->last * index->slope < extent->base;
        base += index->base * stride->base;
        slope += index->slope * stride->base;
    }
    if (usual)
        *address =
            (vm_address){base + parameter_data(batch->launch, (int64_t)array[VM_SLOT_ARRAY].base),
                         {.slope = slope}};
    else
        locate_anywhere(batch, address, array, type, indices);
}

vm_address vm_pop_indices(vm_batch *batch, vm_type type) {
    const vm_value *first = batch->top - type.rank;
    uint32_t indices[KERNEL_MAX_RANK];
    for (uint32_t d = 0; d < type.rank; d++)
        indices[d] = (uint32_t)(first - batch->variables) + d;
    vm_address address;
    locate(batch, &address, first - vm_slot_count(type), type, indices);
    vm_drop_to(batch, first);
    return address;
}

vm_value vm_add_up(vm_batch *batch, const vm_address *address) {
    return sum(batch, vm_share(address->offset), vm_uniform(address->base));
}

/* ---- Accesses ---- */

/* Shows an access to the checker or the probe. */
static void show(vm_batch *batch, const vm_value *array, const vm_address *address, size_t size,
                 bool stores) {
    vm_value whole = vm_add_up(batch, address);
    if (batch->checker)
        check_access(batch, array, whole, stores);
    else
        vm_probe_access(batch, &whole, size, stores);
    vm_release(batch, whole.lanes);
}

VM_INLINE uint64_t read_bits(uint64_t address, size_t size) {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    switch (size) {
    case 1: return memcpy(&u8, vm_pointer_to(address), size), u8;
    case 2: return memcpy(&u16, vm_pointer_to(address), size), u16;
    case 4: return memcpy(&u32, vm_pointer_to(address), size), u32;
    default: return memcpy(&u64, vm_pointer_to(address), sizeof u64), u64;
    }
}

VM_INLINE vm_value load(vm_batch *batch, const vm_value *array, const vm_address *address,
                        size_t size) {
    if (batch->checker || batch->probe)
        show(batch, array, address, size, false);
    uint64_t first = address->base + address->offset.base, bits = 0;
    vm_lanes *lanes = NULL;
    if (batch->halted)
        return vm_uniform(0);
    if (vm_is_uniform(&address->offset)) {
        bits = read_bits(first, size);
    } else {
        if (address->offset.slope) /* and so all the lanes are in one parameter */
            lanes = vm_read_steady(batch, (uint32_t)array[VM_SLOT_ARRAY].base - 1, first,
                                   address->offset.slope, size);
        lanes = lanes ? lanes : vm_read(batch, address, size);
    }
    return (vm_value){.lanes = lanes, .base = bits};
}

VM_INLINE void store(vm_batch *batch, const vm_value *array, const vm_address *address,
                     const vm_value *value, size_t size) {
    if (batch->checker || batch->probe)
        show(batch, array, address, size, true);
    if (!batch->halted && !batch->probe)
        vm_write(batch, address, value, size);
}

vm_value vm_run_load(vm_batch *batch, const vm_action *action) {
    const vm_value *array = &batch->variables[action->operands[0]];
    vm_address address;
    locate(batch, &address, array, action->step->type, &action->operands[1]);
    vm_value value = load(batch, array, &address, batch->sizes[action->to]);
    vm_release(batch, address.offset.lanes);
    return value;
}

void vm_run_store(vm_batch *batch, const vm_action *action) {
    const vm_value *array = &batch->variables[action->operands[0]];
    const vm_value *value = &batch->variables[action->operands[action->count - 1]];
    vm_address address;
    locate(batch, &address, array, action->step->type, &action->operands[1]);
    store(batch, array, &address, value, batch->sizes[action->to]);
    vm_release(batch, address.offset.lanes);
}

void vm_run_vector(vm_batch *batch, const vm_step *step) {
    vm_type type = step->type;
    uint32_t count = step->index, dimension = type.rank - 1U;
    bool stores = step->op == KERNEL_OP_VSTORE;
    vm_value values[VM_MAX_VECTOR];
    for (uint32_t i = count; i-- > 0;)
        values[i] = stores ? vm_pop(batch) : vm_uniform(0);
    vm_value last = sum(batch, vm_share(batch->top[-1]), vm_uniform(count - 1));
    vm_address address = vm_pop_indices(batch, type);
    const vm_value *array = vm_top_array(batch, type);
    check_index(batch, array, type, dimension, &last);
    vm_release(batch, last.lanes);
    for (uint32_t i = 0; i < count; i++) {
        if (stores) {
            store(batch, array, &address, &values[i], batch->sizes[type.element]);
            vm_release(batch, values[i].lanes);
        } else {
            values[i] = load(batch, array, &address, batch->sizes[type.element]);
        }
        advance(batch, &address, vm_share(array[VM_SLOT_EXTENTS + type.rank + dimension]));
    }
    vm_release(batch, address.offset.lanes);
    vm_drop_to(batch, array);
    for (uint32_t i = 0; i < count && !stores; i++)
        vm_push(batch, values[i]);
}
