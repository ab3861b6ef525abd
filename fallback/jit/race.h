/* Chooses between two versions of the same code by holding heats on real slices, now and then: each
 * runs one half, and is timed. No item runs twice for it. */
#ifndef FALLBACK_JIT_RACE_H
#define FALLBACK_JIT_RACE_H

#include <stdatomic.h>
#include <stdbool.h>

/* Zeroed at first, which makes version 0 the leader. Threads share it without locks. */
typedef struct jit_race {
    atomic_int leader;
    atomic_int doubt; /* the heats that the leader has lately lost, less those it has won */
    atomic_int interval, wait; /* in slices: between heats, and until the next */
    atomic_uint heats;
} jit_race;

/* Counts a slice, and says whether it should be a heat. */
bool jit_race_is_due(jit_race *race);

/* The version that is to run the first half of a heat. */
int jit_race_opener(jit_race *race);

/* Takes the time for each item, by version. */
void jit_race_report(jit_race *race, const double *pace);

#endif
