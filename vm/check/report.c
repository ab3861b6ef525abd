/* Puts the checker's findings into words: what happened, to which element, and what would be right.
 */
#include "vm/check/checker.h"

#include "support/error.h"

#include <inttypes.h>
#include <stdlib.h>

#define SAY(race, ...) text_append((race)->text, sizeof(race)->text, __VA_ARGS__)

/* The global ids of the item with this number. */
static void find_item(const checker *c, uint64_t number, int64_t *item) {
    const uint64_t *words = c->launch->words;
    uint64_t items = c->by_groups ? (uint64_t)vm_group_items(words) : 1;
    uint64_t lane = (number - c->pass_begin) % items, group = (number - c->pass_begin) / items;
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        uint64_t size = c->by_groups ? words[VM_WORD_GROUP + a] : 1;
        uint64_t groups = words[VM_WORD_SIZE + a] / size;
        item[a] = (int64_t)(words[VM_WORD_OFFSET + a] + group % groups * size + lane % size);
        lane /= size;
        group /= groups;
    }
}

static bool share_group(const checker *c, uint64_t one, uint64_t other) {
    const uint64_t *words = c->launch->words;
    int64_t a[KERNEL_MAX_AXES], b[KERNEL_MAX_AXES];
    find_item(c, one, a);
    find_item(c, other, b);
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        uint64_t offset = words[VM_WORD_OFFSET + axis], size = words[VM_WORD_GROUP + axis];
        if (((uint64_t)a[axis] - offset) / size != ((uint64_t)b[axis] - offset) / size)
            return false;
    }
    return true;
}

/* Finds indices for a byte offset, longest stride first. That can fail if the strides interleave.
 */
static bool find_indices(const kernel_view *view, int64_t offset, int64_t *indices) {
    bool found[KERNEL_MAX_RANK] = {0};
    for (int d = 0; d < view->rank; d++)
        offset -= view->stride[d] < 0 ? (view->extent[d] - 1) * view->stride[d] : 0;
    for (int round = 0; round < view->rank; round++) {
        int d = -1;
        int64_t longest = 0;
        for (int k = 0; k < view->rank; k++)
            if (!found[k] && view->extent[k] > 1 && llabs(view->stride[k]) > longest) {
                longest = llabs(view->stride[k]);
                d = k;
            }
        if (!longest)
            break;
        int64_t steps = offset / longest < view->extent[d] ? offset / longest : view->extent[d] - 1;
        indices[d] = view->stride[d] < 0 ? view->extent[d] - 1 - steps : steps;
        offset -= steps * longest;
        found[d] = true;
    }
    return offset == 0;
}

static void say_element(vm_race *race, const check_event *event) {
    const kernel_view *view = &event->array->view;
    int64_t offset = (int64_t)(event->address - (uintptr_t)view->data);
    int64_t indices[KERNEL_MAX_RANK] = {0};
    SAY(race, "%s'%s'", check_is_local(event->array) ? "local " : "", event->array->variable->name);
    if (!find_indices(view, offset, indices)) {
        SAY(race, " at byte %" PRId64, offset);
        return;
    }
    for (int d = 0; d < view->rank; d++)
        SAY(race, "%s%" PRId64, d ? ", " : "[", indices[d] + event->batch->launch->module->origin);
    SAY(race, "]");
}

static void say_line(vm_race *race, const kernel_module *module, uint32_t line) {
    vm_place place = vm_find_place(module, line);
    if (place.line)
        SAY(race, " at line %" PRIu32, place.line);
    if (place.line && place.file != module->source)
        SAY(race, " of %s", place.file);
}

static void say_access(vm_race *race, const checker *c, check_record record) {
    int64_t item[KERNEL_MAX_AXES];
    find_item(c, record.item, item);
    SAY(race, "work-item %s %s%s it", vm_name_item(c->launch, item).text,
        record.kind & CHECK_ATOMIC ? "atomically " : "",
        record.kind & CHECK_WRITE ? "writes" : "reads");
    say_line(race, c->launch->module, record.line);
}

static const char *find_remedy(const checker *c, check_record one, check_record other) {
    if (one.kind & other.kind & CHECK_ATOMIC)
        return "an atomic of group scope does not cover other groups, so use device scope";
    if (one.kind == other.kind && one.line == other.line)
        return "let only one work-item write it, or use an atomic";
    bool mixed = (one.kind | other.kind) & CHECK_ATOMIC;
    if (share_group(c, one.item, other.item))
        return mixed ? "make both atomic, or put a barrier between them"
                     : "put a barrier between them, or use atomics";
    return mixed ? "make both atomic, or order them by a release and an acquire at device scope"
                 : "write to another array, use atomics, or order them by a release and an "
                   "acquire at device scope";
}

static vm_race *begin_report(const vm_batch *batch) {
    batch->launch->race = (vm_race){0};
    return &batch->launch->race;
}

/* A checker that has run out of memory may have lost track of an ordering. */
static void finish_report(vm_batch *batch, uint32_t lane) {
    vm_fault fault = batch->checker->memory.failed ? VM_FAULT_MEMORY : VM_FAULT_RACE;
    vm_trap_lane(batch, lane, (vm_trap){.site.fault = fault});
}

void check_report_race(const check_event *event, check_record earlier) {
    const checker *c = event->batch->checker;
    vm_race *race = begin_report(event->batch);
    race->other_line = earlier.line;
    find_item(c, earlier.item, race->other_item);
    SAY(race, "data race on ");
    say_element(race, event);
    SAY(race, ": ");
    say_access(race, c, event->record);
    SAY(race, " and ");
    say_access(race, c, earlier);
    if (earlier.array != event->record.array)
        SAY(race, " through '%s'", c->arrays[earlier.array].variable->name);
    SAY(race, ", in no fixed order; %s", find_remedy(c, event->record, earlier));
    finish_report(event->batch, event->lane);
}

void check_report_unwritten(const check_event *event) {
    vm_race *race = begin_report(event->batch);
    say_element(race, event);
    SAY(race, " is read before any work-item has written it; write it first, with a barrier "
              "between if another item reads it");
    finish_report(event->batch, event->lane);
}

void check_report_barrier(vm_batch *batch, uint32_t absent, const vm_step *parted) {
    const checker *c = batch->checker;
    vm_race *race = begin_report(batch);
    race->other_line = parted->line;
    find_item(c, c->batch_begin + absent, race->other_item);
    bool skipped = parted->op == KERNEL_OP_IF || parted->op == KERNEL_OP_ELSE;
    SAY(race, "only part of the group reaches this barrier: work-item %s %s '%s'",
        vm_name_item(c->launch, race->other_item).text, skipped ? "is outside the" : "has left the",
        vm_opcodes[parted->op].name);
    say_line(race, c->launch->module, parted->line);
    SAY(race, "; move the barrier to where every work-item runs it");
    finish_report(batch, batch->first);
}
