/* Output that is gathered in memory for the caller to free(). Writers need not check each write. */
#ifndef VM_FORMS_STREAM_H
#define VM_FORMS_STREAM_H

#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Gives all that `write` puts out, with a terminator after it; or NULL with the error set. `write`
 * gives false if it ran out of memory itself. */
static inline char *forms_gather(const kernel_module *module,
                                 bool (*write)(FILE *, const kernel_module *), size_t *size) {
    if (!module) {
        error_set(KERNEL_ERROR_ARGUMENT, "the module is NULL");
        return NULL;
    }
    char *data = NULL;
    FILE *out = open_memstream(&data, size);
    bool written = out && write(out, module) && !ferror(out);
    if (out && fclose(out) == 0 && written && data)
        return data;
    free(data);
    error_out_of_memory();
    return NULL;
}

#endif
