/* What native code calls, to reach the launch or to move lanes that have no instruction. */
#include "fallback/jit/runtime.h"

#include <string.h>

static vm_trap trap_of(const jit_run *run, uint64_t site, const jit_facts *facts) {
    vm_trap trap = {.site = run->code->sites[site]};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        trap.item[a] = run->origin[a] + facts->item[a];
    return trap;
}

void jit_trap(jit_run *run, uint64_t site, const jit_facts *facts) {
    vm_trap trap = trap_of(run, site, facts);
    trap.index = facts->index, trap.extent = facts->extent, trap.array = facts->array;
    vm_raise(run->launch, &trap);
}

uint64_t jit_stall(jit_run *run, uint64_t site, const jit_facts *facts) {
    vm_trap trap = trap_of(run, site, facts);
    return vm_wait(run->launch, &run->waiter, (uint64_t)facts->index, &trap);
}

uint64_t jit_sleep(jit_run *run, uint64_t site, const int64_t *nanoseconds) {
    (void)site;
    return vm_sleep(run->launch, *nanoseconds);
}

uint64_t jit_check_run(jit_run *run, uint64_t site, const jit_facts *facts) {
    for (uint64_t mask = facts->mask; mask; mask &= mask - 1) {
        int lane = __builtin_ctzll(mask);
        uint64_t index = (uint64_t)facts->index + (uint64_t)(lane * facts->stride);
        if (index >= (uint64_t)facts->extent) {
            jit_facts own = *facts;
            own.item[facts->axis] += lane;
            own.index = (int64_t)index;
            jit_trap(run, site, &own);
            return false;
        }
    }
    return true;
}

uint64_t jit_print(jit_run *run, uint64_t site, const uint64_t *values) {
    vm_print(run->launch, run->code->sites[site].format, values);
    return vm_poll(run->launch);
}

static void find_running_item(const jit_run *run, int64_t *item) {
    if (!(run->launch->kernel->features & VM_COOPERATES)) {
        memcpy(item, run->id, sizeof run->id);
        for (int n = 0; n < 2; n++)
            item[vm_nth_axis(run->version->schedule.axis, n)] = run->progress[n];
        return;
    }
    uint64_t position = (uint64_t)run->progress[0];
    for (int a = 0; a < KERNEL_MAX_AXES; position /= run->words[VM_WORD_GROUP + a++])
        item[a] = run->origin[a] + (int64_t)(position % run->words[VM_WORD_GROUP + a]);
}

uint64_t jit_call_host(jit_run *run, uint64_t site, uint64_t *arguments_then_result) {
    int64_t item[KERNEL_MAX_AXES];
    find_running_item(run, item);
    uint64_t result = 0;
    bool called =
        vm_call_host(run->launch, &run->code->sites[site], item, arguments_then_result, &result);
    *arguments_then_result = result;
    return called && vm_poll(run->launch);
}

uint64_t jit_poll(jit_run *run) {
    return vm_poll(run->launch);
}

static void move_lane(char *lane, char *address, uint64_t size, bool storing) {
    char *to = storing ? address : lane, *from = storing ? lane : address;
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8); break;
    }
}

void jit_move_scattered(char *lanes, uint64_t mask, uint64_t size, uint64_t storing,
                        char *const *addresses) {
    for (; mask; mask &= mask - 1) {
        int lane = __builtin_ctzll(mask);
        move_lane(lanes + lane * size, addresses[lane], size, storing);
    }
}

void jit_move_run(char *lanes, uint64_t mask, uint64_t size, uint64_t storing, char *start,
                  int64_t stride) {
    bool unbroken = mask && !(mask & (mask + (mask & -mask))); /* as at a border or a tail */
    if (unbroken && stride == (int64_t)size) {
        char *held = lanes + __builtin_ctzll(mask) * size,
             *address = start + __builtin_ctzll(mask) * stride;
        memcpy(storing ? address : held, storing ? held : address,
               __builtin_popcountll(mask) * size);
        return;
    }
    for (; mask; mask &= mask - 1) {
        int lane = __builtin_ctzll(mask);
        move_lane(lanes + lane * size, start + lane * stride, size, storing);
    }
}

/* Rows that are closer than their length are really columns, and a bad guess. */
void jit_foresee(jit_run *run, uintptr_t start, int64_t stride, int64_t count, int64_t bytes) {
    vm_foresight *foreseen = &run->foreseen;
    if (foreseen->count < VM_MOST_FORESEEN && stride >= bytes)
        foreseen->tiles[foreseen->count++] = (struct vm_rows){start, stride, count, bytes, 0};
}
