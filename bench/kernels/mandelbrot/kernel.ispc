/* For each pixel, the steps that z = z^2 + c takes to pass |z| = 2. Tasks take rows in turn, to
 * share the work evenly. */
#include "bench/tasks.isph"

#define PARAMETERS uniform int steps[], uniform float left, uniform float top, \
    uniform float pixel, uniform int limit, uniform int height, uniform int width

task void part(PARAMETERS) {
    for (uniform int row = taskIndex; row < height; row += taskCount) {
        foreach (column = 0 ... width) {
            float cx = left + column * pixel, cy = top + row * pixel, x = 0, y = 0;
            int count = 0;
            for (; count < limit; count++) {
                if (x * x + y * y > 4)
                    break;
                float next_x = x * x - y * y + cx, next_y = 2 * x * y + cy;
                unmasked {
                    x = next_x;
                    y = next_y;
                }
            }
            steps[row * width + column] = count;
        }
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(steps, left, top, pixel, limit, height, width);
}
