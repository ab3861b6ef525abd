/* The lockstep interpreter: cuts a slice into batches, and runs the kernel on each. */
#include "vm/interpreter/batch.h"

#include "support/integer.h"
#include "vm/check/hooks.h"

enum {
    /* An action takes from nanoseconds to, for the slowest maths, tens of microseconds. */
    ACTIONS_PER_POLL = 128,
    MOST_PRIVATE_BYTES = 1 << 20, /* in a batch that is wider than VM_SHORT_ROW */
};

/* A walk through a slice in row order. */
typedef struct cursor {
    const vm_slice *slice;
    int axis;       /* that rows run along */
    uint32_t lanes; /* the most in a batch */
    int64_t at[KERNEL_MAX_AXES];
    int64_t stride[KERNEL_MAX_AXES]; /* the size of a group if batches are groups, or else 1 */
    bool finished;
} cursor;

static int64_t slice_length(const vm_slice *slice, int axis) {
    return slice->end[axis] - slice->begin[axis];
}

/* Passes up to `most` work-items of the current row, and gives their number. */
static uint32_t pass_items(cursor *walk, uint32_t most) {
    int64_t left = walk->slice->end[walk->axis] - walk->at[walk->axis];
    if (left > most) {
        walk->at[walk->axis] += most;
        return most;
    }
    walk->at[walk->axis] = walk->slice->begin[walk->axis];
    walk->finished = true;
    for (int n = 1; n < KERNEL_MAX_AXES && walk->finished; n++) {
        int a = vm_nth_axis(walk->axis, n);
        walk->at[a] += walk->stride[a];
        walk->finished = walk->at[a] == walk->slice->end[a];
        if (walk->finished)
            walk->at[a] = walk->slice->begin[a];
    }
    return (uint32_t)left;
}

/* Fills the batch from several rows, whose ids make no ramp. */
static void gather_rows(vm_batch *batch, cursor *walk) {
    const vm_slice *slice = walk->slice;
    vm_lanes *ids[KERNEL_MAX_AXES] = {0};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (slice_length(slice, a) > 1)
            ids[a] = vm_new_lanes(batch, sizeof(int64_t));
    for (batch->count = 0; batch->count < walk->lanes && !walk->finished;) {
        cursor start = *walk;
        uint32_t count = pass_items(walk, walk->lanes - batch->count);
        for (int a = 0; a < KERNEL_MAX_AXES; a++)
            if (ids[a])
                batch->exact->ramp((lane_U64 *)ids[a]->bytes + batch->count, (uint64_t)start.at[a],
                                   a == walk->axis, count);
        batch->count += count;
    }
    vm_activate_all(batch);
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (ids[a])
            batch->ids[a] = vm_narrow(batch, (vm_value){.lanes = ids[a]},
                                      (vm_bounds){slice->begin[a], slice->end[a] - 1});
}

/* A batch within one row has ramps for ids, which is worth leaving some lanes unused. */
static void fill_batch(vm_batch *batch, cursor *walk) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        vm_release(batch, batch->ids[a].lanes);
        batch->ids[a] = vm_uniform((uint64_t)walk->at[a]);
    }
    int64_t row = slice_length(walk->slice, walk->axis);
    if (row < VM_SHORT_ROW && row < vm_slice_items(walk->slice)) {
        gather_rows(batch, walk);
    } else {
        batch->count = pass_items(walk, walk->lanes);
        batch->ids[walk->axis].slope = batch->count > 1;
        vm_activate_all(batch);
    }
}

/* Numbers the lanes of a group. One that extends along a single axis has a ramp for that id. */
static void lay_out_group(vm_batch *batch) {
    uint64_t items_below = 1;
    vm_activate_all(batch);
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        uint64_t size = batch->launch->words[VM_WORD_GROUP + a];
        vm_lanes *ids =
            size > 1 && size < batch->count ? vm_new_lanes(batch, sizeof(int64_t)) : NULL;
        for (uint32_t lane = 0; ids && lane < batch->count; lane++)
            ((lane_U64 *)ids->bytes)[lane] = lane / items_below % size;
        batch->local_ids[a] = vm_narrow(batch, (vm_value){.lanes = ids, .slope = !ids && size > 1},
                                        (vm_bounds){0, (int64_t)size - 1});
        items_below *= size;
    }
}

