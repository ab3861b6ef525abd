/* Kernels as IR, for tests that look inside the compiler. */
#ifndef TESTS_TRANSLATOR_FIXTURE_H
#define TESTS_TRANSLATOR_FIXTURE_H

#include "tests/harness.h"
#include "translator/passes.h"

/* The IR of a module's only kernel, whose arrays are disjoint and dense along their last dimension.
 * It lasts until the next call. */
ir_function translated(const char *text);

/* How many instructions have the opcode, in all or inside at least `loops` loops. */
int count_of(const ir_function *f, unsigned op);
int count_within(const ir_function *f, unsigned op, int loops);

/* The last instruction with the opcode; the test ends if there is none. */
ir_value last_of(const ir_function *f, unsigned op);

#endif
