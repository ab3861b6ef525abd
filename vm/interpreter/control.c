/* Regions and calls. A lane that is not active waits at the else or the end of an open
 * region, or has returned. When none is left active, the batch skips to the next such place. */
#include "vm/interpreter/batch.h"

#include <string.h>

static vm_frame *current_frame(const vm_batch *batch) {
    return &VECTOR_LAST(&batch->frames);
}

static size_t stack_height(const vm_batch *batch) {
    return (size_t)(batch->top - batch->slots);
}

/* ---- Frames ---- */

/* Frames and regions are filled in place, as most of each is the unused part of its masks. */
#define MAKE_ROOM(batch, vector)                                               \
    ((vector)->count < (vector)->capacity ||                                   \
     vector_grow(&(batch)->memory, (void *)&(vector)->at, &(vector)->capacity, \
                 sizeof *(vector)->at))

static bool reserve_slots(vm_batch *batch, size_t needed) {
    if (needed <= batch->slot_capacity)
        return true;
    size_t capacity = needed + batch->slot_capacity;
    vm_value *slots = ARENA_NEW(&batch->memory, vm_value, capacity);
    if (!slots)
        return false;
    size_t height = batch->frames.count ? stack_height(batch) : 0;
    if (height)
        memcpy(slots, batch->slots, height * sizeof *slots);
    batch->slots = slots;
    batch->top = slots + height;
    batch->slot_capacity = capacity;
    return true;
}

/* Makes a frame the current one. Any arguments on the stack become its first variables, and its
 * other variables and its results start at zero. */
static void enter(vm_batch *batch, const vm_function *function, const vm_action *call,
                  uint32_t depth) {
    size_t first_slot = call ? stack_height(batch) - function->parameter_slots : 0;
    size_t constants = first_slot + function->frame_slots + function->result_slots;
    if (!reserve_slots(batch, constants + function->constants.count + function->stack_slots + 1) ||
        !MAKE_ROOM(batch, &batch->frames)) {
        vm_trap_memory(batch);
        return;
    }
    vm_frame *frame = &batch->frames.at[batch->frames.count++];
    frame->function = function;
    frame->call = call;
    frame->first_slot = first_slot;
    frame->first_region = batch->regions.count;
    frame->depth = depth;
    vm_mask_copy(&frame->entered, &batch->active);
    vm_mask_copy(&frame->running, &batch->active);
    batch->whole = true;
    vm_value *slot = call ? batch->top : batch->slots;
    while (slot < batch->slots + constants)
        *slot++ = vm_uniform(0);
    for (uint32_t i = 0; i < function->constants.count; i++)
        *slot++ = vm_uniform(function->constants.at[i]);
    batch->variables = batch->slots + first_slot;
    batch->next = function->actions.at;
}

/* Leaves the results where the arguments were, and goes on with the caller. */
static void leave(vm_batch *batch) {
    const vm_frame *frame = current_frame(batch);
    const vm_function *function = frame->function;
    vm_value *results = batch->variables + function->frame_slots;
    vm_drop_to(batch, results + function->result_slots + function->constants.count);
    vm_drop_layers(batch);
    for (const vm_value *slot = batch->variables; slot < results; slot++)
        vm_release(batch, slot->lanes);
    memmove(batch->variables, results, function->result_slots * sizeof *results);

    batch->frames.count--;
    batch->next = frame->call ? frame->call + 1 : NULL;
    if (frame->call) {
        batch->variables = batch->slots + current_frame(batch)->first_slot;
        vm_activate(batch, &frame->entered);
    }
}

void vm_enter_kernel(vm_batch *batch) {
    const vm_function *kernel = batch->launch->kernel;
    const uint64_t *words = batch->launch->words;
    batch->step = kernel->steps.at;
    enter(batch, kernel, NULL, 0);
    for (uint32_t p = 0; p < kernel->parameter_count && !batch->halted; p++) {
        const vm_variable *parameter = &kernel->variables.at[p];
        vm_value *slots = batch->variables + parameter->slot;
        slots->base = parameter->type.rank ? p + 1 : words[parameter->word];
        /* The extents, and the strides that follow them both here and in the words. */
        for (int i = 0; i < 2 * parameter->type.rank; i++)
            slots[VM_SLOT_EXTENTS + i].base = words[vm_extent_word(parameter, i)];
    }
}

static void run_call(vm_batch *batch, const vm_action *call) {
    const vm_function *callee = call->step->callee;
    uint32_t depth = current_frame(batch)->depth + !callee->from_library;
    if (callee->role == VM_HOST)
        vm_run_host_call(batch, call->step);
    else if (depth > VM_MAX_CALL_DEPTH)
        vm_trap_lane(batch, batch->first, (vm_trap){.site.fault = VM_FAULT_DEPTH});
    else
        enter(batch, callee, call, depth);
}

/* ---- Regions ---- */

static vm_region *region_at(const vm_batch *batch, uint32_t depth) {
    return &VECTOR_LAST(&batch->regions) - depth;
}

static void wait_at_end(vm_region *region, const vm_mask *lanes) {
    if (region->awaited)
        vm_mask_add(&region->at_end, lanes);
    else
        vm_mask_copy(&region->at_end, lanes);
    region->awaited = true;
}

