/* Happens-before, as in C11 but with scopes.
 *
 * A clock has an entry for an item, which covers its accesses up to a release, and one for a group,
 * which covers all of its accesses up to a barrier. A barrier pools what the items know, what they
 * have fenced and what they have pending, so one item's fence serves another's atomic across it. */
#include "vm/check/checker.h"

#include "vm/ordering.h"

static bool is_release(const vm_step *step, bool atomics) {
    return step->op == KERNEL_OP_SUBGROUP_BARRIER ||
           (atomics && vm_opcodes[step->op].operand == VM_OPERAND_ORDERING &&
            vm_releases(step->ordering.order));
}

bool check_can_release(const vm_launch *launch) {
    bool atomics = launch->kernel->features & VM_USES_ATOMICS;
    if (!atomics && !(launch->kernel->features & VM_COOPERATES))
        return false;
    for (uint32_t f = 0; f < launch->module->functions.count; f++) {
        const vm_function *function = &launch->module->functions.at[f];
        for (uint32_t i = 0; i < function->steps.count; i++)
            if (is_release(&function->steps.at[i], atomics))
                return true;
    }
    return false;
}

/* ---- Questions ---- */

static uint64_t item_entry(uint64_t item) {
    return 2 * item;
}

static uint64_t group_entry(const checker *c, uint64_t item) {
    return 2 * (item - item % (c->batch_end - c->batch_begin)) + 1;
}

static bool covers(const checker *c, const check_clock *clock, check_record record) {
    return clock &&
           ((c->by_groups && check_clock_read(clock, group_entry(c, record.item)) >= record.time) ||
            check_clock_read(clock, item_entry(record.item)) >= record.time);
}

bool check_group_knows(const checker *c, check_record record) {
    return (record.item >= c->batch_begin && record.time <= c->barrier_time) ||
           covers(c, c->group.known, record);
}

bool check_lane_knows(const checker *c, uint32_t lane, check_record record) {
    return record.item == c->batch_begin + lane ||
           (c->lanes_learnt && covers(c, c->lanes[lane].known, record));
}

/* ---- Atomics and fences ---- */

/* Whether an operation at this scope takes part in what has that reach. */
static bool takes_part(const checker *c, kernel_scope scope, int reach) {
    return reach == CHECK_NEAR ? c->by_groups : scope != KERNEL_SCOPE_GROUP;
}

static kernel_scope scope_of(const check_event *event, vm_ordering ordering) {
    return check_is_local(event->array) ? KERNEL_SCOPE_GROUP : ordering.scope;
}

/* All that happens before this point of a lane.
 *
 * Clocks can be so unlike that each join visits every item, as when whole groups acquire the bins
 * of a histogram. From then on each release carries all the others too, which keeps the clocks
 * alike. That can hide a race, but not invent one. */
static check_clock *take_snapshot(checker *c, uint32_t lane) {
    check_clock *snapshot = NULL;
    check_clock_join(&c->clocks, &snapshot, c->group.known);
    check_clock_join(&c->clocks, &snapshot, c->lanes[lane].known);
    check_clock_join(&c->clocks, &snapshot, c->all_released);
    check_clock_advance(&c->clocks, &snapshot, item_entry(c->batch_begin + lane), c->time);
    if (c->all_released || check_clocks_are_slow(&c->clocks))
        check_clock_join(&c->clocks, &c->all_released, snapshot);
    return snapshot;
}

void check_silence(checker *c, check_signal *signal) {
    for (int reach = 0; reach < CHECK_REACHES; reach++)
        check_clock_clear(&c->clocks, &signal->released[reach]);
}

/* Drops what an earlier group or pass left for itself. */
static void drop_stale(checker *c, const check_event *event, check_signal *signal) {
    if (signal->item < check_horizon(c, event->array))
        check_silence(c, signal);
    else if (signal->item < c->batch_begin)
        check_clock_clear(&c->clocks, &signal->released[CHECK_NEAR]);
}

void check_receive(checker *c, const check_event *event, check_cell *cell, vm_ordering ordering) {
    if (!cell->signal)
        return;
    drop_stale(c, event, cell->signal);
    check_knowledge *own = &c->lanes[event->lane];
    for (int reach = 0; reach < CHECK_REACHES; reach++)
        if (takes_part(c, scope_of(event, ordering), reach))
            check_clock_join(&c->clocks,
                             vm_acquires(ordering.order) ? &own->known : &own->pending[reach],
                             cell->signal->released[reach]);
    c->lanes_learnt = true;
}

