/* Heats thin out while the leader wins them, the more so the slower its rival is, until they cost
 * about one part in a hundred. A lost update costs some speed and nothing else. */
#include "fallback/jit/race.h"

#include <math.h>

enum { UNSEATING_DOUBT = 3, LONGEST_INTERVAL = 64 /* for a rival that is as quick */ };

static const double clear_lead = 1.08, greatest_lead = 32;

bool jit_race_is_due(jit_race *race) {
    /* Relaxed, and in two steps, since this is on the way of every launch and carries no data. */
    int wait = atomic_load_explicit(&race->wait, memory_order_relaxed);
    if (wait > 0)
        atomic_store_explicit(&race->wait, wait - 1, memory_order_relaxed);
    return wait <= 0;
}

/* They take turns, since one half may be harder, or warm the caches for the other. */
int jit_race_opener(jit_race *race) {
    return (int)(race->heats++ % 2);
}

void jit_race_report(jit_race *race, const double *pace) {
    int leader = race->leader;
    double lead = fmin(pace[!leader] / pace[leader], greatest_lead);
    bool lost = lead * clear_lead < 1;
    int doubt = race->doubt + (lost ? 1 : -1);
    if (doubt >= UNSEATING_DOUBT)
        race->leader = !leader;
    race->doubt = doubt >= UNSEATING_DOUBT ? 0 : doubt < -1 ? -1 : doubt;
    race->wait = race->interval =
        lost ? race->interval / 4
             : (int)fmin(lead * (2 * race->interval + 1), lead * LONGEST_INTERVAL);
}
