/* Times one benchmark on one side, and checks what it computed. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/side.h"

typedef struct bench_timing {
    bool absent;          /* the benchmark lacks this side */
    bool valid;           /* it ran where it should, and gave the right outputs */
    double first;         /* seconds from the source text to the first result */
    double median;        /* seconds for a warm run */
    kernel_report report; /* of the last run, for Kernelcast's sides */
} bench_timing;

/* Takes samples for about `budget` seconds. */
bench_timing bench_measure(const bench_side *side, const bench_problem *problem, double budget);

#endif
