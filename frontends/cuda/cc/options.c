/* Gives each flag its meaning, and refuses what makes no sense. */
#include "frontends/cuda/cc/options.h"

#include "frontends/cuda/cc/flags.h"
#include "frontends/cuda/cc/places.h"

#include <ctype.h>
#include <stdlib.h>

static const char help[] =
    "Usage: kernelcast cc [FLAG...] FILE...\n"
    "Builds CUDA programs to run on any unit. It takes nvcc's flags, short or long.\n"
    "A FILE is a .cu, .c or .cpp source, an object or a library.\n\n"
    "  -o FILE                  The output\n"
    "  -c, -shared, -lib        Give objects, a shared library or an archive, not a program\n"
    "  --bytecode               Give a module (.kcb) from .cu or .cl files\n"
    "  -rdc=true, -dc, -dlink   Link device code across files\n"
    "  -x cu|cl|c|c++           The language of the sources, whatever their names\n"
    "  -I -D -U -include -E     As for any C compiler; so are -L -l -g -O -std -w\n"
    "  -M -MM -MD -MMD          List the headers for make; with -MF, -MT and -MP\n"
    "  -arch, -gencode          Set __CUDA_ARCH__; the program runs anywhere regardless\n"
    "  --fmad=false             Do not fuse multiplications with additions\n"
    "  --use_fast_math          Allow faster and less exact arithmetic\n"
    "  --default-stream MODE    legacy or per-thread\n"
    "  -ccbin COMPILER          Compiles .c and .cpp files, and links (c++ by default)\n"
    "  -Xcompiler, -Xlinker     Pass on a list of flags for host code, or for the linker\n"
    "  -v                       Show the commands that are run\n"
    "  --toolkit                Print a folder that stands in for NVIDIA's toolkit\n\n"
    "KERNELCAST_UNIT chooses where the program's kernels run.\n";

static const char warning_kinds[] =
    "all-warnings cross-execution-space-call default-stream-launch deprecated-declarations "
    "ext-lambda-captures-this missing-launch-bounds reorder";

/* The flags whose effect depends on others, wherever those stand. */
typedef struct pending {
    const char *goal_flag, *language, *fuse, *unknown;
    bool forwards_unknown;
} pending;

static _Noreturn void print_and_exit(const char *text) {
    cc_write("-", (cc_bytes){text, strlen(text)});
    exit(0);
}

/* Build scripts look for the number after "release". */
static _Noreturn void print_version(void) {
    print_and_exit(cc_format("kernelcast cc %s\nFor CUDA release %s.%s, V%s.%s.0\n",
                             kernel_version(), CC_CUDA_MAJOR, CC_CUDA_MINOR, CC_CUDA_MAJOR,
                             CC_CUDA_MINOR));
}

static const char *choice(flag_use use, const char *choices) {
    if (!cc_among(use.value, choices))
        CC_MISUSE("%s cannot be '%s'; it takes one of: %s", use.name, use.value, choices);
    return use.value;
}

static void set_goal(cc_options *options, pending *later, flag_use use, cc_goal goal) {
    /* Makefiles add -M or -E to flags that already have -c. */
    if (goal == GOAL_OBJECTS && options->goal >= GOAL_PREPROCESSED)
        return;
    bool replaces = goal >= GOAL_PREPROCESSED && options->goal == GOAL_OBJECTS;
    if (later->goal_flag && goal != options->goal && !replaces)
        CC_MISUSE("%s and %s ask for different outputs; give one", later->goal_flag, use.name);
    later->goal_flag = use.name;
    options->goal = goal;
}

/* The value holds names such as sm_70 and compute_70, in any of several notations. */
static void add_architectures(cc_options *options, flag_use use) {
    bool found = cc_among(use.value, "native all all-major");
    for (const char *at = use.value; (at = strchr(at, '_')); at++) {
        long number = isdigit((unsigned char)at[1]) ? strtol(at + 1, NULL, 10) : 0;
        found |= number > 0;
        if (number > options->architecture)
            options->architecture = number < CC_ARCHITECTURE ? (int)number : CC_ARCHITECTURE;
    }
    if (!found)
        CC_MISUSE("%s names no architecture in '%s'; one is written like sm_80 or compute_80",
                  use.name, use.value);
}

static void add_input(cc_options *options, cc_kind kind, const char *text) {
    CC_PUSH(&options->inputs, (cc_input){kind, text});
}

static void add_linker_flag(cc_options *options, const char *word) {
    if (cc_starts(word, "-l") && word[2]) {
        add_input(options, KIND_LIBRARY, word + 2);
    } else {
        add_input(options, KIND_LINKER, "-Xlinker");
        add_input(options, KIND_LINKER, word);
    }
}

static void add_host_flag(cc_options *options, const char *word) {
    if (cc_starts(word, "-l"))
        add_input(options, KIND_LIBRARY, word + 2);
    else if (cc_starts(word, "-Wl,"))
        for (char *rest = cc_format("%s", word + strlen("-Wl,")); rest;)
            add_linker_flag(options, strsep(&rest, ","));
    else
        CC_ADD(&options->host, word);
}

static void apply_to_goal(cc_options *options, pending *later, flag_use use) {
    switch (use.action) {
    case FLAG_ARCHIVE: set_goal(options, later, use, GOAL_ARCHIVE); break;
    case FLAG_BYTECODE: set_goal(options, later, use, GOAL_BYTECODE); break;
    case FLAG_COMPILE: set_goal(options, later, use, GOAL_OBJECTS); break;
    case FLAG_DEVICE_LINK: set_goal(options, later, use, GOAL_DEVICE_LINK); break;
    case FLAG_PREPROCESS: set_goal(options, later, use, GOAL_PREPROCESSED); break;
    case FLAG_COMPILE_RELOCATABLE:
        set_goal(options, later, use, GOAL_OBJECTS);
        options->relocatable = true;
        break;
    case FLAG_DEPENDENCIES_ONLY:
        set_goal(options, later, use, GOAL_DEPENDENCIES);
        options->dependencies = use.name;
        break;
    default: break;
    }
}

