/* The MATH opcodes: the bounds of docs/maths.md, libm's answers, and operands that are hard. */
#ifndef TESTS_INTERPRETER_FUNCTIONS_H
#define TESTS_INTERPRETER_FUNCTIONS_H

#include "tests/interpreter/samples.h"

typedef struct function {
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
    double pool, pool_fast, device; /* in ulp */
} function;

/* NULL for an opcode of another kind. A MATH opcode that is not known here fails the test. */
const function *find_function(const opcode *code);

/* A pair of random operands, drawn from the whole range and from near where functions change. */
void hard_operands(kernel_type type, uint64_t *a, uint64_t *b);

#endif