/* Skips to just past the end of the innermost arm. True if that is the start of an else arm. */
static bool skip_arm(vm_batch *batch) {
    vm_region *region = region_at(batch, 0);
    const vm_action *closer = &current_frame(batch)->function->actions.at[region->arm->next];
    vm_drop_to(batch, batch->variables + closer->top);
    batch->next = closer + 1;
    if (closer->op == KERNEL_OP_ELSE)
        region->arm = closer;
    else
        batch->regions.count--;
    return closer->op == KERNEL_OP_ELSE;
}

/* With no lane left to go on, skips to the nearest place where some wait. */
static void resume_waiting(vm_batch *batch) {
    while (batch->regions.count > current_frame(batch)->first_region) {
        vm_region *region = region_at(batch, 0);
        bool in_else = skip_arm(batch);
        if (region->split && region->arm->op == KERNEL_OP_IF)
            wait_at_end(region, &region->at_else);
        if (in_else ? region->split : region->awaited) {
            const vm_mask *lanes = in_else ? &region->at_else : &region->at_end;
            vm_reveal(batch, lanes);
            vm_activate(batch, lanes);
            return;
        }
    }
    leave(batch);
}

/* NULL on failure. */
static vm_region *open_region(vm_batch *batch, const vm_action *action) {
    if (!MAKE_ROOM(batch, &batch->regions)) {
        vm_trap_memory(batch);
        return NULL;
    }
    vm_region *region = &batch->regions.at[batch->regions.count++];
    region->arm = action;
    region->trips = region->waiting = 0;
    region->split = region->awaited = false;
    return region;
}

typedef enum vote { NONE, SOME, ALL } vote;

/* Which active lanes meet an action's condition. The masks are set only for SOME. */
static vote count_votes(const vm_batch *batch, const vm_action *action, vm_mask *ayes,
                        vm_mask *noes) {
    const vm_value *condition = &batch->variables[action->operands[0]];
    if (!condition->lanes)
        return condition->base ? ALL : NONE;
    if (!vm_where(batch, condition, ayes))
        return NONE;
    vm_mask_subtract(noes, &batch->active, ayes);
    return vm_mask_any(noes) ? SOME : ALL;
}

static void run_if(vm_batch *batch, const vm_action *action) {
    vm_region *region = open_region(batch, action);
    vm_mask taken;
    switch (region ? count_votes(batch, action, &taken, &region->at_else) : ALL) {
    case NONE: skip_arm(batch); break;
    case SOME:
        region->split = true;
        vm_activate(batch, &taken);
        break;
    case ALL: break;
    }
}

/* If no lanes wait on the way, the active ones simply go on past the region's end. */
static void run_break(vm_batch *batch, uint32_t depth) {
    bool alone = true;
    for (uint32_t d = 0; d <= depth && alone; d++)
        alone = !region_at(batch, d)->split && !region_at(batch, d)->awaited;
    if (alone) {
        for (uint32_t outside = batch->regions.count - depth - 1; batch->regions.count > outside;)
            skip_arm(batch);
    } else {
        wait_at_end(region_at(batch, depth), &batch->active);
        resume_waiting(batch);
    }
}

static void run_break_if(vm_batch *batch, const vm_action *action) {
    vm_mask leaving, staying;
    switch (count_votes(batch, action, &leaving, &staying)) {
    case NONE: break;
    case SOME:
        wait_at_end(region_at(batch, action->step->index), &leaving);
        vm_activate(batch, &staying);
        break;
    case ALL: run_break(batch, action->step->index); break;
    }
}

/* To reach an else or an end is to break from the region, unless that is a loop. */
static void close_arm(vm_batch *batch) {
    vm_region *region = region_at(batch, 0);
    if (region->arm->op != KERNEL_OP_LOOP) {
        run_break(batch, 0);
        return;
    }
    batch->next = region->arm + 1;
    if (region->arm->step->waits)
        vm_repeat_wait(batch, region);
}

static void run_return(vm_batch *batch) {
    vm_frame *frame = current_frame(batch);
    const vm_function *function = frame->function;
    bool some_returned = !vm_mask_equal(&frame->running, &frame->entered);
    vm_value *result = batch->variables + function->frame_slots;
    const vm_value *value = batch->top -= function->result_slots;
    for (uint32_t r = 0; r < function->results.count; r++) {
        vm_type type = function->results.at[r];
        for (uint32_t i = 0; i < vm_slot_count(type); i++, result++, value++) {
            if (some_returned) {
                vm_merge(batch, result, value, batch->sizes[vm_slot_type(type)], &batch->active);
                vm_release(batch, value->lanes);
            } else {
                *result = *value;
            }
        }
    }
    vm_mask_subtract(&frame->running, &frame->running, &batch->active);
    resume_waiting(batch);
}

void vm_run_control(vm_batch *batch, const vm_action *action) {
    switch (action->op) {
    case KERNEL_OP_BLOCK:
    case KERNEL_OP_LOOP: open_region(batch, action); break;
    case KERNEL_OP_IF: run_if(batch, action); break;
    case KERNEL_OP_ELSE:
    case KERNEL_OP_END: close_arm(batch); break;
    case KERNEL_OP_BREAK: run_break(batch, action->step->index); break;
    case KERNEL_OP_BREAK_IF: run_break_if(batch, action); break;
    case KERNEL_OP_RETURN: run_return(batch); break;
    default: run_call(batch, action); break;
    }
}
