/* out = a */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform float out[], uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n))
        out[i] = a[i];
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, out, n);
}
