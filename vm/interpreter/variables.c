/* Variables that are set while some lanes wait. Those lanes keep their values, but merging the two
 * is put off until they run again; see vm_layer. A loop that lanes leave now and then thus pays for
 * each lane once, and its counter stays uniform. */
#include "vm/interpreter/batch.h"

static vm_layer *find_layer(const vm_batch *batch, size_t slot) {
    for (uint32_t i = batch->layer_count; i-- > 0;)
        if (batch->layers[i].slot == slot)
            return &batch->layers[i];
    return NULL;
}

static bool has_room(vm_batch *batch) {
    if (!batch->layers) {
        batch->layers = ARENA_NEW(&batch->memory, vm_layer, VM_LAYERS);
        if (!batch->layers)
            vm_trap_memory(batch);
    }
    return batch->layers && batch->layer_count < VM_LAYERS;
}

void vm_assign(vm_batch *batch, vm_value *slot, vm_value value, size_t size) {
    vm_layer *layer = find_layer(batch, (size_t)(slot - batch->slots));
    if (layer) {
        vm_mask_subtract(&layer->mask, &layer->mask, &batch->active);
        if (vm_mask_any(&layer->mask))
            vm_merge(batch, &layer->rest, slot, size, &layer->mask);
        vm_release(batch, slot->lanes);
    } else if (!vm_is_same(slot, &value) && has_room(batch)) {
        layer = &batch->layers[batch->layer_count++];
        layer->slot = (size_t)(slot - batch->slots);
        layer->size = size;
        layer->rest = *slot;
    } else {
        vm_merge(batch, slot, &value, size, &batch->active);
        vm_release(batch, value.lanes);
        return;
    }
    vm_mask_copy(&layer->mask, &batch->active);
    *slot = value;
}

static void remove_layer(vm_batch *batch, vm_layer *layer) {
    const vm_layer *last = &batch->layers[--batch->layer_count];
    if (layer != last)
        *layer = *last;
}

void vm_reveal(vm_batch *batch, const vm_mask *lanes) {
    for (uint32_t i = batch->layer_count; i-- > 0;) {
        vm_layer *layer = &batch->layers[i];
        if (vm_mask_covers(&layer->mask, lanes))
            continue;
        vm_value *slot = &batch->slots[layer->slot];
        vm_merge(batch, &layer->rest, slot, layer->size, &layer->mask);
        vm_release(batch, slot->lanes);
        *slot = layer->rest;
        remove_layer(batch, layer);
    }
}

void vm_drop_layers(vm_batch *batch) {
    for (uint32_t i = batch->layer_count; i-- > 0;) {
        vm_layer *layer = &batch->layers[i];
        if (batch->slots + layer->slot >= batch->variables) {
            vm_release(batch, layer->rest.lanes);
            remove_layer(batch, layer);
        }
    }
}
