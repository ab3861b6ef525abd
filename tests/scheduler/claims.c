/* The handing out of tiles: each once, from a thread's home stretch first. */
#include "tests/harness.h"

#include "scheduler/claims.h"

enum { MOST_TILES = 211, MOST_THREADS = MOST_STRETCHES + 3 };

/* In each round all threads look before any takes, so that some find their stretch emptied. */
static void check_rounds(int tiles, int stretches, int threads, int64_t wanted) {
    claims all;
    claimant who[MOST_THREADS];
    int taken[MOST_TILES] = {0};
    claims_begin(&all, tiles, stretches);
    for (int t = 0; t < threads; t++)
        who[t] = (claimant){.at = t};
    for (bool any = true; any;) {
        bool found[MOST_THREADS];
        any = false;
        for (int t = 0; t < threads; t++)
            any |= found[t] = claims_left(&all, &who[t]) > 0;
        for (int t = 0; t < threads; t++) {
            int64_t count = found[t] ? wanted : 0;
            int64_t first = count ? claims_take(&all, &who[t], &count) : 0;
            CU_ASSERT_FATAL(count == 0 || (count > 0 && first >= 0 && first + count <= tiles));
            while (count-- > 0)
                taken[first + count]++;
        }
    }
    for (int i = 0; i < tiles && EXPECT_INT(taken[i], 1); i++)
        continue;
}

static void every_tile_is_handed_out_once(void) {
    static const int counts[] = {1, 2, 7, MOST_THREADS};
    enum { COUNTS = sizeof counts / sizeof *counts };
    for (int tiles = 1; tiles <= MOST_TILES; tiles += 1 + tiles / 8)
        for (int i = 0; i < COUNTS * COUNTS; i++)
            check_rounds(tiles, counts[i / COUNTS], counts[i % COUNTS], 1 + tiles % 5);
}

static void a_thread_starts_at_home_and_then_helps_the_next(void) {
    static const int64_t firsts[] = {4, 7, 0}, lengths[] = {3, 3, 4};
    claims all;
    claimant second = {.at = 1};
    claims_begin(&all, 10, 3);
    for (int i = 0; i < 3; i++) {
        int64_t count = 10;
        EXPECT_INT(claims_left(&all, &second), lengths[i]);
        EXPECT_INT(claims_take(&all, &second, &count), firsts[i]);
        EXPECT_INT(count, lengths[i]);
    }
    EXPECT_INT(claims_left(&all, &second), 0);
}

TEST_MAIN(TEST(every_tile_is_handed_out_once),
          TEST(a_thread_starts_at_home_and_then_helps_the_next))
