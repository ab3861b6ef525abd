/* The lockstep interpreter: cuts a slice into batches, and runs the kernel's steps on each. */
#include "vm/interpreter/ramp.h"

#include "vm/check/hooks.h"

/* A step takes from nanoseconds to, for the slowest maths, tens of microseconds. */
enum { STEPS_PER_POLL = 256 };

/* ---- Steps ---- */

VM_INLINE void push_copy(vm_batch *batch, const vm_value *slots, vm_type type) {
    for (uint32_t i = 0; i < vm_slot_count(type); i++)
        vm_push(batch, vm_share(slots[i]));
}

static vm_value range_value(vm_batch *batch, kernel_op op, uint32_t axis) {
    const uint64_t *words = batch->launch->words;
    uint64_t offset = words[VM_WORD_OFFSET + axis], size = words[VM_WORD_SIZE + axis];
    uint64_t group = words[VM_WORD_GROUP + axis];
    switch (op) {
    case KERNEL_OP_GLOBAL_ID: return vm_share(batch->ids[axis]);
    case KERNEL_OP_GLOBAL_SIZE: return vm_uniform(size);
    case KERNEL_OP_GLOBAL_OFFSET: return vm_uniform(offset);
    case KERNEL_OP_GROUP_SIZE: return vm_uniform(group);
    case KERNEL_OP_NUM_GROUPS: return vm_uniform(size / group);
    case KERNEL_OP_PASS_ID: return vm_uniform(words[VM_WORD_PASS]);
    case KERNEL_OP_LANE_ID:
        return vm_combine(batch, KERNEL_OP_AND, KERNEL_U64, (vm_value){.slope = 1},
                          vm_uniform(VM_SUBGROUP - 1));
    default: break;
    }
    if (batch->is_group)
        return op == KERNEL_OP_LOCAL_ID ? vm_share(batch->local_ids[axis])
                                        : vm_uniform(batch->group_ids[axis]);
    vm_value position = vm_combine(batch, KERNEL_OP_SUB, KERNEL_U64, vm_share(batch->ids[axis]),
                                   vm_uniform(offset));
    return vm_combine(batch, op == KERNEL_OP_LOCAL_ID ? KERNEL_OP_REM : KERNEL_OP_DIV, KERNEL_U64,
                      position, vm_uniform(group));
}

static void run_step(vm_batch *batch, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_CONST: vm_push(batch, vm_uniform(step->bits)); return;
    case KERNEL_OP_GET: push_copy(batch, batch->variables + step->slot, step->type); return;
    case KERNEL_OP_SET: vm_run_set(batch, step); return;
    case KERNEL_OP_DUP:
        push_copy(batch, batch->top - vm_slot_count(step->type), step->type);
        return;
    case KERNEL_OP_DROP: vm_drop_to(batch, batch->top - vm_slot_count(step->type)); return;
    case KERNEL_OP_PRINT: vm_run_print(batch, step); return;
    case KERNEL_OP_ASSERT: vm_run_assert(batch, step); return;
    /* Lanes run in lockstep and atomics are sequentially consistent, so these two order nothing
     * more. */
    case KERNEL_OP_BARRIER:
        if (batch->checker)
            check_barrier(batch);
        return;
    case KERNEL_OP_FENCE:
        if (batch->checker)
            check_fence(batch, step->ordering);
        return;
    case KERNEL_OP_SLEEP: vm_run_sleep(batch); return;
    default: break;
    }
    switch (vm_opcodes[step->op].kind) {
    case VM_KIND_CONTROL: vm_run_control(batch, step); return;
    case VM_KIND_ARRAY: vm_run_array(batch, step); return;
    case VM_KIND_ATOMIC: vm_run_atomic(batch, step); return;
    case VM_KIND_GROUP: vm_run_group(batch, step); return;
    case VM_KIND_ID:
    case VM_KIND_QUERY: vm_push(batch, range_value(batch, step->op, step->index)); return;
    default: vm_run_arithmetic(batch, step); return;
    }
}

/* `fuel` counts down the steps to the next poll, across batches. */
static void run_batch(vm_batch *batch, uint32_t *fuel) {
    vm_enter_kernel(batch);
    while (batch->next && !batch->halted) {
        batch->step = batch->next++;
        run_step(batch, batch->step);
        if (--*fuel == 0) {
            *fuel = STEPS_PER_POLL;
            batch->halted |= !vm_poll(batch->launch);
        }
    }
}

/* ---- Batches ---- */

/* A walk through a slice in row order. */
typedef struct cursor {
    const vm_slice *slice;
    int64_t at[KERNEL_MAX_AXES];
    int64_t stride[KERNEL_MAX_AXES]; /* the size of a group if batches are groups, or else 1 */
    bool finished;
} cursor;

static uint64_t slice_length(const vm_slice *slice, int axis) {
    return (uint64_t)slice->end[axis] - (uint64_t)slice->begin[axis];
}

