/* A pass is a grid of tiles, numbered along the program's own axis first. Threads claim runs of
 * tiles, each sized by how long its last took, so that uneven work balances and native code takes
 * over soon after it is ready. The caller starts alone, and shares the pass with the pool once it
 * is known, or turns out, to be long enough.
 *
 * If the kernel cooperates a tile is a group, and tiles are in the order of their groups. */
#include "scheduler/cpu.h"

#include "fallback/compiler.h"
#include "fallback/pool.h"
#include "scheduler/claims.h"
#include "scheduler/tallies.h"
#include "support/clock.h"
#include "support/integer.h"

#include <math.h>

enum {
    WORTH_SHARING = 12 * MICROSECOND,      /* of work left in a pass */
    WORTH_SHARING_AGAIN = 6 * MICROSECOND, /* in a series, for which workers stay awake */
    CLAIM_TIME = 100 * MICROSECOND,
    SHORTEST_CLAIM_TIME = 2 * MICROSECOND,
    FIRST_CLAIM_ITEMS = 256,
    MOST_UNTIMED_ITEMS = 4096,
    SMALLEST_GRAIN = 16,
    WAIT_BETWEEN_POLLS = 5 * MILLISECOND,
};

static _Thread_local int64_t last_pass_end;

typedef struct pass {
    pool_job job;
    const cpu_request *request;
    vm_launch *launch;
    vm_slice whole;
    int64_t items;
    bool shared, follows_closely;

    const vm_program *laid_for;
    int order[KERNEL_MAX_AXES]; /* the axes, from the one that tile numbers run along */
    int64_t grain[KERNEL_MAX_AXES], tiles[KERNEL_MAX_AXES], tile_count;
    claims *claims;
    _Atomic int64_t interpreted;
    atomic_bool went_native;
} pass;

static const vm_program *best_program(const cpu_request *request) {
    const jit_program *native = request->tiers == UNIT_VM ? NULL : variant_native(request->variant);
    return native ? &native->program : &vm_interpreter;
}

static _Atomic float *pace_of(const pass *p, const vm_program *program) {
    return &p->request->variant->pace[program != &vm_interpreter];
}

/* Whether items may take any time at all, however quick they have been so far. */
static bool is_unpredictable(const vm_launch *launch) {
    return launch->kernel->features & (VM_USES_LOOPS | VM_USES_RECURSION | VM_USES_HOST);
}

/* Then no row is worth cutting. */
static bool has_quick_rows(const pass *p, const vm_program *program, const vm_program *fitted) {
    double items = (double)p->launch->words[VM_WORD_SIZE + fitted->axis];
    for (int n = 1; n < KERNEL_MAX_AXES; n++)
        items *= (double)fitted->grain[vm_nth_axis(fitted->axis, n)];
    double time = items * *pace_of(p, program);
    return program != &vm_interpreter && time > 0 && time < SHORTEST_CLAIM_TIME &&
           !is_unpredictable(p->launch);
}

static void lay_tiles(pass *p, const vm_program *program) {
    /* A few items may yet be long ones, and tiles are what threads share and tiers switch at. */
    bool grouped = p->launch->kernel->features & VM_COOPERATES;
    bool few = program == &vm_interpreter && is_unpredictable(p->launch) && !grouped;
    vm_program fitted = program == &vm_interpreter ? vm_fit_interpreter(p->launch) : *program;
    int axis = grouped ? 0 : fitted.axis;
    p->laid_for = program;
    p->tile_count = 1;
    for (int i = 0; i < KERNEL_MAX_AXES; i++) {
        p->order[i] = vm_nth_axis(axis, i);
        p->grain[i] = grouped ? (int64_t)p->launch->words[VM_WORD_GROUP + i] : fitted.grain[i];
        while (few && i == axis && p->grain[i] > SMALLEST_GRAIN && 8 * p->grain[i] > p->items)
            p->grain[i] /= 2;
        if (i == axis && !grouped && has_quick_rows(p, program, &fitted))
            p->grain[i] = p->whole.end[i] - p->whole.begin[i];
        p->tiles[i] = (p->whole.end[i] - p->whole.begin[i] - 1) / p->grain[i] + 1;
        p->tile_count *= p->tiles[i];
    }
    bool in_order = p->request->alone || p->launch->kernel->features & VM_MAY_WAIT;
    claims_begin(p->claims, p->tile_count, in_order ? 1 : pool_size());
}

