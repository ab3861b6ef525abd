/* Runs actions. The commonest, on values that have no lanes, are done within the loop. */
#include "vm/interpreter/bounds.h"
#include "vm/interpreter/ramp.h"

#include "vm/check/hooks.h"
#include "vm/tiles/errands.h"
#include "vm/tiles/fragment.h"

/* ---- Actions that use the stack ---- */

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

static void run_dup(vm_batch *batch, vm_type type) {
    const vm_value *slots = batch->top - vm_slot_count(type);
    for (uint32_t i = 0; i < vm_slot_count(type); i++)
        vm_push(batch, vm_share(slots[i]));
}

static void run_on_stack(vm_batch *batch, const vm_step *step) {
    vm_kind kind = vm_opcodes[step->op].kind;
    switch (step->op) {
    case KERNEL_OP_CONST: vm_push(batch, vm_uniform(step->bits)); return;
    case KERNEL_OP_DUP: run_dup(batch, step->type); return;
    case KERNEL_OP_DROP: vm_drop_to(batch, batch->top - vm_slot_count(step->type)); return;
    case KERNEL_OP_VLOAD:
    case KERNEL_OP_VSTORE:
        vm_run_vector(batch, step);
        if (vm_deals(step))
            vm_deal_patches(batch, step);
        return;
    case KERNEL_OP_PRINT: vm_run_print(batch, step); return;
    case KERNEL_OP_ASSERT: vm_run_assert(batch, step); return;
    /* Lanes run in lockstep and atomics are sequentially consistent, so these three order nothing
     * more. */
    case KERNEL_OP_BARRIER:
        if (step->errand)
            step->errand->run(step->errand, batch->launch->words, (uintptr_t)batch->local_block,
                              &(vm_foresight){0});
        if (batch->checker)
            check_barrier(batch);
        return;
    case KERNEL_OP_SUBGROUP_BARRIER:
        if (batch->checker)
            check_subgroup_barrier(batch);
        return;
    case KERNEL_OP_FENCE:
        if (batch->checker)
            check_fence(batch, step->ordering);
        return;
    case KERNEL_OP_TILE_LOAD: /* a prefetch */
        vm_drop_to(batch, batch->top - vm_slot_count(step->type) - step->type.rank);
        return;
    case KERNEL_OP_EXTENT:
        if (step->route == VM_UNROUTED)
            break;
        vm_drop_to(batch, batch->top - vm_slot_count(step->type));
        vm_push(batch, vm_uniform(0));
        return;
    case KERNEL_OP_MMA: vm_multiply_fragments(batch, step); return;
    case KERNEL_OP_SLEEP: vm_run_sleep(batch); return;
    default: break;
    }
    switch (kind) {
    case VM_KIND_ATOMIC: vm_run_atomic(batch, step); return;
    case VM_KIND_GROUP: vm_run_group(batch, step); return;
    case VM_KIND_ID:
    case VM_KIND_QUERY: vm_push(batch, range_value(batch, step->op, step->index)); return;
    default: vm_run_view(batch, step); return;
    }
}

/* ---- Actions that have operands ---- */

/* Values move field by field here, since to read one whole that was just written so would stall. */
VM_INLINE void put(vm_batch *batch, vm_value *frame, const vm_action *action, vm_value value) {
    vm_value *slot = &frame[action->result];
    if (action->destination == VM_TO_VARIABLE && !batch->whole) {
        vm_assign(batch, slot, value, batch->sizes[action->to]);
        return;
    }
    if (action->destination != VM_TO_STACK)
        vm_release(batch, slot->lanes);
    slot->lanes = value.lanes, slot->base = value.base, slot->slope = value.slope;
}

/* Releases those of `count` operands, from the one numbered `first`, that the action takes. */
VM_INLINE void consume(vm_batch *batch, const vm_value *frame, const vm_action *action,
                       uint32_t first, uint32_t count) {
#pragma GCC unroll 3
    for (uint32_t i = first; i < first + count; i++)
        if (action->operands[i] >= action->top)
            vm_release(batch, frame[action->operands[i]].lanes);
}

/* The value of an operand, for the caller to own. */
VM_INLINE vm_value take(const vm_value *frame, const vm_action *action, uint32_t operand) {
    const vm_value *slot = &frame[action->operands[operand]];
    vm_value value = {slot->lanes, slot->base, slot->slope};
    return action->operands[operand] >= action->top ? value : vm_share(value);
}

static void run_arithmetic(vm_batch *batch, vm_value *frame, const vm_action *action) {
    const uint32_t *slots = action->operands;
    vm_operation operation = {action->op,
                              action->type,
                              action->to,
                              action->count,
                              {&frame[slots[0]], &frame[slots[1]], &frame[slots[2]]}};
    if ((action->op == KERNEL_OP_DIV || action->op == KERNEL_OP_REM) && vm_is_integer(action->type))
        vm_check_divisor(batch, action->type, operation.operands[1]);
    vm_value result = action->op == VM_ACTION_MUL_ADD ? vm_multiply_add(batch, &operation)
                                                      : vm_apply(batch, &operation);
    consume(batch, frame, action, 0, action->count);
    put(batch, frame, action, result);
}

