/* The builder's lifetime, its sticky error, and its declarations. */
#include "vm/forms/builder.h"

#include "vm/forms/forms.h"
#include "vm/forms/names.h"
#include "vm/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool builder_fail(kernel_builder *builder, const char *format, ...) {
    if (!builder_is_sound(builder))
        return false;
    kernel_error *error = &builder->error;
    *error = (kernel_error){.status = KERNEL_ERROR_MODULE};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    const kernel_module *module = builder->module;
    const vm_function *body = builder->body.id ? &module->functions.at[builder->body.id - 1] : NULL;
    vm_locate_error(error, module, body, builder->line);
    return false;
}

bool builder_allocated(kernel_builder *builder, bool worked) {
    if (!worked && builder_is_sound(builder)) {
        error_out_of_memory();
        builder->error = *kernel_last_error();
    }
    return worked;
}

const char *builder_copy(kernel_builder *builder, const char *string, const char *what) {
    if (!string) {
        builder_fail(builder, "%s is NULL", what);
        return NULL;
    }
    const char *copy = arena_string(&builder->module->memory, string, strlen(string));
    builder_allocated(builder, copy);
    return copy;
}

vm_function *builder_function(kernel_builder *builder, kernel_function function) {
    if (builder_is_sound(builder) && function.id - 1 < builder->module->functions.count)
        return &builder->module->functions.at[function.id - 1];
    builder_fail(builder, "the function is not one that this builder declared");
    return NULL;
}

/* ---- Declarations ---- */

void kernel_builder_line(kernel_builder *builder, int line) {
    if (line < 0)
        builder_fail(builder, "the line %d is negative; lines count from 1", line);
    else if (builder && builder->module->other_sources.count && line >= KERNEL_MAX_LINE)
        builder_fail(builder, "with several sources, the line %d must be below %d", line,
                     KERNEL_MAX_LINE);
    else if (builder)
        builder->line = line ? builder->source * KERNEL_MAX_LINE + (uint32_t)line : 0;
}

void kernel_builder_source(kernel_builder *builder, const char *source) {
    if (!source)
        builder_fail(builder, "the source is NULL");
    if (!source || !builder_is_sound(builder))
        return;
    kernel_module *module = builder->module;
    builder->line = builder->source = 0;
    if (strcmp(source, module->source) == 0)
        return;
    while (builder->source++ < module->other_sources.count)
        if (strcmp(source, module->other_sources.at[builder->source - 1]) == 0)
            return;
    if (builder->source > VM_MAX_OTHER_SOURCES)
        builder_fail(builder, "a module has at most %d further sources", VM_MAX_OTHER_SOURCES);
    const char *copy = builder_copy(builder, source, "the source");
    builder_allocated(builder, copy && VECTOR_PUSH(&module->memory, &module->other_sources, copy));
}

void kernel_builder_origin(kernel_builder *builder, int origin) {
    if (origin != 0 && origin != 1)
        builder_fail(builder, "indices count from 0 or from 1, not from %d", origin);
    else if (builder)
        builder->module->origin = origin;
}

static kernel_function declare(kernel_builder *builder, vm_role role, const char *name,
                               bool fast_math) {
    if (!builder_is_sound(builder))
        return (kernel_function){0};
    kernel_module *module = builder->module;
    vm_function function = {.name = builder_copy(builder, name, "a function's name"),
                            .role = role,
                            .fast_math = fast_math,
                            .line = builder->line};
    builder_allocated(builder, VECTOR_PUSH(&module->memory, &module->functions, function));
    return (kernel_function){module->functions.count};
}

kernel_function kernel_declare_kernel(kernel_builder *builder, const char *name, bool fast_math) {
    return declare(builder, VM_KERNEL, name, fast_math);
}

kernel_function kernel_declare_function(kernel_builder *builder, const char *name) {
    return declare(builder, VM_FUNCTION, name, false);
}

kernel_function kernel_declare_host(kernel_builder *builder, const char *name) {
    return declare(builder, VM_HOST, name, false);
}

static vm_type make_type(kernel_builder *builder, kernel_type element, int rank) {
    if (rank < 0 || rank > KERNEL_MAX_RANK)
        builder_fail(builder, "the rank %d is not from 0 to %d", rank, KERNEL_MAX_RANK);
    return (vm_type){kernel_type_name(element) ? element : 0, .rank = (uint8_t)rank};
}

static uint8_t make_space(kernel_builder *builder, kernel_space space) {
    if (!vm_space_name(space))
        builder_fail(builder, "%d is not a kernel_space", (int)space);
    return (uint8_t)space;
}

kernel_variable kernel_add_variable(kernel_builder *builder, kernel_function function,
                                    const char *name, kernel_type type, int rank) {
    vm_function *owner = builder_function(builder, function);
    if (!owner)
        return (kernel_variable){0};
    vm_variable variable = {.name = name ? builder_copy(builder, name, "a name") : NULL,
                            .type = make_type(builder, type, rank)};
    builder_allocated(builder, VECTOR_PUSH(&builder->module->memory, &owner->variables, variable));
    return (kernel_variable){function.id, owner->variables.count};
}

