/* The last steps, whose inputs are objects, libraries and the linker's flags. */
#ifndef CC_LINK_H
#define CC_LINK_H

#include "frontends/cuda/cc/options.h"

/* Links the relocatable device code that no earlier device link has covered into an object, which
 * registers it. Gives false if there is none; the object is then written only if `always`. */
bool link_device(const cc_options *options, const cc_inputs *inputs, const char *object,
                 bool always);

void link_program(const cc_options *options, const cc_inputs *inputs, const char *output);
void link_archive(const cc_inputs *inputs, const char *output);

#endif
