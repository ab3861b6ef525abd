/* Binds arguments by name, and checks each against its parameter. */
#include "scheduler/instance.h"

#include "scheduler/footprint.h"
#include "scheduler/views.h"
#include "support/error.h"
#include "support/number.h"
#include "vm/arithmetic.h"
#include "vm/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const vm_variable *find_parameter(const kernel_instance *kernel, const char *name) {
    if (instance_check_idle(kernel))
        return NULL;
    const vm_function *entry = kernel->launch.kernel;
    uint32_t count = instance_host_parameters(kernel);
    for (uint32_t i = 0; name && i < count; i++)
        if (strcmp(entry->variables.at[i].name, name) == 0)
            return &entry->variables.at[i];
    char names[512] = "";
    for (uint32_t i = 0; i < count; i++)
        text_append(names, sizeof names, "%s%s", i ? ", " : "", entry->variables.at[i].name);
    error_set(KERNEL_ERROR_ARGUMENT, "kernel '%s' has no parameter '%s'; it has: %s", entry->name,
              name ? name : "", *names ? names : "none");
    return NULL;
}

static size_t number_of(const kernel_instance *kernel, const vm_variable *parameter) {
    return (size_t)(parameter - kernel->launch.kernel->variables.at);
}

/* A refused argument unbinds its parameter, so that no launch runs on the one it was to replace. */
PRINTF_LIKE(3)
static kernel_status refuse(kernel_instance *kernel, const vm_variable *parameter,
                            const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(KERNEL_ERROR_ARGUMENT, format, arguments);
    va_end(arguments);
    kernel->complete = kernel->bound[number_of(kernel, parameter)] = false;
    return error_set(KERNEL_ERROR_ARGUMENT, "parameter '%s' of kernel '%s' is %s, but %s",
                     parameter->name, kernel->launch.kernel->name,
                     vm_name_type(parameter->type).text, error_current()->message);
}

static kernel_status check_view(kernel_instance *kernel, const vm_variable *parameter,
                                const kernel_view *view) {
    if (parameter->type.space == KERNEL_LOCAL)
        return refuse(kernel, parameter,
                      "the argument is a view; give its extents to kernel_bind_local");
    if (view_check(view))
        return refuse(kernel, parameter, "%s", error_current()->message);
    vm_type type = {.element = view->type, .rank = (uint8_t)view->rank};
    if (!vm_same_type(type, parameter->type))
        return refuse(kernel, parameter, "the argument is %s, an array of rank %d",
                      vm_name_type(type).text, view->rank);
    if (view->read_only && parameter->written)
        return refuse(kernel, parameter, "the kernel writes to it and the array is read-only");
    return KERNEL_OK;
}

/* A local or private array gets its address from lay_out. */
static void bind_view(kernel_instance *kernel, const vm_variable *parameter, kernel_view view) {
    uint64_t *words = kernel->launch.words;
    words[parameter->word] = (uintptr_t)view.data;
    for (int d = 0; d < view.rank; d++) {
        words[vm_extent_word(parameter, d)] = (uint64_t)view.extent[d];
        words[vm_stride_word(parameter, d)] = (uint64_t)view.stride[d];
    }
    if (parameter->type.space == KERNEL_GLOBAL)
        kernel->views[number_of(kernel, parameter)] = view;
    kernel->bound[number_of(kernel, parameter)] = true;
    kernel->variant = NULL;
}

static bool is_bound_to(const kernel_instance *kernel, const vm_variable *parameter,
                        const kernel_view *view) {
    size_t number = number_of(kernel, parameter);
    const kernel_view *bound = &kernel->views[number];
    bool same = kernel->bound[number] && bound->rank && bound->rank == view->rank &&
                bound->data == view->data && bound->type == view->type &&
                bound->read_only == view->read_only;
    for (int d = 0; same && d < view->rank; d++)
        same = bound->extent[d] == view->extent[d] && bound->stride[d] == view->stride[d];
    return same;
}

/* A front end binds everything at each launch. What has not changed keeps the chosen variant. */
kernel_status kernel_bind_array(kernel_instance *kernel, const char *name, kernel_view view) {
    const vm_variable *parameter = find_parameter(kernel, name);
    if (parameter && is_bound_to(kernel, parameter, &view))
        return KERNEL_OK;
    if (!parameter || check_view(kernel, parameter, &view))
        return KERNEL_ERROR_ARGUMENT;
    bind_view(kernel, parameter, view);
    return KERNEL_OK;
}

/* Gives each array in a space its offset, and the size of their block. Going from the last keeps
 * the declared arrays where they are, whatever is bound. */
