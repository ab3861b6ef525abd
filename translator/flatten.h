/* Turns a little branching into selects. For ir_simplify. */
#ifndef TRANSLATOR_FLATTEN_H
#define TRANSLATOR_FLATTEN_H

#include "translator/passes.h"

/* Copies a BLOCK or an IF without it, and maps its results; or gives false, having done nothing.
 * `has_tails` says that the function has a WITHIN, which no proof may be moved above. */
bool ir_flatten(ir_rewrite *r, ir_value region, bool has_tails);

#endif
