/* A variant's layout (short strides, overlap, tallies, how long the axes are, the group of a kernel
 * that cooperates) must be the launch's exactly, since a variant that is merely right could be
 * slow. Past a cap, one general variant takes every launch that is new. */
#include "scheduler/variants.h"

#include "fallback/compiler.h"
#include "fallback/pool.h"
#include "scheduler/assumptions.h"
#include "scheduler/tallies.h"
#include "scheduler/tiled.h"
#include "support/clock.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_VARIANTS = MOST_PRECEDENTS,
    MANY_ITEMS = 1 << 18,
    MANY_BLOCK_ITEMS = 1 << 10, /* where each takes a share of many tiles */
    CACHED_BYTES = 48 << 20,    /* more than one group of cores can keep at hand */
    TIME_BEFORE_COMPILE = 2 * MILLISECOND,
    LEAST_PATIENCE = 200, /* milliseconds */
};

static void free_cache(vm_cache *base) {
    kernel_cache *cache = (kernel_cache *)base;
    for (variant *v = cache->variants, *older; v; v = older) {
        older = v->older;
        jit_release(v->native);
        free(v);
    }
    device_cache_free(&cache->devices);
    tiled_free_forms(cache);
    free(cache);
}

kernel_cache *cache_of_kernel(kernel_module *module, vm_function *kernel) {
    vm_cache *existing = kernel->cache;
    if (existing)
        return (kernel_cache *)existing;
    kernel_cache *cache = malloc(sizeof *cache);
    if (!cache)
        return NULL;
    *cache = (kernel_cache){.base.free = free_cache, .module = module, .kernel = kernel};
    if (!atomic_compare_exchange_strong(&kernel->cache, &existing, &cache->base))
        free(cache);
    return (kernel_cache *)kernel->cache;
}

/* Whether the arrays are too large for the caches. Few items are taken to touch little of them. */
static bool is_vast(const vm_function *kernel, const uint64_t *words) {
    if (vm_range_items(words) < (kernel->block_items ? MANY_BLOCK_ITEMS : MANY_ITEMS))
        return false;
    double bytes = 0;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        double own =
            array->read || array->written ? (double)kernel_type_size(array->type.element) : 0;
        for (int d = 0; d < array->type.rank; d++)
            own *= words[vm_stride_word(array, d)] ? (double)words[vm_extent_word(array, d)] : 1;
        bytes += own;
    }
    return bytes > CACHED_BYTES;
}

bool variant_fits(const variant *v, const uint64_t *words, bool disjoint) {
    const vm_function *kernel = v->request.kernel;
    const ir_assumptions *assumed = &v->request.assumptions;
    if (v->general)
        return true;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        if (v->request.size[a] != jit_typical_size(words[VM_WORD_SIZE + a]))
            return false;
    return assumptions_hold(kernel, assumed, words) &&
           assumptions_know_strides(kernel, assumed, words) && assumed->disjoint == disjoint &&
           assumed->vast == is_vast(kernel, words) &&
           assumed->tallied == tallies_choose(kernel, words, disjoint);
}

static variant *new_variant(kernel_cache *cache, variant *older, bool general,
                            const uint64_t *words, bool disjoint) {
    uint32_t count = cache->kernel->word_count;
    variant *v = calloc(1, sizeof *v + 2 * sizeof(uint64_t) * count);
    if (!v)
        return NULL;
    uint64_t *copy = memcpy(v + 1, words, count * sizeof *copy);
    uint64_t *fixed = copy + count;
    v->older = older;
    v->cache = cache;
    v->general = general;
    v->compile_at = TIME_BEFORE_COMPILE;
    v->request =
        (jit_request){.kernel = cache->kernel, .assumptions = {.fixed = fixed, .words = copy}};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        v->request.size[a] =
            jit_typical_size(general && a == 0 ? UINT64_MAX : words[VM_WORD_SIZE + a]);
    if (general)
        return v;
    v->request.assumptions.disjoint = disjoint;
    v->request.assumptions.vast = is_vast(cache->kernel, words);
    v->request.assumptions.tallied = tallies_choose(cache->kernel, words, disjoint);
    precedents earlier = {0};
    for (; older; older = older->older)
        earlier.words[earlier.count++] = older->request.assumptions.words;
    assumptions_choose(cache->kernel, &earlier, words, fixed);
    return v;
}

variant *variant_for(kernel_cache *cache, const uint64_t *words, bool disjoint) {
    for (variant *newest = cache->variants;;) {
        variant *best = NULL; /* the oldest that fits, which assumes the most */
        int count = 0;
        for (variant *v = newest; v; v = v->older, count++)
            if (variant_fits(v, words, disjoint))
                best = v;
        if (best)
            return best;
        variant *v = new_variant(cache, newest, count == MOST_VARIANTS - 1, words, disjoint);
        if (!v || atomic_compare_exchange_strong(&cache->variants, &newest, v))
            return v;
        free(v);
    }
}

/* The caller has the right to compile. Running out of memory or of patience is not final. */
static void settle(variant *v, int64_t patience) {
    if (v->settled)
        return;
    int64_t start = clock_now();
    v->native = jit_prepare(&v->request, patience);
    const char *name = v->request.kernel->name, *why = error_current()->message;
    if (v->native)
        log_line("compiled '%s' as %s in %lld us", name, v->native->schedule,
                 (long long)(clock_now() - start) / MICROSECOND);
    else
        log_line("no native code for '%s': %s", name, why);
    if (!v->native && error_current()->status != KERNEL_ERROR_UNIT) {
        v->compile_at = 4 * v->interpreted_time;
        return;
    }
    text_append(v->refusal, sizeof v->refusal, "%s", v->native ? "" : why);
    v->settled = true;
}

kernel_status variant_compile(variant *v) {
    if (!v->settled) {
        if (compiler_enter())
            return KERNEL_ERROR_UNIT;
        settle(v, JIT_LONGEST_COMPILE);
        compiler_leave();
    }
    if (!v->settled)
        return error_out_of_memory();
    return v->native ? KERNEL_OK : error_set(KERNEL_ERROR_UNIT, "%s", v->refusal);
}

/* Exit and fork wait for it, so it may not take much longer than the kernel has already run. */
static void compile_in_background(void *context) {
    variant *v = context;
    pool_lend_processor(true); /* sharing one would double the wait for native code */
    settle(v, LEAST_PATIENCE + v->interpreted_time / MILLISECOND);
    pool_lend_processor(false);
    kernel_module_free(v->cache->module);
}

void variant_charge(variant *v, int64_t nanoseconds) {
    if (v->settled ||
        atomic_fetch_add(&v->interpreted_time, nanoseconds) + nanoseconds < v->compile_at)
        return;
    kernel_module *module = vm_module_retain(v->cache->module);
    if (!compiler_try_in_background(compile_in_background, v))
        kernel_module_free(module);
}
