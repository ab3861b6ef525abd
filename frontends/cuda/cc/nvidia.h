/* Keeps NVIDIA's own headers and libraries out of a build, on a machine that has them. */
#ifndef CC_NVIDIA_H
#define CC_NVIDIA_H

#include "frontends/cuda/cc/options.h"

/* Adds the flags that find our headers, and hide NVIDIA's. They must precede the user's flags. */
void nvidia_replace_headers(cc_words *command, const cc_options *options);

typedef enum nvidia_library {
    NVIDIA_NONE, /* it is somebody else's */
    NVIDIA_RUNTIME,
    NVIDIA_BLAS,
    NVIDIA_ABSENT, /* we have nothing in its place */
} nvidia_library;

/* Which of them an input names, by -l or by its path. */
nvidia_library nvidia_library_of(cc_input input);

#endif
