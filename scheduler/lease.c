/* Who may use a block where, and the moves that this takes. */
#include "scheduler/lease.h"

#include "support/clock.h"
#include "support/error.h"
#include "vm/view.h"

#include <string.h>

/* A callback that runs during a lease must not wait for that lease to end. */
static _Thread_local int leases_begun;

void lease_open(lease *l, vm_launch *launch, kernel_report *report) {
    l->launch = launch;
    l->report = report;
    l->place = NULL;
    l->moving_time = 0;
    l->count = 0;
}

void lease_close(lease *l) {
    while (l->count)
        block_release(l->holdings[--l->count].block);
}

static bool is_within(const block *b, vm_span span) {
    return span.begin >= (uintptr_t)b->base && span.end <= (uintptr_t)b->base + b->size;
}

kernel_status lease_add(lease *l, const kernel_view *view, bool read, bool written) {
    vm_span span;
    vm_view_span(view, &span);
    block *b = span.end ? block_retain_at(view->data) : NULL;
    bool strays = b && !is_within(b, span);
    uint32_t at = 0;
    while (b && at < l->count && (uintptr_t)l->holdings[at].block->base < (uintptr_t)b->base)
        at++;
    holding *h = &l->holdings[at];
    if (!b || strays || b->home == HOME_HOST) {
        block_release(b);
    } else if (at < l->count && h->block == b) {
        h->read |= read, h->written |= written;
        block_release(b);
    } else {
        memmove(h + 1, h, (l->count++ - at) * sizeof *h);
        *h = (holding){.block = b, .read = read, .written = written};
    }
    return strays ? error_set(KERNEL_ERROR_ARGUMENT, "the view reaches outside its array")
                  : KERNEL_OK;
}

const holding *lease_find(const lease *l, const kernel_view *view) {
    vm_span span = {0};
    if (l->count)
        vm_view_span(view, &span);
    for (uint32_t i = 0; i < l->count; i++)
        if (is_within(l->holdings[i].block, span))
            return &l->holdings[i];
    return NULL;
}

/* ---- Moving ---- */

static bool is_at(const whereabouts *now, const device *place) {
    return place ? now->on_device && now->memory.device == place : now->on_host;
}

static bool is_lost(const whereabouts *now) {
    return !now->on_host && !now->on_device;
}

kernel_status lease_unreadable(const device *d) {
    return error_set(KERNEL_ERROR_LOST, "an array's only copy cannot be read from opencl:%d: %s",
                     device_number(d), kernel_last_error()->message);
}

static kernel_status fetch(const block *b, whereabouts *now, kernel_report *report) {
    if (device_transfer((device_address){.host = b->base}, (device_address){.memory = &now->memory},
                        b->capacity))
        return lease_unreadable(now->memory.device);
    report->bytes_to_host += now->memory.aliased ? 0 : (int64_t)b->size;
    now->on_host = true;
    return KERNEL_OK;
}

static kernel_status send(const block *b, whereabouts *now, device *place, kernel_report *report) {
    bool fresh = now->memory.device != place;
    if (fresh) {
        now->on_device = false;
        device_release(&now->memory);
        /* A block that was not put there keeps a copy on the host, to fall back on. */
        if (device_allocate(place, b->home == HOME_DEVICE ? b->base : NULL, b->capacity,
                            &now->memory))
            return KERNEL_ERROR_UNIT;
    }
    device_address to = {.memory = &now->memory};
    bool aliased = now->memory.aliased;
    kernel_status status =
        aliased && fresh ? KERNEL_OK
        : now->blank     ? device_fill(to, b->capacity, &(char){0}, 1)
                         : device_transfer(to, (device_address){.host = b->base}, b->capacity);
    report->bytes_to_device += status || aliased || now->blank ? 0 : (int64_t)b->size;
    now->on_device = !status;
    return status;
}

/* Called under the lock, which it leaves meanwhile. */
static kernel_status move(lease *l, block *b) {
    whereabouts now = b->now;
    if (is_lost(&now))
        return error_set(KERNEL_ERROR_LOST,
                         "an array was lost when opencl:%d failed with its only copy; replace all "
                         "of its elements, or make another",
                         device_number(now.memory.device));
    b->moving = true;
    blocks_unlock();
    kernel_report unread, *report = l->report ? l->report : memset(&unread, 0, sizeof unread);
    int64_t start = clock_now();
    kernel_status status = now.on_host ? KERNEL_OK : fetch(b, &now, report);
    if (!status && l->place)
        status = send(b, &now, l->place, report);
    double time = clock_seconds_since(start);
    l->moving_time += time, report->transfer_time += time;
    blocks_lock();
    b->now = now;
    b->unpaid = 1;
    b->moving = false;
    blocks_signal();
    return status;
}

/* ---- Taking turns ---- */

static bool is_free_for(const block *b, const device *place, bool writing) {
    int elsewhere = !place;
    if (b->moving || (writing ? b->users : b->writers)[elsewhere])
        return false;
    return !place || !b->users[1] || b->now.memory.device == place;
}

