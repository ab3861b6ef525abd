/* How nvcc's flags are spelt. What they mean is in options.c. */
#ifndef CC_FLAGS_H
#define CC_FLAGS_H

#include "frontends/cuda/cc/basics.h"

typedef enum flag_action {
    FLAG_FILE,    /* a word that is no flag */
    FLAG_UNKNOWN, /* its value is the word */
    FLAG_IGNORED, /* it tunes what only NVIDIA's tools do, or asks for what is always done */
    FLAG_UNSUPPORTED,
    FLAG_PREPROCESSOR, /* passed on under its short name */
    FLAG_HOST,         /* likewise */
    FLAG_ARCHITECTURE,
    FLAG_ARCHIVE,
    FLAG_BYTECODE,
    FLAG_COMPILE,
    FLAG_COMPILE_RELOCATABLE,
    FLAG_DEFAULT_STREAM,
    FLAG_DEPENDENCIES_ALSO,
    FLAG_DEPENDENCIES_ONLY,
    FLAG_DEPENDENCY_FILE,
    FLAG_DEPENDENCY_FLAG,
    FLAG_DEVICE_DEBUG,
    FLAG_DEVICE_LINK,
    FLAG_FAST_MATH,
    FLAG_FORWARD_UNKNOWN,
    FLAG_FUSE,
    FLAG_HELP,
    FLAG_HOST_COMPILER,
    FLAG_HOST_OPTIONS,
    FLAG_LANGUAGE,
    FLAG_LIBRARY,
    FLAG_LIBRARY_FOLDER,
    FLAG_LINKER_OPTIONS,
    FLAG_MACHINE,
    FLAG_NO_DEVICE_LINK,
    FLAG_OPENCL_STANDARD,
    FLAG_OPTIMIZE,
    FLAG_OPTIONS_FILE,
    FLAG_OUTPUT,
    FLAG_OUTPUT_FOLDER,
    FLAG_PREPROCESS,
    FLAG_RELOCATABLE,
    FLAG_SHARED,
    FLAG_STANDARD,
    FLAG_TOOLKIT,
    FLAG_VERBOSE,
    FLAG_VERSION,
    FLAG_WARNINGS_AS_ERRORS,
} flag_action;

typedef struct flag_use {
    flag_action action;
    const char *name;  /* the short one, with its dash */
    const char *value; /* or NULL */
} flag_use;

typedef VECTOR(flag_use) flag_uses;

/* Gives one use for each item of a list, and those of an options file in its place. */
flag_uses flags_read(const cc_words *words);

#endif