static size_t lay_out(kernel_instance *kernel, kernel_space space) {
    const vm_function *entry = kernel->launch.kernel;
    uint64_t *words = kernel->launch.words;
    size_t bytes = 0;
    for (uint32_t i = entry->parameter_count; i-- > 0;) {
        const vm_variable *array = &entry->variables.at[i];
        if (array->type.space != space)
            continue;
        words[array->word] = bytes;
        bytes += roundup(words[vm_extent_word(array, 0)] * words[vm_stride_word(array, 0)],
                         VM_BLOCK_ALIGNMENT);
    }
    return bytes;
}

void instance_bind_declared(kernel_instance *kernel) {
    const vm_function *entry = kernel->launch.kernel;
    for (uint32_t i = instance_host_parameters(kernel); i < entry->parameter_count; i++) {
        const vm_variable *array = &entry->variables.at[i];
        kernel_view view = kernel_view_nd(array->type.element, (void *)array->storage->elements,
                                          array->type.rank, array->storage->extent);
        view.read_only = true;
        bind_view(kernel, array, view);
    }
    kernel->launch.local_bytes = lay_out(kernel, KERNEL_LOCAL);
    kernel->launch.private_bytes = lay_out(kernel, KERNEL_PRIVATE);
}

static kernel_status check_local(kernel_instance *kernel, const vm_variable *parameter, int rank,
                                 const int64_t *extent) {
    if (parameter->type.space != KERNEL_LOCAL)
        return refuse(kernel, parameter, "kernel_bind_local is for a local array");
    if (rank != parameter->type.rank)
        return refuse(kernel, parameter, "the argument has rank %d", rank);
    if (!extent)
        return refuse(kernel, parameter, "the extents are NULL");
    for (int d = 0; d < rank; d++)
        if (extent[d] < 0 || extent[d] > VM_MAX_LOCAL_BYTES)
            return refuse(kernel, parameter, "its extent %d, %" PRId64 ", is not from 0 to %d", d,
                          extent[d], VM_MAX_LOCAL_BYTES);
    if (vm_array_bytes(parameter->type, extent) > VM_MAX_LOCAL_BYTES)
        return refuse(kernel, parameter, "those extents are past the limit of %d bytes",
                      VM_MAX_LOCAL_BYTES);
    return KERNEL_OK;
}

/* The total is checked at the launch, so that arrays can trade room in any order. */
kernel_status kernel_bind_local(kernel_instance *kernel, const char *name, int rank,
                                const int64_t *extent) {
    const vm_variable *parameter = find_parameter(kernel, name);
    if (!parameter || check_local(kernel, parameter, rank, extent))
        return KERNEL_ERROR_ARGUMENT;
    bind_view(kernel, parameter, kernel_view_nd(parameter->type.element, NULL, rank, extent));
    kernel->launch.local_bytes = lay_out(kernel, KERNEL_LOCAL);
    kernel->complete = false;
    return KERNEL_OK;
}

static kernel_status bind_bits(kernel_instance *kernel, const vm_variable *parameter,
                               uint64_t bits) {
    if (parameter->type.rank)
        return refuse(kernel, parameter, "the argument is a scalar, not an array");
    kernel->launch.words[parameter->word] = bits;
    kernel->bound[number_of(kernel, parameter)] = true;
    return KERNEL_OK;
}

/* Rounds a scalar to a float parameter as `convert` would, whatever the host's rounding mode. */
static uint64_t round_to(kernel_type type, kernel_type from, uint64_t bits) {
    vm_float_mode mode = vm_float_enter();
    bits = from == type ? bits : vm_compute(KERNEL_OP_CONVERT, from, type, false, &bits);
    vm_float_restore(mode);
    return bits;
}

static kernel_status bind_integer(kernel_instance *kernel, const char *name, kernel_type from,
                                  uint64_t value) {
    const vm_variable *parameter = find_parameter(kernel, name);
    if (!parameter)
        return KERNEL_ERROR_ARGUMENT;
    kernel_type type = parameter->type.element;
    if (parameter->type.rank)
        return bind_bits(kernel, parameter, value);
    if (vm_is_float(type))
        return bind_bits(kernel, parameter, round_to(type, from, value));
    bool top_bit = value >> 63, negative = top_bit && vm_is_signed(from);
    if ((uint64_t)vm_extend(type, vm_wrap(type, value)) != value ||
        (top_bit && negative != vm_is_signed(type)))
        return refuse(kernel, parameter, "%s%" PRIu64 " is out of its range", negative ? "-" : "",
                      negative ? 0 - value : value);
    return bind_bits(kernel, parameter, vm_wrap(type, value));
}

kernel_status kernel_bind_int(kernel_instance *kernel, const char *name, int64_t value) {
    return bind_integer(kernel, name, KERNEL_I64, (uint64_t)value);
}

