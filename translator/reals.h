/* Bounds on floats that come from integers and constants, as when an index is scaled. They hold on
 * every unit, under fast math too. */
#ifndef TRANSLATOR_REALS_H
#define TRANSLATOR_REALS_H

#include "translator/interval.h"
#include "translator/ir.h"

typedef struct ir_real {
    bool known; /* the float is a number, within these: */
    double low, high;
} ir_real;

/* For an instruction that gives a float, from the bounds so far of floats and of integers. */
ir_real ir_bound_real(const ir_function *f, ir_value v, const ir_real *reals,
                      const ir_interval *integers);

/* For a bytecode operation that takes floats and gives none. */
ir_interval ir_bound_by_reals(const ir_function *f, ir_value v, const ir_real *reals);

#endif
