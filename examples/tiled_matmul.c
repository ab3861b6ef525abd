/* Multiplies two matrices of any sizes, in groups of two dimensions. */
#include "example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 16, LARGEST = 4096 };

typedef struct matrix {
    int rows, columns;
    float *values;
} matrix;

/* Its elements are random, so one that the kernel should have written and did not will be wrong. */
static matrix bind_matrix(kernel_instance *kernel, const char *name, int rows, int columns) {
    float *values = example_zeros((size_t)rows * (size_t)columns, sizeof *values);
    for (int i = 0; i < rows * columns; i++)
        values[i] = (float)example_random(-1, 1);
    example_check(
        kernel_bind_array(kernel, name, kernel_view_2d(KERNEL_F32, values, rows, columns)));
    return (matrix){rows, columns, values};
}

static double at(matrix m, int row, int column) {
    return m.values[row * m.columns + column];
}

/* Whether an element is within rounding of what double precision gives. */
static bool is_right(matrix a, matrix b, matrix out, int row, int column) {
    double sum = 0, magnitude = 0;
    for (int k = 0; k < a.columns; k++) {
        double term = at(a, row, k) * at(b, k, column);
        sum += term;
        magnitude += fabs(term);
    }
    return fabs(at(out, row, column) - sum) <= 2e-6 * magnitude;
}

static int whole_tiles(int size) {
    return (size + TILE - 1) / TILE * TILE;
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 3, "[ROWS [DEPTH [COLUMNS]]]");
    int rows = example_count(argc, argv, 1, 300, LARGEST);
    int depth = example_count(argc, argv, 2, 500, LARGEST);
    int columns = example_count(argc, argv, 3, 200, LARGEST);

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/tiled_matmul.kca");
    matrix a = bind_matrix(kernel, "a", rows, depth), b = bind_matrix(kernel, "b", depth, columns);
    matrix out = bind_matrix(kernel, "out", rows, columns);
    kernel_range range = kernel_range_2d(whole_tiles(columns), whole_tiles(rows));
    range.group[0] = range.group[1] = TILE;
    example_run(kernel, range, 1);
    kernel_free(kernel);

    int right = 0;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            right += is_right(a, b, out, row, column);
    printf("%d by %d times %d by %d: %d of %d elements are right\n", rows, depth, depth, columns,
           right, rows * columns);
    free(a.values);
    free(b.values);
    free(out.values);
    return right != rows * columns;
}