kernel_status kernel_bind_uint(kernel_instance *kernel, const char *name, uint64_t value) {
    return bind_integer(kernel, name, KERNEL_U64, value);
}

kernel_status kernel_bind_float(kernel_instance *kernel, const char *name, double value) {
    const vm_variable *parameter = find_parameter(kernel, name);
    if (!parameter)
        return KERNEL_ERROR_ARGUMENT;
    uint64_t bits = vm_float_bits(KERNEL_F64, value);
    if (parameter->type.rank)
        return bind_bits(kernel, parameter, bits);
    if (!vm_is_float(parameter->type.element))
        return refuse(kernel, parameter, "the argument is a float; bind an integer");
    bits = round_to(parameter->type.element, KERNEL_F64, bits);
    if (isfinite(value) && isinf(vm_float_value(parameter->type.element, bits)))
        return refuse(kernel, parameter, "%s is out of its range",
                      number_format_float(KERNEL_F64, vm_float_bits(KERNEL_F64, value)).text);
    return bind_bits(kernel, parameter, bits);
}

kernel_status kernel_bind_function(kernel_instance *kernel, const char *name,
                                   kernel_host_function function, kernel_affinity affinity) {
    if (instance_check_idle(kernel))
        return KERNEL_ERROR_ARGUMENT;
    const kernel_module *module = kernel->module;
    for (uint32_t i = 0; name && i < module->functions.count; i++) {
        const vm_function *host = &module->functions.at[i];
        if (host->role != VM_HOST || strcmp(host->name, name) != 0)
            continue;
        if (!function)
            return error_set(KERNEL_ERROR_ARGUMENT, "the function for '%s' is NULL", name);
        if (!kernel->hosts_needed || !kernel->hosts_needed[i])
            return KERNEL_OK;
        free(kernel->launch.hosts[i]);
        kernel->launch.hosts[i] = vm_host_create(host, function);
        kernel->hosts_pinned[i] = affinity != KERNEL_ANY_THREAD;
        kernel->complete = false;
        return kernel->launch.hosts[i] ? KERNEL_OK : error_current()->status;
    }
    return error_set(KERNEL_ERROR_ARGUMENT, "%s declares no host function '%s'", module->source,
                     name ? name : "");
}

kernel_status instance_check_complete(kernel_instance *kernel) {
    if (kernel->complete)
        return KERNEL_OK;
    const vm_function *entry = kernel->launch.kernel;
    for (uint32_t i = 0; i < entry->parameter_count; i++)
        if (!kernel->bound[i])
            return refuse(kernel, &entry->variables.at[i], "it is not bound to an argument");
    if (kernel->launch.local_bytes > VM_MAX_LOCAL_BYTES)
        return error_set(KERNEL_ERROR_ARGUMENT,
                         "the local arrays of kernel '%s' take %zu bytes; the limit is %d",
                         entry->name, kernel->launch.local_bytes, VM_MAX_LOCAL_BYTES);
    kernel->pinned = false;
    for (uint32_t i = 0; kernel->hosts_needed && i < kernel->module->functions.count; i++) {
        const vm_function *host = &kernel->module->functions.at[i];
        if (host->role == VM_HOST && kernel->hosts_needed[i] && !kernel->launch.hosts[i])
            return error_set(KERNEL_ERROR_ARGUMENT,
                             "kernel '%s' calls host function '%s', which is not bound; use "
                             "kernel_bind_function",
                             entry->name, host->name);
        kernel->pinned |= kernel->hosts_pinned[i];
    }
    kernel->complete = true;
    return KERNEL_OK;
}

static bool may_meet(const kernel_view *a, const kernel_view *b) {
    footprint one = footprint_of(a), other = footprint_of(b);
    return footprints_may_meet(&one, &other);
}

bool instance_is_disjoint(const kernel_instance *kernel) {
    const vm_function *entry = kernel->launch.kernel;
    const vm_variable *parameters = entry->variables.at;
    vm_span spans[VM_MAX_PARAMETERS];
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        spans[i] = (vm_span){0};
        if (parameters[i].type.space == KERNEL_GLOBAL &&
            (parameters[i].read || parameters[i].written))
            vm_view_span(&kernel->views[i], &spans[i]);
        if (parameters[i].written && spans[i].end && footprint_of(&kernel->views[i]).repeats)
            return false;
        for (uint32_t k = 0; k < i; k++)
            if ((parameters[i].written || parameters[k].written) &&
                vm_spans_overlap(spans[i], spans[k]) &&
                may_meet(&kernel->views[i], &kernel->views[k]))
                return false;
    }
    return true;
}
