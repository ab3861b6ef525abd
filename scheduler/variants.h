/* What is kept for each kernel of a module: its timings, device programs and variants. A variant is
 * the kernel under some assumptions about its arguments, with the native code for it once there is
 * any. Threads share all of this without locks. */
#ifndef SCHEDULER_VARIANTS_H
#define SCHEDULER_VARIANTS_H

#include "fallback/jit.h"
#include "scheduler/device.h"
#include "scheduler/forecast.h"
#include "vm/tiles/tiles.h"

typedef struct kernel_cache {
    vm_cache base;
    kernel_module *module;
    const vm_function *kernel;
    _Atomic(struct variant *) variants;
    device_cache devices;
    forecast forecast;
    _Atomic int64_t savings_missed; /* nanoseconds, for want of a program on the GPU */
    _Atomic(struct tiled_form *) forms[TILE_TARGETS][2]; /* by whether the arrays are disjoint */
} kernel_cache;

typedef struct variant {
    struct variant *older;
    kernel_cache *cache;
    jit_request request;
    bool general; /* it assumes nothing, and takes every launch */

    atomic_bool settled; /* once set, the two fields below are final */
    jit_program *native;
    char refusal[256]; /* why `native` is NULL */

    _Atomic int64_t interpreted_time, compile_at; /* nanoseconds */
    _Atomic float pace[2]; /* nanoseconds an item, interpreted and native; 0 if unknown */
} variant;

/* Both give NULL if memory runs out. */
kernel_cache *cache_of_kernel(kernel_module *module, vm_function *kernel);
variant *variant_for(kernel_cache *cache, const uint64_t *words, bool disjoint);

bool variant_fits(const variant *v, const uint64_t *words, bool disjoint);

/* The native code, if it is ready. */
static inline const jit_program *variant_native(const variant *v) {
    return v->settled ? v->native : NULL;
}

/* Compiles the variant now, unless that is done. Fails with the reason if it has no native code. */
kernel_status variant_compile(variant *v);

/* Counts processor time in the interpreter, and starts a compile in the background once it would
 * pay. Native code would save none of the time that a thread spends without a processor. */
void variant_charge(variant *v, int64_t nanoseconds);

#endif
