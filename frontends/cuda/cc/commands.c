/* clang reads CUDA and OpenCL C. Plain C and C++ go to the host's compiler, as with nvcc. */
#include "frontends/cuda/cc/commands.h"

#include "frontends/cuda/cc/chevrons.h"
#include "frontends/cuda/cc/nvidia.h"
#include "frontends/cuda/cc/places.h"

#include <inttypes.h>
#include <unistd.h>

/* What nvcc and g++ let pass, and flags of theirs that mean nothing to clang. */
static const char *const leniencies[] = {
    "-Wno-c++11-narrowing",
    "-Wno-writable-strings",
    "-Wno-register",
    "-Wno-deprecated-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-dynamic-exception-spec",
    "-Wno-vla-cxx-extension",
    "-Wno-enum-constexpr-conversion",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-invalid-source-encoding",
    "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument",
    "-Wno-unused-command-line-argument",
    "-Wno-unknown-cuda-version",
    "-Wno-pass-failed",
    "-fno-strict-return",
};

/* The starts of the host's flags that change how a source reads, on which both passes agree. */
static const char *const reading_flags[] = {
    "-D",           "-U",          "-I",           "-i",        "-m",
    "-std",         "-pthread",    "-fopenmp",     "-fsigned-", "-funsigned-",
    "-fshort-",     "-fpack-",     "-fms-",        "-fno-rtti", "-fno-exceptions",
    "-fconstexpr-", "-ftemplate-", "-fpermissive", "--sysroot", "--gcc-",
};

static bool changes_reading(const char *flag) {
    for (size_t i = 0; i < COUNT_OF(reading_flags); i++)
        if (cc_starts(flag, reading_flags[i]))
            return true;
    return false;
}

static void add_preprocessor(cc_words *command, const cc_options *options) {
    CC_ADD(command, "-D__KERNELCAST__", options->fast_math ? "-D__KERNELCAST_FAST_MATH__" : NULL);
    nvidia_replace_headers(command, options);
    cc_extend(command, &options->preprocessor);
}

static void add_nvcc_macros(cc_words *command, const cc_options *options) {
    CC_ADD(command, "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=" CC_CUDA_MAJOR,
           "-D__CUDACC_VER_MINOR__=" CC_CUDA_MINOR, "-D__CUDACC_VER_BUILD__=0",
           options->per_thread_stream ? "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1" : NULL);
}

