/* Makes stand-ins, and keeps the lowered kernels that they run. */
#include "scheduler/tiled.h"

#include "support/error.h"

#include <stdlib.h>

typedef struct tiled_form {
    arena memory;
    vm_function *kernel;
} tiled_form;

static void free_form(tiled_form *form) {
    vm_cache *cache = form && form->kernel ? form->kernel->cache : NULL;
    if (cache)
        cache->free(cache);
    if (form)
        arena_free(&form->memory);
    free(form);
}

void tiled_free_forms(kernel_cache *cache) {
    for (int target = 0; target < TILE_TARGETS; target++)
        for (int disjoint = 0; disjoint < 2; disjoint++)
            free_form(cache->forms[target][disjoint]);
}

/* Threads that race each lower the kernel, and one wins. */
static vm_function *find_form(kernel_cache *cache, tile_target target, bool disjoint) {
    tiled_form *kept = cache->forms[target][disjoint];
    if (kept)
        return kept->kernel;
    tiled_form *made = calloc(1, sizeof *made);
    if (!made) {
        error_out_of_memory();
        return NULL;
    }
    made->kernel = tile_lower(&made->memory, cache->kernel, target, disjoint);
    if (made->kernel &&
        atomic_compare_exchange_strong(&cache->forms[target][disjoint], &kept, made))
        return made->kernel;
    free_form(made);
    return kept ? kept->kernel : NULL;
}

tile_target tiled_device_target(const device *d) {
    const char *setting = getenv("KERNELCAST_TENSOR_CORES");
    bool wanted = setting ? strcmp(setting, "0") != 0 : d != NULL;
    return !wanted ? TILE_FOR_DEVICE : d ? device_tile_target(d) : TILE_FOR_WARPGROUPS;
}

const vm_function *tiled_portable_kernel(const kernel_instance *kernel) {
    const vm_function *own = kernel->launch.kernel;
    return own->features & VM_USES_TILES ? find_form(kernel->cache, TILE_FOR_DEVICE, false) : own;
}

/* ---- Stand-ins ---- */

static int64_t block_items(const tiled_launch *t) {
    return t->stand_in.launch.kernel->block_items;
}

static void pass_on_progress(tiled_launch *t) {
    t->kernel->launch.done = t->done_before + t->stand_in.launch.done / block_items(t);
}

/* This is also how the stand-in hears of kernel_cancel. */
static bool poll_kernel(void *user, double done) {
    (void)done;
    tiled_launch *t = user;
    pass_on_progress(t);
    return vm_poll(&t->kernel->launch);
}

static bool copy_arguments(kernel_instance *to, const kernel_instance *from) {
    const vm_function *lowered = to->launch.kernel, *own = from->launch.kernel;
    to->launch.words = ARENA_NEW(&to->memory, uint64_t, lowered->word_count);
    to->views = ARENA_NEW(&to->memory, kernel_view, lowered->parameter_count);
    to->bound = ARENA_NEW(&to->memory, bool, lowered->parameter_count);
    if (to->memory.failed)
        return false;
    memcpy(to->launch.words, from->launch.words, own->word_count * sizeof(uint64_t));
    memcpy(to->views, from->views, own->parameter_count * sizeof(kernel_view));
    instance_bind_declared(to);
    to->variant = from->variant;
    to->disjoint = from->disjoint;
    return true;
}

static bool range_fits(const uint64_t *words, int64_t items) {
    int64_t limit = (INT64_C(1) << 62) / items, offset = (int64_t)words[VM_WORD_OFFSET];
    return vm_range_items(words) <= (uint64_t)limit && offset >= -limit &&
           offset + (int64_t)words[VM_WORD_SIZE] <= limit;
}

static void spread_range(tiled_launch *t) {
    vm_launch *launch = &t->stand_in.launch;
    int64_t items = block_items(t);
    launch->words[VM_WORD_OFFSET] *= (uint64_t)items;
    launch->words[VM_WORD_SIZE] *= (uint64_t)items;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        launch->words[VM_WORD_GROUP + a] = a ? 1 : (uint64_t)items;
    launch->items = t->kernel->launch.items * (double)items;
    t->part.box.begin[0] *= items;
    t->part.box.end[0] *= items;
}

kernel_status tiled_begin(tiled_launch *t, kernel_instance *kernel, tile_target target,
                          const portion *part) {
    const vm_launch *own = &kernel->launch;
    t->runner = t->kernel = kernel;
    t->part = *part;
    if (!(own->kernel->features & VM_USES_TILES))
        return KERNEL_OK;
    if (!kernel->variant)
        kernel->disjoint = instance_is_disjoint(kernel);
    vm_function *lowered = find_form(kernel->cache, target, kernel->disjoint);
    if (!lowered)
        return error_current()->status;
    if (!range_fits(own->words, lowered->block_items))
        return error_set(
            KERNEL_ERROR_UNIT,
            "each block is %u work-items, which takes the range past the limit of 2^62",
            lowered->block_items);
    t->stand_in = (kernel_instance){.cache = cache_of_kernel(kernel->module, lowered),
                                    .launch = {.module = own->module,
                                               .kernel = lowered,
                                               .hosts = own->hosts,
                                               .print = own->print,
                                               .print_user = own->print_user,
                                               .poll = poll_kernel,
                                               .poll_user = t,
                                               .caller = own->caller,
                                               .host_mode = own->host_mode,
                                               .status = own->status}};
    if (!t->stand_in.cache || !copy_arguments(&t->stand_in, kernel)) {
        arena_free(&t->stand_in.memory);
        return error_out_of_memory();
    }
    spread_range(t);
    t->done_before = own->done;
    t->runner = &t->stand_in;
    return KERNEL_OK;
}

static void pass_on_trap(const vm_launch *from, vm_launch *to) {
    vm_trap trap = from->trap;
    trap.item[0] = vm_block_of(from->kernel, trap.item[0]);
    if (!vm_raise(to, &trap))
        return;
    memcpy(to->host_message, from->host_message, sizeof to->host_message);
    to->race = from->race;
    to->race.other_item[0] = vm_block_of(from->kernel, from->race.other_item[0]);
}

void tiled_end(tiled_launch *t) {
    if (t->runner == t->kernel)
        return;
    const vm_launch *ran = &t->stand_in.launch;
    pass_on_progress(t);
    t->kernel->launch.words[VM_WORD_PASS] = ran->words[VM_WORD_PASS];
    t->kernel->variant = t->stand_in.variant;
    if (vm_stopped(ran) && ran->status != KERNEL_ERROR_CANCELLED)
        pass_on_trap(ran, &t->kernel->launch);
    arena_free(&t->stand_in.memory);
}
