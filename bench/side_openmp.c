/* Runs the two builds of a benchmark's openmp.c. */
#include "bench/openmp.h"
#include "bench/side.h"

#include <stdlib.h>
#include <string.h>

enum { BUILDS = 2 };

#define OPENMP_ROW(name) {#name, {name##_plain, name##_simd}},
static const struct {
    const char *name;
    bench_openmp_kernel *builds[BUILDS];
} kernels[] = {BENCHMARKS(OPENMP_ROW)};

typedef struct session {
    bench_openmp_kernel *kernel;
    const bench_problem *problem;
} session;

static void *open_session(const bench_side *side, const bench_problem *problem, int variant) {
    (void)side;
    session *self = bench_allocate(sizeof *self);
    self->problem = problem;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(kernels[i].name, problem->name) == 0)
            self->kernel = kernels[i].builds[variant];
    return self;
}

static bool run(void *state) {
    session *self = state;
    self->kernel(self->problem);
    return true;
}

const bench_runner bench_openmp = {
    .variants = BUILDS, .open = open_session, .run = run, .close = free};
