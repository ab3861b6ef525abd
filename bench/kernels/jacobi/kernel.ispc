/* One Jacobi step. The first and last columns are done apart, so that the rest need no clamp. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float grid[], uniform float out[], uniform int rows, \
    uniform int columns

#define MEAN(left, j, right) (0.25f * (up[j] + down[j] + row[left] + row[right]))

task void part(PARAMETERS) {
    uniform int last = columns - 1;
    FOR_SHARE(i, rows) {
        uniform const float *uniform up = grid + max(i - 1, 0l) * columns;
        uniform const float *uniform row = grid + i * columns;
        uniform const float *uniform down = grid + min(i + 1, rows - 1) * columns;
        out[i * columns] = MEAN(0, 0, 1);
        foreach (j = 1 ... last)
            out[i * columns + j] = MEAN(j - 1, j, j + 1);
        out[i * columns + last] = MEAN(last - 1, last, last);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(grid, out, rows, columns);
}
