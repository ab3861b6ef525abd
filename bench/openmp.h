/* For the openmp.c of each benchmark, which is built twice: with and without `omp simd`. */
#ifndef BENCH_OPENMP_H
#define BENCH_OPENMP_H

#include "bench/problem.h"

typedef void bench_openmp_kernel(const bench_problem *problem);

#define DECLARE_OPENMP(name) bench_openmp_kernel name##_plain, name##_simd;
OPENMP_BENCHMARKS(DECLARE_OPENMP)

/* OPENMP names the function. SIMD is a clause for `omp parallel for`, and SIMD_LOOP marks a loop
 * inside one. */
#if WITH_SIMD
#define OPENMP(name) name##_simd
#define SIMD simd
#define SIMD_LOOP _Pragma("omp simd")
#else
#define OPENMP(name) name##_plain
#define SIMD
#define SIMD_LOOP
#endif

static inline void *bench_array(const bench_problem *problem, const char *name) {
    return bench_find(problem, name)->view.data;
}

static inline int bench_size(const bench_problem *problem, int axis) {
    return (int)problem->range.size[axis];
}

#endif
