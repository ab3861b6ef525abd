/* The steps that each number from 1 up takes to reach 1. */
#include "bench/tasks.isph"

#define PARAMETERS uniform int steps[], uniform int length

task void part(PARAMETERS) {
    foreach (i = SHARE(length)) {
        int count = 0;
        for (uint64 n = i + 1; n != 1; count++)
            n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
        steps[i] = count;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(steps, length);
}
