/* The strength of edges. The first and last columns are done apart, so that the rest need no
 * clamp. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint8 image[], uniform uint8 out[], uniform int rows, \
    uniform int columns

typedef uniform const uint8 *uniform pixels;

static inline int16 smooth(int16 a, int16 b, int16 c) {
    return a + b + b + c;
}

static inline uint8 strength(pixels up, pixels row, pixels down, int left, int x, int right) {
    int16 gx = smooth(up[right], row[right], down[right]) - smooth(up[left], row[left], down[left]);
    int16 gy = smooth(down[left], down[x], down[right]) - smooth(up[left], up[x], up[right]);
    return min(abs(gx) + abs(gy), (uniform int16)255);
}

task void part(PARAMETERS) {
    uniform int last = columns - 1;
    FOR_SHARE(y, rows) {
        pixels up = image + max(y - 1, 0l) * columns, row = image + y * columns;
        pixels down = image + min(y + 1, rows - 1) * columns;
        out[y * columns] = extract(strength(up, row, down, 0, 0, 1), 0);
        foreach (x = 1 ... last)
            out[y * columns + x] = strength(up, row, down, x - 1, x, x + 1);
        out[y * columns + last] = extract(strength(up, row, down, last - 1, last, last), 0);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(image, out, rows, columns);
}
