/* For the openmp.c of each benchmark, which is built twice: with and without `omp simd`. Each
 * defines `run`, whose parameters posing.py describes. */
#ifndef BENCH_OPENMP_H
#define BENCH_OPENMP_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* SIMD is a clause for `omp parallel for`. The others mark a loop inside one. */
#if WITH_SIMD
#define PRAGMA(text) _Pragma(#text)
#define SIMD simd
#define SIMD_LOOP PRAGMA(omp simd)
#define SIMD_REDUCTION(...) PRAGMA(omp simd reduction(__VA_ARGS__))
#else
#define SIMD
#define SIMD_LOOP
#define SIMD_REDUCTION(...)
#endif

static inline int min(int a, int b) {
    return a < b ? a : b;
}

static inline int max(int a, int b) {
    return a > b ? a : b;
}

#endif
