/* For each seed, how many of its xorshift32 points fall inside the unit circle. */
#include "bench/problem.h"

enum { STREAMS = 1 << 16, SAMPLES = 256 };

static double draw(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (*state >> 8) * 0x1p-24;
}

static void set_up(bench_problem *problem) {
    uint32_t *seeds = bench_input(problem, "seeds", KERNEL_U32, STREAMS, 0);
    bench_interval *hits = bench_output(problem, "hits", KERNEL_I32, STREAMS, 0);
    bench_integer(problem, "samples", SAMPLES);
    problem->range = kernel_range_1d(STREAMS);
    for (int i = 0; i < STREAMS; i++) {
        uint32_t state = seeds[i] = bench_random(problem) | 1;
        for (int sample = 0; sample < SAMPLES; sample++) {
            /* A point within rounding of the circle may count either way. */
            double x = draw(&state), y = draw(&state), square = x * x + y * y;
            hits[i].low += square < 1 - 0x1p-22 ? 1 : 0;
            hits[i].high += square < 1 + 0x1p-22 ? 1 : 0;
        }
    }
}

const bench_benchmark monte_carlo_benchmark = {"monte_carlo", "Monte Carlo, xorshift32, 2^16 x 256",
                                               BENCH_COMPUTE, set_up};
