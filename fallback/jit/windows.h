/* Loads that would gather, but whose lanes all fall in a few vectors, from which they are picked.
 */
#ifndef FALLBACK_JIT_WINDOWS_H
#define FALLBACK_JIT_WINDOWS_H

#include "translator/axes.h"

enum { JIT_MOST_TABLE_VECTORS = 4 };

typedef struct jit_window {
    int entries;    /* if it reads a short dense array that nothing writes: how many it may reach */
    uint8_t creeps; /* the axes along which it is likely to move by at most one element an item */
} jit_window;

/* By LOAD. A failure shows in the context. */
const jit_window *jit_find_windows(const ir_function *f, const ir_axes *of);

/* How many vectors of that type hold the load's table; 0 if it is not to be read so. */
int jit_table_vectors(jit_window window, ir_type type);

/* Whether one vector of that type is likely to hold what the lanes along an axis read. */
bool jit_fits_window(jit_window window, ir_type type, int axis);

#endif
