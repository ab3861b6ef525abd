/* NVIDIA's headers may share a folder with others that a program needs, such as /usr/include. So
 * such a folder is still searched, but after ours and after one whose headers stop the build. That
 * one is left out if there is nothing to hide, so that __has_include then tells the truth. */
#include "frontends/cuda/cc/nvidia.h"

#include "frontends/cuda/cc/places.h"

#include <stdlib.h>

/* ---- Headers ---- */

/* These come last anyway, and the C++ library's #include_next needs them to. */
static const char *const standard_folders[] = {"/usr/local/include", "/usr/include"};

/* Since CUDA 13, Thrust and its kin have a folder of their own among the rest. */
static bool holds_headers(const char *folder) {
    bool is_nested = cc_same_file(folder, cc_format("%s/../cccl", folder));
    return cc_exists(cc_format("%s%s/cuda_device_runtime_api.h", folder, is_nested ? "/.." : ""));
}

static void add_flagged_folders(cc_words *folders, const cc_words *flags) {
    for (uint32_t i = 0; i < flags->count; i++) {
        const char *word = flags->at[i];
        const char *joined = cc_starts(word, "-I")         ? word + strlen("-I")
                             : cc_starts(word, "-isystem") ? word + strlen("-isystem")
                                                           : NULL;
        CC_ADD(folders, joined && !*joined && i + 1 < flags->count ? flags->at[++i] : joined);
    }
}

static void add_listed_folders(cc_words *folders, const char *variable) {
    const char *value = getenv(variable);
    for (char *rest = value ? cc_format("%s", value) : NULL; rest;) {
        const char *folder = strsep(&rest, ":");
        CC_ADD(folders, folder);
    }
}

static bool is_standard(const char *folder) {
    for (size_t i = 0; i < COUNT_OF(standard_folders); i++)
        if (cc_same_file(folder, standard_folders[i]))
            return true;
    return false;
}

/* A compiler ignores -I, or CPATH, for a folder that -isystem names too. */
void nvidia_replace_headers(cc_words *command, const cc_options *options) {
    cc_words folders = {0};
    add_flagged_folders(&folders, &options->preprocessor);
    add_flagged_folders(&folders, &options->host);
    add_listed_folders(&folders, "CPATH");
    add_listed_folders(&folders, "C_INCLUDE_PATH");
    add_listed_folders(&folders, "CPLUS_INCLUDE_PATH");
    cc_add(&folders, standard_folders, COUNT_OF(standard_folders));

    CC_ADD(command, "-isystem", places_headers());
    for (uint32_t i = 0; i < folders.count; i++) {
        if (!holds_headers(folders.at[i]))
            continue;
        if (!cc_contains(command, places_absent_headers()))
            CC_ADD(command, "-isystem", places_absent_headers());
        if (!is_standard(folders.at[i]))
            CC_ADD(command, "-isystem", folders.at[i]);
    }
}

/* ---- Libraries ---- */

static const char runtime_names[] = "cudart cuda cudadevrt culibos";
static const char absent_names[] =
    "cublasLt cudnn cudss cufft cufftw cufile cupti curand cusolver cusolverMg cusparse cusparseLt "
    "cutensor nccl nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps nvblas "
    "nvcuvid nvfatbin nvgraph nvidia-ml nvinfer nvJitLink nvjpeg nvptxcompiler nvrtc nvToolsExt "
    "nvtx3interop nvvm";

static const char *up_to(const char *text, const char *end) {
    const char *found = strstr(text, end);
    return found ? cc_format("%.*s", (int)(found - text), text) : text;
}

/* An archive of NVIDIA's has _static in its name, so a project may call its own libcuda.a. */
static const char *library_name(cc_input input) {
    if (input.kind == KIND_LIBRARY && *input.text != ':')
        return up_to(input.text, "_static");
    const char *file = input.kind == KIND_LIBRARY ? input.text + 1 : basename(input.text);
    if ((input.kind != KIND_LIBRARY && input.kind != KIND_BINARY) || !cc_starts(file, "lib"))
        return "";
    return up_to(up_to(file + strlen("lib"), "_static"), ".so");
}

nvidia_library nvidia_library_of(cc_input input) {
    const char *name = library_name(input);
    return cc_among(name, runtime_names)  ? NVIDIA_RUNTIME
           : cc_equal(name, "cublas")     ? NVIDIA_BLAS
           : cc_among(name, absent_names) ? NVIDIA_ABSENT
                                          : NVIDIA_NONE;
}
