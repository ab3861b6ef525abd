/* The Mandelbrot set: for each pixel, the steps that z = z^2 + c takes to pass |z| = 2. */
#include "bench/problem.h"

#include <float.h>
#include <math.h>

enum { SIDE = 1024, LIMIT = 256 };

/* Near the set's edge the count depends on rounding. So this follows the orbit in double with a
 * bound on how far an orbit in f32 can have strayed, and gives the first step at which that one
 * may have escaped and the first at which it must have. */
static bench_interval escape_steps(double cx, double cy) {
    double x = 0, y = 0, error = 0;
    int earliest = LIMIT, step = 0;
    for (; step < LIMIT && error < 2; step++) {
        double radius = sqrt(x * x + y * y), margin = error + 4 * FLT_EPSILON;
        if (radius + margin > 2 && step < earliest)
            earliest = step;
        if (radius - margin > 2)
            return (bench_interval){(float)earliest, (float)step};
        error = (2 * radius + error) * error + 2 * FLT_EPSILON * (radius * radius + 2);
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return (bench_interval){(float)(step < earliest ? step : earliest), LIMIT};
}

static void set_up(bench_problem *problem) {
    const float left = -2, top = -1.5f, pixel = 3.0f / SIDE;
    bench_interval *steps = bench_output(problem, "steps", KERNEL_I32, SIDE, SIDE);
    bench_real(problem, "left", left);
    bench_real(problem, "top", top);
    bench_real(problem, "pixel", pixel);
    bench_integer(problem, "limit", LIMIT);
    problem->range = kernel_range_2d(SIDE, SIDE);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            steps[row * SIDE + column] =
                escape_steps(left + (double)pixel * column, top + (double)pixel * row);
}

const bench_benchmark mandelbrot_benchmark = {"mandelbrot", "Mandelbrot, 1024^2, 256 steps",
                                              BENCH_COMPUTE, set_up};
