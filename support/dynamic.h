/* Libraries that are opened on first need and called through a table of functions. */
#ifndef SUPPORT_DYNAMIC_H
#define SUPPORT_DYNAMIC_H

#include "kernelcast.h"

/* A table is a struct with one pointer for each name of an X-macro list, in order:
 *
 *     struct { LIST(DYNAMIC_FIELD) } table;
 *     static const char *const names[] = {LIST(DYNAMIC_NAME) NULL}; */
#define DYNAMIC_FIELD(name) __typeof__(name) *(name);
#define DYNAMIC_NAME(name) #name,

/* Opens the file that the environment variable names, or else `file`, for the life of the process,
 * and fills the table. Fails with KERNEL_ERROR_UNIT and the dynamic linker's words. */
kernel_status dynamic_open(const char *variable, const char *file, const char *const *names,
                           void *table);

#endif
