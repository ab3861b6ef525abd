/* The lengths of vectors whose x and y are columns of a table. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float x[], uniform const float y[], uniform float out[], \
    uniform int stride, uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n)) {
        float across = x[i * stride], up = y[i * stride];
        out[i] = sqrt(across * across + up * up);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(x, y, out, stride, n);
}
