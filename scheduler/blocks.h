/* The memory behind Kernelcast's own arrays. A block has addresses on the host wherever its bytes
 * are, so a plain view can name any part of it, and an address finds its block. */
#ifndef SCHEDULER_BLOCKS_H
#define SCHEDULER_BLOCKS_H

#include "scheduler/device.h"

typedef enum block_home {
    HOME_HOST, /* it is always there, and so is no different from borrowed memory */
    HOME_DEVICE,
    HOME_ANYWHERE,
} block_home;

/* Which copies are current. With neither, the block is lost. */
typedef struct whereabouts {
    bool on_host, on_device;
    bool blank; /* it is all zeros, as it was made */
    device_memory memory;
} whereabouts;

typedef struct block {
    char *base;
    size_t size, capacity; /* in bytes: of the array, and of its memory on any unit */
    block_home home;
    device *home_device;

    /* Under blocks_lock: */
    int references;
    whereabouts now;
    bool moving;                  /* one thread is changing `now`, and no lease may begin */
    int users[2], writers[2];     /* the leases on the host, and on the device */
    const struct lease *undoable; /* the one writer since the host's copy was current, if any */
    double unpaid;                /* the part of a move's cost that staying put has yet to lose */
} block;

/* A block of zeros on the host, with one reference. NULL, with the error set, on failure. */
block *block_create(size_t size, block_home home, device *home_device);

/* The block that holds an address, with one more reference. NULL for borrowed memory. */
block *block_retain_at(const void *address);

/* NULL is allowed. */
void block_release(block *b);

/* Whether any block may leave the host. If none may, launches need not look for theirs. */
bool blocks_may_roam(void);

/* One lock serves all blocks, and is never held during a transfer. */
void blocks_lock(void);
void blocks_unlock(void);

/* Under the lock: waits some milliseconds at most for blocks_signal. */
void blocks_wait(void);
void blocks_signal(void);

#endif
