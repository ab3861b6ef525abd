/* An image under a square filter whose width is an argument, with clamped borders. */
#include "bench/problem.h"

enum { SIDE = 1024, WIDTH = 7 };

static int nearest_inside(int at) {
    if (at < 0)
        return 0;
    return at < SIDE ? at : SIDE - 1;
}

static void set_up(bench_problem *problem) {
    const float *image = bench_random_input(problem, "image", SIDE, SIDE, 0, 1);
    const float *weights = bench_random_input(problem, "weights", WIDTH, WIDTH, 0, 1);
    bench_interval *out = bench_output(problem, "out", KERNEL_F32, SIDE, SIDE);
    bench_integer(problem, "width", WIDTH);
    problem->range = kernel_range_2d(SIDE, SIDE);
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
        double sum = 0;
        for (int tap = 0; tap < WIDTH * WIDTH; tap++) {
            int row = nearest_inside(pixel / SIDE + tap / WIDTH - WIDTH / 2);
            int column = nearest_inside(pixel % SIDE + tap % WIDTH - WIDTH / 2);
            sum += (double)weights[tap] * image[row * SIDE + column];
        }
        out[pixel] = bench_within(sum, 4e-6 * sum);
    }
}

const bench_benchmark convolution_benchmark = {"convolution", "Convolution, 1024^2, width 7",
                                               BENCH_COMPUTE, set_up};
