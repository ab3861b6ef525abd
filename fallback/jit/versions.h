/* From a translated kernel to the widened functions that LLVM is handed. */
#ifndef FALLBACK_JIT_VERSIONS_H
#define FALLBACK_JIT_VERSIONS_H

#include "fallback/jit/schedule.h"

typedef struct jit_versions {
    ir_function general;
    int general_lanes;
    bool overlaps; /* items may run twice */

    /* The cheapest schedule, and its rival if the prices leave room for doubt. Either function may
     * have no code, and then so has the second. */
    jit_schedule schedule[JIT_RIVALS];
    ir_function hopeful[JIT_RIVALS];
} jit_versions;

/* For a range of about that size. */
kernel_status jit_make_versions(ir_function scalar, const int64_t *size, jit_versions *out);

/* Roughly the milliseconds that LLVM will take. */
int64_t jit_compile_time(const jit_versions *versions);

#endif
