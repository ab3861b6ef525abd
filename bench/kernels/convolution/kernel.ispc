/* An image under a square filter, with clamped borders. A clamped column needs a gather, so only
 * the columns near an edge are clamped. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float image[], uniform const float weights[], \
    uniform float out[], uniform int width, uniform int rows, uniform int columns

static inline void filter(PARAMETERS, uniform int y, uniform int begin, uniform int end,
                          uniform bool near_edge) {
    uniform int radius = width / 2;
    foreach (x = begin ... end) {
        float sum = 0;
        for (uniform int i = 0; i < width; i++) {
            uniform int start = clamp(y + i - radius, 0l, rows - 1) * columns;
            uniform const float *uniform row = image + start;
            for (uniform int j = 0; j < width; j++) {
                if (near_edge)
                    sum += weights[i * width + j] * row[clamp(x + j - radius, 0l, columns - 1)];
                else
                    sum += weights[i * width + j] * row[x + j - radius];
            }
        }
        out[y * columns + x] = sum;
    }
}

task void part(PARAMETERS) {
    uniform int begin = min(width / 2, columns);
    uniform int end = begin + max(columns - 2 * begin, 0l) / programCount * programCount;
    FOR_SHARE(y, rows) {
        filter(image, weights, out, width, rows, columns, y, 0, begin, true);
        filter(image, weights, out, width, rows, columns, y, begin, end, false);
        filter(image, weights, out, width, rows, columns, y, end, columns, true);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(image, weights, out, width, rows, columns);
}
