/* The steps that the world outside sees one work-item at a time: traps, prints and host calls. */
#include "vm/interpreter/batch.h"

#include <string.h>

uint32_t vm_current_line(const vm_batch *batch) {
    uint32_t line = batch->step ? batch->step->line : 0;
    for (uint32_t f = batch->frames.count; !line && f > 1; f--)
        line = batch->frames.at[f - 1].call->step->line;
    return line;
}

static void find_item(const vm_batch *batch, uint32_t lane, int64_t *item) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        item[a] = (int64_t)vm_lane_bits(&batch->ids[a], sizeof *item, lane);
}

void vm_blame(const vm_batch *batch, uint32_t lane, vm_trap *trap) {
    trap->site.line = vm_current_line(batch);
    find_item(batch, lane, trap->item);
}

void vm_trap_lane(vm_batch *batch, uint32_t lane, vm_trap trap) {
    vm_blame(batch, lane, &trap);
    vm_raise(batch->launch, &trap);
    batch->halted = true;
}

void vm_trap_memory(vm_batch *batch) {
    vm_trap_lane(batch, batch->first, (vm_trap){.site.fault = VM_FAULT_MEMORY});
}

void vm_run_assert(vm_batch *batch, const vm_step *step) {
    vm_mask failed;
    vm_where(batch, batch->top - 1, &failed);
    vm_drop_to(batch, batch->top - 1);
    vm_mask_subtract(&failed, &batch->active, &failed);
    if (vm_mask_any(&failed))
        vm_trap_lane(batch, vm_mask_next(&failed, 0),
                     (vm_trap){.site = {.fault = VM_FAULT_ASSERT, .message = step->message}});
}

/* The host may take any time over one lane, so these steps poll before each. */
static bool may_go_on(vm_batch *batch) {
    batch->halted |= !vm_poll(batch->launch);
    return !batch->halted;
}

void vm_run_print(vm_batch *batch, const vm_step *step) {
    const vm_format *format = step->format;
    const vm_value *values = batch->top - format->count;
    VM_EACH_LANE(lane, &batch->active) {
        if (!may_go_on(batch))
            return;
        uint64_t bits[VM_MAX_PRINTED];
        for (uint32_t i = 0; i < format->count; i++)
            bits[i] = vm_lane_bits(&values[i], batch->sizes[format->types[i]], lane);
        vm_print(batch->launch, format, bits);
    }
    vm_drop_to(batch, values);
}

void vm_run_host_call(vm_batch *batch, const vm_step *step) {
    const vm_function *host = step->callee;
    const vm_value *arguments = batch->top - host->parameter_count;
    vm_site site = {.fault = VM_FAULT_HOST, .line = vm_current_line(batch), .host = host};
    size_t size = host->results.count ? batch->sizes[host->results.at->element] : 0;
    vm_lanes *results = size ? vm_new_lanes(batch, size) : NULL;
    VM_EACH_LANE(lane, &batch->active) {
        uint64_t bits[VM_MAX_PARAMETERS], result;
        int64_t item[KERNEL_MAX_AXES];
        for (uint32_t i = 0; i < host->parameter_count; i++)
            bits[i] =
                vm_lane_bits(&arguments[i], batch->sizes[host->variables.at[i].type.element], lane);
        find_item(batch, lane, item);
        if (!may_go_on(batch) || !vm_call_host(batch->launch, &site, item, bits, &result)) {
            batch->halted = true;
            return;
        }
        if (results)
            memcpy(results->bytes + lane * size, &result, size);
    }
    vm_drop_to(batch, arguments);
    if (results)
        vm_push(batch, (vm_value){.lanes = results});
}
