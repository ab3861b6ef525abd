/* Operands for tests of cuBLAS, in either precision. Each has a twin of doubles on the host, which
 * plain loops work on. All values are small multiples of a half, so any order of sums is exact. */
#ifndef TESTS_CUDA_BLAS_OPERANDS_H
#define TESTS_CUDA_BLAS_OPERANDS_H

#include "tests/harness.h"

#include "cublas_v2.h"
#include "cuda_runtime_api.h"

/* The precision of the operands that are made, and of the routines that CALL calls. */
extern bool in_doubles;

#define CALL(routine, ...) \
    (in_doubles ? cublasD##routine(__VA_ARGS__) : cublasS##routine(__VA_ARGS__))
#define EXPECT_SUCCESS(status) EXPECT_INT(status, 0)

typedef struct operand {
    void *device; /* `margin` elements into its allocation, which ends with its last */
    double *twin; /* likewise */
    int margin, length;
} operand;

/* Seeded values. */
operand operand_new(int margin, int length);

/* Sets every element from the first on, in both places. */
void operand_fill(operand *o, double value);

/* Expects the whole allocation to equal the twin, NaNs included, and frees both. */
#define EXPECT_TWINS(o) operand_finish(o, __FILE__, __LINE__)
void operand_finish(operand o, const char *file, int line);

/* A number on the host. */
typedef union number {
    float f32;
    double f64;
} number;

number number_of(double value);
double number_value(number n);

#define FACTOR(value) ((void *)(number[]){number_of(value)})

#endif