void check_send(checker *c, const check_event *event, check_cell *cell, vm_ordering ordering,
                bool update) {
    const check_knowledge *own = &c->lanes[event->lane];
    bool fenced = own->fenced[CHECK_NEAR] || own->fenced[CHECK_FAR] || c->group.fenced[CHECK_NEAR];
    if (!cell->signal && (fenced || vm_releases(ordering.order)))
        cell->signal = ARENA_NEW(&c->memory, check_signal, 1);
    check_signal *signal = cell->signal;
    if (!signal)
        return;
    drop_stale(c, event, signal);
    if (!update && signal->item != event->record.item)
        check_silence(c, signal);
    signal->item = event->record.item;
    for (int reach = 0; reach < CHECK_REACHES && c->all_released; reach++)
        check_clock_join(&c->clocks, &c->all_released, signal->released[reach]);

    check_clock *snapshot = vm_releases(ordering.order) ? take_snapshot(c, event->lane) : NULL;
    for (int reach = 0; reach < CHECK_REACHES; reach++) {
        if (!takes_part(c, scope_of(event, ordering), reach))
            continue;
        check_clock **released = &signal->released[reach];
        check_clock_join(&c->clocks, released, snapshot ? snapshot : own->fenced[reach]);
        if (!snapshot)
            check_clock_join(&c->clocks, released, c->group.fenced[reach]);
    }
    check_clock_clear(&c->clocks, &snapshot);
}

static void fence_lane(checker *c, uint32_t lane, vm_ordering ordering) {
    check_knowledge *own = &c->lanes[lane];
    for (int reach = 0; reach < CHECK_REACHES && vm_acquires(ordering.order); reach++) {
        if (takes_part(c, ordering.scope, reach)) {
            check_clock_join(&c->clocks, &own->known, c->group.pending[reach]);
            check_clock_join(&c->clocks, &own->known, own->pending[reach]);
        }
    }
    check_clock *snapshot = vm_releases(ordering.order) ? take_snapshot(c, lane) : NULL;
    for (int reach = 0; reach < CHECK_REACHES; reach++)
        if (takes_part(c, ordering.scope, reach))
            check_clock_join(&c->clocks, &own->fenced[reach], snapshot);
    check_clock_clear(&c->clocks, &snapshot);
}

/* If time runs out it stands still, which can hide a race but not invent one. */
static void tick(checker *c) {
    c->time += c->time < UINT32_MAX;
}

void check_finish_step(vm_batch *batch, kernel_order order) {
    if (vm_releases(order))
        tick(batch->checker);
    if (batch->checker->memory.failed)
        vm_trap_memory(batch);
}

void check_fence(vm_batch *batch, vm_ordering ordering) {
    checker *c = batch->checker;
    if (!c->releases)
        return;
    VM_EACH_LANE(lane, &batch->active) {
        fence_lane(c, lane, ordering);
    }
    c->lanes_learnt = true;
    check_finish_step(batch, ordering.order);
}

/* ---- Barriers and batches ---- */

/* Empties a clock, into another unless that is NULL. */
static void move_clock(checker *c, check_clock **to, check_clock **from) {
    if (to && *from)
        check_clock_join(&c->clocks, to, *from);
    check_clock_clear(&c->clocks, from);
}

static void move_knowledge(checker *c, check_knowledge *to, check_knowledge *from) {
    move_clock(c, to ? &to->known : NULL, &from->known);
    for (int reach = 0; reach < CHECK_REACHES; reach++) {
        move_clock(c, to ? &to->fenced[reach] : NULL, &from->fenced[reach]);
        move_clock(c, to ? &to->pending[reach] : NULL, &from->pending[reach]);
    }
}

static void move_lanes(checker *c, check_knowledge *to) {
    for (uint64_t lane = 0; c->lanes_learnt && lane < c->batch_end - c->batch_begin; lane++)
        move_knowledge(c, to, &c->lanes[lane]);
    c->lanes_learnt = false;
}

void check_order_group(checker *c) {
    c->barrier_time = c->time;
    if (c->releases) {
        move_lanes(c, &c->group);
        check_clock_advance(&c->clocks, &c->group.known, group_entry(c, c->batch_begin), c->time);
    }
    tick(c);
}

static void copy_knowledge(checker *c, check_knowledge *to, const check_knowledge *from) {
    check_clock_join(&c->clocks, &to->known, from->known);
    for (int reach = 0; reach < CHECK_REACHES; reach++) {
        check_clock_join(&c->clocks, &to->fenced[reach], from->fenced[reach]);
        check_clock_join(&c->clocks, &to->pending[reach], from->pending[reach]);
    }
}

/* Each active lane releases to its subgroup's pool, and then acquires from it. */
void check_subgroup_barrier(vm_batch *batch) {
    checker *c = batch->checker;
    if (batch->halted)
        return;
    check_knowledge pools[VM_MAX_LANES / VM_SUBGROUP] = {0};
    VM_EACH_LANE(lane, &batch->active) {
        check_knowledge *pool = &pools[lane / VM_SUBGROUP];
        move_knowledge(c, pool, &c->lanes[lane]);
        check_clock_advance(&c->clocks, &pool->known, item_entry(c->batch_begin + lane), c->time);
    }
    VM_EACH_LANE(lane, &batch->active) {
        copy_knowledge(c, &c->lanes[lane], &pools[lane / VM_SUBGROUP]);
    }
    for (uint32_t first = 0; first < batch->count; first += VM_SUBGROUP)
        move_knowledge(c, NULL, &pools[first / VM_SUBGROUP]);
    c->lanes_learnt = true;
    check_finish_step(batch, KERNEL_RELEASE);
}

void check_forget_batch(checker *c) {
    move_lanes(c, NULL);
    move_knowledge(c, NULL, &c->group);
    c->barrier_time = 0;
    c->time = 1;
}
