/* Vector clocks: maps from numbers to times, where NULL is the empty one.
 *
 * A launch may have millions of items, each with a clock that differs from another's in a few
 * entries. So a clock is an immutable radix tree that shares its nodes, and a join visits only the
 * nodes that its operands do not share. */
#ifndef VM_CHECK_CLOCK_H
#define VM_CHECK_CLOCK_H

#include "support/arena.h"

#include <stdint.h>

typedef struct check_clock check_clock;

/* Where nodes come from. Once `memory` has failed, clocks may lack entries. */
typedef struct check_clocks {
    arena *memory;
    check_clock *unused;
    struct check_join *joins;  /* some that took long */
    uint64_t requests, visits; /* the joins of unlike clocks, and the nodes that those compared */
} check_clocks;

/* The time of an entry, or 0. Numbers are below 2^62. */
uint32_t check_clock_read(const check_clock *clock, uint64_t number);

/* Each replaces `*clock`, which holds one reference, with one that has the later times. */
void check_clock_advance(check_clocks *pool, check_clock **clock, uint64_t number, uint32_t time);
void check_clock_join(check_clocks *pool, check_clock **clock, check_clock *other);

void check_clock_clear(check_clocks *pool, check_clock **clock);

/* Whether joins have come to take time that grows with the size of the clocks. */
bool check_clocks_are_slow(const check_clocks *pool);

#endif
