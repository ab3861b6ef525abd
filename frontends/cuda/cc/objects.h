/* Relocatable device code, as it travels in objects and archives.
 *
 * Such an object holds its bitcode in a section that the host's linker drops. If it has kernels or
 * variables, it also calls a registrar as the program starts: a function with a name of its own,
 * which the device link defines. */
#ifndef CC_OBJECTS_H
#define CC_OBJECTS_H

#include "frontends/cuda/cc/basics.h"

/* What to embed for the bitcode. */
cc_bytes objects_wrap(cc_bytes bitcode, bool fast_math);

typedef struct objects_code {
    const char *file;
    cc_bytes bitcode;
    cc_words registrars; /* that its object calls */
    bool fast_math, is_archived;
} objects_code;

typedef struct objects_found {
    VECTOR(objects_code) codes;
    cc_words registrars; /* that earlier device links defined */
} objects_found;

/* Adds what an object or an archive holds. Any other file is for the host's linker to judge. */
void objects_search(const char *path, objects_found *found);

#endif
