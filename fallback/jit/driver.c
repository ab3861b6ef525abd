/* Drives native code over a slice. The hopeful code runs what it can of each row, and the general
 * code runs the rest; a kernel that cooperates runs group by group. */
#include "fallback/jit/runtime.h"
#include "fallback/jit/workspace.h"
#include "support/clock.h"
#include "support/integer.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_MARGIN = 16, CALLS_PER_POLL = 16 };

/* Native code polls by itself only within a long call, and a full poll costs as much as a short
 * one. */
static bool may_go_on(jit_run *run) {
    return ++run->calls % CALLS_PER_POLL ? !vm_stopped(run->launch) : vm_poll(run->launch);
}

/* Runs from `first` up to `limit` in each row of a strip, which is one batch thick. */
static void run_general(jit_run *run, const vm_slice *strip, int64_t first, int64_t limit) {
    int axis = run->version->schedule.axis;
    int a = vm_nth_axis(axis, 1), b = vm_nth_axis(axis, 2);
    run->id[axis] = first;
    run->limit = limit;
    for (run->id[b] = strip->begin[b]; run->id[b] < strip->end[b]; run->id[b]++)
        for (run->id[a] = strip->begin[a]; run->id[a] < strip->end[a]; run->id[a]++)
            if (may_go_on(run))
                run->code->general(run->words, run);
}

/* Gives the id up to which it has got. */
static int64_t run_hopeful(jit_run *run, const vm_slice *strip, int64_t first, int64_t limit) {
    memcpy(run->id, strip->begin, sizeof run->id);
    run->id[run->version->schedule.axis] = run->progress = first;
    run->limit = limit;
    run->version->hopeful(run->words, run);
    return run->progress;
}

/* The same, but for code that streams it steps back after one batch, so that the rest are aligned.
 * */
static int64_t run_aligned(jit_run *run, const vm_slice *strip, int64_t first, int64_t limit,
                           int64_t span) {
    if (!run->code->streams || !run->code->overlaps || limit - first <= 2 * span)
        return run_hopeful(run, strip, first, limit);
    run->streamed_size = 0;
    if (run_hopeful(run, strip, first, first + span) == first)
        return first;
    if (!run->streamed_size)
        return run_hopeful(run, strip, first + span, limit);
    int64_t size = run->streamed_size;
    return run_hopeful(
        run, strip,
        first + span - (int64_t)((uintptr_t)run->streamed % JIT_STREAM_ALIGNMENT) / size, limit);
}

/* The first id of the range, down to which a batch may overlap items that are done, or will be. */
static int64_t first_id(const jit_run *run, int axis) {
    return (int64_t)run->words[VM_WORD_OFFSET + axis];
}

/* Runs one batch that ends as near to the end of the row as it can. Gives the new `at`, which is
 * lower if items that were done have been begun again and given up. */
static int64_t overlap_end(jit_run *run, const vm_slice *strip, int64_t at, int64_t span) {
    int axis = run->version->schedule.axis;
    int64_t end = strip->end[axis], done = at;
    for (; run->margin < least(end - at, WIDEST_MARGIN) &&
           end - first_id(run, axis) >= run->margin + span;
         run->margin = 2 * run->margin + 1) {
        int64_t limit = end - run->margin;
        if (limit - at > span || !may_go_on(run))
            continue;
        if (run_hopeful(run, strip, limit - span, limit) == limit)
            return limit;
        done = limit - span;
    }
    run->margin = 0;
    return done;
}

/* Where the hopeful code gives up, the general code runs a stretch and hands back. The stretch
 * doubles while that is in vain, which bounds the work that is wasted. */
static void run_strip(jit_run *run, const vm_slice *strip) {
    const jit_code *code = run->code;
    int axis = run->version->schedule.axis;
    int64_t at = strip->begin[axis], end = strip->end[axis],
            span = jit_span(&run->version->schedule, axis);
    for (int64_t stretch = code->general_lanes; end - at >= span && may_go_on(run); stretch *= 2) {
        int64_t reached = run_aligned(run, strip, at, end, span);
        bool advanced = reached > at;
        stretch = advanced ? code->general_lanes : stretch;
        at = reached;
        if (end - at < span + (advanced && code->overlaps ? WIDEST_MARGIN : stretch))
            break;
        run_general(run, strip, at, at + stretch);
        at += stretch;
    }
    if (at < end && code->overlaps)
        at = overlap_end(run, strip, at, span);
    if (at < end)
        run_general(run, strip, at, end);
}

/* Sets a strip's end along an axis, and says whether it is as thick there as a batch. */
static bool cut_strip(const jit_run *run, vm_slice *strip, const vm_slice *slice, int a) {
    int copies = run->version->schedule.copies[a];
    if (slice->end[a] - strip->begin[a] < copies && run->code->overlaps &&
        slice->end[a] - first_id(run, a) >= copies)
        strip->begin[a] = slice->end[a] - copies;
    bool whole = slice->end[a] - strip->begin[a] >= copies;
    strip->end[a] = whole ? strip->begin[a] + copies : slice->end[a];
    return whole;
}

