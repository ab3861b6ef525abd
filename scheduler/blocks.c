/* Allocating blocks, and finding them by address in a tree. */
#include "scheduler/blocks.h"

#include "support/clock.h"
#include "support/error.h"
#include "support/thread.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    /* With these, drivers use the host's memory in place. */
    ALIGNMENT = 4096,
    GRAIN = 64,
    MAPPED_FROM = 128 << 10,
    /* Below huge pages' reach, a new mapping's faults cost far more than clearing used memory. */
    HOST_MAPPED_FROM = 4 << 20,
    LONGEST_WAIT = 10 * MILLISECOND,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void *tree;
    atomic_long roaming;
} blocks = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

void blocks_lock(void) {
    pthread_mutex_lock(&blocks.lock);
}

void blocks_unlock(void) {
    pthread_mutex_unlock(&blocks.lock);
}

void blocks_wait(void) {
    thread_sleep(&blocks.changed, &blocks.lock, clock_now() + LONGEST_WAIT);
}

void blocks_signal(void) {
    pthread_cond_broadcast(&blocks.changed);
}

bool blocks_may_roam(void) {
    /* Relaxed: a thread that holds a view of a block has seen that block made. */
    return atomic_load_explicit(&blocks.roaming, memory_order_relaxed);
}

static void forget_leases(const void *node, VISIT visit, int depth) {
    (void)visit, (void)depth;
    block *b = *(block *const *)node;
    b->moving = false;
    b->users[0] = b->users[1] = b->writers[0] = b->writers[1] = 0;
    if (b->undoable)
        b->now.on_host = true, b->now.on_device = false;
    b->undoable = NULL;
}

/* The threads that held leases are not in the child, which keeps what it can of their blocks. */
static void unlock_in_child(void) {
    blocks.changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    twalk(blocks.tree, forget_leases);
    blocks_unlock();
}

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(blocks_lock, blocks_unlock, unlock_in_child);
}

/* Blocks that overlap are equal. */
static int compare(const void *first, const void *second) {
    const block *a = first, *b = second;
    uintptr_t one = (uintptr_t)a->base, other = (uintptr_t)b->base;
    return one + a->capacity <= other ? -1 : other + b->capacity <= one;
}

/* A large block takes no memory on the host until it is touched there. */
static bool is_mapped(size_t size, block_home home) {
    return size >= (home == HOME_DEVICE ? MAPPED_FROM : HOST_MAPPED_FROM);
}

static char *allocate_zeros(size_t size, block_home home) {
    void *memory;
    if (!is_mapped(size, home))
        return posix_memalign(&memory, home == HOME_DEVICE ? ALIGNMENT : GRAIN, size)
                   ? NULL
                   : memset(memory, 0, size);
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | (home == HOME_DEVICE ? MAP_NORESERVE : 0), -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_HUGEPAGE); /* only advice */
    return memory;
}

static void free_block(block *b) {
    device_release(&b->now.memory);
    if (b->base && is_mapped(b->capacity, b->home))
        munmap(b->base, b->capacity);
    else
        free(b->base);
    free(b);
}

block *block_create(size_t size, block_home home, device *home_device) {
    block *b = malloc(sizeof *b);
    if (!b) {
        error_out_of_memory();
        return NULL;
    }
    *b = (block){.size = size,
                 .capacity = roundup(size + !size, GRAIN),
                 .home = home,
                 .home_device = home_device,
                 .references = 1,
                 .unpaid = 1,
                 .now = {.on_host = true, .blank = true}};
    b->base = allocate_zeros(b->capacity, home);
    blocks_lock();
    bool listed = b->base && tsearch(b, &blocks.tree, compare);
    blocks.roaming += listed && home != HOME_HOST;
    blocks_unlock();
    if (listed)
        return b;
    free_block(b);
    error_set(KERNEL_ERROR_MEMORY, "out of memory for an array of %zu bytes", size);
    return NULL;
}

block *block_retain_at(const void *address) {
    block key = {.base = (char *)address, .capacity = 1};
    blocks_lock();
    block *const *node = (block *const *)tfind(&key, &blocks.tree, compare);
    block *found = node ? *node : NULL;
    if (found)
        found->references++;
    blocks_unlock();
    return found;
}

void block_release(block *b) {
    if (!b)
        return;
    blocks_lock();
    bool last = --b->references == 0;
    if (last) {
        tdelete(b, &blocks.tree, compare);
        blocks.roaming -= b->home != HOME_HOST;
    }
    blocks_unlock();
    if (last)
        free_block(b);
}
