/* The brightness of each pixel of an interleaved RGB image. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint8 image[], uniform uint8 out[], uniform int rows, \
    uniform int columns

task void part(PARAMETERS) {
    foreach (i = SHARE(rows * columns)) {
        int red = image[3 * i], green = image[3 * i + 1], blue = image[3 * i + 2];
        out[i] = (int)(0.299f * red + 0.587f * green + 0.114f * blue + 0.5f);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(image, out, rows, columns);
}
