/* One Jacobi step, with clamped borders. */
kernel void jacobi(global const float *restrict grid, global float *restrict out, int rows,
                   int columns) {
    int i = get_global_id(1), j = get_global_id(0);
    int up = max(i - 1, 0), down = min(i + 1, rows - 1);
    int left = max(j - 1, 0), right = min(j + 1, columns - 1);
    out[i * columns + j] = 0.25f * (grid[up * columns + j] + grid[down * columns + j] +
                                    grid[i * columns + left] + grid[i * columns + right]);
}
