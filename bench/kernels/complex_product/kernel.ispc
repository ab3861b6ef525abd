/* The products of complex numbers, whose parts are interleaved. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform const float b[], uniform float out[], \
    uniform int n

task void part(PARAMETERS) {
    uniform int at = SHARE_BEGIN(n), end = SHARE_END(n);
    for (; at + programCount <= end; at += programCount) {
        float a_real, a_imaginary, b_real, b_imaginary;
        aos_to_soa2((uniform float *uniform)a + 2 * at, &a_real, &a_imaginary);
        aos_to_soa2((uniform float *uniform)b + 2 * at, &b_real, &b_imaginary);
        soa_to_aos2(a_real * b_real - a_imaginary * b_imaginary,
                    a_real * b_imaginary + a_imaginary * b_real, out + 2 * at);
    }
    foreach (i = at ... end) {
        out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, b, out, n);
}
