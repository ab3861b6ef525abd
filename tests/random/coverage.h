/* Which opcodes, on which types, a run has generated. What it owes comes from the opcode table. */
#ifndef TESTS_RANDOM_COVERAGE_H
#define TESTS_RANDOM_COVERAGE_H

#include "vm/opcode.h"
#include "vm/type.h"

#include <stdio.h>

/* In place of a type: any array for the domain ANY, and nothing for an opcode that has no type. */
enum { COVERAGE_UNTYPED = 0, COVERAGE_TYPES = KERNEL_BF16 + 1 };

typedef struct coverage {
    bool seen[VM_OPCODE_LIMIT][COVERAGE_TYPES][COVERAGE_TYPES];
} coverage;

/* Whether the opcode exists for T = `type` and U = `to`. The type of an access to memory is that of
 * the element, and that of const, get and set is the value's. */
bool coverage_is_legal(kernel_op op, int type, int to);

/* Notes the opcodes that have no type, by their names in a module's text. */
void coverage_scan(coverage *covered, const char *text);

/* Counts the legal combinations and those never seen, which it names on `out` unless NULL. */
int coverage_count_missing(const coverage *covered, int *legal, FILE *out);

#endif