static void apply(cc_options *options, pending *later, flag_use use) {
    switch (use.action) {
    case FLAG_FILE: add_input(options, KIND_BINARY, use.value); break;
    case FLAG_PREPROCESSOR: CC_ADD(&options->preprocessor, use.name, use.value); break;
    case FLAG_HOST: CC_ADD(&options->host, use.name); break;
    case FLAG_ARCHITECTURE: add_architectures(options, use); break;
    case FLAG_DEPENDENCY_FILE: options->dependency_file = use.value; break;
    case FLAG_DEPENDENCY_FLAG: CC_ADD(&options->dependency_flags, use.name, use.value); break;
    case FLAG_DEVICE_DEBUG: CC_ADD(&options->preprocessor, "-D__CUDACC_DEBUG__"); break;
    case FLAG_FAST_MATH: options->fast_math = true; break;
    case FLAG_FORWARD_UNKNOWN: later->forwards_unknown = true; break;
    case FLAG_FUSE: later->fuse = choice(use, "true false"); break;
    case FLAG_HELP: print_and_exit(help);
    case FLAG_HOST_COMPILER: options->host_compiler = use.value; break;
    case FLAG_HOST_OPTIONS: add_host_flag(options, use.value); break;
    case FLAG_LANGUAGE: later->language = choice(use, "cu cl c c++"); break;
    case FLAG_LIBRARY: add_input(options, KIND_LIBRARY, use.value); break;
    case FLAG_LIBRARY_FOLDER: CC_ADD(&options->library_folders, use.value); break;
    case FLAG_LINKER_OPTIONS: add_linker_flag(options, use.value); break;
    case FLAG_MACHINE: choice(use, "64"); break;
    case FLAG_NO_DEVICE_LINK: options->no_device_link = true; break;
    case FLAG_OPENCL_STANDARD: options->opencl_standard = use.value; break;
    case FLAG_OPTIMIZE: CC_ADD(&options->host, cc_format("-O%s", use.value)); break;
    case FLAG_OUTPUT: options->output = use.value; break;
    case FLAG_OUTPUT_FOLDER: options->output_folder = use.value; break;
    case FLAG_SHARED: options->shared = true; break;
    case FLAG_STANDARD: options->standard = use.value; break;
    case FLAG_TOOLKIT: print_and_exit(cc_format("%s\n", places_toolkit()));
    case FLAG_VERBOSE: options->verbose = true; break;
    case FLAG_VERSION: print_version();
    case FLAG_DEFAULT_STREAM:
        options->per_thread_stream = cc_equal(choice(use, "legacy null per-thread"), "per-thread");
        break;
    case FLAG_DEPENDENCIES_ALSO:
        options->dependencies = cc_equal(use.name, "-MD") ? "-M" : "-MM";
        break;
    case FLAG_RELOCATABLE:
        options->relocatable = cc_equal(choice(use, "true false"), "true");
        break;
    case FLAG_WARNINGS_AS_ERRORS:
        if (cc_equal(choice(use, warning_kinds), "all-warnings"))
            CC_ADD(&options->preprocessor, "-Werror");
        break;
    case FLAG_UNKNOWN:
        add_host_flag(options, use.value);
        if (!later->unknown && !cc_starts(use.value, "-Wl,"))
            later->unknown = use.value;
        break;
    case FLAG_UNSUPPORTED:
        CC_MISUSE("%s is not supported: device code becomes bytecode, which --bytecode gives",
                  use.name);
    default: apply_to_goal(options, later, use);
    }
}

cc_kind options_kind(const char *path) {
    const char *suffix = cc_suffix(path);
    return cc_among(suffix, ".cu .CU")                 ? KIND_CUDA
           : cc_among(suffix, ".cl .CL")               ? KIND_OPENCL
           : cc_equal(suffix, ".c")                    ? KIND_C
           : cc_among(suffix, ".cpp .cc .cxx .c++ .C") ? KIND_CXX
                                                       : KIND_BINARY;
}

static cc_kind kind_of_file(const char *path, const char *language) {
    if (cc_among(cc_suffix(path), ".o .obj .a .lib .so") || strstr(basename(path), ".so."))
        return KIND_BINARY;
    return options_kind(language ? cc_format(".%s", language) : path);
}

cc_options options_parse(int argc, char **argv) {
    cc_words words = {0};
    cc_add(&words, (const char *const *)argv + 1, (size_t)argc - 1);
    flag_uses uses = flags_read(&words);
    cc_options options = {.host_compiler = "c++"};
    pending later = {.fuse = "true"};
    for (uint32_t i = 0; i < uses.count; i++)
        apply(&options, &later, uses.at[i]);

    if (later.unknown && !later.forwards_unknown)
        CC_MISUSE("unknown flag '%s'; one for the host's compiler goes after -Xcompiler, and "
                  "'kernelcast cc --help' lists ours",
                  later.unknown);
    for (uint32_t i = 0; i < options.inputs.count; i++)
        if (options.inputs.at[i].kind == KIND_BINARY)
            options.inputs.at[i].kind = kind_of_file(options.inputs.at[i].text, later.language);
    if (cc_is_folder(options.host_compiler) && strchr(options.host_compiler, '/'))
        options.host_compiler = cc_format("%s/g++", options.host_compiler);
    options.fused = cc_equal(later.fuse, "true");
    options.architecture = options.architecture ? options.architecture : CC_ARCHITECTURE;
    return options;
}
