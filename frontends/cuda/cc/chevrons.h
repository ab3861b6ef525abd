/* nvcc takes a launch that is written `kernel << < grid, block >> > ()`, and clang does not. */
#ifndef CC_CHEVRONS_H
#define CC_CHEVRONS_H

#include "frontends/cuda/cc/options.h"

/* Has clang read a mended copy in place of each file with such a launch: the source, and the
 * headers that it includes between quotes. Messages still name the files themselves, at the same
 * lines. */
void chevrons_mend(cc_words *command, const cc_options *options, const char *source);

#endif
