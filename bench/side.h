/* A side is one way to run the benchmarks: a unit of Kernelcast, or a peer. */
#ifndef BENCH_SIDE_H
#define BENCH_SIDE_H

#include "bench/problem.h"

typedef struct bench_side bench_side;

/* A function that fails says why on standard error, and returns NULL or false. */
typedef struct bench_runner {
    /* A side may have several variants of each kernel, of which the fastest counts. */
    int variants;
    void *(*open)(const bench_side *side, const bench_problem *problem, int variant);
    bool (*run)(void *state);
    void (*close)(void *state);

    /* Optional: whether the benchmark was written for this side. */
    bool (*has)(const bench_problem *problem);

    /* Optional, and outside the timings: copy what a reset wrote to the side's own memory, and the
     * outputs back. */
    bool (*upload)(void *state, bool whole);
    bool (*download)(void *state);

    /* Optional: the report of the latest run. */
    const kernel_report *(*report)(void *state);
} bench_runner;

struct bench_side {
    const char *name, *description;
    const bench_runner *runner;
    /* For Kernelcast's sides: the unit to ask for, and where it must run once warm. */
    const char *unit, *warm_unit;
    bool strict;
};

static inline bool bench_is_peer(const bench_side *side) {
    return !side->unit;
}

extern const bench_runner bench_kernelcast, bench_openmp, bench_pocl;

#endif
