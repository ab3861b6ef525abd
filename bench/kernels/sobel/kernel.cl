/* The strength of edges. Borders are clamped. */
kernel void sobel(global const uchar *restrict image, global uchar *restrict out, int rows,
                  int columns) {
    int y = get_global_id(1), x = get_global_id(0), left = max(x - 1, 0),
        right = min(x + 1, columns - 1);
    global const uchar *up = image + max(y - 1, 0) * columns, *row = image + y * columns;
    global const uchar *down = image + min(y + 1, rows - 1) * columns;
    int gx = up[right] + 2 * row[right] + down[right] - up[left] - 2 * row[left] - down[left];
    int gy = down[left] + 2 * down[x] + down[right] - up[left] - 2 * up[x] - up[right];
    out[y * columns + x] = min(abs(gx) + abs(gy), 255u);
}
