/* The race between two versions of native code, on paces that the test makes up. */
#include "tests/harness.h"

#include "fallback/jit/race.h"

/* Runs slices at those paces, and gives how many were heats. */
static int run_slices(jit_race *race, int slices, double first, double second) {
    int heats = 0;
    while (slices-- > 0) {
        if (jit_race_is_due(race)) {
            jit_race_report(race, (double[]){first, second});
            heats++;
        }
    }
    return heats;
}

static void the_lead_follows_the_quicker_version(void) {
    jit_race race = {0};
    run_slices(&race, 10, 2, 1);
    EXPECT_INT(race.leader, 1);
    run_slices(&race, 10000, 2, 1);
    EXPECT_INT(race.leader, 1);
    run_slices(&race, 200, 1, 2);
    EXPECT_INT(race.leader, 0);
}

static void neither_one_upset_nor_a_slight_lead_unseats(void) {
    jit_race race = {0};
    EXPECT_INT(run_slices(&race, 1, 100, 1), 1);
    EXPECT_INT(race.leader, 0);
    run_slices(&race, 10000, 1.03, 1);
    EXPECT_INT(race.leader, 0);
}

static void heats_cost_about_a_hundredth(void) {
    enum { SLICES = 100000 };
    for (int slowness = 2; slowness <= 32; slowness *= 2) {
        int heats = run_slices(&(jit_race){0}, SLICES, 1, slowness);
        EXPECT(heats > 10 && heats * (slowness - 1) / 2 < SLICES / 100);
    }
}

static void versions_take_turns_to_open(void) {
    jit_race race = {0};
    for (int heat = 0; heat < 4; heat++)
        EXPECT_INT(jit_race_opener(&race), heat % 2);
}

TEST_MAIN(TEST(the_lead_follows_the_quicker_version),
          TEST(neither_one_upset_nor_a_slight_lead_unseats), TEST(heats_cost_about_a_hundredth),
          TEST(versions_take_turns_to_open))
