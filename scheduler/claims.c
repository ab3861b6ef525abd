/* Every access is relaxed: a claim carries no data. Finishing the job publishes the work. */
#include "scheduler/claims.h"

void claims_begin(claims *c, int64_t tiles, int stretches) {
    c->count = (int)least(least(stretches, MOST_STRETCHES), tiles);
    for (int64_t i = 0, first = 0; i < c->count; i++) {
        atomic_store_explicit(&c->stretches[i].next, first, memory_order_relaxed);
        first += tiles / c->count + (i < tiles % c->count);
        c->stretches[i].end = first;
    }
}

int64_t claims_left(const claims *c, claimant *who) {
    for (; who->emptied < c->count; who->emptied++, who->at++) {
        const stretch *s = &c->stretches[who->at %= c->count];
        int64_t left = s->end - atomic_load_explicit(&s->next, memory_order_relaxed);
        if (left > 0)
            return left;
    }
    return 0;
}

int64_t claims_take(claims *c, const claimant *who, int64_t *count) {
    stretch *s = &c->stretches[who->at];
    int64_t first = atomic_fetch_add_explicit(&s->next, *count, memory_order_relaxed);
    *count = greatest(least(*count, s->end - first), 0);
    return first;
}
