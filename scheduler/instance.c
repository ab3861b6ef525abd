/* Creates kernels, and keeps their settings. */
#include "scheduler/instance.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

static vm_function *find_kernel(kernel_module *module, const char *name) {
    vm_function *found = NULL;
    int count = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        vm_function *f = &module->functions.at[i];
        if (f->role == VM_KERNEL && (!name || strcmp(f->name, name) == 0))
            found = f, count++;
    }
    if (count == 1)
        return found;
    char names[512] = "";
    for (int i = 0; i < 16 && kernel_module_kernel(module, i); i++)
        text_append(names, sizeof names, "%s%s", i ? ", " : "", kernel_module_kernel(module, i));
    if (!*names)
        error_set(KERNEL_ERROR_ARGUMENT, "%s has no kernel", module->source);
    else if (name)
        error_set(KERNEL_ERROR_ARGUMENT, "%s has no kernel '%s'; it has: %s", module->source, name,
                  names);
    else
        error_set(KERNEL_ERROR_ARGUMENT, "%s has several kernels; name one of: %s", module->source,
                  names);
    return NULL;
}

static bool allocate_bindings(kernel_instance *kernel, vm_function *entry) {
    arena *memory = &kernel->memory;
    kernel->launch.words = ARENA_NEW(memory, uint64_t, entry->word_count);
    kernel->views = ARENA_NEW(memory, kernel_view, entry->parameter_count);
    kernel->bound = ARENA_NEW(memory, bool, entry->parameter_count);
    if (entry->features & VM_USES_HOST) {
        uint32_t count = kernel->module->functions.count;
        kernel->launch.hosts = ARENA_NEW(memory, vm_host *, count);
        kernel->hosts_needed = ARENA_NEW(memory, bool, count);
        kernel->hosts_pinned = ARENA_NEW(memory, bool, count);
        if (memory->failed || vm_find_hosts(kernel->module, entry, kernel->hosts_needed))
            return false;
    }
    kernel->cache = cache_of_kernel(kernel->module, entry);
    return kernel->cache && !memory->failed;
}

kernel_instance *kernel_create(kernel_module *module, const char *name) {
    if (!module && !error_current()->status)
        error_set(KERNEL_ERROR_ARGUMENT, "the module is NULL");
    vm_function *entry = module ? find_kernel(module, name) : NULL;
    if (!entry)
        return NULL;
    kernel_instance *kernel = calloc(1, sizeof *kernel);
    if (kernel) {
        kernel->launch.module = kernel->module = vm_module_retain(module);
        kernel->launch.kernel = entry;
        if (allocate_bindings(kernel, entry)) {
            instance_bind_declared(kernel);
            return kernel;
        }
    }
    kernel_free(kernel);
    error_out_of_memory();
    return NULL;
}

static void *duplicate(arena *memory, const void *data, size_t count, size_t size) {
    void *copy = arena_array(memory, count, size);
    return copy ? memcpy(copy, data, count * size) : NULL;
}

static bool clone_hosts(kernel_instance *clone, const kernel_instance *kernel) {
    arena *memory = &clone->memory;
    uint32_t count = kernel->module->functions.count;
    clone->launch.hosts = ARENA_NEW(memory, vm_host *, count);
    clone->hosts_needed = duplicate(memory, kernel->hosts_needed, count, sizeof(bool));
    clone->hosts_pinned = duplicate(memory, kernel->hosts_pinned, count, sizeof(bool));
    if (memory->failed) {
        error_out_of_memory();
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!kernel->launch.hosts[i])
            continue;
        clone->launch.hosts[i] = vm_host_create(&kernel->module->functions.at[i],
                                                vm_host_function(kernel->launch.hosts[i]));
        if (!clone->launch.hosts[i])
            return false;
    }
    return true;
}

/* A stream makes one for every launch, so its arena starts in its own allocation. */
kernel_instance *instance_clone(const kernel_instance *kernel) {
    const vm_function *entry = kernel->launch.kernel;
    size_t words = entry->word_count, parameters = entry->parameter_count;
    size_t room = words * sizeof(uint64_t) + parameters * (sizeof(kernel_view) + sizeof(bool)) +
                  3 * sizeof(max_align_t);
    struct {
        kernel_instance kernel;
        max_align_t room[];
    } *whole = malloc(sizeof *whole + room);
    if (!whole) {
        error_out_of_memory();
        return NULL;
    }
    kernel_instance *clone = memcpy(&whole->kernel, kernel, sizeof *kernel);
    vm_module_retain(clone->module);
    arena *memory = &clone->memory;
    *memory = (arena){.next = (char *)whole->room, .left = room};
    clone->launch.words = duplicate(memory, kernel->launch.words, words, sizeof(uint64_t));
    clone->views = duplicate(memory, kernel->views, parameters, sizeof(kernel_view));
    clone->bound = duplicate(memory, kernel->bound, parameters, sizeof(bool));
    if (!kernel->launch.hosts || clone_hosts(clone, kernel))
        return clone;
    kernel_free(clone);
    return NULL;
}

void kernel_free(kernel_instance *kernel) {
    if (!kernel)
        return;
    for (uint32_t i = 0; kernel->launch.hosts && i < kernel->module->functions.count; i++)
        free(kernel->launch.hosts[i]);
    kernel_module_free(kernel->module);
    arena_free(&kernel->memory);
    free(kernel);
}

kernel_status instance_check_idle(const kernel_instance *kernel) {
    if (!kernel)
        return error_set(KERNEL_ERROR_ARGUMENT, "the kernel is NULL");
    if (kernel->running)
        return error_set(KERNEL_ERROR_ARGUMENT,
                         "kernel '%s' is in the middle of a launch; create another from its module",
                         kernel->launch.kernel->name);
    return KERNEL_OK;
}

uint32_t instance_host_parameters(const kernel_instance *kernel) {
    const vm_function *entry = kernel->launch.kernel;
    uint32_t count = entry->parameter_count;
    while (count && entry->variables.at[count - 1].storage)
        count--;
    return count;
}

bool kernel_get_parameter(const kernel_instance *kernel, int index, kernel_parameter *parameter) {
    if (!kernel || index < 0 || (uint32_t)index >= instance_host_parameters(kernel))
        return false;
    const vm_variable *v = &kernel->launch.kernel->variables.at[index];
    *parameter = (kernel_parameter){.name = v->name,
                                    .type = v->type.element,
                                    .rank = v->type.rank,
                                    .read = v->read,
                                    .written = v->written,
                                    .local = v->type.space == KERNEL_LOCAL};
    return true;
}

kernel_status kernel_set_unit(kernel_instance *kernel, const char *units) {
    kernel_status status = instance_check_idle(kernel);
    return status ? status : unit_parse_order(units, &kernel->order);
}

void kernel_set_poll(kernel_instance *kernel, kernel_poll_callback poll, void *user) {
    if (instance_check_idle(kernel))
        return;
    kernel->launch.poll = poll;
    kernel->launch.poll_user = user;
}

void kernel_set_print(kernel_instance *kernel, kernel_print_callback print, void *user) {
    if (instance_check_idle(kernel))
        return;
    kernel->launch.print = print;
    kernel->launch.print_user = user;
}

void kernel_cancel(kernel_instance *kernel) {
    if (kernel)
        vm_cancel(&kernel->launch);
}

const kernel_report *kernel_get_report(kernel_instance *kernel) {
    static const kernel_report nothing;
    return kernel ? &kernel->report : &nothing;
}
