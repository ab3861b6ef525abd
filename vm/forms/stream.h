/* Either form of a module, gathered in memory for the caller to free(). */
#ifndef VM_FORMS_STREAM_H
#define VM_FORMS_STREAM_H

#include "support/error.h"
#include "support/gather.h"

#include <stdlib.h>

/* Gives all that `write` puts out, with a terminator after it; or NULL with the error set. `write`
 * gives false if it ran out of memory itself. */
static inline char *forms_gather(const kernel_module *module,
                                 bool (*write)(FILE *, const kernel_module *), size_t *size) {
    if (!module) {
        error_set(KERNEL_ERROR_ARGUMENT, "the module is NULL");
        return NULL;
    }
    gathering g;
    bool written = gather_begin(&g) && write(g.out, module);
    char *data = gather_end(&g);
    *size = g.size;
    if (written && data)
        return data;
    free(data);
    error_out_of_memory();
    return NULL;
}

#endif