/* The largest box of tiles that starts at `first` and has at most `*count`, which it reduces. */
static vm_slice next_box(const pass *p, int64_t first, int64_t *count) {
    vm_slice box = {0};
    int64_t taken = 1;
    bool growing = true;
    for (int i = 0; i < KERNEL_MAX_AXES; i++) {
        int a = p->order[i];
        int64_t at = first % p->tiles[a];
        int64_t length = growing ? least(p->tiles[a] - at, *count / taken) : 1;
        box.begin[a] = p->whole.begin[a] + at * p->grain[a];
        box.end[a] = box.begin[a] + least(length * p->grain[a], p->whole.end[a] - box.begin[a]);
        growing &= length == p->tiles[a];
        taken *= length;
        first /= p->tiles[a];
    }
    *count -= taken;
    return box;
}

static uint64_t tallied(const pass *p) {
    return p->request->variant->request.assumptions.tallied;
}

/* Runs a box. `tallies` are this thread's, which it begins when native code first needs them. */
static void run_box(pass *p, const vm_program *program, vm_slice box, uint64_t **tallies) {
    if (program != &vm_interpreter && tallied(p) && !*tallies) {
        *tallies = tallies_begin(p->launch, tallied(p));
        if (!*tallies) {
            vm_raise(p->launch, &(vm_trap){.site.fault = VM_FAULT_MEMORY,
                                           .item = {box.begin[0], box.begin[1], box.begin[2]}});
            return;
        }
    }
    box.words = *tallies;
    program->run(program, p->launch, &box);
}

/* Runs `count` tiles, and gives the number of their items. */
static int64_t run_tiles(pass *p, const vm_program *program, int64_t first, int64_t count,
                         uint64_t **tallies) {
    int64_t items = 0;
    for (int64_t end = first + count; count && !vm_stopped(p->launch);) {
        vm_slice box = next_box(p, end - count, &count);
        run_box(p, program, box, tallies);
        items += vm_slice_items(&box);
    }
    p->launch->done += items;
    if (program == &vm_interpreter)
        p->interpreted += items;
    else if (!p->went_native)
        p->went_native = true;
    return items;
}

/* How many of the tiles that are left in a stretch to claim, at `pace` nanoseconds an item. Claims
 * shrink as it nears its end, so that the threads finish together. */
static int64_t claim_size(const pass *p, double pace, int64_t most, int64_t left) {
    if (p->launch->kernel->features & VM_MAY_WAIT)
        return 1; /* or the next thread's first group would wait for all of these */
    double items = pace > 0 ? CLAIM_TIME / pace : FIRST_CLAIM_ITEMS;
    double tiles = items * (double)p->tile_count / (double)p->items;
    if (p->shared)
        tiles = fmin(tiles, fmax((double)left / 2, tiles * SHORTEST_CLAIM_TIME / CLAIM_TIME));
    most = least(most, left);
    return most < 1 || tiles < 1 ? 1 : tiles < (double)most ? (int64_t)tiles : most;
}

/* Native code that takes over finds tiles that were laid for the interpreter. This makes a claim
 * end where a box that is a whole number of its batches thick would. */
static int64_t fit_claim(const pass *p, const vm_program *program, int64_t first, int64_t count) {
    int64_t layer = 1, step = 1;
    for (int i = 0; i < KERNEL_MAX_AXES; i++) {
        int a = p->order[i];
        if (program->grain[a] > p->grain[a])
            step = layer * least((program->grain[a] - 1) / p->grain[a] + 1, p->tiles[a]);
        layer *= p->tiles[a];
    }
    return count + (step - (first + count) % step) % step;
}

static void share_if_worthwhile(pass *p, double pace, int64_t left) {
    double time = pace * (double)p->items * (double)left / (double)p->tile_count;
    if (p->shared || p->request->alone || left < 2 ||
        time < (p->follows_closely ? WORTH_SHARING_AGAIN : WORTH_SHARING) || pool_size() == 1)
        return;
    p->shared = true;
    pool_share(&p->job);
}

/* Whether native code may yet take over from the interpreter. */
static bool is_warming(const cpu_request *request) {
    return request->tiers == UNIT_CPU && !request->variant->settled;
}

/* How long this thread has had a processor, as of `now`. To ask costs as much as a short launch, so
 * an answer serves for a while, in which the thread is taken to have kept it. */
static int64_t time_worked(int64_t now) {
    static _Thread_local int64_t asked_at, idle;
    if (now - asked_at > CLAIM_TIME) {
        asked_at = now;
        idle = now - clock_read(CLOCK_THREAD_CPUTIME_ID);
    }
    return now - idle;
}

