/* A module of random kernels, as a draft, with the plans by which to launch them. */
#ifndef TESTS_RANDOM_PROGRAM_H
#define TESTS_RANDOM_PROGRAM_H

#include "tests/random/coverage.h"
#include "tests/random/plan.h"

/* The module has one entry point. With several kernels, its parameter `which` chooses one. */
typedef struct program {
    plan_signature signature;
    plan *kernels;
    int count;
    char *draft;
} program;

/* Kernels for `count` seeds from `seed` up, each of about `size` expressions and statements. */
program program_generate(uint64_t seed, int count, int size, plan_demands demands,
                         coverage *covered);
void program_free(program *module);

#endif
