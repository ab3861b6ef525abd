/* What the opcode table says that each exact opcode gives, worked out apart from the library. */
#ifndef TESTS_INTERPRETER_REFERENCE_H
#define TESTS_INTERPRETER_REFERENCE_H

#include "tests/interpreter/samples.h"

/* The bits of the result, for a PURE or LIBRARY opcode that has a domain. The condition of `select`
 * is whether c is not zero. An opcode that is not known here fails the test. */
uint64_t reference(kernel_op op, kernel_type type, kernel_type to, uint64_t a, uint64_t b,
                   uint64_t c);

#endif