/* Stores that pass the caches by are not ordered with the rest, as whoever reads them assumes. */
static void finish_streams(void) {
#if defined(__x86_64__)
    __builtin_ia32_sfence();
#endif
}

static void run_strips(jit_run *run, const vm_slice *slice) {
    const jit_schedule *schedule = &run->version->schedule;
    int inner = vm_nth_axis(schedule->axis, 1), outer = vm_nth_axis(schedule->axis, 2);
    vm_slice strip = *slice;
    for (; strip.begin[outer] < slice->end[outer]; strip.begin[outer] = strip.end[outer]) {
        bool whole = cut_strip(run, &strip, slice, outer) && run->version->hopeful;
        for (strip.begin[inner] = slice->begin[inner]; strip.begin[inner] < slice->end[inner];
             strip.begin[inner] = strip.end[inner]) {
            if (cut_strip(run, &strip, slice, inner) && whole)
                run_strip(run, &strip);
            else
                run_general(run, &strip, strip.begin[schedule->axis], strip.end[schedule->axis]);
            if (vm_stopped(run->launch))
                return;
        }
    }
}

/* Moves to the slice's next group, and says whether there is one. */
static bool next_group(jit_run *run, const vm_slice *slice, const int64_t *first_group) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        run->id[a]++;
        run->origin[a] += (int64_t)run->words[VM_WORD_GROUP + a];
        if (run->origin[a] < slice->end[a])
            return true;
        run->id[a] = first_group[a];
        run->origin[a] = slice->begin[a];
    }
    return false;
}

static void run_groups(jit_run *run, const vm_slice *slice, void *local) {
    int64_t first_group[KERNEL_MAX_AXES];
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        run->origin[a] = slice->begin[a];
        run->id[a] = first_group[a] = (slice->begin[a] - (int64_t)run->words[VM_WORD_OFFSET + a]) /
                                      (int64_t)run->words[VM_WORD_GROUP + a];
    }
    do {
        memset(local, 0, run->launch->local_bytes);
        run->code->general(run->words, run);
    } while (vm_poll(run->launch) && next_group(run, slice, first_group));
}

/* Gives the run words that point into a new workspace, which follows them. NULL if memory runs out.
 */
static uint64_t *lend_workspace(jit_run *run, char **local) {
    const vm_launch *launch = run->launch;
    const vm_function *kernel = launch->kernel;
    bool grouped = kernel->features & VM_COOPERATES;
    size_t crowd = grouped ? (size_t)vm_group_items(run->words)
                           : (size_t)jit_batch_items(&run->version->schedule);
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

static void run_version(const jit_code *code, int version, vm_launch *launch,
                        const vm_slice *slice) {
    jit_run run = {.words = slice->words ? slice->words : launch->words,
                   .launch = launch,
                   .code = code,
                   .version = &code->versions[version]};
    bool grouped = launch->kernel->features & VM_COOPERATES;
    if (!grouped && !launch->private_bytes) {
        run_strips(&run, slice);
        if (code->streams)
            finish_streams();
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

/* Cuts a slice between two of its tiles, across the rows if it can. False if it has only one. */
static bool halve(const vm_program *program, const vm_slice *slice, vm_slice *halves) {
    halves[0] = halves[1] = *slice;
    for (int n = KERNEL_MAX_AXES; n-- > 0;) {
        int a = vm_nth_axis(program->axis, n);
        int64_t tiles = (slice->end[a] - slice->begin[a]) / program->grain[a];
        if (tiles > 1) {
            halves[0].end[a] = halves[1].begin[a] = slice->begin[a] + tiles / 2 * program->grain[a];
            return true;
        }
    }
    return false;
}

static void run_heat(jit_code *code, vm_launch *launch, const vm_slice *halves) {
    double pace[JIT_RIVALS];
    for (int half = 0, version = jit_race_opener(&code->race); half < 2;
         half++, version = !version) {
        int64_t start = clock_now();
        run_version(code, version, launch, &halves[half]);
        if (vm_stopped(launch))
            return;
        pace[version] = (double)(clock_now() - start + 1) / (double)vm_slice_items(&halves[half]);
    }
    jit_race_report(&code->race, pace);
    code->base.schedule = code->versions[code->race.leader].name;
}

void jit_run_slice(const vm_program *program, vm_launch *launch, const vm_slice *slice) {
    jit_code *code = (jit_code *)program;
    vm_slice halves[2];
    if (code->versions[1].hopeful && jit_race_is_due(&code->race) && halve(program, slice, halves))
        run_heat(code, launch, halves);
    else
        run_version(code, code->race.leader, launch, slice);
}
