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
} kernels[] = {OPENMP_BENCHMARKS(OPENMP_ROW)};

typedef struct session {
    bench_openmp_kernel *kernel;
    const bench_problem *problem;
} session;

static bench_openmp_kernel *find_kernel(const bench_problem *problem, int build) {
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(kernels[i].name, problem->name) == 0)
            return kernels[i].builds[build];
    return NULL;
}

static bool has(const bench_problem *problem) {
    return find_kernel(problem, 0) != NULL;
}

static void *open_session(const bench_side *side, const bench_problem *problem, int variant) {
    (void)side;
    session *self = bench_allocate(sizeof *self);
    *self = (session){find_kernel(problem, variant), problem};
    return self;
}

static bool run(void *state) {
    session *self = state;
    self->kernel(self->problem);
    return true;
}

const bench_runner bench_openmp = {
    .variants = BUILDS, .open = open_session, .run = run, .close = free, .has = has};
