/* Chooses the axis that lanes run along, by a rehearsal. An item in the middle of the range and its
 * neighbour along each axis run the start of the kernel as one batch, without any effect, and the
 * axis along which their accesses lie closest together wins. */
#include "vm/interpreter/batch.h"

enum {
    FEWEST_ITEMS = 4096, /* in a launch that is worth a rehearsal */
    REHEARSED_ACTIONS = 200,
};

/* Lane 0 is the item, and lane a + 1 its neighbour along axis a. */
typedef struct vm_probe {
    uint32_t costs[KERNEL_MAX_AXES];
} vm_probe;

/* Roughly the time that an access takes, if its lanes are that many bytes apart. Only loads have
 * tiles to help them. */
static uint32_t cost_of(uint64_t distance, size_t size, bool stores) {
    bool shares_lines = distance < CACHE_LINE || -distance < CACHE_LINE;
    return distance == 0 ? 0 : distance == size ? 1 : shares_lines ? 8 : stores ? 32 : 16;
}

void vm_probe_access(vm_batch *batch, const vm_value *address, size_t size, bool stores) {
    uint64_t own = vm_lane_bits(address, sizeof own, 0);
    for (uint32_t a = 0; a < KERNEL_MAX_AXES; a++)
        if (vm_mask_has(&batch->active, 0) && vm_mask_has(&batch->active, a + 1))
            batch->probe->costs[a] +=
                cost_of(vm_lane_bits(address, sizeof own, a + 1) - own, size, stores);
}

static void place_lanes(vm_batch *batch) {
    const uint64_t *words = batch->launch->words;
    for (uint32_t a = 0; a < KERNEL_MAX_AXES; a++) {
        uint64_t size = words[VM_WORD_SIZE + a],
                 middle = words[VM_WORD_OFFSET + a] + (size - 1) / 2;
        vm_lanes *ids = vm_new_lanes(batch, sizeof(int64_t));
        for (uint32_t lane = 0; ids && lane < batch->count; lane++)
            ((lane_U64 *)ids->bytes)[lane] = middle + (lane == a + 1 && size > 1);
        batch->ids[a] = (vm_value){.lanes = ids};
    }
}

/* It has a launch of its own, so a trap only ends it early. */
static vm_probe rehearse(const vm_launch *launch) {
    vm_launch rehearsal = {.module = launch->module,
                           .kernel = launch->kernel,
                           .words = launch->words,
                           .private_bytes = launch->private_bytes};
    vm_probe probe = {0};
    vm_batch batch = {.probe = &probe};
    vm_open_batch(&batch, &rehearsal, 1 + KERNEL_MAX_AXES);
    vm_activate_all(&batch);
    place_lanes(&batch);
    vm_start_batch(&batch);
    vm_run_batch(&batch, &(int32_t){REHEARSED_ACTIONS});
    vm_close_batch(&batch);
    return probe;
}

/* Short axes, whose rows must share batches, count only if there is no other kind. */
static int choose_axis(const vm_launch *launch) {
    const uint64_t *sizes = &launch->words[VM_WORD_SIZE];
    bool any_long =
        sizes[0] >= VM_SHORT_ROW || sizes[1] >= VM_SHORT_ROW || sizes[2] >= VM_SHORT_ROW;
    int candidates[KERNEL_MAX_AXES] = {0}, count = 0;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (sizes[a] >= (any_long ? VM_SHORT_ROW : 2))
            candidates[count++] = a;
    int best = candidates[0];
    if (count < 2 || vm_range_items(launch->words) < FEWEST_ITEMS)
        return best;
    vm_probe probe = rehearse(launch);
    for (int i = 1; i < count; i++)
        if (probe.costs[candidates[i]] < probe.costs[best])
            best = candidates[i];
    return best;
}

vm_program vm_fit_interpreter(vm_launch *launch) {
    /* Groups have an order of their own, and neither printing nor the host can be rehearsed. */
    bool fixed = launch->kernel->features & (VM_COOPERATES | VM_USES_PRINT | VM_USES_HOST);
    if (launch->words[VM_WORD_PASS] == 0)
        launch->lane_axis = fixed ? 0 : choose_axis(launch);
    /* The grain is a batch, or as many short rows as may fill one. */
    int axis = launch->lane_axis;
    uint64_t row = launch->words[VM_WORD_SIZE + axis];
    vm_program fitted = {.run = vm_interpreter.run, .grain = {1, 1, 1}, .axis = axis};
    fitted.grain[axis] = VM_LANES;
    fitted.grain[vm_nth_axis(axis, 1)] = row < VM_SHORT_ROW ? VM_LANES / VM_SHORT_ROW : 1;
    return fitted;
}
