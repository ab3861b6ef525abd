/* Operands for the opcode tests, and kernels that apply many opcodes to them in one launch. */
#ifndef TESTS_INTERPRETER_SAMPLES_H
#define TESTS_INTERPRETER_SAMPLES_H

#include "kernelcast_opcodes.h"
#include "tests/harness.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* A row of the opcode table. */
typedef struct opcode {
    kernel_op op;
    const char *name, *effect, *domain, *kind;
} opcode;

extern const opcode opcodes[];
extern const int opcode_count;

int arity_of(const opcode *row);

/* The unit that KERNELCAST_UNIT names, or "vm". */
const char *tested_unit(void);

/* A scalar is held as its bits, with zeros above them. */
bool is_float(kernel_type type);
int width_of(kernel_type type);
uint64_t low_bits(kernel_type type, uint64_t bits);
uint64_t bits_of(kernel_type type, long double value); /* rounded to f32 or f64 */
double value_of(kernel_type type, uint64_t bits);

/* Seeded. The fraction is from 0 up to 1. */
uint64_t random_bits(void);
double random_fraction(void);

/* Zeroed memory; a failure ends the test. */
uint64_t *new_words(int64_t count);

/* A kernel that evaluates a list of expressions on the variables a, b and c. */
typedef struct sheet {
    kernel_type type; /* of the variables */
    bool fast;
    int rows;
    char code[16384];
} sheet;

/* Adds a row: bytecode that pushes one value of type `result`. */
void sheet_add(sheet *s, kernel_type result, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The bits of each row's value for each of `count` columns of operands, row by row, to be freed.
 * Columns are launched `at_once` at a time. A failure, or a run on another unit, ends the test. */
uint64_t *sheet_run(const sheet *s, const char *unit, uint64_t *const operands[3], int64_t count,
                    int64_t at_once);

#endif
