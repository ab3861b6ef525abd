/* The maths functions as IR, within fast math's bounds in docs/maths.md and with C's results for
 * zeros, infinities and NaNs. Only maths_wave branches. */
#ifndef TRANSLATOR_MATHS_FUNCTIONS_H
#define TRANSLATOR_MATHS_FUNCTIONS_H

#include "translator/maths/formula.h"

/* ---- exponential.c ---- */

ir_value maths_exp(const formula *m, ir_value x);
ir_value maths_exp2(const formula *m, ir_value x);
ir_value maths_log(const formula *m, ir_value x);
ir_value maths_log2(const formula *m, ir_value x);
ir_value maths_tanh(const formula *m, ir_value x);

/* These three are held to 1 ulp, and need formula_fuses. */
ir_value maths_log10(const formula *m, ir_value x);
ir_value maths_erf(const formula *m, ir_value x);
ir_value maths_pow(const formula *m, ir_value x, ir_value y);

/* ---- circular.c ---- */

ir_value maths_asin(const formula *m, ir_value x);
ir_value maths_acos(const formula *m, ir_value x);
ir_value maths_atan(const formula *m, ir_value x);
ir_value maths_atan2(const formula *m, ir_value y, ir_value x);
ir_value maths_hypot(const formula *m, ir_value y, ir_value x);

/* SIN, COS or TAN, in widened code; it needs formula_fuses. `paired` says that both the sine and
 * the cosine are wanted. */
ir_value maths_wave(const formula *m, kernel_op op, ir_value x, bool paired);

#endif
