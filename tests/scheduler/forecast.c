/* The choices that a forecast makes, in worlds whose times are given. */
#include "scheduler/forecast.h"

#include "support/clock.h"
#include "tests/harness.h"

#include <math.h>
#include <stdlib.h>

typedef struct world {
    forecast forecast;
    double pool_pace, device_pace, byte_time; /* the truth; each item has one byte to stage */
    unsigned seed;                            /* unless 0, some launches are disturbed */
    double cold[2]; /* by side: what an item's fresh memory adds to the next launch there */
} world;

enum { LATENCY = 10 * MICROSECOND };

static workload workload_in(const world *w, double items) {
    /* The model's figure for staging is wrong, as it is for real kernels. */
    return (workload){items, 1, LATENCY, items * w->byte_time / 3, fmin(items, 16000) / 100, 0};
}

static double truth(const world *w, double items, forecast_side side) {
    return side == ON_POOL ? items * w->pool_pace
                           : LATENCY + items * (w->device_pace + w->byte_time);
}

/* Gives the launch's time, without any disturbance. */
static double launch(world *w, double items) {
    workload load = workload_in(w, items);
    double pool = forecast_pool(&w->forecast, &load);
    forecast_side side = ON_POOL;
    if (pool > 0)
        side =
            forecast_choose(&w->forecast, &load, pool, forecast_device(&w->forecast, &load, pool))
                .side;
    double noise = w->seed && rand_r(&w->seed) % 20 == 0 ? 5 : 1, staging = items * w->byte_time;
    double cold = items * w->cold[side];
    w->cold[side] = 0;
    if (side == ON_POOL)
        forecast_note_pool(&w->forecast, &load, noise * truth(w, items, side) + cold);
    else
        forecast_note_device(&w->forecast, &load, noise * (truth(w, items, side) - staging),
                             staging + cold);
    return truth(w, items, side);
}

/* The time of many launches, after a few, over that of the better side. */
static double regret(world *w, double items) {
    enum { WARM_UP = 5, LAUNCHES = 3000 };
    double time = 0;
    for (int i = -WARM_UP; i < LAUNCHES; i++) {
        double own = launch(w, items);
        time += i < 0 ? 0 : own;
    }
    return time / LAUNCHES / fmin(truth(w, items, ON_POOL), truth(w, items, ON_DEVICE));
}

static void every_size_gets_the_better_side(void) {
    static const double paces[][3] = {
        {0.2, 0.004, 0.3}, {0.2, 0.004, 0}, {50, 0.5, 0.3}, {50, 40, 0.3}, {5, 100, 0}};
    for (size_t i = 0; i < sizeof paces / sizeof *paces; i++) {
        for (unsigned seed = 0; seed < 3; seed++) {
            world w = {.pool_pace = paces[i][0], paces[i][1], paces[i][2], seed};
            for (int64_t items = 100; items <= 100000000; items *= 10)
                EXPECT(regret(&w, (double)items) < 1.1);
        }
    }
}

static void the_choice_follows_a_change_of_work(void) {
    world w = {.pool_pace = 1000, 10, 1};
    EXPECT(regret(&w, 1e6) < 1.1);
    w.pool_pace = 0.1, w.device_pace = 0.001;
    EXPECT(regret(&w, 1e6) < 1.1);
    w.pool_pace = 1000, w.device_pace = 10;
    EXPECT(regret(&w, 1e6) < 1.1);
}

static void the_pool_wins_back_after_a_spell_of_load(void) {
    world w = {.pool_pace = 1, 2, 0};
    EXPECT(regret(&w, 1e6) < 1.1);
    w.pool_pace = 10;
    for (int i = 0; i < 10; i++)
        launch(&w, 1e6);
    EXPECT(launch(&w, 1e6) == truth(&w, 1e6, ON_DEVICE));
    w.pool_pace = 1;
    EXPECT(regret(&w, 1e6) < 1.1);
}

/* How many of the next launches go to the slower side. */
static int misplaced(world *w, double items, int launches) {
    double best = fmin(truth(w, items, ON_POOL), truth(w, items, ON_DEVICE));
    int count = 0;
    while (launches--)
        count += launch(w, items) > best;
    return count;
}

static void a_side_is_not_judged_by_its_first_touch_of_memory(void) {
    for (int64_t items = 1000000; items <= 10000000000; items *= 10) {
        world heavy = {.pool_pace = 1.2, 0.02, 0.7, .cold[ON_DEVICE] = 5};
        EXPECT(misplaced(&heavy, (double)items, 30) <= 3);
        world light = {.pool_pace = 0.14, 0.004, 0.7, .cold[ON_POOL] = 3};
        EXPECT(misplaced(&light, (double)items, 30) <= 8);
    }
}

static void a_pool_too_slow_for_that_to_explain_is_left_alone(void) {
    world w = {.pool_pace = 100, 0.02, 0.7};
    EXPECT_INT(misplaced(&w, 1e8, 3000), 1);
}

/* As when it has no program, and so leaves each launch to the pool. */
static void a_device_that_never_runs_is_seldom_tried(void) {
    for (int readings = 0; readings < 2; readings++) {
        world w = {.pool_pace = 1, 0, 1};
        workload load = workload_in(&w, 1e6);
        if (readings)
            forecast_note_device(&w.forecast, &load, MILLISECOND, MILLISECOND);
        int trials = 0;
        for (int i = 0; i < 10000; i++) {
            forecast_note_pool(&w.forecast, &load, MILLISECOND);
            trials += forecast_choose(&w.forecast, &load, MILLISECOND, 1.5 * MILLISECOND).trial;
        }
        EXPECT(trials > 0 && trials < 20);
    }
}

static void each_failure_bans_the_device_for_longer(void) {
    world w = {.pool_pace = 1};
    workload load = workload_in(&w, 1e6), other = workload_in(&w, 1e3);
    for (int failure = 0; failure < 3; failure++) {
        forecast_note_failure(&w.forecast, &load, MILLISECOND);
        EXPECT(!forecast_bans_device(&w.forecast, &other));
        int launches = 0;
        for (; forecast_bans_device(&w.forecast, &load); launches++)
            forecast_note_pool(&w.forecast, &load, 25 * MILLISECOND + 100);
        EXPECT_INT(launches, 4 << failure);
    }
}

TEST_MAIN(TEST(every_size_gets_the_better_side), TEST(the_choice_follows_a_change_of_work),
          TEST(the_pool_wins_back_after_a_spell_of_load),
          TEST(a_side_is_not_judged_by_its_first_touch_of_memory),
          TEST(a_pool_too_slow_for_that_to_explain_is_left_alone),
          TEST(a_device_that_never_runs_is_seldom_tried),
          TEST(each_failure_bans_the_device_for_longer))
