/* What a benchmark is: inputs, a range, and the interval that each output element must fall in.
 *
 * The folder kernels/NAME holds problem.c, which defines NAME_benchmark, and one file for each way
 * to compute it: kernel.kca, kernel.cl and openmp.c. An example's bytecode is examples/NAME.kca
 * instead, and it has no openmp.c. The list of names is in meson.build. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "kernelcast.h"

enum {
    BENCH_MAX_ARGUMENTS = 12,
    BENCH_MAX_PASSES = 128,
    BENCH_UNWRITTEN = 0xff, /* every byte of the outputs before a run: NaN, -1 or 255 */
};

typedef enum bench_kind {
    BENCH_COMPUTE, /* counts towards the geometric mean */
    BENCH_MEMORY,  /* also reported as a rate, taking each array to be moved once */
    BENCH_LAUNCH,  /* too small for anything but the launch to matter */
    BENCH_EXAMPLE, /* an example with groups and local memory, which is compared with PoCL */
    BENCH_ATOMIC,  /* one atomic for each item, which is compared with an OpenMP reduction */
    BENCH_KINDS,
} bench_kind;

typedef bool bench_kinds[BENCH_KINDS];

typedef struct bench_interval {
    float low, high;
} bench_interval;

typedef struct bench_argument {
    const char *name;
    kernel_view view; /* of rank 0 for a scalar */
    size_t length;
    bench_interval *expected; /* by element, for outputs only */
    void *initial; /* what each run must find in the array, or NULL if a run leaves it fit for the
                      next */
    union {
        int32_t integer;
        float real;
    };
} bench_argument;

/* What OpenCL C does for one pass of the bytecode: it launches this kernel, with these integers
 * after the problem's arguments. */
typedef struct bench_pass {
    const char *kernel;
    int count;
    int32_t integers[2];
} bench_pass;

/* kernel.cl takes all the arguments in order. The others take those that they need, by name. */
typedef struct bench_problem {
    const char *name;
    bench_kind kind;
    bench_argument arguments[BENCH_MAX_ARGUMENTS];
    int count;
    kernel_range range;
    bench_pass passes[BENCH_MAX_PASSES];
    int pass_count;
    uint64_t random;
} bench_problem;

typedef struct bench_benchmark {
    const char *name, *title;
    bench_kind kind;
    void (*set_up)(bench_problem *problem);
} bench_benchmark;

/* The benchmark's problem, for bench_free_problem. */
void bench_pose(bench_problem *problem, const bench_benchmark *benchmark);

/* Each adds an argument. Arrays are dense, and have rank 1 if `columns` is 0. */
void *bench_input(bench_problem *problem, const char *name, kernel_type type, int rows,
                  int columns);
bench_interval *bench_output(bench_problem *problem, const char *name, kernel_type type, int rows,
                             int columns);
void bench_integer(bench_problem *problem, const char *name, int32_t value);
void bench_real(bench_problem *problem, const char *name, float value);

/* Has an array restored before every run, outside the timings. Gives the contents, zero at first.
 */
void *bench_restore(bench_problem *problem, const char *name);

/* A problem that adds none has one pass, of the kernel that bears its name. */
void bench_add_pass(bench_problem *problem, bench_pass pass);

/* An input of f32 drawn evenly from `low` up to `high`. */
float *bench_random_input(bench_problem *problem, const char *name, int rows, int columns,
                          float low, float high);
uint32_t bench_random(bench_problem *problem);

static inline bench_interval bench_within(double value, double error) {
    return (bench_interval){(float)(value - error), (float)(value + error)};
}

const bench_argument *bench_find(const bench_problem *problem, const char *name);
size_t bench_bytes(const bench_argument *argument);

/* The text of its bytecode or its OpenCL C, which the caller passes to free(). */
char *bench_read_bytecode(const bench_problem *problem);
char *bench_read_opencl(const bench_problem *problem);

/* A reset restores the arrays that ask for it. A whole one also marks the other outputs unwritten.
 */
bool bench_is_reset(const bench_argument *argument, bool whole);
void bench_reset(const bench_problem *problem, bool whole);

/* Whether every output is in its interval. If not, says where on standard error. */
bool bench_check_outputs(const bench_problem *problem, const char *side);

void bench_free_problem(bench_problem *problem);

/* Zeroed and aligned to a page. Ends the program if there is no memory. */
void *bench_allocate(size_t bytes);

#endif
