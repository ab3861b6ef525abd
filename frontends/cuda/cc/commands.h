/* The command lines that compile a source, but for what they are to write. */
#ifndef CC_COMMANDS_H
#define CC_COMMANDS_H

#include "frontends/cuda/cc/options.h"

/* For a C or C++ file, or the host code of a CUDA file. */
cc_words commands_host(const cc_options *options, cc_input source);

/* For the device code of a CUDA or OpenCL C file, as the translator needs it. */
cc_words commands_device(const cc_options *options, cc_input source);

#endif
