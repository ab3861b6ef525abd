/* All that a launch did, and the comparison of that between units. */
#ifndef TESTS_RANDOM_OUTCOME_H
#define TESTS_RANDOM_OUTCOME_H

#include "tests/random/launch.h"

typedef struct outcome {
    arena memory;
    kernel_error error; /* all zeros after success */
    uint8_t *stretches[PLAN_ARRAYS];
    VECTOR(char *) lines; /* sorted */
    uint64_t host_digest;
} outcome;

outcome outcome_of(const launch *drawn, kernel_instance *kernel);
void outcome_free(outcome *result);

/* Whether they agree as far as is promised. If not, says on `out` where they first differ. */
bool outcome_agrees(const launch *drawn, const outcome *expected, const outcome *actual, FILE *out);

#endif
