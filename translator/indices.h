/* Indices that count from the end if they are negative, as those of dynamic languages do. */
#ifndef TRANSLATOR_INDICES_H
#define TRANSLATOR_INDICES_H

#include "translator/intervals.h"
#include "translator/passes.h"

/* What a CHECK's index is unless that is negative. */
ir_value ir_plain_index(const ir_function *f, ir_value check);

/* Emits whether an old CHECK's plain index is negative or past its extent. */
ir_value ir_is_outside(ir_rewrite *r, const ir_interval *bounds, ir_value check);

/* For scalar code: makes such an index as cheap as any other, while it is not negative. No pass
 * that moves loads may follow. */
ir_pass ir_branch_on_indices;

#endif
