/* One random launch of a planned kernel: its range, its scalars, and its arrays in memory. */
#ifndef TESTS_RANDOM_LAUNCH_H
#define TESTS_RANDOM_LAUNCH_H

#include "tests/random/plan.h"

#include <stdio.h>

/* Whole pages with PROT_NONE pages on each side. Arrays that may overlap share a stretch. */
typedef struct launch_stretch {
    uint8_t *bytes;
    size_t size; /* 0 for an array that lies in another's stretch */
    uint8_t *initial;
} launch_stretch;

typedef struct launch {
    const plan_signature *signature;
    const plan *kernel;
    kernel_range range;
    int64_t passes, n;
    uint64_t scalars[PLAN_SCALARS];
    kernel_view views[PLAN_ARRAYS];
    int home[PLAN_ARRAYS]; /* the stretch that each view is in */
    launch_stretch stretches[PLAN_ARRAYS];
    bool read_only;       /* whether to mark the arrays that are never written */
    kernel_status hazard; /* the one way in which it may trap */
    bool one_victim;      /* and whether one work-item at most can */
} launch;

/* Launches 0 and 1 of a series have the same scalars and kind of layout, as have 2 and 3, so that
 * code compiled for the first meets another range in the second. */
launch launch_draw(const plan_signature *signature, const plan *kernel, int series, int number);
void launch_free(launch *drawn);

/* Restores the memory, and binds everything but `which` and the host functions. */
kernel_status launch_bind(const launch *drawn, kernel_instance *kernel);

void launch_describe(const launch *drawn, FILE *out);

/* A view's elements, numbered in C order. */
int64_t launch_element_count(const kernel_view *view);
uint8_t *launch_element(const kernel_view *view, int64_t number);

#endif
