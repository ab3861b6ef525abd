/* Runs the kernels of one module on the interpreter and on one unit, and compares. */
#ifndef TESTS_RANDOM_TRIAL_H
#define TESTS_RANDOM_TRIAL_H

#include "tests/random/program.h"

typedef enum trial_verdict {
    TRIAL_AGREES,
    TRIAL_DIFFERS, /* or the kernel ran elsewhere, or under another schedule */
    TRIAL_INVALID, /* the interpreter refused it, or it trapped against its plan */
} trial_verdict;

typedef struct trial {
    const program *module;
    const char *unit;
    int schedule; /* 0 leaves it to the JIT; the others are random, from the module's seed */
    int launches; /* for each kernel */
    bool show;    /* whether to describe the launches that agree too */
    int64_t launched, trapped; /* counts, added to */
} trial;

/* `text` is rendered from the module's draft. What goes wrong is described on `out`. */
trial_verdict trial_run(trial *run, const char *text, FILE *out);

#endif
