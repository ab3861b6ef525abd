/* The median of nine pixels. Borders are clamped. */
typedef struct triple {
    uchar low, middle, high;
} triple;

static triple ordered(uchar a, uchar b, uchar c) {
    uchar low = min(a, b), high = max(a, b);
    triple sorted = {min(low, c), max(low, min(high, c)), max(high, c)};
    return sorted;
}

kernel void median(global const uchar *restrict image, global uchar *restrict out, int rows,
                   int columns) {
    int y = get_global_id(1), x = get_global_id(0), left = max(x - 1, 0),
        right = min(x + 1, columns - 1);
    global const uchar *up = image + max(y - 1, 0) * columns, *row = image + y * columns;
    global const uchar *down = image + min(y + 1, rows - 1) * columns;
    triple a = ordered(up[left], up[x], up[right]), b = ordered(row[left], row[x], row[right]);
    triple c = ordered(down[left], down[x], down[right]);
    uchar low = ordered(a.low, b.low, c.low).high, high = ordered(a.high, b.high, c.high).low;
    out[y * columns + x] = ordered(low, ordered(a.middle, b.middle, c.middle).middle, high).middle;
}
