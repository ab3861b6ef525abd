/* A lease keeps blocks current in one place, the host or a device, for as long as a launch or a
 * copy uses them there. Leases in one place share a block freely. Those in different places take
 * turns with it, unless all of them only read. */
#ifndef SCHEDULER_LEASE_H
#define SCHEDULER_LEASE_H

#include "scheduler/blocks.h"

typedef struct holding {
    block *block;
    bool read, written;
    device_memory memory; /* while the lease lasts on a device */
} holding;

typedef struct lease {
    vm_launch *launch;     /* to poll while waiting, or NULL */
    kernel_report *report; /* whose bytes and times moves add to, or NULL */
    device *place;         /* while it lasts; NULL for the host */
    double moving_time;    /* seconds */
    uint32_t count;
    holding holdings[VM_MAX_PARAMETERS]; /* by address, which is the order of taking them */
} lease;

/* Starts with no blocks. It is quicker than zeroing the whole. */
void lease_open(lease *l, vm_launch *launch, kernel_report *report);
void lease_close(lease *l);

/* Adds a view's block, unless the view is always on the host. Fails if it strays from its array. */
kernel_status lease_add(lease *l, const kernel_view *view, bool read, bool written);

/* The holding that was added for a view, or NULL. */
const holding *lease_find(const lease *l, const kernel_view *view);

/* Waits for the blocks, and moves them. If it fails, the lease has not begun. It fails with
 * KERNEL_ERROR_LOST if a block cannot be had anywhere, and KERNEL_ERROR_UNIT if not there. */
kernel_status lease_begin(lease *l, device *place);

typedef enum lease_outcome {
    LEASE_DONE,
    LEASE_UNTOUCHED,  /* nothing was written */
    LEASE_REPEATABLE, /* some was, but doing it all again would write the same elements */
    LEASE_SPOILT,     /* some was, and must be undone */
} lease_outcome;

/* Whether ending it now with that outcome would lose nothing. */
bool lease_can_undo(const lease *l, lease_outcome outcome);

/* False if that loses a block. */
bool lease_end(lease *l, lease_outcome outcome);

/* Turns the last error, of a device that has an array's only copy, into KERNEL_ERROR_LOST. */
kernel_status lease_unreadable(const device *d);

/* ---- For choosing a place ---- */

/* The home of the first block that has a device for one, or NULL. */
device *lease_home(const lease *l);

/* Where a block is best read or written without moving it. */
device *block_place(block *b, bool writing);

/* What the moves of beginning there would take, less the part that lease_missed has paid for. */
double lease_time_to_move(const lease *l, device *place, const device_costs *costs);

/* Notes that a launch stayed away from there only to spare the move, and lost that part of the
 * move's cost by it. Once such losses add up to the whole, the move counts as free. */
void lease_missed(const lease *l, device *place, double part);

/* ---- For replacing all of a block ---- */

bool block_is_lost(block *b);

/* Gives up the device's copy. The block is then whatever the host has, or else lost. */
void block_abandon(block *b, bool to_host);

#endif
