/* Compares each access with the earlier ones to its element, and adds it to them.
 *
 * A record is dropped only when another stands in for it: whatever would race with the one must
 * race with the other. A later access of the same kind that is ordered after it does so, and a
 * plain write does so for all before it. */
#include "vm/check/checker.h"

#include <string.h>

/* Where only barriers order items, whatever races with any of several unordered accesses of one
 * kind races with one of these few. */
enum { FEWEST_RECORDS = 2 };

typedef enum conflict { NEVER, BETWEEN_GROUPS, ALWAYS } conflict;

static conflict conflict_of(unsigned a, unsigned b) {
    if (!a || !((a | b) & CHECK_WRITE))
        return NEVER;
    if (!(a & b & CHECK_ATOMIC))
        return ALWAYS;
    return (a | b) & CHECK_NARROW ? BETWEEN_GROUPS : NEVER;
}

static bool is_gone(const checker *c, const check_event *event, check_record record) {
    return !record.kind || record.item < check_horizon(c, event->array);
}

static bool precedes_batch(const checker *c, const check_event *event, check_record record) {
    return is_gone(c, event, record) || check_group_knows(c, record);
}

static bool precedes(const checker *c, const check_event *event, check_record record) {
    return precedes_batch(c, event, record) || check_lane_knows(c, event->lane, record);
}

static bool is_exempt(const checker *c, conflict when, check_record record) {
    return when == NEVER ||
           (when == BETWEEN_GROUPS && c->by_groups && record.item >= c->batch_begin);
}

/* ---- Finding races ---- */

static const check_record *search_crowd(const checker *c, const check_event *event,
                                        check_crowd *crowd) {
    conflict when = conflict_of(crowd->kind, event->record.kind);
    if (crowd->settled_for != c->batch_begin) {
        crowd->settled_for = c->batch_begin;
        crowd->settled = 0;
    }
    for (uint32_t i = crowd->settled; i < crowd->count; i++) {
        const check_record *record = &crowd->records[i];
        if (is_exempt(c, when, *record))
            break; /* and so are those after it */
        if (precedes_batch(c, event, *record))
            crowd->settled += crowd->settled == i;
        else if (!check_lane_knows(c, event->lane, *record))
            return record;
    }
    return NULL;
}

static const check_record *find_race(const checker *c, const check_event *event, check_cell *cell) {
    if (!is_exempt(c, conflict_of(cell->first.kind, event->record.kind), cell->first) &&
        !precedes(c, event, cell->first))
        return &cell->first;
    const check_record *found = NULL;
    for (check_crowd *crowd = cell->crowds; crowd && !found; crowd = crowd->next)
        found = search_crowd(c, event, crowd);
    return found;
}

/* ---- Keeping records ---- */

/* Drops what the event stands in for, and all but the latest record of each item in the batch. */
static void thin_crowd(const checker *c, const check_event *event, check_crowd *crowd) {
    uint64_t seen[VM_MAX_LANES / 64] = {0};
    uint32_t first_kept = crowd->count;
    for (uint32_t i = crowd->count; i-- > 0;) {
        check_record record = crowd->records[i];
        bool repeated = false;
        if (record.item >= c->batch_begin) {
            uint64_t lane = record.item - c->batch_begin;
            repeated = seen[lane / 64] >> lane % 64 & 1;
            seen[lane / 64] |= UINT64_C(1) << lane % 64;
        }
        if (!repeated && !precedes(c, event, record))
            crowd->records[--first_kept] = record;
    }
    crowd->count -= first_kept;
    crowd->settled = 0;
    if (first_kept)
        memmove(crowd->records, crowd->records + first_kept, crowd->count * sizeof(check_record));
}

/* Puts a larger crowd, or the first of its kind, at `link`. */
static bool grow_crowd(checker *c, check_crowd **link, unsigned kind) {
    const check_crowd *old = *link;
    uint32_t capacity = old ? 2 * old->capacity : FEWEST_RECORDS;
    size_t size = capacity ? sizeof *old + capacity * sizeof(check_record) : SIZE_MAX;
    check_crowd *grown = arena_array(&c->memory, 1, size);
    if (!grown)
        return false;
    if (old)
        memcpy(grown, old, sizeof *old + old->count * sizeof(check_record));
    grown->kind = kind;
    grown->capacity = capacity;
    *link = grown;
    return true;
}

static void join_crowd(checker *c, const check_event *event, check_cell *cell) {
    unsigned kind = event->record.kind;
    check_crowd **link = &cell->crowds;
    while (*link && (*link)->kind != kind)
        link = &(*link)->next;
    check_crowd *crowd = *link;
    bool cramped = !crowd;
    if (crowd && crowd->count == crowd->capacity) {
        thin_crowd(c, event, crowd);
        cramped = c->releases && 2 * crowd->count > crowd->capacity;
    }
    if (cramped && !grow_crowd(c, link, kind))
        return;
    crowd = *link;
    if (crowd->count < crowd->capacity)
        crowd->records[crowd->count++] = event->record;
}

