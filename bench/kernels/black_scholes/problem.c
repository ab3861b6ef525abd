/* The Black-Scholes prices of European calls and puts. The kernels approximate the normal
 * distribution by Abramowitz and Stegun's 26.2.17; the reference takes it from erfc. */
#include "bench/problem.h"

#include <math.h>

enum { OPTIONS = 1 << 21 };

static double normal(double d) {
    return erfc(-d * M_SQRT1_2) / 2;
}

static void set_up(bench_problem *problem) {
    const double rate = 0.02f, volatility = 0.3f;
    const float *spot = bench_random_input(problem, "spot", OPTIONS, 0, 5, 30);
    const float *strike = bench_random_input(problem, "strike", OPTIONS, 0, 1, 100);
    const float *years = bench_random_input(problem, "years", OPTIONS, 0, 0.25f, 10);
    bench_interval *calls = bench_output(problem, "calls", KERNEL_F32, OPTIONS, 0);
    bench_interval *puts = bench_output(problem, "puts", KERNEL_F32, OPTIONS, 0);
    bench_real(problem, "rate", (float)rate);
    bench_real(problem, "volatility", (float)volatility);
    problem->range = kernel_range_1d(OPTIONS);
    for (int i = 0; i < OPTIONS; i++) {
        double now = spot[i], owed = strike[i] * exp(-rate * years[i]);
        double spread = volatility * sqrt((double)years[i]);
        double d = log(now / owed) / spread + spread / 2, error = 4e-6 * (now + owed);
        calls[i] = bench_within(now * normal(d) - owed * normal(d - spread), error);
        puts[i] = bench_within(owed * normal(spread - d) - now * normal(-d), error);
    }
}

const bench_benchmark black_scholes_benchmark = {"black_scholes", "Black-Scholes, 2^21",
                                                 BENCH_COMPUTE, set_up};
