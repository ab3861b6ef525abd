/* Passes for hopeful code alone, which take for granted what can be tested cheaply. */
#ifndef FALLBACK_JIT_BETS_H
#define FALLBACK_JIT_BETS_H

#include "translator/passes.h"

/* Bets that an index which would count from the end if it were negative is not, and that a float
 * which becomes an i64 is small. */
ir_pass jit_bet_on_values;

/* Bets that outputs which are the fields of one array of records, as the parts of complex numbers
 * are, stay so; and stores to all of them by way of the first. */
ir_pass jit_bet_on_fields;

/* Replaces checks by tests of their indices' bounds, ahead of their loops or of the batch's first
 * lasting effect. */
ir_pass jit_prove_checks;

#endif
