/* Two images mixed by a third. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint8 front[], uniform const uint8 back[], \
    uniform const uint8 alpha[], uniform uint8 out[], uniform int rows, uniform int columns

task void part(PARAMETERS) {
    foreach (i = SHARE(rows * columns)) {
        uint16 weight = alpha[i];
        uint16 rest = (uint16)255 - weight;
        uint16 sum = front[i] * weight + back[i] * rest + (uint16)127;
        out[i] = sum / (uint16)255;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(front, back, alpha, out, rows, columns);
}
