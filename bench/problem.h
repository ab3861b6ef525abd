/* What a benchmark is: inputs, a range, and the interval that each output element must fall in.
 *
 * The folder kernels/NAME holds problem.c, which defines NAME_benchmark, and one file for each way
 * to compute it: kernel.kca, kernel.cl and openmp.c. The list of names is in meson.build. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "kernelcast.h"

enum {
    BENCH_MAX_ARGUMENTS = 12,
    BENCH_UNWRITTEN = 0xff, /* every byte of the outputs before a run: NaN, -1 or 255 */
};

typedef struct bench_interval {
    float low, high;
} bench_interval;

typedef struct bench_argument {
    const char *name;
    kernel_view view; /* of rank 0 for a scalar */
    size_t length;
    bench_interval *expected; /* by element, for outputs only */
    union {
        int32_t integer;
        float real;
    };
} bench_argument;

/* kernel.cl takes all the arguments in order. The others take those that they need, by name. */
typedef struct bench_problem {
    const char *name;
    bench_argument arguments[BENCH_MAX_ARGUMENTS];
    int count;
    kernel_range range;
    uint64_t random;
} bench_problem;

typedef enum bench_kind {
    BENCH_COMPUTE, /* counts towards the geometric mean */
    BENCH_MEMORY,  /* also reported as a rate, taking each array to be moved once */
    BENCH_LAUNCH,  /* too small for anything but the launch to matter */
} bench_kind;

typedef struct bench_benchmark {
    const char *name, *title;
    bench_kind kind;
    void (*set_up)(bench_problem *problem);
} bench_benchmark;

/* Each adds an argument. Arrays are dense, and have rank 1 if `columns` is 0. */
void *bench_input(bench_problem *problem, const char *name, kernel_type type, int rows,
                  int columns);
bench_interval *bench_output(bench_problem *problem, const char *name, kernel_type type, int rows,
                             int columns);
void bench_integer(bench_problem *problem, const char *name, int32_t value);
void bench_real(bench_problem *problem, const char *name, float value);

/* An input of f32 drawn evenly from `low` up to `high`. */
float *bench_random_input(bench_problem *problem, const char *name, int rows, int columns,
                          float low, float high);
uint32_t bench_random(bench_problem *problem);

static inline bench_interval bench_within(double value, double error) {
    return (bench_interval){(float)(value - error), (float)(value + error)};
}

const bench_argument *bench_find(const bench_problem *problem, const char *name);
size_t bench_bytes(const bench_argument *argument);

/* The text of a file in the benchmark's folder, which the caller passes to free(). */
char *bench_read(const bench_problem *problem, const char *file);

void bench_clear_outputs(const bench_problem *problem);

/* Whether every output is in its interval. If not, says where on standard error. */
bool bench_check_outputs(const bench_problem *problem, const char *side);

void bench_free_problem(bench_problem *problem);

/* Zeroed and aligned to a page. Ends the program if there is no memory. */
void *bench_allocate(size_t bytes);

#endif
