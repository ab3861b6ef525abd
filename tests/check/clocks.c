/* Clocks against plain arrays, under random joins. */
#include "tests/harness.h"
#include "vm/check/clock.h"

#include <stdlib.h>
#include <string.h>

enum { CLOCKS = 8, ENTRIES = 2000, ROUNDS = 40000 };

/* Some neighbours, and some far apart. */
static uint64_t number_of(int entry) {
    return (uint64_t)entry << (entry % 2 ? 0 : 50);
}

static void clocks_hold_the_latest_times(void) {
    static uint32_t times[CLOCKS][ENTRIES];
    check_clock *clocks[CLOCKS] = {0};
    arena memory = {0};
    check_clocks pool = {.memory = &memory};
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < ROUNDS; round++) {
        long a = nrand48(seed) % CLOCKS, b = nrand48(seed) % CLOCKS, choice = nrand48(seed) % 1000;
        if (choice == 0) {
            check_clock_clear(&pool, &clocks[a]);
            memset(times[a], 0, sizeof times[a]);
        } else if (choice < 20) {
            /* The copy makes the same join again, which may have been remembered. */
            check_clock *copy = NULL;
            check_clock_join(&pool, &copy, clocks[a]);
            check_clock_join(&pool, &copy, clocks[b]);
            check_clock_clear(&pool, &copy);
            check_clock_join(&pool, &clocks[a], clocks[b]);
            int wrong = 0;
            for (int e = 0; e < ENTRIES; e++) {
                times[a][e] = times[a][e] > times[b][e] ? times[a][e] : times[b][e];
                wrong += check_clock_read(clocks[a], number_of(e)) != times[a][e];
            }
            EXPECT_INT(wrong, 0);
        } else {
            int e = (int)(nrand48(seed) % ENTRIES);
            uint32_t time = 1 + (uint32_t)(nrand48(seed) % (round + 1));
            check_clock_advance(&pool, &clocks[a], number_of(e), time);
            times[a][e] = time > times[a][e] ? time : times[a][e];
        }
    }
    EXPECT(pool.joins && !memory.failed);
    arena_free(&memory);
}

TEST_MAIN(TEST(clocks_hold_the_latest_times))
