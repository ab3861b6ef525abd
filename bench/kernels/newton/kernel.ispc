/* Cube roots by Newton's method. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float values[], uniform float roots[], uniform float tolerance, \
    uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n)) {
        float a = values[i];
        float x = a;
        for (int k = 0; k < 100; k++) {
            float step = (x * x * x - a) / (3 * x * x);
            x -= step;
            if (abs(step) < tolerance * x)
                break;
        }
        roots[i] = x;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(values, roots, tolerance, n);
}
