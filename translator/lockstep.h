/* Scalar code that runs several neighbouring work-items through its loops together. A compiler can
 * make vectors of that, and can at least hide one item's latency behind the others'. */
#ifndef TRANSLATOR_LOCKSTEP_H
#define TRANSLATOR_LOCKSTEP_H

#include "translator/passes.h"

enum { IR_LOCKSTEP = 16 };

/* Gives whether it has changed the function, which then runs IR_LOCKSTEP items from its own along
 * the axis if they all come before IR_LIMIT, and otherwise only its own. It does so if the items
 * cannot part ways, and vectors of a loop's trips would not do as well. It moves no load. */
bool ir_run_in_lockstep(ir_function *f, int axis);

#endif