kernel_variable kernel_add_parameter(kernel_builder *builder, kernel_function function,
                                     const char *name, kernel_type type, int rank) {
    vm_function *owner = builder_function(builder, function);
    if (owner && owner->parameter_count++ < owner->variables.count)
        builder_fail(builder, "the parameters of '%s' must come before its variables", owner->name);
    return kernel_add_variable(builder, function, name, type, rank);
}

void kernel_add_result_in(kernel_builder *builder, kernel_function function, kernel_space space,
                          kernel_type type, int rank) {
    vm_function *owner = builder_function(builder, function);
    if (!owner)
        return;
    vm_type result = make_type(builder, type, rank);
    result.space = make_space(builder, space);
    builder_allocated(builder, VECTOR_PUSH(&builder->module->memory, &owner->results, result));
}

void kernel_add_result(kernel_builder *builder, kernel_function function, kernel_type type,
                       int rank) {
    kernel_add_result_in(builder, function, KERNEL_GLOBAL, type, rank);
}

/* ---- Arrays ---- */

/* The variable behind a handle, or NULL with an error recorded. */
static vm_variable *find_variable(kernel_builder *builder, kernel_variable variable) {
    if (builder_is_sound(builder) && variable.function - 1 < builder->module->functions.count) {
        const vm_function *owner = &builder->module->functions.at[variable.function - 1];
        if (variable.id - 1 < owner->variables.count)
            return &owner->variables.at[variable.id - 1];
    }
    builder_fail(builder, "the variable is not one that this builder declared");
    return NULL;
}

void kernel_set_space(kernel_builder *builder, kernel_variable reference, kernel_space space) {
    vm_variable *variable = find_variable(builder, reference);
    if (variable && variable->storage)
        builder_fail(builder, "an array keeps the space that it was declared in");
    else if (variable)
        variable->type.space = make_space(builder, space);
}

static kernel_variable add_storage(kernel_builder *builder, kernel_function kernel,
                                   const char *name, kernel_space space, const kernel_view *array) {
    kernel_variable handle = kernel_add_variable(builder, kernel, name, array->type, array->rank);
    kernel_set_space(builder, handle, space);
    vm_variable *variable = find_variable(builder, handle);
    if (!variable)
        return handle;
    vm_storage *storage = ARENA_NEW(&builder->module->memory, vm_storage, 1);
    if (builder_allocated(builder, storage)) {
        memcpy(storage->extent, array->extent, (size_t)array->rank * sizeof *array->extent);
        storage->elements = array->data;
        variable->storage = storage;
    }
    return handle;
}

kernel_variable kernel_add_array(kernel_builder *builder, kernel_function kernel, const char *name,
                                 kernel_space space, kernel_type type, int rank,
                                 const int64_t *extent) {
    if (space == KERNEL_GLOBAL)
        builder_fail(builder, "an array is local or private; a global one is a parameter, or comes "
                              "from kernel_add_constant");
    if (!extent) {
        builder_fail(builder, "the array's extents are NULL");
        return (kernel_variable){0};
    }
    kernel_view array = kernel_view_nd(type, NULL, rank, extent);
    return add_storage(builder, kernel, name, space, &array);
}

/* A dense copy, or NULL if the view has a shape that the verifier will refuse. */
static void *copy_elements(kernel_builder *builder, const kernel_view *view) {
    vm_type type = make_type(builder, view->type, view->rank);
    if (!builder_is_sound(builder))
        return NULL;
    size_t bytes = vm_array_bytes(type, view->extent), size = kernel_type_size(view->type);
    if (bytes == 0 || bytes > VM_MAX_MODULE_BYTES)
        return NULL;
    if (!view->data || !vm_view_span(view, &(vm_span){0})) {
        builder_fail(builder, "the constant's data is NULL, or its strides overflow");
        return NULL;
    }
    uint8_t *copy = ARENA_NEW(&builder->module->memory, uint8_t, bytes);
    if (!builder_allocated(builder, copy))
        return NULL;
    for (size_t at = 0; at < bytes; at += size) {
        const char *element = view->data;
        int64_t rest = (int64_t)(at / size);
        for (int d = view->rank; d-- > 0; rest /= view->extent[d])
            element += rest % view->extent[d] * view->stride[d];
        memcpy(copy + at, element, size);
        if (view->type == KERNEL_BOOL)
            copy[at] = copy[at] != 0;
    }
    return copy;
}

kernel_variable kernel_add_constant(kernel_builder *builder, kernel_function kernel,
                                    const char *name, kernel_view elements) {
    elements.data = copy_elements(builder, &elements);
    return add_storage(builder, kernel, name, KERNEL_GLOBAL, &elements);
}

