/* out = a + scale * b */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform const float b[], uniform float out[], \
    uniform float scale, uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n))
        out[i] = a[i] + scale * b[i];
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, b, out, scale, n);
}
