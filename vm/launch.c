/* How a launch stops, and how that is put into words. */
#include "vm/launch.h"

#include "support/clock.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { POLL_INTERVAL = 20 * MILLISECOND };

static bool stop(vm_launch *launch, kernel_status status) {
    return atomic_compare_exchange_strong(&launch->status, &(kernel_status){KERNEL_OK}, status);
}

bool vm_cancel(vm_launch *launch) {
    return stop(launch, KERNEL_ERROR_CANCELLED);
}

bool vm_raise(vm_launch *launch, const vm_trap *trap) {
    static const kernel_status statuses[] = {
        [VM_FAULT_INDEX] = KERNEL_ERROR_INDEX,       [VM_FAULT_SLICE] = KERNEL_ERROR_INDEX,
        [VM_FAULT_DIVISION] = KERNEL_ERROR_DIVISION, [VM_FAULT_ASSERT] = KERNEL_ERROR_ASSERT,
        [VM_FAULT_DEPTH] = KERNEL_ERROR_DEPTH,       [VM_FAULT_HOST] = KERNEL_ERROR_HOST,
        [VM_FAULT_MEMORY] = KERNEL_ERROR_MEMORY,     [VM_FAULT_DEADLOCK] = KERNEL_ERROR_DEADLOCK,
        [VM_FAULT_RACE] = KERNEL_ERROR_RACE,
    };
    if (!stop(launch, statuses[trap->site.fault]))
        return false;
    launch->trap = *trap;
    return true;
}

static void poll_host(vm_launch *launch) {
    int64_t now = clock_now();
    if (launch->next_poll && now >= launch->next_poll) {
        vm_float_mode mode = vm_float_enter();
        double done = (double)launch->done / launch->items;
        vm_float_restore(launch->host_mode);
        if (!launch->poll(launch->poll_user, done))
            vm_cancel(launch);
        vm_float_restore(mode);
    }
    if (now >= launch->next_poll)
        launch->next_poll = now + POLL_INTERVAL;
}

bool vm_poll(vm_launch *launch) {
    if (launch->poll && !vm_stopped(launch) && pthread_equal(pthread_self(), launch->caller))
        poll_host(launch);
    return !vm_stopped(launch);
}

/* Says which index was wrong, and for what. */
static void describe_bounds(const vm_launch *launch, kernel_error *error) {
    const vm_trap *trap = &launch->trap;
    bool slice = trap->site.fault == VM_FAULT_SLICE;
    int origin = launch->module->origin;
    error->index = (int64_t)((uint64_t)trap->index + (slice ? 0 : (uint64_t)origin));
    error->extent = (int64_t)((uint64_t)trap->extent - slice);
    text_append(error->message, sizeof error->message, "%s %" PRId64 " is out of bounds for ",
                slice ? "slice bound" : "index", error->index);
    if (!trap->array) {
        text_append(error->message, sizeof error->message, "an array variable that was never set");
        return;
    }
    const vm_variable *array = &launch->kernel->variables.at[trap->array - 1];
    if (trap->site.rank > 1)
        text_append(error->message, sizeof error->message, "dimension %u of ",
                    trap->site.dimension + (unsigned)origin);
    if (trap->site.rank < array->type.rank)
        text_append(error->message, sizeof error->message, "a view picked from ");
    text_append(error->message, sizeof error->message,
                slice ? "'%s', where it must be from 0 to %" PRId64 : "'%s' with extent %" PRId64,
                array->name, error->extent);
}

static void copy_item(const vm_launch *launch, int64_t *to, const int64_t *item) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        to[a] = item[a] + launch->module->origin;
}

static void describe_fault(const vm_launch *launch, kernel_error *error) {
    const vm_site *site = &launch->trap.site;
    char *text = error->message;
    size_t size = sizeof error->message;
    switch (site->fault) {
    case VM_FAULT_INDEX:
    case VM_FAULT_SLICE: describe_bounds(launch, error); break;
    case VM_FAULT_DIVISION: text_append(text, size, "integer division by zero"); break;
    case VM_FAULT_ASSERT: text_append(text, size, "assert failed: %.512s", site->message); break;
    case VM_FAULT_DEPTH:
        text_append(text, size, "calls nest past the limit of %d", VM_MAX_CALL_DEPTH);
        break;
    case VM_FAULT_HOST:
        text_append(text, size, "host function '%s' failed: %s", site->host->name,
                    launch->host_message);
        break;
    case VM_FAULT_MEMORY: text_append(text, size, "out of memory"); break;
    case VM_FAULT_DEADLOCK:
        text_append(text, size,
                    "this loop waits for memory that no running work-item can change; wait only "
                    "for an earlier group, use a barrier within a group, and poll at system scope "
                    "to wait for the host");
        break;
    case VM_FAULT_RACE:
        text_append(text, size, "%s", launch->race.text);
        error->other_line = (int)vm_find_place(launch->module, launch->race.other_line).line;
        copy_item(launch, error->other_item, launch->race.other_item);
        break;
    }
}

vm_item_name vm_name_item(const vm_launch *launch, const int64_t *item) {
    int axes = KERNEL_MAX_AXES;
    while (axes > 1 && launch->words[VM_WORD_SIZE + axes - 1] == 1 && !item[axes - 1])
        axes--;
    vm_item_name name = {""};
    for (int a = 0; a < axes; a++)
        text_append(name.text, sizeof name.text, "%s%" PRId64, a ? ", " : "",
                    (a ? item[a] : vm_block_of(launch->kernel, item[a])) + launch->module->origin);
    return name;
}

static void describe_item(const vm_launch *launch, kernel_error *error) {
    text_append(error->message, sizeof error->message, " (kernel '%s', work-item %s", error->kernel,
                vm_name_item(launch, launch->trap.item).text);
    if (error->pass)
        text_append(error->message, sizeof error->message, ", pass %" PRId64,
                    error->pass + launch->module->origin);
    text_append(error->message, sizeof error->message, ")");
}

static void quote_line(const char *text, kernel_error *error) {
    if (!text || !error->line)
        return;
    for (int line = 1; line < error->line && *text; text++)
        line += *text == '\n';
    size_t length = strcspn(text, "\n");
    if (length >= sizeof error->excerpt) {
        length = sizeof error->excerpt - 1;
        while (length && (text[length] & 0xc0) == 0x80) /* within a character */
            length--;
    }
    memcpy(error->excerpt, text, length);
}

kernel_status vm_explain_stop(const vm_launch *launch) {
    kernel_status status = launch->status;
    if (status == KERNEL_ERROR_CANCELLED)
        error_set(status, "kernel '%s' was cancelled", launch->kernel->name);
    else
        *error_current() = (kernel_error){.status = status};
    kernel_error *error = error_current();
    snprintf(error->kernel, sizeof error->kernel, "%s", launch->kernel->name);
    error->pass = (int64_t)launch->words[VM_WORD_PASS];
    if (status != KERNEL_ERROR_CANCELLED) {
        copy_item(launch, error->item, launch->trap.item);
        describe_fault(launch, error);
        describe_item(launch, error);
        vm_locate_error(error, launch->module, NULL, launch->trap.site.line);
        quote_line(launch->module->text, error);
    }
    return status;
}
