/* One generation of Life, inside a frame of dead cells. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint8 cells[], uniform uint8 next[], uniform int height, \
    uniform int width

task void part(PARAMETERS) {
    uniform int pitch = width + 2;
    FOR_SHARE(y, height) {
        uniform const uint8 *uniform row = cells + (y + 1) * pitch;
        uniform const uint8 *uniform above = row - pitch, *uniform below = row + pitch;
        foreach (x = 1 ... width + 1) {
            uint8 around = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] +
                           below[x - 1] + below[x] + below[x + 1];
            bool lives = (around == 3) | ((around == 2) & (row[x] != 0));
            next[(y + 1) * pitch + x] = lives ? (uint8)1 : (uint8)0;
        }
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(cells, next, height, width);
}
