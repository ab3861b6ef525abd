/* Runs a slice: by the version that is in the lead, with a workspace if it needs one, and row by
 * row or group by group. */
#include "fallback/jit/runtime.h"
#include "fallback/jit/workspace.h"
#include "support/clock.h"
#include "support/integer.h"

#include <stdlib.h>
#include <string.h>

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
        if (!run->launch->kernel->block_items)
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
    /* The general code serves every version, and may be wider than this one. */
    int64_t batch = greatest(jit_batch_items(&run->version->schedule), run->code->general_lanes);
    size_t crowd = grouped ? (size_t)vm_group_items(run->words) : (size_t)batch;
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
        jit_run_rows(&run, slice);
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
        jit_run_rows(&run, slice);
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

/* Stores that pass the caches by are not ordered with the rest, as whoever reads them assumes. */
static void finish_streams(void) {
#if defined(__x86_64__)
    __builtin_ia32_sfence();
#endif
}

void jit_run_slice(const vm_program *program, vm_launch *launch, const vm_slice *slice) {
    jit_code *code = (jit_code *)program;
    vm_slice halves[2];
    if (code->versions[1].hopeful && jit_race_is_due(&code->race) && halve(program, slice, halves))
        run_heat(code, launch, halves);
    else
        run_version(code, code->race.leader, launch, slice);
    if (code->streams)
        finish_streams();
}
