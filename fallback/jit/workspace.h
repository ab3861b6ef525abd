/* The memory that a thread lends to the group or batch that it is running:
 *
 *     local arrays | private arrays | cells | slack
 *
 * Private arrays and cells interleave the copies of all the items, so that neighbouring lanes have
 * neighbouring elements. The slack lets a vector run past the last item. */
#ifndef FALLBACK_JIT_WORKSPACE_H
#define FALLBACK_JIT_WORKSPACE_H

#include "translator/passes.h"

/* Native code gets one word more than the launch has, with the address of the cells. */
static inline uint32_t jit_cells_word(const vm_function *kernel) {
    return kernel->word_count;
}

static inline bool jit_has_private_arrays(const vm_function *kernel) {
    bool has = false;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        has |= kernel->variables.at[i].type.space == KERNEL_PRIVATE;
    return has;
}

/* The size of all the cells, once a kernel has been cut into phases. */
size_t jit_cell_bytes(const ir_context *context);

/* Makes cells and private arrays into accesses to the workspace, gives the instructions between
 * phases addresses in place of cells, and marks the atomics that only this thread can see. */
ir_pass jit_use_workspace;

#endif
