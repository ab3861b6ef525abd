/* A fixed-point filter on 16-bit sound, with saturation. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const int16 signal[], uniform const int16 taps[], uniform int16 out[], \
    uniform int length, uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n)) {
        int sum = 0;
        for (uniform int k = 0; k < length; k++)
            sum += (uniform int)taps[k] * (int)signal[i + k];
        out[i] = clamp(sum >> 13, -32768l, 32767l);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(signal, taps, out, length, n);
}
