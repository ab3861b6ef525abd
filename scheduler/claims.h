/* Hands out the tiles of a pass. Each thread has a home stretch of them, the same from launch to
 * launch, so that its data is still in its caches and far from that of the others. Once that is
 * done it helps with the next stretch, and so on round. */
#ifndef SCHEDULER_CLAIMS_H
#define SCHEDULER_CLAIMS_H

#include "support/integer.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { MOST_STRETCHES = 64 };

typedef struct stretch {
    _Alignas(CACHE_LINE) _Atomic int64_t next;
    int64_t end;
} stretch;

typedef struct claims {
    int count;
    stretch stretches[MOST_STRETCHES];
} claims;

/* One thread's place. It starts with `at` as its number in the pool, and the rest zero. */
typedef struct claimant {
    int at, emptied;
} claimant;

/* With one stretch, tiles are handed out in order. */
void claims_begin(claims *c, int64_t tiles, int stretches);

/* Moves the claimant on to a stretch that has tiles, and gives their number; 0 if none has any. */
int64_t claims_left(const claims *c, claimant *who);

/* The tile that is next there, when `left` are. */
static inline int64_t claims_next(const claims *c, const claimant *who, int64_t left) {
    return c->stretches[who->at].end - left;
}

/* Claims up to `*count` tiles there, and gives the first. Others may have left none. */
int64_t claims_take(claims *c, const claimant *who, int64_t *count);

#endif
