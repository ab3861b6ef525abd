/* The compiler finds its files relative to itself, so that a prefix can be moved. */
#include "frontends/cuda/cc/places.h"

#include "frontends/cuda/cc/basics.h"

static const char *require(const char *path) {
    const char *real = cc_resolve(path);
    if (!real)
        CC_FAIL("Kernelcast is not wholly built or installed: %s is missing", path);
    return real;
}

const char *places_clang(void) {
    if (!cc_exists(LLVM_PROGRAMS "/clang"))
        CC_FAIL("%s/clang is missing; install the clang of that LLVM", LLVM_PROGRAMS);
    return LLVM_PROGRAMS "/clang";
}

const char *places_toolkit(void) {
    const char *self = require("/proc/self/exe"), *folder = cc_folder(self);
    const char *built = cc_format("%s/../toolkit", folder), *installed = INSTALLED_TOOLKIT;
    if (cc_same_file(self, cc_format("%s/bin/nvcc", built)))
        return require(built);
    return require(*installed == '/' ? installed : cc_format("%s/%s", folder, installed));
}

const char *places_headers(void) {
    return require(cc_format("%s/include", places_toolkit()));
}

const char *places_absent_headers(void) {
    return require(cc_format("%s/absent", places_toolkit()));
}

const char *places_runtime(void) {
    return require(cc_format("%s/lib64/libcudart.so", places_toolkit()));
}

const char *places_blas(void) {
    return require(cc_format("%s/lib64/libcublas.so", places_toolkit()));
}

const char *places_openmp(void) {
    return cc_resolve(LLVM_LIBRARIES "/libomp.so");
}
