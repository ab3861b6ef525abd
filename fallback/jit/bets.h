/* Passes for hopeful code alone, which take for granted what can be tested cheaply. */
#ifndef FALLBACK_JIT_BETS_H
#define FALLBACK_JIT_BETS_H

#include "translator/passes.h"

/* Bets that an index which would count from the end if it were negative is not, and that a float
 * which becomes an i64 is small. */
ir_pass jit_bet_on_values;

/* Replaces checks by tests of their indices' bounds, ahead of their loops or of the batch's first
 * lasting effect. */
ir_pass jit_prove_checks;

#endif
