/* Drives native code over a slice. The hopeful code runs what it can of each row, and the general
 * code runs the rest; a kernel that cooperates runs group by group. */
#include "fallback/jit/runtime.h"
#include "fallback/jit/workspace.h"
#include "support/integer.h"

#include <stdlib.h>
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
                run->code->general(run->words, run);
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
        run->code->hopeful(run->words, run);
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

static void run_strips(jit_run *run, const vm_slice *slice) {
    const jit_schedule *schedule = &run->code->schedule;
    int inner = schedule->axis == 0 ? 1 : 0, outer = schedule->axis == 2 ? 1 : 2;
    vm_slice strip = *slice;
    for (; strip.begin[outer] < slice->end[outer]; strip.begin[outer] = strip.end[outer]) {
        bool whole = cut_strip(&strip, slice, schedule, outer) && run->code->hopeful;
        for (strip.begin[inner] = slice->begin[inner]; strip.begin[inner] < slice->end[inner];
             strip.begin[inner] = strip.end[inner]) {
            run_strip(run, &strip, cut_strip(&strip, slice, schedule, inner) && whole);
            if (!vm_poll(run->launch))
                return;
        }
    }
}

/* Moves to the slice's next group, and says whether there is one. */
static bool next_group(jit_run *run, const vm_slice *slice, const int64_t *first_id) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        run->id[a]++;
        run->origin[a] += (int64_t)run->words[VM_WORD_GROUP + a];
        if (run->origin[a] < slice->end[a])
            return true;
        run->id[a] = first_id[a];
        run->origin[a] = slice->begin[a];
    }
    return false;
}

static void run_groups(jit_run *run, const vm_slice *slice, void *local) {
    int64_t first_id[KERNEL_MAX_AXES];
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        run->origin[a] = slice->begin[a];
        run->id[a] = first_id[a] = (slice->begin[a] - (int64_t)run->words[VM_WORD_OFFSET + a]) /
                                   (int64_t)run->words[VM_WORD_GROUP + a];
    }
    do {
        memset(local, 0, run->launch->local_bytes);
        run->code->general(run->words, run);
    } while (vm_poll(run->launch) && next_group(run, slice, first_id));
}

/* Gives the run words that point into a new workspace, which follows them. NULL if memory runs out.
 */
static uint64_t *lend_workspace(jit_run *run, char **local) {
    const vm_launch *launch = run->launch;
    const vm_function *kernel = launch->kernel;
    bool grouped = kernel->features & VM_COOPERATES;
    size_t crowd = grouped ? (size_t)vm_group_items(run->words)
                           : (size_t)jit_batch_items(&run->code->schedule);
    size_t word_bytes = whole_cache_lines((jit_cells_word(kernel) + 1) * sizeof(uint64_t));
    size_t cells_at =
        whole_cache_lines(launch->local_bytes) + whole_cache_lines(launch->private_bytes * crowd);
    /* A vector that overshoots the group reads on, by at most this, in lanes that are not active.
     */
    size_t slack = grouped ? JIT_MAX_LANES * sizeof(uint64_t) * run->words[VM_WORD_GROUP] *
                                 run->words[VM_WORD_GROUP + 1]
                           : 0;
    uint64_t *words =
        aligned_alloc(CACHE_LINE, word_bytes + cells_at + run->code->cell_bytes + slack);
    if (!words)
        return NULL;
    run->words = memcpy(words, run->words, kernel->word_count * sizeof *words);
    *local = (char *)words + word_bytes;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        if (array->type.space == KERNEL_LOCAL)
            words[array->word] += (uintptr_t)*local;
        else if (array->type.space == KERNEL_PRIVATE)
            words[array->word] = (uintptr_t)*local + whole_cache_lines(launch->local_bytes) +
                                 words[array->word] * crowd;
    }
    words[jit_cells_word(kernel)] = (uintptr_t)*local + cells_at;
    return words;
}

void jit_run_slice(const vm_program *program, vm_launch *launch, const vm_slice *slice) {
    jit_run run = {.words = slice->words ? slice->words : launch->words,
                   .launch = launch,
                   .code = (const jit_code *)program};
    bool grouped = launch->kernel->features & VM_COOPERATES;
    if (!grouped && !launch->private_bytes) {
        run_strips(&run, slice);
        return;
    }
    char *local;
    uint64_t *workspace = lend_workspace(&run, &local);
    if (!workspace)
        vm_raise(launch, &(vm_trap){.site.fault = VM_FAULT_MEMORY,
                                    .item = {slice->begin[0], slice->begin[1], slice->begin[2]}});
    else if (grouped)
        run_groups(&run, slice, local);
    else
        run_strips(&run, slice);
    free(workspace);
}