/* Called under the lock, which it leaves meanwhile. */
static kernel_status await(const lease *l, const holding *h) {
    while (!is_free_for(h->block, l->place, h->written)) {
        /* A move waits for nothing that this thread could be holding. */
        if (!h->block->moving && (leases_begun || vm_inside_host()))
            return error_set(KERNEL_ERROR_UNIT, "an array is in use on another unit, and code that "
                                                "a launch calls cannot wait for it");
        blocks_wait();
        blocks_unlock();
        bool may_go_on = !l->launch || vm_poll(l->launch);
        blocks_lock();
        if (!may_go_on)
            return error_set(KERNEL_ERROR_CANCELLED, "it was cancelled while waiting for an array");
    }
    return KERNEL_OK;
}

/* The other copy goes out of date as writing begins. Unless the two are one memory, the host's is
 * still what the block was before, for as long as there is no second writer. */
static void begin_writing(const lease *l, block *b) {
    b->undoable = l->place && b->now.on_host && !b->now.memory.aliased ? l : NULL;
    b->writers[l->place != NULL]++;
    b->now.on_device = l->place;
    b->now.on_host = !l->place;
    b->now.blank = false;
}

static kernel_status enter(lease *l, holding *h) {
    block *b = h->block;
    kernel_status status = await(l, h);
    if (!status && !is_at(&b->now, l->place))
        status = move(l, b);
    if (status)
        return status;
    h->memory = b->now.memory;
    b->users[l->place != NULL]++;
    if (h->written)
        begin_writing(l, b);
    return KERNEL_OK;
}

static bool is_spoilt(const holding *h, lease_outcome outcome) {
    return h->written && (outcome == LEASE_SPOILT || (outcome == LEASE_REPEATABLE && h->read));
}

/* The counts are already zero in a child that was forked during the lease. */
static void leave(const lease *l, const holding *h, lease_outcome outcome) {
    block *b = h->block;
    int side = l->place != NULL;
    b->users[side] -= b->users[side] > 0;
    b->writers[side] -= h->written && b->writers[side] > 0;
    if (!h->written || !l->place)
        return;
    if (outcome != LEASE_DONE && b->undoable == l) {
        b->now.on_host = true;
        b->now.on_device = outcome == LEASE_UNTOUCHED;
    } else if (is_spoilt(h, outcome)) {
        b->now.on_device = false;
    }
    if (b->undoable == l)
        b->undoable = NULL;
}

static void leave_all(const lease *l, uint32_t count, lease_outcome outcome) {
    for (uint32_t i = 0; i < count; i++)
        leave(l, &l->holdings[i], outcome);
    blocks_signal();
}

kernel_status lease_begin(lease *l, device *place) {
    l->place = place;
    if (!l->count)
        return KERNEL_OK;
    kernel_status status = KERNEL_OK;
    uint32_t entered = 0;
    blocks_lock();
    while (entered < l->count && !(status = enter(l, &l->holdings[entered])))
        entered++;
    if (status)
        leave_all(l, entered, LEASE_UNTOUCHED);
    blocks_unlock();
    leases_begun += !status;
    return status;
}

static bool loses_nothing(const lease *l, lease_outcome outcome) {
    for (const holding *h = l->holdings; h < l->holdings + l->count; h++)
        if (is_spoilt(h, outcome) && h->block->undoable != l)
            return false;
    return true;
}

bool lease_can_undo(const lease *l, lease_outcome outcome) {
    blocks_lock();
    bool can = loses_nothing(l, outcome);
    blocks_unlock();
    return can;
}

bool lease_end(lease *l, lease_outcome outcome) {
    if (!l->count)
        return true;
    leases_begun--;
    blocks_lock();
    bool kept = loses_nothing(l, outcome);
    leave_all(l, l->count, outcome);
    blocks_unlock();
    return kept;
}

/* ---- Choosing a place ---- */

device *lease_home(const lease *l) {
    for (uint32_t i = 0; i < l->count; i++)
        if (l->holdings[i].block->home_device)
            return l->holdings[i].block->home_device;
    return NULL;
}

device *block_place(block *b, bool writing) {
    blocks_lock();
    device *place = b->now.on_device && (writing || !b->now.on_host) ? b->now.memory.device : NULL;
    blocks_unlock();
    return place;
}

double lease_time_to_move(const lease *l, device *place, const device_costs *costs) {
    if (!l->count)
        return 0;
    double time = 0;
    blocks_lock();
    for (uint32_t i = 0; i < l->count; i++) {
        const block *b = l->holdings[i].block;
        if (!is_at(&b->now, place) && !b->now.blank)
            time += (costs->latency + (double)b->size * costs->byte_time) * b->unpaid;
    }
    blocks_unlock();
    return time;
}

void lease_missed(const lease *l, device *place, double part) {
    blocks_lock();
    for (uint32_t i = 0; i < l->count; i++) {
        block *b = l->holdings[i].block;
        if (!is_at(&b->now, place))
            b->unpaid *= 1 - part;
    }
    blocks_unlock();
}

bool block_is_lost(block *b) {
    blocks_lock();
    bool lost = is_lost(&b->now);
    blocks_unlock();
    return lost;
}

void block_abandon(block *b, bool to_host) {
    blocks_lock();
    b->now.on_host = to_host;
    b->now.on_device = false;
    blocks_unlock();
}
