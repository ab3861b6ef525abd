/* The versions take turns, so that both meet much the same data, and their median paces decide.
 * Every access is relaxed: a stale or lost figure costs some speed and nothing else. */
#include "fallback/jit/race.h"

#include <stdlib.h>

/* In slices. The first race may be spoilt by cold caches, so another follows soon. */
enum { SECOND_RACE = 256, RACE_PERIOD = 16384, FEWEST_HEATS = 5 /* for each version */ };

/* Ratios of paces: what unseats the version that was priced lower, and what ends a race early. */
static const float clear_lead = 1.08F, runaway_lead = 1.5F;

/* In pairs, or two threads would each keep to one version. */
static int version_in(int heat) {
    return heat / 2 % 2;
}

int jit_race_enter(jit_race *race, int *heat) {
    unsigned number = atomic_fetch_add_explicit(&race->slices, 1, memory_order_relaxed);
    number = number - SECOND_RACE < JIT_HEATS ? number - SECOND_RACE : number % RACE_PERIOD;
    for (int i = 0; number == 0 && i < JIT_HEATS; i++)
        atomic_store_explicit(&race->pace[i], 0, memory_order_relaxed);
    *heat = number < JIT_HEATS ? (int)number : JIT_NO_HEAT;
    return *heat == JIT_NO_HEAT ? atomic_load_explicit(&race->leader, memory_order_relaxed)
                                : version_in(*heat);
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* 0 if it has run too few heats. */
static float median_pace(const jit_race *race, int version) {
    float paces[JIT_HEATS];
    size_t count = 0;
    for (int heat = 0; heat < JIT_HEATS; heat++) {
        paces[count] = atomic_load_explicit(&race->pace[heat], memory_order_relaxed);
        count += version_in(heat) == version && paces[count] > 0;
    }
    qsort(paces, count, sizeof *paces, compare_floats);
    return count < FEWEST_HEATS ? 0 : paces[count / 2];
}

void jit_race_report(jit_race *race, int heat, float pace) {
    atomic_store_explicit(&race->pace[heat], pace, memory_order_relaxed);
    float first = median_pace(race, 0), second = median_pace(race, 1);
    if (first == 0 || second == 0)
        return;
    atomic_store_explicit(&race->leader, first > clear_lead * second, memory_order_relaxed);
    if (first > runaway_lead * second || second > runaway_lead * first)
        atomic_fetch_add_explicit(&race->slices, JIT_HEATS - heat, memory_order_relaxed);
}