static void keep(checker *c, const check_event *event, check_cell *cell) {
    check_record first = cell->first, record = event->record;
    if (record.kind == CHECK_WRITE) {
        cell->first = record;
        for (check_crowd *crowd = cell->crowds; crowd; crowd = crowd->next)
            crowd->count = crowd->settled = 0;
        if (cell->signal)
            check_silence(c, cell->signal);
        return;
    }
    bool alike = first.kind == record.kind;
    if (is_gone(c, event, first) || (alike && precedes(c, event, first))) {
        cell->first = record;
        return;
    }
    /* `first` stands in for this access if nothing can ever follow it, or it is a write just made.
     */
    if (alike ? c->releases || first.item >= c->batch_begin
              : first.kind != CHECK_WRITE || first.item != record.item || first.time != record.time)
        join_crowd(c, event, cell);
}

/* ---- Steps ---- */

static bool reads_unwritten(const checker *c, const check_event *event, const check_cell *cell) {
    return event->record.kind == CHECK_READ && check_is_local(event->array) &&
           !event->array->variable->atomic && is_gone(c, event, cell->first);
}

static uint64_t first_cell(const check_event *event) {
    const check_zone *zone = event->array->zone;
    return (event->address - zone->begin) / zone->granule;
}

static void visit(checker *c, const check_event *event) {
    uint64_t first = first_cell(event);
    for (uint32_t i = 0; i < event->array->cells && !event->batch->halted; i++) {
        check_cell *cell = check_cell_at(c, event->array, first + i);
        if (!cell)
            return;
        const check_record *earlier = find_race(c, event, cell);
        if (earlier)
            check_report_race(event, *earlier);
        else if (reads_unwritten(c, event, cell))
            check_report_unwritten(event);
        else
            keep(c, event, cell);
    }
}

static check_event begin_step(vm_batch *batch) {
    return (check_event){.batch = batch,
                         .record = {.time = batch->checker->time, .line = vm_current_line(batch)}};
}

/* Aims an event at one lane's element. False if that needs no checking. */
static bool aim(check_event *event, uint32_t lane, const vm_value *array, const vm_value *address) {
    const checker *c = event->batch->checker;
    uint64_t parameter = vm_lane_bits(&array[VM_SLOT_ARRAY], sizeof parameter, lane) - 1;
    event->array = &c->arrays[parameter];
    if (!event->array->zone || event->batch->halted)
        return false;
    event->lane = lane;
    event->address = vm_lane_bits(address, sizeof event->address, lane);
    if (check_is_local(event->array))
        event->address -= (uintptr_t)event->batch->local_block;
    event->record.item = c->batch_begin + lane;
    event->record.array = parameter;
    return true;
}

void check_access(vm_batch *batch, const vm_value *array, vm_value address, bool stores) {
    checker *c = batch->checker;
    const vm_value *number = &array[VM_SLOT_ARRAY];
    if (batch->halted || (vm_is_uniform(number) && !c->arrays[number->base - 1].zone))
        return;
    check_event event = begin_step(batch);
    event.record.kind = stores ? CHECK_WRITE : CHECK_READ;
    uint32_t left = vm_is_uniform(&address) && !c->releases ? FEWEST_RECORDS : VM_MAX_LANES;
    VM_EACH_LANE(lane, &batch->active) {
        if (aim(&event, lane, array, &address))
            visit(c, &event);
        if (--left == 0)
            break;
    }
    check_finish_step(batch, KERNEL_RELAXED);
}

static void visit_atomically(checker *c, check_event *event, const vm_step *step, bool writes) {
    bool narrow = step->ordering.scope == KERNEL_SCOPE_GROUP && !check_is_local(event->array);
    bool reads = step->op != KERNEL_OP_ATOMIC_STORE;
    event->record.kind =
        CHECK_ATOMIC | (writes ? CHECK_WRITE : CHECK_READ) | (narrow ? CHECK_NARROW : 0);
    check_cell *cell = c->releases ? check_cell_at(c, event->array, first_cell(event)) : NULL;
    if (cell && reads)
        check_receive(c, event, cell, step->ordering);
    visit(c, event);
    if (cell && writes)
        check_send(c, event, cell, step->ordering, reads);
}

void check_atomic(vm_batch *batch, const vm_value *array, vm_value address, vm_value expected,
                  vm_value old) {
    const vm_step *step = batch->step;
    size_t size = batch->sizes[step->type.element];
    check_event event = begin_step(batch);
    VM_EACH_LANE(lane, &batch->active) {
        if (!aim(&event, lane, array, &address))
            continue;
        bool failed = step->op == KERNEL_OP_ATOMIC_CAS &&
                      vm_lane_bits(&old, size, lane) != vm_lane_bits(&expected, size, lane);
        visit_atomically(batch->checker, &event, step,
                         step->op != KERNEL_OP_ATOMIC_LOAD && !failed);
    }
    check_finish_step(batch, step->ordering.order);
}
