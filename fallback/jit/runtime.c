/* The hopeful code runs what it can of each row, and the general code runs the rest. */
#include "fallback/jit/runtime.h"

#include <string.h>

/* Runs from `first` up to `limit` in each row of a strip, which is one batch thick. */
static void run_general(jit_run *run, const vm_slice *strip, int64_t first, int64_t limit) {
    int axis = run->code->schedule.axis;
    int a = (axis + 1) % KERNEL_MAX_AXES, b = (axis + 2) % KERNEL_MAX_AXES;
    run->id[axis] = first;
    run->limit = limit;
    for (run->id[b] = strip->begin[b]; run->id[b] < strip->end[b]; run->id[b]++)
        for (run->id[a] = strip->begin[a]; run->id[a] < strip->end[a]; run->id[a]++)
            if (!vm_stopped(run->launch))
                run->code->general(run->launch->words, run);
}

/* Where the hopeful code gives up, the general code runs a stretch and hands back. The stretch
 * doubles while that is in vain, which bounds the work that is wasted. */
static void run_strip(jit_run *run, const vm_slice *strip, bool whole) {
    const jit_schedule *schedule = &run->code->schedule;
    int axis = schedule->axis;
    int64_t at = strip->begin[axis], end = strip->end[axis], span = jit_span(schedule, axis);
    for (int64_t stretch = schedule->lanes; whole && end - at >= span && vm_poll(run->launch);) {
        memcpy(run->id, strip->begin, sizeof run->id);
        run->id[axis] = run->progress = at;
        run->limit = end;
        run->code->hopeful(run->launch->words, run);
        stretch = run->progress > at ? schedule->lanes : stretch;
        at = run->progress;
        if (end - at < span + stretch)
            break;
        run_general(run, strip, at, at + stretch);
        at += stretch;
        stretch *= 2;
    }
    if (at < end)
        run_general(run, strip, at, end);
}

/* Sets a strip's end along an axis, and says whether it is as thick there as a batch. */
static bool cut_strip(vm_slice *strip, const vm_slice *slice, const jit_schedule *schedule, int a) {
    bool whole = slice->end[a] - strip->begin[a] >= schedule->copies[a];
    strip->end[a] = whole ? strip->begin[a] + schedule->copies[a] : slice->end[a];
    return whole;
}

void jit_run_slice(const vm_program *program, vm_launch *launch, const vm_slice *slice) {
    const jit_code *code = (const jit_code *)program;
    const jit_schedule *schedule = &code->schedule;
    int inner = schedule->axis == 0 ? 1 : 0, outer = schedule->axis == 2 ? 1 : 2;
    jit_run run = {.launch = launch, .code = code};
    vm_slice strip = *slice;
    for (; strip.begin[outer] < slice->end[outer]; strip.begin[outer] = strip.end[outer]) {
        bool whole = cut_strip(&strip, slice, schedule, outer) && code->hopeful;
        for (strip.begin[inner] = slice->begin[inner]; strip.begin[inner] < slice->end[inner];
             strip.begin[inner] = strip.end[inner]) {
            run_strip(&run, &strip, cut_strip(&strip, slice, schedule, inner) && whole);
            if (!vm_poll(launch))
                return;
        }
    }
}

void jit_trap(jit_run *run, uint64_t site, const jit_facts *facts) {
    vm_trap trap = {run->code->sites[site], {0}, facts->index, facts->extent, facts->array};
    memcpy(trap.item, facts->item, sizeof trap.item);
    vm_raise(run->launch, &trap);
}

uint64_t jit_check_run(jit_run *run, uint64_t site, const jit_facts *facts) {
    for (uint64_t mask = facts->mask; mask; mask &= mask - 1) {
        int lane = __builtin_ctzll(mask);
        uint64_t index = (uint64_t)facts->index + (uint64_t)(lane * facts->stride);
        if (index >= (uint64_t)facts->extent) {
            jit_facts own = *facts;
            own.item[run->code->schedule.axis] += lane;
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

uint64_t jit_call_host(jit_run *run, uint64_t site, uint64_t *arguments_then_result) {
    int64_t item[KERNEL_MAX_AXES];
    memcpy(item, run->id, sizeof item);
    item[run->code->schedule.axis] = run->progress;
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
