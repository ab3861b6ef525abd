/* One generation of Life, inside a frame of dead cells. */
kernel void life(global const uchar *restrict cells, global uchar *restrict next, int height,
                 int width) {
    size_t x = get_global_id(0), y = get_global_id(1), pitch = width + 2;
    global const uchar *row = cells + y * pitch, *above = row - pitch, *below = row + pitch;
    uchar around = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] + below[x - 1] +
                   below[x] + below[x + 1];
    next[y * pitch + x] = (around == 3) | ((around == 2) & (row[x] != 0));
}
