/* Only the side that runs is timed, so the other's figure goes stale. One that is too low corrects
 * itself, by winning a launch. For one that is too high there are trials, which are paid for out of
 * a small and shrinking share of the winner's time. */
#include "scheduler/forecast.h"

#include "support/clock.h"

#include <math.h>

enum {
    TRIAL_LAUNCHES = 2, /* the first is cold */
    STEADY_STREAK = 3,
    /* How many times its cost the winner must run before a trial: */
    USUAL_PATIENCE = 64,
    PATIENCE_AFTER_UPSET = 8,
    PATIENCE_IF_COLD = 1,
    MOST_PATIENCE = 4096,
    PATIENCE_GROWTH = 8,
    FIRST_TOUCH_OVER_STAGING = 32, /* the most that faulting memory in takes, over moving it */
    BAN_FACTOR = 100,
    SHORTEST_BAN = 10 * MILLISECOND,
    MOST_FAILURES = 16,
    ITEMS_THAT_FILL_A_DEVICE = 1 << 16,
};

static int size_of(const workload *w) {
    return ilogb(w->items);
}

static double total_items(const workload *w) {
    return w->items * w->passes;
}

/* The nearest size that the side has been timed at, or -1. */
static int nearest(const forecast *f, int size, forecast_side side) {
    for (int distance = 0; distance < FORECAST_SIZES; distance++) {
        if (size + distance < FORECAST_SIZES && f->records[size + distance].pace[side].value > 0)
            return size + distance;
        if (size >= distance && f->records[size - distance].pace[side].value > 0)
            return size - distance;
    }
    return -1;
}

double forecast_pool(const forecast *f, const workload *w) {
    int size = nearest(f, size_of(w), ON_POOL);
    return size < 0 ? 0 : f->records[size].pace[ON_POOL].value * total_items(w);
}

bool forecast_knows_pool(const forecast *f, const workload *w) {
    return f->records[size_of(w)].pace[ON_POOL].value > 0;
}

/* Later passes are queued behind the first, and cost less. */
static double overhead(const workload *w) {
    return w->latency * (1 + (w->passes - 1) / 4);
}

/* An item's work may depend on the size, so what carries over from another is the speedup. That of
 * a launch too small to fill the device says little about a larger one. */
static double device_work(const forecast *f, const workload *w, double pool, int size) {
    if (size < 0)
        return pool / w->speedup;
    const forecast_record *r = &f->records[size];
    double pace = r->pace[ON_DEVICE].value, pool_pace = r->pace[ON_POOL].value;
    double work =
        size == size_of(w) || pool_pace == 0 ? pace * total_items(w) : pool * pace / pool_pace;
    bool was_idle = size < size_of(w) && size < ilogb(ITEMS_THAT_FILL_A_DEVICE);
    return was_idle ? fmin(work, pool / w->speedup) : work;
}

double forecast_device(const forecast *f, const workload *w, double pool) {
    int size = nearest(f, size_of(w), ON_DEVICE);
    double scale = size < 0 ? 0 : f->records[size].staging.value;
    return overhead(w) + w->staging * (scale > 0 ? scale : 1) + device_work(f, w, pool, size);
}

/* A side that has long won, and then slows down, may only have been disturbed. */
static void crown(forecast_record *r, forecast_side winner) {
    unsigned char reign = r->reign;
    if (winner != r->winner) {
        bool is_upset = reign >= STEADY_STREAK && r->pace[winner].value > 0;
        r->patience = is_upset ? PATIENCE_AFTER_UPSET : fmaxf(r->patience, USUAL_PATIENCE);
        r->winner = winner;
        r->credit = 0;
        r->reign = 1;
    } else if (reign < STEADY_STREAK) {
        r->reign = reign + 1;
    }
}

/* A loser is soon timed again if fresh memory in its only launch could be why it lost. */
static float patience_with(const forecast_record *r, const workload *w, forecast_side loser,
                           double margin) {
    if (r->is_cold[loser] && margin < FIRST_TOUCH_OVER_STAGING * w->staging)
        return PATIENCE_IF_COLD;
    return r->patience > 0 ? r->patience : USUAL_PATIENCE;
}

