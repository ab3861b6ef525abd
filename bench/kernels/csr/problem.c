/* A sparse matrix in compressed rows, times a vector. Row lengths and columns are random. */
#include "bench/problem.h"

enum { ROWS = 1 << 18, LONGEST_ROW = 31 };

static void set_up(bench_problem *problem) {
    int32_t *starts = bench_input(problem, "starts", KERNEL_I32, ROWS + 1, 0);
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + 1 + (int32_t)(bench_random(problem) % LONGEST_ROW);
    int32_t *columns = bench_input(problem, "columns", KERNEL_I32, starts[ROWS], 0);
    const float *values = bench_random_input(problem, "values", starts[ROWS], 0, 0, 1);
    const float *x = bench_random_input(problem, "x", ROWS, 0, 0, 1);
    bench_interval *out = bench_output(problem, "out", KERNEL_F32, ROWS, 0);
    problem->range = kernel_range_1d(ROWS);
    for (int row = 0; row < ROWS; row++) {
        double sum = 0;
        for (int at = starts[row]; at < starts[row + 1]; at++) {
            columns[at] = (int32_t)(bench_random(problem) % ROWS);
            sum += (double)values[at] * x[columns[at]];
        }
        out[row] = bench_within(sum, 2e-6 * sum);
    }
}

const bench_benchmark csr_benchmark = {"csr", "CSR product, 2^18 rows of 1 to 31", BENCH_MEMORY,
                                       set_up};
