/* An image enlarged by bilinear interpolation. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float image[], uniform float out[], uniform int rows, \
    uniform int columns, uniform int height, uniform int width

task void part(PARAMETERS) {
    uniform float down = (rows - 1.0f) / (height - 1), across = (columns - 1.0f) / (width - 1);
    FOR_SHARE(i, height) {
        uniform int top = (int)(i * down);
        uniform float dy = i * down - top;
        uniform const float *uniform above = image + top * columns;
        uniform const float *uniform below = image + min(top + 1, rows - 1) * columns;
        foreach (j = 0 ... width) {
            int left = (int)(j * across);
            int right = min(left + 1, columns - 1);
            float dx = j * across - left;
            float upper = above[left] * (1 - dx) + above[right] * dx;
            float lower = below[left] * (1 - dx) + below[right] * dx;
            out[i * width + j] = upper * (1 - dy) + lower * dy;
        }
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(image, out, rows, columns, height, width);
}
