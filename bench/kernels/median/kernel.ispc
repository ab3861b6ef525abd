/* The median of nine pixels. The first and last columns are done apart, so that the rest need no
 * clamp. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint8 image[], uniform uint8 out[], uniform int rows, \
    uniform int columns

typedef uniform const uint8 *uniform pixels;

struct triple {
    uint8 low, middle, high;
};

static inline triple ordered(uint8 a, uint8 b, uint8 c) {
    uint8 low = min(a, b), high = max(a, b);
    triple result = {min(low, c), max(low, min(high, c)), max(high, c)};
    return result;
}

static inline uint8 median(pixels up, pixels row, pixels down, int left, int x, int right) {
    triple a = ordered(up[left], up[x], up[right]), b = ordered(row[left], row[x], row[right]);
    triple c = ordered(down[left], down[x], down[right]);
    triple lows = ordered(a.low, b.low, c.low), highs = ordered(a.high, b.high, c.high);
    triple middles = ordered(a.middle, b.middle, c.middle);
    triple candidates = ordered(lows.high, middles.middle, highs.low);
    return candidates.middle;
}

task void part(PARAMETERS) {
    uniform int last = columns - 1;
    FOR_SHARE(y, rows) {
        pixels up = image + max(y - 1, 0l) * columns, row = image + y * columns;
        pixels down = image + min(y + 1, rows - 1) * columns;
        out[y * columns] = extract(median(up, row, down, 0, 0, 1), 0);
        foreach (x = 1 ... last)
            out[y * columns + x] = median(up, row, down, x - 1, x, x + 1);
        out[y * columns + last] = extract(median(up, row, down, last - 1, last, last), 0);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(image, out, rows, columns);
}
