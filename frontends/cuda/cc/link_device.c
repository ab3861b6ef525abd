/* Joins the relocatable device code of objects and archives into one image, and compiles a little C
 * that hands the image to the runtime when the first of those objects asks. */
#include "frontends/cuda/cc/link.h"

#include "frontends/cuda/cc/device.h"
#include "frontends/cuda/cc/nvidia.h"
#include "frontends/cuda/cc/objects.h"
#include "frontends/cuda/cc/places.h"
#include "frontends/cuda/cc/process.h"

#include <errno.h>
#include <stdio.h>

/* The wrapper is the one that clang gives the runtime for a file that is not relocatable. */
static const char registration[] =
    "void **__cudaRegisterFatBinary(const void *);\n"
    "void __cudaRegisterFatBinaryEnd(void **), __cudaUnregisterFatBinary(void **);\n"
    "int atexit(void (*)(void));\n"
    "static const struct { int magic, version; const void *image, *unused; } wrapper =\n"
    "    {0x466243b1, 1, image};\n"
    "static void **handle;\n"
    "static void leave(void) { __cudaUnregisterFatBinary(handle); }\n"
    "static void enter(void (*register_symbols)(void **)) {\n"
    "    if (!handle) {\n"
    "        handle = __cudaRegisterFatBinary(&wrapper);\n"
    "        atexit(leave);\n"
    "    }\n"
    "    register_symbols(handle);\n"
    "    __cudaRegisterFatBinaryEnd(handle);\n"
    "}\n";

/* The archive that -lNAME stands for, if it is in one of the folders named; or else NULL. */
static const char *find_archive(const cc_options *options, const char *name) {
    for (uint32_t i = 0; i < options->library_folders.count; i++) {
        const char *folder = options->library_folders.at[i];
        const char *path = *name == ':' ? cc_format("%s/%s", folder, name + 1)
                                        : cc_format("%s/lib%s.a", folder, name);
        if (cc_exists(path))
            return path;
    }
    return NULL;
}

static objects_found search_inputs(const cc_options *options, const cc_inputs *inputs) {
    objects_found found = {0};
    for (uint32_t i = 0; i < inputs->count; i++) {
        cc_input input = inputs->at[i];
        const char *path =
            input.kind == KIND_LIBRARY ? find_archive(options, input.text) : input.text;
        bool is_archive = path && cc_equal(cc_suffix(path), ".a") && cc_exists(path);
        if ((input.kind == KIND_BINARY || is_archive) && nvidia_library_of(input) == NVIDIA_NONE)
            objects_search(path, &found);
    }
    return found;
}

/* Adds the registrars that the code calls and nothing defines yet, and gives whether it has any. */
static bool add_missing(const objects_found *found, const objects_code *code, cc_words *missing) {
    bool any = false;
    for (uint32_t i = 0; i < code->registrars.count; i++) {
        const char *name = code->registrars.at[i];
        if (cc_contains(&found->registrars, name))
            continue;
        any = true;
        CC_ADD(missing, cc_contains(missing, name) ? NULL : name);
    }
    return any;
}

typedef struct candidate {
    const objects_code *code;
    LLVMModuleRef ir; /* NULL once it has been taken */
    bool registers;
} candidate;

/* In the first round come the plain objects. Then come those members of archives that the host's
 * linker may take, or that define what is still lacking. */
static bool is_wanted(LLVMModuleRef ir, const candidate *each, int round) {
    if (round == 0)
        return !each->code->is_archived && (each->registers || !each->code->registrars.count);
    return (each->registers || device_supplies(ir, each->ir)) && !device_clashes(ir, each->ir);
}

static cc_bytes build_image(candidate *candidates, uint32_t count) {
    LLVMModuleRef ir = NULL;
    cuda_options settings = {.fast_math = true};
    for (int round = 0, last_fruitful = 0; round <= last_fruitful + 1; round++)
        for (candidate *each = candidates; each < candidates + count; each++) {
            if (!each->ir || !is_wanted(ir, each, round))
                continue;
            ir = device_merge(ir, each->ir);
            each->ir = NULL;
            settings.source = settings.source ? settings.source : each->code->file;
            settings.fast_math &= each->code->fast_math;
            last_fruitful = round;
        }
    return device_translate(ir, settings);
}

static void write_registration(const char *path, cc_bytes image, const cc_words *registrars) {
    FILE *file = fopen(path, "w");
    if (!file)
        CC_FAIL("cannot write %s: %s", path, strerror(errno));
    fputs("static const _Alignas(8) char image[] = \"", file);
    for (size_t i = 0; i < image.size; i++)
        fprintf(file, "\\%o", (unsigned char)image.at[i]);
    fprintf(file, "\";\n%s", registration);
    for (uint32_t i = 0; i < registrars->count; i++)
        fprintf(file, "void %s(void (*symbols)(void **)) { enter(symbols); }\n", registrars->at[i]);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        CC_FAIL("cannot write %s: %s", path, strerror(errno));
}

bool link_device(const cc_options *options, const cc_inputs *inputs, const char *object,
                 bool always) {
    objects_found found = search_inputs(options, inputs);
    uint32_t count = found.codes.count;
    candidate *candidates = cc_allocated(ARENA_NEW(&cc_memory, candidate, count + 1));
    cc_words missing = {0};
    for (uint32_t i = 0; i < count; i++) {
        candidates[i].code = &found.codes.at[i];
        candidates[i].registers = add_missing(&found, candidates[i].code, &missing);
    }
    if (!missing.count && !always)
        return false;

    cc_bytes image = {"", 0};
    if (missing.count) {
        for (candidate *each = candidates; each < candidates + count; each++)
            each->ir = device_parse(each->code->bitcode, each->code->file);
        image = build_image(candidates, count);
    }
    const char *source = process_scratch("device-link.c");
    write_registration(source, image, &missing);
    cc_words command = {0};
    CC_ADD(&command, places_clang(), "-fno-temp-file", "-fPIC", "-fvisibility=hidden", "-w", "-c",
           source, "-o", object);
    process_run(&command);
    return missing.count > 0;
}
