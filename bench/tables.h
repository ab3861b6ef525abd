/* The results of a run, and their printing as Markdown. */
#ifndef BENCH_TABLES_H
#define BENCH_TABLES_H

#include "bench/measure.h"

enum { BENCH_MAX_SIDES = 16 };

typedef struct bench_row {
    const bench_benchmark *benchmark;
    double bytes; /* of all its arguments */
    bench_timing timings[BENCH_MAX_SIDES];
} bench_row;

typedef struct bench_results {
    const bench_side *sides[BENCH_MAX_SIDES];
    bench_row *rows;
    int side_count, row_count;
} bench_results;

void bench_print_tables(const bench_results *results);

#endif
