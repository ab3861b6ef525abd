/* Chooses between two versions of the same code by timing them, now and then, on real slices. No
 * item runs twice for it. */
#ifndef FALLBACK_JIT_RACE_H
#define FALLBACK_JIT_RACE_H

#include <stdatomic.h>

enum { JIT_HEATS = 32, JIT_NO_HEAT = -1 };

/* Zeroed at first, which makes version 0 the leader. Threads share it without locks. */
typedef struct jit_race {
    atomic_uint slices;
    atomic_int leader;
    _Atomic float pace[JIT_HEATS]; /* nanoseconds an item; 0 until the heat has been run */
} jit_race;

/* The version that is to run the next slice. If that is a heat, it must be timed and reported. */
int jit_race_enter(jit_race *race, int *heat);
void jit_race_report(jit_race *race, int heat, float pace);

#endif