/* Claims and runs tiles until there are none. The launching thread is number 0. */
static void take_part(pass *p, int number) {
    bool warming = is_warming(p->request); /* asked first, or a compile could end unnoticed */
    const vm_program *program = best_program(p->request);
    double pace = *pace_of(p, program), total_time = 0, total_items = 0;
    bool owner = number == 0, wary = is_unpredictable(p->launch);
    int64_t most = wary ? p->tile_count / 16 : p->tile_count, start = clock_now(), taken = 0;
    int64_t charged = warming ? time_worked(start) : 0;
    uint64_t *tallies = NULL;
    claimant who = {.at = number};
    p->launch->running++;
    if (owner)
        p->follows_closely = start - last_pass_end < WORTH_SHARING;
    if (owner && wary && pace == 0)
        share_if_worthwhile(p, INFINITY, p->tile_count);
    for (int64_t left;
         (left = claims_left(p->claims, &who)) && vm_poll(p->launch) && !pool_has_lent(number);) {
        if (owner)
            share_if_worthwhile(p, pace, p->tile_count - taken);
        int64_t count = claim_size(p, pace, most, left);
        if (program != p->laid_for &&
            !(p->launch->kernel->features & (VM_COOPERATES | VM_MAY_WAIT)))
            count = fit_claim(p, program, claims_next(p->claims, &who, left), count);
        int64_t first = claims_take(p->claims, &who, &count);
        if (!count)
            continue;
        taken += count;
        int64_t items = run_tiles(p, program, first, count, &tallies);
        int64_t now = clock_now(), time = now - start + 1;
        start = now;
        pace = (double)time / (double)(items + !items);
        total_time += (double)time, total_items += (double)items;
        most = wary ? 8 * least(count, INT64_MAX / 8) : most;
        if (warming) {
            int64_t worked = time_worked(now);
            variant_charge(p->request->variant, greatest(worked - charged, 0));
            charged = worked;
            warming = is_warming(p->request);
            program = best_program(p->request);
            if (program != &vm_interpreter)
                total_time = total_items = 0;
        }
    }
    p->launch->running--;
    last_pass_end = start;
    if (tallies)
        tallies_end(p->launch, tallied(p), tallies);
    if (owner && total_items > 0 && !vm_stopped(p->launch))
        *pace_of(p, program) = (float)(total_time / total_items);
}

static void help(pool_job *job, int worker) {
    compiler_guard_thread(); /* a host function may call exit() */
    vm_float_mode mode = vm_float_enter();
    take_part((pass *)job, worker);
    vm_float_restore(mode);
}

/* A pass that is sure to be short runs as one slice, without a look at the clock. It has few items,
 * since nothing would notice if other arguments had made them slower. */
static bool is_short(const pass *p, const vm_program *program) {
    float pace = *pace_of(p, program);
    return program != &vm_interpreter && !is_unpredictable(p->launch) &&
           p->items <= MOST_UNTIMED_ITEMS && pace > 0 && pace * (float)p->items < WORTH_SHARING;
}

static void run_pass(pass *p) {
    const vm_program *program = best_program(p->request);
    if (is_short(p, program)) {
        uint64_t *tallies = NULL;
        run_box(p, program, p->whole, &tallies);
        if (tallies)
            tallies_end(p->launch, tallied(p), tallies);
        atomic_store_explicit(&p->went_native, true, memory_order_relaxed);
        atomic_store_explicit(&p->launch->done, p->launch->done + p->items, memory_order_relaxed);
        return;
    }
    claims unclaimed;
    p->claims = &unclaimed;
    lay_tiles(p, program);
    p->shared = false;
    take_part(p, 0);
    while (p->shared && !pool_finish(&p->job, WAIT_BETWEEN_POLLS))
        vm_poll(p->launch);
}

cpu_outcome cpu_execute(const cpu_request *request, vm_launch *launch) {
    const portion *part = request->part;
    pass p = {.job.work = help, .request = request, .launch = launch, .whole = part->box};
    if (portion_items(part) == 0)
        return (cpu_outcome){.native = best_program(request) != &vm_interpreter};
    p.items = vm_slice_items(&p.whole);
    for (int64_t number = part->first_pass; number < part->end_pass && vm_poll(launch); number++) {
        launch->words[VM_WORD_PASS] = (uint64_t)number;
        run_pass(&p);
    }
    return (cpu_outcome){p.went_native || request->tiers == UNIT_JIT, p.interpreted};
}
