/* Turns a little branching into selects. For ir_simplify. */
#ifndef TRANSLATOR_FLATTEN_H
#define TRANSLATOR_FLATTEN_H

#include "translator/passes.h"

/* Copies a BLOCK or an IF without it, and maps its results; or gives false, having done nothing. */
bool ir_flatten(ir_rewrite *r, ir_value region);

#endif
