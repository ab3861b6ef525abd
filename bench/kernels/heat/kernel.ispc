/* One step of the heat equation. The first and last columns are done apart, so that the rest
 * need no clamp. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const double u[], uniform double out[], uniform double rate, \
    uniform int planes, uniform int rows, uniform int columns

#define STEP(left, k, right) \
    (row[k] + rate * (front[k] + back[k] + up[k] + down[k] + row[left] + row[right] - 6 * row[k]))

task void part(PARAMETERS) {
    uniform int last = columns - 1;
    FOR_SHARE(line, planes * rows) {
        uniform int i = line / rows, j = line % rows;
        uniform const double *uniform front = u + (max(i - 1, 0l) * rows + j) * columns;
        uniform const double *uniform back = u + (min(i + 1, planes - 1) * rows + j) * columns;
        uniform const double *uniform up = u + (i * rows + max(j - 1, 0l)) * columns;
        uniform const double *uniform down = u + (i * rows + min(j + 1, rows - 1)) * columns;
        uniform const double *uniform row = u + line * columns;
        out[line * columns] = STEP(0, 0, 1);
        foreach (k = 1 ... last)
            out[line * columns + k] = STEP(k - 1, k, k + 1);
        out[line * columns + last] = STEP(last - 1, last, last);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(u, out, rate, planes, rows, columns);
}
