/* One step of the heat equation, with clamped borders. */
#define AT(i, j, k) (((i) * rows + (j)) * columns + (k))

kernel void heat(global const double *restrict u, global double *restrict out, double rate,
                 int planes, int rows, int columns) {
    int i = get_global_id(2), j = get_global_id(1), k = get_global_id(0);
    double around = u[AT(max(i - 1, 0), j, k)] + u[AT(min(i + 1, planes - 1), j, k)];
    around += u[AT(i, max(j - 1, 0), k)] + u[AT(i, min(j + 1, rows - 1), k)];
    around += u[AT(i, j, max(k - 1, 0))] + u[AT(i, j, min(k + 1, columns - 1))];
    out[AT(i, j, k)] = u[AT(i, j, k)] + rate * (around - 6 * u[AT(i, j, k)]);
}
