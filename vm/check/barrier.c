/* Barriers that only part of a group reaches. An item may miss one if it has finished: it has left
 * by a `return` or a `break`, and only `end`s lie between there and the end of the kernel. Every
 * barrier that passes therefore orders the whole group. */
#include "vm/check/checker.h"

/* A walk inwards through the open calls and regions. */
typedef struct walk {
    vm_batch *batch;
    const vm_function *function;
    bool return_finishes; /* whether an item that leaves the function has finished */
    bool end_finishes;    /* and one that reaches the end of the region */
} walk;

static bool finishes_after(const walk *w, const vm_step *step) {
    const vm_step *next = step + 1;
    if (next == w->function->steps.at + w->function->steps.count)
        return false; /* nothing gets there */
    if (next->op == KERNEL_OP_RETURN)
        return w->return_finishes;
    return (next->op == KERNEL_OP_END || next->op == KERNEL_OP_ELSE) && w->end_finishes;
}

static void forbid(const walk *w, const vm_mask *absent, const vm_step *parted) {
    if (!w->batch->halted && vm_mask_any(absent))
        check_report_barrier(w->batch, vm_mask_next(absent, 0), parted);
}

static void enter_region(walk *w, const vm_region *region) {
    const vm_step *arm = region->arm->step, *end = &w->function->steps.at[arm->next];
    if (end->op == KERNEL_OP_ELSE)
        end = &w->function->steps.at[end->next];
    if (arm->op == KERNEL_OP_IF && region->split)
        forbid(w, &region->at_else, arm);
    if (arm->op == KERNEL_OP_ELSE && region->split && region->awaited) {
        vm_mask took_other_arm;
        vm_mask_subtract(&took_other_arm, &region->at_end, &region->at_else);
        forbid(w, &took_other_arm, arm);
    }
    bool finishes = finishes_after(w, end);
    if (!finishes && region->awaited)
        forbid(w, &region->at_end, arm);
    w->end_finishes = finishes && arm->op != KERNEL_OP_LOOP;
}

static void enter_call(walk *w, const vm_frame *frame) {
    w->return_finishes = finishes_after(w, frame->call->step);
    w->function = frame->function;
    vm_mask returned;
    vm_mask_subtract(&returned, &frame->entered, &frame->running);
    if (!w->return_finishes)
        forbid(w, &returned, frame->call->step);
}

static void find_absent(vm_batch *batch) {
    walk w = {.batch = batch, .function = batch->launch->kernel, .return_finishes = true};
    uint32_t region = 0;
    for (uint32_t f = 1; f < batch->frames.count; f++) {
        while (region < batch->frames.at[f].first_region)
            enter_region(&w, &batch->regions.at[region++]);
        enter_call(&w, &batch->frames.at[f]);
    }
    while (region < batch->regions.count)
        enter_region(&w, &batch->regions.at[region++]);
}

void check_barrier(vm_batch *batch) {
    if (vm_mask_count(&batch->active) < batch->count)
        find_absent(batch);
    check_order_group(batch->checker);
    check_finish_step(batch, KERNEL_RELAXED);
}
