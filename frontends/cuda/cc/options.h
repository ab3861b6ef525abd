/* What a command line asks for, read from nvcc's flags. */
#ifndef CC_OPTIONS_H
#define CC_OPTIONS_H

#include "frontends/cuda/cc/basics.h"

/* The release of CUDA that the headers follow, and the device that the runtime describes. */
#define CC_CUDA_MAJOR "12"
#define CC_CUDA_MINOR "0"
enum { CC_ARCHITECTURE = 80 };

typedef enum cc_goal {
    GOAL_PROGRAM, /* or a shared library */
    GOAL_OBJECTS,
    GOAL_DEVICE_LINK,
    GOAL_ARCHIVE,
    GOAL_BYTECODE,
    GOAL_PREPROCESSED,
    GOAL_DEPENDENCIES,
} cc_goal;

typedef enum cc_kind {
    KIND_CUDA,
    KIND_OPENCL,
    KIND_C,
    KIND_CXX,
    KIND_BINARY,  /* an object, an archive or a shared library */
    KIND_LIBRARY, /* the NAME of -lNAME */
    KIND_LINKER,  /* a flag for the linker, whose place among the files may matter */
} cc_kind;

typedef struct cc_input {
    cc_kind kind;
    const char *text;
} cc_input;

typedef VECTOR(cc_input) cc_inputs;

static inline bool cc_is_source(cc_input input) {
    return input.kind <= KIND_CXX;
}

/* As a command line has it. */
static inline const char *cc_spelling(cc_input input) {
    return input.kind == KIND_LIBRARY ? cc_format("-l%s", input.text) : input.text;
}

typedef struct cc_options {
    cc_goal goal;
    cc_inputs inputs;
    const char *output, *output_folder;     /* or NULL */
    const char *standard, *opencl_standard; /* or NULL */
    const char *host_compiler;              /* for C and C++ files, and to link */
    cc_words preprocessor;                  /* flags for every compilation */
    cc_words host;                          /* flags for host code, and to link */
    cc_words library_folders;
    const char *dependencies;                 /* "-M" or "-MM", or NULL for none */
    const char *dependency_file;              /* or NULL */
    cc_words dependency_flags;                /* -MP, and -MT with its target */
    int architecture;                         /* the highest named, or 0 */
    bool relocatable, no_device_link, shared; /* -rdc, -nodlink, -shared */
    bool fused, fast_math, per_thread_stream, verbose;
} cc_options;

/* What a file's suffix says that it is. */
cc_kind options_kind(const char *path);

/* Exits after wrong usage, --help or --version. */
cc_options options_parse(int argc, char **argv);

#endif