static void fill_with_group(vm_batch *batch, cursor *walk) {
    vm_activate_all(batch);
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        uint64_t corner = (uint64_t)walk->at[a];
        vm_release(batch, batch->ids[a].lanes);
        batch->ids[a] = vm_combine(batch, KERNEL_OP_ADD, KERNEL_U64, vm_share(batch->local_ids[a]),
                                   vm_uniform(corner));
        batch->group_ids[a] =
            (corner - batch->launch->words[VM_WORD_OFFSET + a]) / (uint64_t)walk->stride[a];
    }
    pass_items(walk, (uint32_t)walk->stride[0]);
}

/* Zeroes a block, which it allocates the first time. */
static void renew_block(vm_batch *batch, char **block, size_t size) {
    if (*block) {
        memset(*block, 0, size);
    } else if (size) {
        *block = arena_array(&batch->memory, 1, size);
        if (!*block)
            vm_trap_memory(batch);
    }
}

void vm_start_batch(vm_batch *batch) {
    renew_block(batch, &batch->local_block, batch->launch->local_bytes);
    renew_block(batch, &batch->private_blocks, batch->most * batch->launch->private_bytes);
    if (batch->checker)
        check_begin_batch(batch);
    vm_enter_kernel(batch);
}

void vm_open_batch(vm_batch *batch, vm_launch *launch, uint32_t lanes) {
    batch->launch = launch;
    batch->exact = vm_exact();
    batch->count = batch->most = lanes;
    batch->capacity = (lanes + 63) / 64 * 64;
    batch->active.width =
        (size_t)(batch->capacity / 64 + VM_MASK_STEP - 1) / VM_MASK_STEP * VM_MASK_STEP;
    for (kernel_type type = 0; type < COUNT_OF(batch->sizes); type++)
        batch->sizes[type] = kernel_type_size(type);
}

void vm_close_batch(vm_batch *batch) {
    vm_leave_rooms(&batch->rooms);
    arena_free(&batch->memory);
}

static uint32_t lanes_needed(const vm_launch *launch, const vm_slice *slice) {
    int64_t lanes = VM_LANES;
    while (lanes > VM_SHORT_ROW && lanes * (int64_t)launch->private_bytes > MOST_PRIVATE_BYTES)
        lanes /= 2;
    return (uint32_t)least(lanes, vm_slice_items(slice));
}

void vm_interpret(vm_launch *launch, const vm_slice *slice, bool by_groups,
                  struct checker *checker) {
    cursor walk = {
        .slice = slice,
        .axis = by_groups || checker ? 0 : launch->lane_axis,
        .lanes = by_groups ? (uint32_t)vm_group_items(launch->words) : lanes_needed(launch, slice),
    };
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        walk.at[a] = slice->begin[a];
        walk.stride[a] = by_groups ? (int64_t)launch->words[VM_WORD_GROUP + a] : 1;
    }
    vm_batch batch = {.checker = checker, .is_group = by_groups};
    vm_open_batch(&batch, launch, walk.lanes);
    if (by_groups)
        lay_out_group(&batch);

    for (int32_t fuel = 0; (batch.next || !walk.finished) && !batch.halted;) {
        if (fuel <= 0) {
            fuel = ACTIONS_PER_POLL;
            batch.halted = !vm_poll(launch);
        } else if (batch.next) {
            vm_run_batch(&batch, &fuel);
        } else {
            (by_groups ? fill_with_group : fill_batch)(&batch, &walk);
            vm_start_batch(&batch);
            batch.halted |= vm_stopped(launch);
        }
    }
    vm_close_batch(&batch);
}

static void run_slice(const vm_program *program, vm_launch *launch, const vm_slice *slice) {
    (void)program;
    vm_interpret(launch, slice, launch->kernel->features & VM_COOPERATES, NULL);
}

/* The grain is a whole batch wide, so that even the smallest slices have ramps for ids. */
const vm_program vm_interpreter = {.run = run_slice, .grain = {VM_LANES, 1, 1}, .axis = 0};
