/* The softened gravitational pull of all bodies on each. */
#include "bench/problem.h"

#include <math.h>

enum { BODIES = 8192, AXES = 3 };

static void set_up(bench_problem *problem) {
    static const char *const inputs[] = {"x", "y", "z"}, *const outputs[] = {"ax", "ay", "az"};
    const float softening = 0.01f, *position[AXES];
    bench_interval *acceleration[AXES];
    for (int axis = 0; axis < AXES; axis++)
        position[axis] = bench_random_input(problem, inputs[axis], BODIES, 0, -1, 1);
    const float *mass = bench_random_input(problem, "mass", BODIES, 0, 0.5f, 1.5f);
    for (int axis = 0; axis < AXES; axis++)
        acceleration[axis] = bench_output(problem, outputs[axis], KERNEL_F32, BODIES, 0);
    bench_real(problem, "softening", softening);
    problem->range = kernel_range_1d(BODIES);

    for (int i = 0; i < BODIES; i++) {
        double sum[AXES] = {0}, magnitude[AXES] = {0};
        for (int j = 0; j < BODIES; j++) {
            double apart[AXES], square = softening;
            for (int axis = 0; axis < AXES; axis++) {
                apart[axis] = (double)position[axis][j] - position[axis][i];
                square += apart[axis] * apart[axis];
            }
            double pull = mass[j] / (square * sqrt(square));
            for (int axis = 0; axis < AXES; axis++) {
                sum[axis] += apart[axis] * pull;
                magnitude[axis] += fabs(apart[axis] * pull);
            }
        }
        for (int axis = 0; axis < AXES; axis++)
            acceleration[axis][i] = bench_within(sum[axis], 2e-5 * magnitude[axis]);
    }
}

const bench_benchmark nbody_benchmark = {"nbody", "N-body, 8192", BENCH_COMPUTE, set_up};
