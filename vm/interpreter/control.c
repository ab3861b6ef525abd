/* Regions, calls and variables. A lane that is not active waits at the else or the end of an open
 * region, or has returned. When none is left active, the batch skips to the next such place. */
#include "vm/interpreter/batch.h"

#include <string.h>

static vm_frame *current_frame(const vm_batch *batch) {
    return &VECTOR_LAST(&batch->frames);
}

static size_t stack_height(const vm_batch *batch) {
    return (size_t)(batch->top - batch->slots);
}

/* Moves a value's slots to a variable or a result. Inactive lanes keep theirs if `keep` says so. */
static void assign(vm_batch *batch, vm_value *target, const vm_value *value, vm_type type,
                   bool keep) {
    for (uint32_t i = 0; i < vm_slot_count(type); i++) {
        if (keep) {
            vm_merge(batch, &target[i], value[i], batch->sizes[vm_slot_type(type)]);
        } else {
            vm_release(batch, target[i].lanes);
            target[i] = value[i];
        }
    }
}

void vm_run_set(vm_batch *batch, const vm_step *step) {
    batch->top -= vm_slot_count(step->type);
    assign(batch, batch->variables + step->slot, batch->top, step->type,
           !vm_mask_equal(&batch->active, &current_frame(batch)->running));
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
    size_t height = batch->slots ? stack_height(batch) : 0;
    if (height)
        memcpy(slots, batch->slots, height * sizeof *slots);
    batch->slots = slots;
    batch->top = slots + height;
    batch->slot_capacity = capacity;
    return true;
}

/* Makes a frame the current one. Any arguments on the stack become its first variables, and its
 * other variables and its results start at zero. */
static void enter(vm_batch *batch, const vm_function *function, const vm_step *call,
                  uint32_t depth) {
    size_t first_slot = call ? stack_height(batch) - function->parameter_slots : 0;
    size_t stack = first_slot + function->frame_slots + function->result_slots;
    if (!reserve_slots(batch, stack + function->stack_slots + 1) ||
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
    while (batch->top < batch->slots + stack)
        vm_push(batch, vm_uniform(0));
    batch->variables = batch->slots + first_slot;
    batch->next = function->steps.at;
}

/* Leaves the results where the arguments were, and goes on with the caller. */
static void leave(vm_batch *batch) {
    const vm_frame *frame = current_frame(batch);
    const vm_function *function = frame->function;
    vm_value *results = batch->variables + function->frame_slots;
    vm_drop_to(batch, results + function->result_slots);
    batch->top = results;
    vm_drop_to(batch, batch->variables);
    for (uint32_t i = 0; i < function->result_slots; i++)
        vm_push(batch, results[i]);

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
    vm_activate_all(batch);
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

static void run_call(vm_batch *batch, const vm_step *step) {
    uint32_t depth = current_frame(batch)->depth + !step->callee->from_library;
    if (depth > VM_MAX_CALL_DEPTH)
        vm_trap_lane(batch, batch->first, (vm_trap){.site.fault = VM_FAULT_DEPTH});
    else
        enter(batch, step->callee, step, depth);
}

/* ---- Regions ---- */

/* With no lane left to go on, skips to the nearest place where some wait. */
static void resume_waiting(vm_batch *batch) {
    const vm_frame *frame = current_frame(batch);
    while (batch->regions.count > frame->first_region) {
        vm_region *region = &VECTOR_LAST(&batch->regions);
        const vm_step *closer = &frame->function->steps.at[region->arm->next];
        vm_drop_to(batch, batch->slots + region->height);
        batch->next = closer + 1;
        const vm_mask *lanes = &region->at_end;
        if (closer->op == KERNEL_OP_ELSE) {
            region->arm = closer;
            lanes = &region->at_else;
        } else {
            if (region->arm->op == KERNEL_OP_IF)
                vm_mask_add(&region->at_end, &region->at_else);
            batch->regions.count--;
        }
        if (vm_mask_any(lanes)) {
            vm_activate(batch, lanes);
            return;
        }
    }
    leave(batch);
}

static void open_region(vm_batch *batch, const vm_step *step) {
    if (!MAKE_ROOM(batch, &batch->regions)) {
        vm_trap_memory(batch);
        return;
    }
    vm_region *region = &batch->regions.at[batch->regions.count++];
    region->arm = step;
    region->height = stack_height(batch) - (step->op == KERNEL_OP_IF);
    region->trips = region->waiting = 0;
    vm_mask_clear(&region->at_end, &batch->active);
    if (step->op != KERNEL_OP_IF)
        return;
    vm_mask taken;
    bool any = vm_where(batch, vm_pop(batch), &taken);
    vm_mask_subtract(&region->at_else, &batch->active, &taken);
    if (any)
        vm_activate(batch, &taken);
    else
        resume_waiting(batch);
}

static vm_region *region_at(const vm_batch *batch, uint32_t depth) {
    return &VECTOR_LAST(&batch->regions) - depth;
}

static void run_break(vm_batch *batch, uint32_t depth) {
    vm_mask_add(&region_at(batch, depth)->at_end, &batch->active);
    resume_waiting(batch);
}

static void run_break_if(vm_batch *batch, uint32_t depth) {
    vm_mask leaving, staying;
    if (!vm_where(batch, vm_pop(batch), &leaving))
        return;
    vm_mask_add(&region_at(batch, depth)->at_end, &leaving);
    vm_mask_subtract(&staying, &batch->active, &leaving);
    if (vm_mask_any(&staying))
        vm_activate(batch, &staying);
    else
        resume_waiting(batch);
}

/* To reach an else or an end is to break from the region, unless that is a loop. */
static void close_arm(vm_batch *batch) {
    vm_region *region = region_at(batch, 0);
    if (region->arm->op != KERNEL_OP_LOOP) {
        run_break(batch, 0);
        return;
    }
    batch->next = region->arm + 1;
    if (region->arm->waits)
        vm_repeat_wait(batch, region);
}

static void run_return(vm_batch *batch) {
    vm_frame *frame = current_frame(batch);
    const vm_function *function = frame->function;
    bool some_returned = !vm_mask_equal(&frame->running, &frame->entered);
    vm_value *results = batch->variables + function->frame_slots;
    batch->top -= function->result_slots;
    for (uint32_t r = 0, slot = 0; r < function->results.count; r++) {
        assign(batch, results + slot, batch->top + slot, function->results.at[r], some_returned);
        slot += vm_slot_count(function->results.at[r]);
    }
    vm_mask_subtract(&frame->running, &frame->running, &batch->active);
    resume_waiting(batch);
}

void vm_run_control(vm_batch *batch, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_BLOCK:
    case KERNEL_OP_LOOP:
    case KERNEL_OP_IF: open_region(batch, step); break;
    case KERNEL_OP_ELSE:
    case KERNEL_OP_END: close_arm(batch); break;
    case KERNEL_OP_BREAK: run_break(batch, step->index); break;
    case KERNEL_OP_BREAK_IF: run_break_if(batch, step->index); break;
    case KERNEL_OP_RETURN: run_return(batch); break;
    default:
        if (step->callee->role == VM_HOST)
            vm_run_host_call(batch, step);
        else
            run_call(batch, step);
    }
}
