/* A module's lifetime. */
#include "vm/module.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

kernel_module *vm_module_create(const char *source) {
    kernel_module *module = calloc(1, sizeof *module);
    if (module) {
        module->references = 1;
        module->source = arena_string(&module->memory, source, strlen(source));
        if (module->source)
            return module;
    }
    free(module);
    error_out_of_memory();
    return NULL;
}

kernel_module *vm_module_retain(kernel_module *module) {
    module->references++;
    return module;
}

void kernel_module_free(kernel_module *module) {
    if (!module || --module->references > 0)
        return;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        vm_cache *cache = module->functions.at[i].cache;
        if (cache)
            cache->free(cache);
    }
    arena_free(&module->memory);
    free(module);
}

const char *kernel_module_kernel(const kernel_module *module, int index) {
    for (uint32_t i = 0; module && i < module->functions.count; i++)
        if (module->functions.at[i].role == VM_KERNEL && index-- == 0)
            return module->functions.at[i].name;
    return NULL;
}

vm_place vm_find_place(const kernel_module *module, uint32_t line) {
    uint32_t other = line / KERNEL_MAX_LINE;
    if (!other || other > module->other_sources.count)
        return (vm_place){module->source, line};
    return (vm_place){module->other_sources.at[other - 1], line % KERNEL_MAX_LINE};
}

bool vm_is_name(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    if (*c >= '0' && *c <= '9')
        return false;
    while (*c == '_' || *c >= 0x80 || (*c >= '0' && *c <= '9') ||
           ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z'))
        c++;
    return *text && !*c;
}

kernel_status vm_find_hosts(const kernel_module *module, const vm_function *function,
                            bool *reached) {
    uint32_t *pending = malloc(module->functions.count * sizeof *pending), count = 0;
    if (!pending)
        return error_out_of_memory();
    pending[count++] = function->index;
    reached[function->index] = true;
    while (count) {
        /* A collective has the index of its operator, which is all that it calls. */
        const vm_function *caller = &module->functions.at[pending[--count]];
        for (uint32_t i = 0; i < caller->steps.count; i++) {
            const vm_step *step = &caller->steps.at[i];
            if (step->op == KERNEL_OP_CALL && step->callee->features & VM_USES_HOST &&
                !reached[step->callee->index]) {
                reached[step->callee->index] = true;
                pending[count++] = step->callee->index;
            }
        }
    }
    free(pending);
    return KERNEL_OK;
}
