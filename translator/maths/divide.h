/* The exact divisions that processors have no vector instruction for. */
#ifndef TRANSLATOR_MATHS_DIVIDE_H
#define TRANSLATOR_MATHS_DIVIDE_H

#include "translator/maths/formula.h"

typedef struct maths_division {
    ir_value quotient, remainder;
} maths_division;

/* DIV and REM of two vectors. `steady` says that the loop around them does not change b. */
maths_division maths_divide(ir_function *f, ir_value a, ir_value b, bool steady);

/* FMOD, in widened code; it needs formula_fuses. */
ir_value maths_fmod(const formula *m, ir_value a, ir_value b);

#endif
