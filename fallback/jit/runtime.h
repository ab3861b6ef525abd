/* What native code is called with, what it may call, and what drives it over a slice. */
#ifndef FALLBACK_JIT_RUNTIME_H
#define FALLBACK_JIT_RUNTIME_H

#include "fallback/jit.h"
#include "fallback/jit/race.h"
#include "fallback/jit/schedule.h"
#include "vm/tiles/errands.h"
#include "vm/wait.h"

enum { JIT_STREAM_ALIGNMENT = 16 };

/* Rows of batches. For a kernel that cooperates it is one group: `id` is the group's, the first of
 * `progress` is an item of it, and the ids that native code reports count from `origin`. */
typedef struct jit_run {
    int64_t id[KERNEL_MAX_AXES];
    int64_t limit[2],
        progress[2]; /* along a row, and from row to row; see IR_LIMIT and IR_PROGRESS */
    const char
        *streamed; /* where an IR_STREAM store was last out of line, and the size of its lanes */
    int64_t streamed_size;
    int64_t origin[KERNEL_MAX_AXES];
    const uint64_t *words;
    vm_waiter waiter;
    vm_foresight foreseen;
    vm_launch *launch;
    const struct jit_code *code;
    const struct jit_version *version;
} jit_run;

typedef void jit_entry(const uint64_t *words, jit_run *run);

typedef struct jit_version {
    jit_schedule schedule;
    jit_entry *hopeful; /* may be NULL */
    char name[sizeof((kernel_report *)0)->schedule];
} jit_version;

typedef struct jit_code {
    jit_program base;
    jit_version versions[JIT_RIVALS];
    jit_race race;
    size_t cell_bytes;
    int general_lanes;
    bool overlaps; /* items may run twice */
    bool streams;  /* it may have IR_STREAM stores */
    jit_entry *general;
    void *tracker; /* LLVM's handle on their memory */
    struct jit_code *next_released;
    vm_site sites[];
} jit_code;

void jit_run_slice(const vm_program *program, vm_launch *launch, const vm_slice *slice);

/* For a kernel that does not cooperate. */
void jit_run_rows(jit_run *run, const vm_slice *slice);

/* The operands of a CHECK_RUN, and up to `array` those of a TRAP. */
typedef struct jit_facts {
    int64_t item[KERNEL_MAX_AXES], index, extent, array;
    int64_t axis, stride; /* of the lanes */
    uint64_t mask;
} jit_facts;

/* Native code passes each argument and result as 64 bits. Those that give a number give whether the
 * launch may go on. */
void jit_trap(jit_run *run, uint64_t site, const jit_facts *facts);
uint64_t jit_check_run(jit_run *run, uint64_t site, const jit_facts *facts);
uint64_t jit_print(jit_run *run, uint64_t site, const uint64_t *values);
uint64_t jit_call_host(jit_run *run, uint64_t site, uint64_t *arguments_then_result);
uint64_t jit_poll(jit_run *run);
uint64_t jit_stall(jit_run *run, uint64_t site,
                   const jit_facts *facts); /* the trips are the index */
uint64_t jit_sleep(jit_run *run, uint64_t site, const int64_t *nanoseconds);

void jit_foresee(jit_run *run, uintptr_t start, int64_t stride, int64_t count, int64_t bytes);

/* For each bit of the mask, these move one lane of `size` bytes from its address, or to it. */
void jit_move_scattered(char *lanes, uint64_t mask, uint64_t size, uint64_t storing,
                        char *const *addresses);
void jit_move_run(char *lanes, uint64_t mask, uint64_t size, uint64_t storing, char *start,
                  int64_t stride);

#endif