/* ---- Tiles ---- */

vm_list builder_list(kernel_builder *builder, vm_list_adder *add, int count,
                     const int64_t *numbers) {
    vm_list list = 0;
    make_type(builder, KERNEL_BOOL, count);
    for (int n = 0; n < count && builder_is_sound(builder); n++) {
        const char *wanted = add(&list, numbers[n]);
        if (wanted)
            builder_fail(builder, "a tile needs %s, not %" PRId64, wanted, numbers[n]);
    }
    return builder_is_sound(builder) ? list : 0;
}

vm_shape builder_shape(kernel_builder *builder, kernel_shape shape) {
    return builder_list(builder, vm_add_extent, shape.rank, shape.extent);
}

void kernel_set_shape(kernel_builder *builder, kernel_variable variable, kernel_shape shape) {
    vm_variable *found = find_variable(builder, variable);
    if (found && found->type.rank)
        builder_fail(builder, "an array cannot be a tile; add the variable with a rank of 0");
    else if (found)
        found->type.shape = builder_shape(builder, shape);
}

void kernel_add_tile_result(kernel_builder *builder, kernel_function function, kernel_type type,
                            kernel_shape shape) {
    kernel_add_result(builder, function, type, 0);
    vm_function *owner = builder_function(builder, function);
    if (owner)
        VECTOR_LAST(&owner->results).shape = builder_shape(builder, shape);
}

/* ---- Lifetime ---- */

kernel_builder *kernel_builder_create(const char *source) {
    kernel_builder *builder = calloc(1, sizeof *builder);
    if (builder)
        builder->module = vm_module_create(source ? source : "module");
    if (builder && builder->module)
        return builder;
    free(builder);
    error_out_of_memory();
    return NULL;
}

void kernel_builder_free(kernel_builder *builder) {
    if (!builder)
        return;
    kernel_module_free(builder->module);
    arena_free(&builder->scratch);
    free(builder);
}

/* Calls the nameless variables _1, _2 and so on, passing over names that are taken. */
static bool name_variables(kernel_builder *builder, vm_function *function) {
    vm_variable *variables = function->variables.at;
    forms_names taken = {0};
    for (uint32_t i = 0; i < function->variables.count; i++)
        if (variables[i].name && *variables[i].name == '_' &&
            !forms_names_set(&builder->scratch, &taken, forms_span_of(variables[i].name), 1))
            return builder_allocated(builder, false);
    for (uint32_t i = 0, number = 0; i < function->variables.count; i++) {
        if (variables[i].name)
            continue;
        char name[16];
        do
            snprintf(name, sizeof name, "_%u", ++number);
        while (forms_names_get(&taken, forms_span_of(name)));
        variables[i].name = builder_copy(builder, name, "a name");
    }
    return builder_is_sound(builder);
}

static void complete(kernel_builder *builder) {
    kernel_module *module = builder->module;
    for (uint32_t i = 0; i < module->functions.count && builder_is_sound(builder); i++) {
        vm_function *function = &module->functions.at[i];
        builder->line = function->line;
        if (builder->body.id == i + 1)
            builder_fail(builder, "the body of '%s' needs kernel_end_body", function->name);
        else if (function->role != VM_HOST && !function->code.count)
            builder_fail(builder, "'%s' is declared, but has no body", function->name);
        else if (name_variables(builder, function))
            builder_allocated(builder, forms_gather_arrays(&builder->scratch, function));
    }
}

/* The verifier sees a body with labels only as regions, which the user never emitted. This gives
 * the cause in the user's terms, or NULL if the verifier's own will do. */
static const char *cause_among_jumps(const vm_rejection *rejection) {
    const vm_instruction *at = rejection->instruction;
    if (!at || !VECTOR_LAST(&rejection->function->code).generated)
        return NULL;
    if (at->generated ? rejection->stacked : rejection->outside)
        return "the stack must be empty at a label or jump; pass values in variables (in a body "
               "with labels, this holds at the edges of regions too)";
    return at->generated ? "a jump_if, break_if or 'if' needs a condition of type bool on the stack"
                         : NULL;
}

static bool verify(kernel_module *module) {
    vm_rejection rejection;
    kernel_status status = vm_verify(module, &rejection);
    if (!rejection.function)
        return status == KERNEL_OK;
    kernel_error *error = error_current();
    const char *cause = cause_among_jumps(&rejection);
    if (cause)
        snprintf(error->message, sizeof error->message, "%s", cause);
    vm_locate_error(error, module, rejection.function, rejection.line);
    return false;
}

kernel_module *kernel_builder_finish(kernel_builder *builder) {
    if (!builder)
        return NULL;
    complete(builder);
    kernel_module *module = NULL;
    if (!builder_is_sound(builder))
        *error_current() = builder->error;
    else if (verify(builder->module))
        module = vm_module_retain(builder->module);
    kernel_builder_free(builder);
    return module;
}
