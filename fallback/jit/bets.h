/* Passes for hopeful code alone, which take for granted what can be tested cheaply. */
#ifndef FALLBACK_JIT_BETS_H
#define FALLBACK_JIT_BETS_H

#include "translator/passes.h"

/* Emits an ASSUME, which stays where it is if `place` is not 0. */
ir_value jit_assume(ir_function *f, ir_value condition, ir_value place);

/* Counts from zero the loops whose two ends move together with the item, on the bet that
 * any clamps on them go the way that they do away from the edges. */
ir_pass jit_count_trips;

/* Bets on the tests that go one way in all items but those at the edge of the range. */
ir_pass jit_bet_on_borders;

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