verdict forecast_choose(forecast *f, const workload *w, double pool, double device) {
    forecast_record *r = &f->records[size_of(w)];
    if (r->trials)
        return (verdict){r->side, true};
    forecast_side winner = device < pool ? ON_DEVICE : ON_POOL;
    crown(r, winner);
    if (overhead(w) + w->staging >= pool && winner == ON_POOL)
        return (verdict){ON_POOL, false};
    double credit = r->credit + fmin(pool, device), margin = fabs(pool - device);
    float patience = patience_with(r, w, !winner, margin);
    bool tries = credit >= patience * (TRIAL_LAUNCHES * margin + w->round_trip) &&
                 r->side == winner && r->streak >= STEADY_STREAK;
    r->credit = tries ? 0 : (float)credit;
    if (!tries)
        return (verdict){winner, false};
    r->patience = fminf(fmaxf(patience * PATIENCE_GROWTH, USUAL_PATIENCE), MOST_PATIENCE);
    r->is_cold[!winner] = false;
    r->side = !winner;
    r->streak = 0;
    r->trials = TRIAL_LAUNCHES;
    return (verdict){r->side, true};
}

/* The guess stands in for the reading before the first. */
static void read_gauge(gauge *g, double reading, double guess) {
    g->value = (float)fmin(g->last > 0 ? g->last : guess, reading);
    g->last = (float)reading;
}

static void note(forecast_record *r, forecast_side side, double pace, double guess) {
    gauge *own = &r->pace[side], *other = &r->pace[!side];
    unsigned char streak = r->side == side ? r->streak : 0, trials = r->trials;
    /* If the work has become much lighter, it has on both sides. */
    bool is_lighter = streak >= STEADY_STREAK && 2 * pace < r->steady_pace;
    if (is_lighter)
        other->last = other->value = other->value * (float)pace / r->steady_pace;
    bool is_first = own->last == 0;
    if (r->is_cold[side] != is_first) /* an atomic store would slow every launch */
        r->is_cold[side] = is_first;
    read_gauge(own, pace, guess);
    if (is_lighter || streak < STEADY_STREAK)
        r->steady_pace = own->value;
    if (streak >= STEADY_STREAK && !trials)
        return;
    r->trials = trials && r->side == side ? trials - 1 : 0;
    r->side = side;
    r->streak = streak + 1;
}

void forecast_note_pool(forecast *f, const workload *w, double time) {
    forecast_record *r = &f->records[size_of(w)];
    double pace = fmax(time, 1) / total_items(w);
    note(r, ON_POOL, pace, pace);
    if (r->ban > 0)
        r->ban = r->ban - (float)time;
}

/* The first launch on a device is slow, so the guess that chose it stands for a second one, unless
 * it ran too long for that. Its staging makes the buffers, and so is cold however long it takes. */
void forecast_note_device(forecast *f, const workload *w, double run, double staging) {
    forecast_record *r = &f->records[size_of(w)];
    double pace = fmax(run - overhead(w), 1) / total_items(w), pool = forecast_pool(f, w);
    bool keeps_guess = pool > 0 && run < SECOND;
    note(r, ON_DEVICE, pace, keeps_guess ? pool / w->speedup / total_items(w) : pace);
    if (w->staging > 0)
        read_gauge(&r->staging, staging / w->staging, 1);
}

void forecast_note_failure(forecast *f, const workload *w, double time) {
    forecast_record *r = &f->records[size_of(w)];
    unsigned char failures = r->failures;
    r->ban = ldexpf((float)fmax(BAN_FACTOR * time, SHORTEST_BAN), failures);
    r->failures = failures + (failures < MOST_FAILURES);
    r->trials = 0;
}

bool forecast_bans_device(const forecast *f, const workload *w) {
    return f->records[size_of(w)].ban > 0;
}
