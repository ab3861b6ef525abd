/* Keeps a GPU's loads in flight in loops that check their indices. */
#ifndef TRANSLATOR_AHEAD_H
#define TRANSLATOR_AHEAD_H

#include "translator/passes.h"

/* Starts the loads of several trips together, in each loop that only reads and checks. False if
 * there is none. No pass that moves loads may follow. */
bool ir_read_ahead(ir_function *f);

#endif