/* Passes up to `most` work-items of the current row, and gives their number. */
static uint32_t pass_items(cursor *walk, uint32_t most) {
    uint64_t left = (uint64_t)walk->slice->end[0] - (uint64_t)walk->at[0];
    if (left > most) {
        walk->at[0] += most;
        return most;
    }
    walk->at[0] = walk->slice->begin[0];
    walk->finished = true;
    for (int a = 1; a < KERNEL_MAX_AXES && walk->finished; a++) {
        walk->at[a] += walk->stride[a];
        walk->finished = walk->at[a] == walk->slice->end[a];
        if (walk->finished)
            walk->at[a] = walk->slice->begin[a];
    }
    return (uint32_t)left;
}

/* Fills the batch from several rows, whose ids make no ramp. */
static void gather_rows(vm_batch *batch, cursor *walk) {
    vm_lanes *ids[KERNEL_MAX_AXES] = {0};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (slice_length(walk->slice, a) > 1)
            ids[a] = vm_new_lanes(batch);
    for (batch->count = 0; batch->count < VM_LANES && !walk->finished;) {
        cursor start = *walk;
        uint32_t count = pass_items(walk, VM_LANES - batch->count);
        for (int a = 0; a < KERNEL_MAX_AXES; a++)
            if (ids[a])
                batch->exact->ramp((lane_U64 *)ids[a]->bytes + batch->count, (uint64_t)start.at[a],
                                   a == 0, count);
        batch->count += count;
    }
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (ids[a])
            batch->ids[a] = (vm_value){.lanes = ids[a]};
}

/* A batch within one row has ramps for ids, which is worth leaving some lanes unused. */
static void fill_batch(vm_batch *batch, cursor *walk) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        vm_release(batch, batch->ids[a].lanes);
        batch->ids[a] = vm_uniform((uint64_t)walk->at[a]);
    }
    const vm_slice *slice = walk->slice;
    if (slice_length(slice, 0) < VM_LANES / 2 &&
        (slice_length(slice, 1) > 1 || slice_length(slice, 2) > 1)) {
        gather_rows(batch, walk);
    } else {
        batch->count = pass_items(walk, VM_LANES);
        batch->ids[0].slope = batch->count > 1;
    }
}

/* Numbers the lanes of a group. One that extends along a single axis has a ramp for that id. */
static void lay_out_group(vm_batch *batch) {
    uint64_t items_below = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        uint64_t size = batch->launch->words[VM_WORD_GROUP + a];
        vm_lanes *ids = size > 1 && size < batch->count ? vm_new_lanes(batch) : NULL;
        for (uint32_t lane = 0; ids && lane < batch->count; lane++)
            ((lane_U64 *)ids->bytes)[lane] = lane / items_below % size;
        batch->local_ids[a] = (vm_value){.lanes = ids, .slope = !ids && size > 1};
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

static uint32_t lanes_needed(const vm_slice *slice) {
    uint64_t items = 1;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        items *= slice_length(slice, a) < VM_LANES ? slice_length(slice, a) : VM_LANES;
    return items < VM_LANES ? (uint32_t)items : VM_LANES;
}

void vm_interpret(vm_launch *launch, const vm_slice *slice, bool by_groups,
                  struct checker *checker) {
    uint32_t lanes = by_groups ? (uint32_t)vm_group_items(launch->words) : lanes_needed(slice);
    vm_batch batch = {
        .launch = launch,
        .checker = checker,
        .exact = vm_exact(),
        .count = lanes,
        .capacity = (lanes + 7) / 8 * 8,
        .is_group = by_groups,
        .active.width = (size_t)(lanes + VM_LANES - 1) / VM_LANES * VM_MASK_STEP,
    };
    for (kernel_type type = 0; type < COUNT_OF(batch.sizes); type++)
        batch.sizes[type] = kernel_type_size(type);
    cursor walk = {.slice = slice};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        walk.at[a] = slice->begin[a];
        walk.stride[a] = by_groups ? (int64_t)launch->words[VM_WORD_GROUP + a] : 1;
    }
    if (by_groups)
        lay_out_group(&batch);

    uint32_t fuel = 1;
    while (!walk.finished && !batch.halted && !vm_stopped(launch)) {
        if (by_groups)
            fill_with_group(&batch, &walk);
        else
            fill_batch(&batch, &walk);
        renew_block(&batch, &batch.local_block, launch->local_bytes);
        renew_block(&batch, &batch.private_blocks, lanes * launch->private_bytes);
        if (checker)
            check_begin_batch(&batch);
        run_batch(&batch, &fuel);
    }
    arena_free(&batch.memory);
}

static void run_slice(const vm_program *program, vm_launch *launch, const vm_slice *slice) {
    (void)program;
    vm_interpret(launch, slice, launch->kernel->features & VM_COOPERATES, NULL);
}

/* The grain is a whole batch wide, so that even the smallest slices have ramps for ids, and a few
 * rows high, so that those of a narrow range still hold several work-items. */
const vm_program vm_interpreter = {.run = run_slice, .grain = {VM_LANES, 4, 1}, .axis = 0};
