/* The arrays, with their expected results, of the problems that two benchmarks solve. */
#ifndef BENCH_SHARED_PROBLEMS_H
#define BENCH_SHARED_PROBLEMS_H

#include "bench/problem.h"

/* "values" and "total". At most 2^24 values, so that their sum is exact in any order. */
void bench_pose_sum(bench_problem *problem, int count);

/* "bytes" and "bins". */
void bench_pose_histogram(bench_problem *problem, int count);

/* "a", "b", "out" and "depth", for square matrices. */
void bench_pose_product(bench_problem *problem, int side);

#endif