/* One -std may be given for files of both languages. Our headers need C++11. */
static const char *standard_flag(const cc_options *options, cc_kind kind) {
    const char *standard = options->standard;
    if (!standard || (kind == KIND_C) == (strstr(standard, "++") != NULL))
        return kind == KIND_CUDA ? "-std=gnu++17" : NULL;
    if (kind == KIND_CUDA && cc_among(strstr(standard, "++"), "++98 ++03"))
        return "-std=gnu++11";
    return cc_format("-std=%s", standard);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

/* clang names static kernels and variables after this, to keep them apart when files are linked.
 * Its driver would not give it to a pass for the host alone, so it goes straight to the compiler.
 */
static const char *identity_flag(const cc_options *options, cc_input source) {
    cc_bytes contents = cc_read(source.text);
    char folder[4096];
    uint64_t hash = hash_text(UINT64_C(0xcbf29ce484222325), source.text);
    hash = hash_text(hash, cc_copy(contents.at, contents.size).at);
    hash = hash_text(hash, getcwd(folder, sizeof folder) ? folder : "");
    hash = hash_text(hash, options->output ? options->output : "");
    for (uint32_t i = 0; i < options->preprocessor.count; i++)
        hash = hash_text(hash, options->preprocessor.at[i]);
    return cc_format("-cuid=%" PRIx64, hash);
}

static cc_words start_clang(void) {
    cc_words command = {0};
    CC_ADD(&command, places_clang(), "-fno-temp-file", "-fno-crash-diagnostics");
    return command;
}

/* What both passes have in common. */
static cc_words start_cuda(const cc_options *options, cc_input source) {
    cc_words command = start_clang();
    CC_ADD(&command, "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
           "--no-offload-new-driver", "-fuse-cuid=none",
           cc_format("--cuda-gpu-arch=sm_%d", CC_ARCHITECTURE), "-Xclang",
           ("-target-sdk-version=" CC_CUDA_MAJOR "." CC_CUDA_MINOR),
           standard_flag(options, KIND_CUDA), "-D__CUDACC__", "-D__CUDACC_EXTENDED_LAMBDA__",
           "-D__CUDACC_RELAXED_CONSTEXPR__",
           cc_format("-D__CUDA_ARCH_LIST__=%d0", options->architecture),
           options->per_thread_stream ? "-fgpu-default-stream=per-thread" : NULL);
    if (options->relocatable)
        CC_ADD(&command, "-fgpu-rdc", "-D__CUDACC_RDC__", "-Xclang",
               identity_flag(options, source));
    add_nvcc_macros(&command, options);
    CC_ADD(&command, "-include", "cuda_runtime.h");
    add_preprocessor(&command, options);
    chevrons_mend(&command, options, source.text);
    return command;
}

static cc_words cuda_host(const cc_options *options, cc_input source) {
    cc_words command = start_cuda(options, source);
    /* Programs that only g++ has compiled overflow an int where clang would exploit that. */
    CC_ADD(&command, "--cuda-host-only", "-ffp-contract=off", "-fwrapv");
    cc_extend(&command, &options->host);
    cc_add(&command, leniencies, COUNT_OF(leniencies));
    /* The host's linker could not read clang's bitcode. Errors reach the terminal by a file. */
    CC_ADD(&command, "-fno-lto", isatty(STDERR_FILENO) ? "-fcolor-diagnostics" : NULL);
    return command;
}

static cc_words plain_host(const cc_options *options, cc_input source) {
    cc_words command = {0};
    CC_ADD(&command, options->host_compiler, "-x", source.kind == KIND_C ? "c" : "c++",
           standard_flag(options, source.kind));
    add_nvcc_macros(&command, options);
    add_preprocessor(&command, options);
    cc_extend(&command, &options->host);
    return command;
}

cc_words commands_host(const cc_options *options, cc_input source) {
    cc_words command = (source.kind == KIND_CUDA ? cuda_host : plain_host)(options, source);
    CC_ADD(&command, options->shared ? "-fPIC" : NULL, source.text);
    return command;
}

static cc_words cuda_device(const cc_options *options, cc_input source) {
    cc_words command = start_cuda(options, source);
    CC_ADD(&command, "--cuda-device-only", "--cuda-feature=+ptx80", "-U__CUDA_ARCH__",
           cc_format("-D__CUDA_ARCH__=%d0", options->architecture));
    bool wanted = false;
    for (uint32_t i = 0; i < options->host.count; i++) {
        const char *word = options->host.at[i];
        wanted = *word == '-' ? changes_reading(word) : wanted;
        CC_ADD(&command, wanted ? word : NULL);
    }
    cc_add(&command, leniencies, COUNT_OF(leniencies));
    /* The host's pass reads device code too, and gives the same warnings. */
    CC_ADD(&command, options->goal == GOAL_BYTECODE ? NULL : "-w");
    return command;
}

static cc_words opencl_device(const cc_options *options) {
    cc_words command = start_clang();
    CC_ADD(&command, "-x", "cl", "--target=nvptx64-nvidia-nvcl", "-nogpulib", "-cl-no-stdinc",
           cc_format("-cl-std=%s", options->opencl_standard ? options->opencl_standard : "CL1.2"),
           "-Wno-invalid-source-encoding", "-Wno-unused-command-line-argument", "-include",
           "kernelcast_opencl.h");
    add_preprocessor(&command, options);
    return command;
}

cc_words commands_device(const cc_options *options, cc_input source) {
    cc_words command =
        source.kind == KIND_CUDA ? cuda_device(options, source) : opencl_device(options);
    CC_ADD(&command, "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes", "-Xclang",
           "-disable-lifetime-markers", "-gline-tables-only", "-fno-discard-value-names",
           options->fused ? "-ffp-contract=on" : "-ffp-contract=off", source.text);
    /* Kernels store in one type what they load in another. And lanes may pass a shuffle a value
     * that they never set, for which LLVM would drop their path. */
    CC_ADD(&command, "-fno-strict-aliasing", "-Xclang", "-no-enable-noundef-analysis");
    /* A module's parameters get their declared types from this. */
    if (options->goal == GOAL_BYTECODE)
        CC_ADD(&command, "-Xclang", "-debug-info-kind=limited");
    return command;
}