static void run_wrap(vm_batch *batch, vm_value *frame, const vm_action *action) {
    const vm_value *wrapped = &frame[action->operands[0]], *index = &frame[action->operands[1]];
    vm_value wraps = vm_combine(batch, KERNEL_OP_LT, KERNEL_I64, vm_share(*index), vm_uniform(0));
    wraps =
        vm_combine(batch, KERNEL_OP_AND, KERNEL_BOOL, wraps,
                   vm_combine(batch, KERNEL_OP_GE, KERNEL_I64, vm_share(*wrapped), vm_uniform(0)));
    vm_operation choice = {KERNEL_OP_SELECT, KERNEL_I64, KERNEL_I64, 3, {wrapped, index, &wraps}};
    put(batch, frame, action, vm_apply(batch, &choice));
    vm_release(batch, wraps.lanes);
}

static void run_access(vm_batch *batch, vm_value *frame, const vm_action *action) {
    vm_value result = {0};
    if (action->op == KERNEL_OP_LOAD)
        result = vm_run_load(batch, action);
    else
        vm_run_store(batch, action);
    consume(batch, frame, action, 1, action->count - 1U);
    if (action->operands[0] >= action->top) {
        batch->top += vm_slot_count(action->step->type);
        vm_drop_to(batch, frame + action->top);
    }
    if (action->op == KERNEL_OP_LOAD)
        put(batch, frame, action, result);
}

/* By the time that a branch is done, the condition's slot may have another use. */
static void run_branch(vm_batch *batch, const vm_value *frame, const vm_action *action) {
    vm_lanes *condition = take(frame, action, 0).lanes;
    vm_run_control(batch, action);
    vm_release(batch, condition);
}

static void run_action(vm_batch *batch, vm_value *frame, const vm_action *action) {
    batch->step = action->step;
    batch->top = frame + action->top;
    switch (action->op) {
    case VM_ACTION_WRAP: run_wrap(batch, frame, action); return;
    case KERNEL_OP_LOAD:
    case KERNEL_OP_STORE: run_access(batch, frame, action); return;
    case KERNEL_OP_IF:
    case KERNEL_OP_BREAK_IF: run_branch(batch, frame, action); return;
    default: break;
    }
    if (action->count)
        run_arithmetic(batch, frame, action);
    else if (vm_opcodes[action->op].kind == VM_KIND_CONTROL)
        vm_run_control(batch, action);
    else
        run_on_stack(batch, action->step);
}

/* ---- The loop ---- */

VM_INLINE bool run_on_ramps(vm_batch *batch, vm_value *frame, const vm_action *action,
                            kernel_op op) {
    vm_value result;
    if (!vm_combine_ramps(batch, op, action->type, &frame[action->operands[0]],
                          &frame[action->operands[1]], &result))
        return false;
    put(batch, frame, action, result);
    return true;
}

/* Runs an action if it needs no look at any lane, and does not jump. */
VM_INLINE bool run_quickly(vm_batch *batch, vm_value *frame, const vm_action *action) {
#define ON_RAMPS(op) \
    case KERNEL_OP_##op: return run_on_ramps(batch, frame, action, KERNEL_OP_##op)
    switch (action->op) {
        ON_RAMPS(ADD);
        ON_RAMPS(SUB);
        ON_RAMPS(MUL);
        ON_RAMPS(MIN);
        ON_RAMPS(MAX);
        ON_RAMPS(AND);
        ON_RAMPS(OR);
        ON_RAMPS(EQ);
        ON_RAMPS(NE);
        ON_RAMPS(LT);
        ON_RAMPS(LE);
        ON_RAMPS(GT);
        ON_RAMPS(GE);
    case VM_ACTION_MOVE: put(batch, frame, action, take(frame, action, 0)); return true;
    case VM_ACTION_WRAP:
        if (vm_active_bounds(batch, &frame[action->operands[1]]).low < 0)
            return false;
        put(batch, frame, action, take(frame, action, 1));
        return true;
    case KERNEL_OP_SELECT: {
        const vm_value *condition = &frame[action->operands[2]];
        if (!action->count || condition->lanes)
            return false;
        vm_value chosen = take(frame, action, !condition->base);
        consume(batch, frame, action, condition->base != 0, 1);
        put(batch, frame, action, chosen);
        return true;
    }
    case KERNEL_OP_BREAK_IF:
        return !frame[action->operands[0]].lanes && !frame[action->operands[0]].base;
    default: return false;
    }
}

void vm_run_batch(vm_batch *batch, int32_t *fuel) {
    while (batch->next && !batch->halted && --*fuel >= 0) {
        vm_value *frame = batch->variables;
        const vm_action *action = batch->next;
        while (run_quickly(batch, frame, action))
            action++;
        batch->next = action + 1;
        if (!batch->halted)
            run_action(batch, frame, action);
    }
}
