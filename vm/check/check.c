/* Runs a launch under the checker. */
#include "vm/check/check.h"

#include "vm/check/checker.h"

void check_begin_batch(vm_batch *batch) {
    checker *c = batch->checker;
    check_forget_batch(c);
    c->batch_begin = c->batch_end;
    c->batch_end += batch->count;
    c->launch->done = (int64_t)c->batch_begin;
    if (c->releases && !c->lanes)
        c->lanes = ARENA_NEW(&c->memory, check_knowledge, batch->capacity);
    if (c->memory.failed)
        vm_trap_memory(batch);
}

bool check_execute(vm_launch *launch, int64_t passes) {
    vm_slice whole = {.words = launch->words};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        whole.begin[a] = (int64_t)launch->words[VM_WORD_OFFSET + a];
        whole.end[a] = whole.begin[a] + (int64_t)launch->words[VM_WORD_SIZE + a];
        if (whole.begin[a] == whole.end[a])
            return true;
    }
    unsigned features = launch->kernel->features;
    bool atomics = features & VM_USES_ATOMICS;
    checker c = {
        .launch = launch,
        .by_groups = features & VM_COOPERATES || (atomics && features & VM_USES_GROUPS),
        .releases = check_can_release(launch),
        .clocks.memory = &c.memory,
    };
    check_lay_out(&c);
    for (int64_t pass = 0; pass < passes && vm_poll(launch); pass++) {
        launch->words[VM_WORD_PASS] = (uint64_t)pass;
        c.pass_begin = c.batch_end;
        vm_interpret(launch, &whole, c.by_groups, &c);
        launch->done = (int64_t)c.batch_end;
    }
    bool exact = !c.all_released;
    arena_free(&c.memory);
    return exact;
}
