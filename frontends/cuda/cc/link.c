/* Has the host's compiler link, with our libraries in place of NVIDIA's. */
#include "frontends/cuda/cc/link.h"

#include "frontends/cuda/cc/nvidia.h"
#include "frontends/cuda/cc/places.h"
#include "frontends/cuda/cc/process.h"

/* The program finds the library again where it is now. */
static void add_shared_library(cc_words *command, const char *path) {
    CC_ADD(command, "-Wl,--push-state,--as-needed,-Bdynamic", path, "-Wl,--pop-state", "-Xlinker",
           "-rpath", "-Xlinker", cc_folder(path));
}

/* The runtime is always linked, so it need not be named. */
static void add_input(cc_words *command, cc_input input) {
    if (nvidia_library_of(input) == NVIDIA_BLAS)
        add_shared_library(command, places_blas());
    else if (nvidia_library_of(input) == NVIDIA_NONE)
        CC_ADD(command, cc_spelling(input));
}

static bool uses_openmp(const cc_options *options) {
    for (uint32_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.at[i].kind == KIND_LIBRARY &&
            cc_equal(options->inputs.at[i].text, "gomp"))
            return true;
    return cc_contains(&options->host, "-fopenmp");
}

void link_program(const cc_options *options, const cc_inputs *inputs, const char *output) {
    cc_words command = {0};
    CC_ADD(&command, options->host_compiler, "-o", output, options->shared ? "-shared" : NULL);
    cc_extend(&command, &options->host);
    for (uint32_t i = 0; i < options->library_folders.count; i++)
        CC_ADD(&command, "-L", options->library_folders.at[i]);
    /* clang's code needs LLVM's OpenMP. That serves gcc's code too, so it comes before libgomp. */
    if (uses_openmp(options) && places_openmp())
        CC_ADD(&command, "-Wl,--push-state,--no-as-needed", places_openmp(), "-Wl,--pop-state",
               "-Xlinker", "-rpath", "-Xlinker", cc_folder(places_openmp()));
    const char *registration = process_scratch("device-link.o");
    if (!options->no_device_link && link_device(options, inputs, registration, false))
        CC_ADD(&command, registration);
    /* As with nvcc, a library may come before the files that need it. */
    CC_ADD(&command, "-Wl,--start-group");
    for (uint32_t i = 0; i < inputs->count; i++)
        add_input(&command, inputs->at[i]);
    add_shared_library(&command, places_runtime());
    CC_ADD(&command, "-Wl,--end-group", "-lstdc++", "-lm", "-pthread");
    process_run(&command);
}

void link_archive(const cc_inputs *inputs, const char *output) {
    const char *archive = process_scratch("archive.a");
    cc_words command = {0};
    CC_ADD(&command, "ar", "qcs", archive);
    for (uint32_t i = 0; i < inputs->count; i++)
        CC_ADD(&command, inputs->at[i].kind == KIND_BINARY ? inputs->at[i].text : NULL);
    process_run(&command);
    cc_write(output, cc_read(archive));
}
