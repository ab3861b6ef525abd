/* Verifies a module: first every declaration, then every body, then what follows from the calls. */
#include "vm/launch.h"
#include "vm/verifier/verifier.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool verify_fail(verifier *v, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(KERNEL_ERROR_MODULE, format, arguments);
    va_end(arguments);
    kernel_error *error = error_current();
    snprintf(error->kernel, sizeof error->kernel, "%s", v->function->name);
    return false;
}

bool verify_out_of_memory(void) {
    error_out_of_memory();
    return false;
}

static bool check_count(verifier *v, uint32_t count, uint32_t limit, const char *what) {
    return count <= limit ||
           verify_fail(v, "'%s' has %u %s; the limit is %u", v->function->name, count, what, limit);
}

static bool check_name(verifier *v, const char *name) {
    if (strlen(name) > VM_MAX_NAME)
        return verify_fail(v, "a name is %zu bytes long; the limit is %d", strlen(name),
                           VM_MAX_NAME);
    return vm_is_name(name) ||
           verify_fail(v, "'%s' is not a name: use letters, '_', and digits after the first", name);
}

static bool check_type(verifier *v, vm_type type) {
    if (!kernel_type_name(type.element) || !vm_space_name(type.space))
        return verify_fail(v, "'%s' declares a type that does not exist", v->function->name);
    if (!type.rank && type.space != KERNEL_GLOBAL)
        return verify_fail(v, "only an array can be %s, and %s is a scalar",
                           vm_space_name(type.space), kernel_type_name(type.element));
    if (type.rank > KERNEL_MAX_RANK)
        return verify_fail(v, "an array has rank %d; the limit is %d", type.rank, KERNEL_MAX_RANK);
    if (!type.rank && !vm_is_scalar(type.element))
        return verify_fail(v, "%s is for array elements only; use f32 for the value",
                           kernel_type_name(type.element));
    if (type.shape && !verify_shape(v, type.shape))
        return false;
    if (type.shape)
        verify_uses_tiles(v);
    if ((type.rank || type.shape) && v->function->role == VM_HOST)
        return verify_fail(v, "host function '%s' may take and give scalars only",
                           v->function->name);
    return true;
}

/* Orders pointers to structs whose first member is a name; namesakes stay in declared order. */
static int compare_names(const void *left, const void *right) {
    const char *const *a = *(const char *const *const *)left;
    const char *const *b = *(const char *const *const *)right;
    int order = strcmp(*a, *b);
    return order ? order : (a > b) - (a < b);
}

/* The later of two such structs with one name, or NULL. */
static void *find_namesake(verifier *v, void *items, uint32_t count, size_t size) {
    const char ***sorted = ARENA_NEW(&v->scratch, const char **, count);
    if (!sorted)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (const char **)((char *)items + i * size);
    qsort((void *)sorted, count, sizeof *sorted, compare_names);
    for (uint32_t i = 1; i < count; i++)
        if (strcmp(*sorted[i - 1], *sorted[i]) == 0)
            return (void *)sorted[i];
    return NULL;
}

static bool check_variables(verifier *v, vm_function *f) {
    f->word_count = VM_WORD_PARAMETERS;
    for (uint32_t i = 0; i < f->variables.count; i++) {
        vm_variable *variable = &f->variables.at[i];
        if (!check_name(v, variable->name) || !check_type(v, variable->type))
            return false;
        variable->slot = f->frame_slots;
        f->frame_slots += vm_slot_count(variable->type);
        if (i < f->parameter_count) {
            if (f->role == VM_KERNEL && variable->type.shape)
                return verify_fail(v,
                                   "parameter '%s' of kernel '%s' cannot be a tile; take an array, "
                                   "and use 'tile_load'",
                                   variable->name, f->name);
            f->parameter_slots = f->frame_slots;
            variable->word = f->word_count;
            f->word_count = vm_stride_word(variable, variable->type.rank);
        }
    }
    const vm_variable *twin = find_namesake(v, f->variables.at, f->variables.count, sizeof *twin);
    return !twin || verify_fail(v, "'%s' is declared twice in '%s'", twin->name, f->name);
}

static bool check_role(verifier *v, const vm_function *f) {
    if (f->role != VM_FUNCTION && f->role != VM_KERNEL && f->role != VM_HOST)
        return verify_fail(v, "'%s' is neither a kernel, a function nor a host function", f->name);
    if (f->role == VM_KERNEL && f->results.count)
        return verify_fail(v, "kernel '%s' cannot have results; store into an array", f->name);
    if (f->role != VM_KERNEL && f->fast_math)
        return verify_fail(v, "fastmath belongs on the kernel that calls '%s'", f->name);
    if (f->role == VM_HOST && f->results.count > 1)
        return verify_fail(v, "host function '%s' can have one result at most", f->name);
    if (f->role == VM_HOST && (f->code.count || f->variables.count > f->parameter_count))
        return verify_fail(v, "host function '%s' cannot have code or variables", f->name);
    return true;
}

static bool declares_arrays(const vm_function *f) {
    return f->parameter_count && f->variables.at[f->parameter_count - 1].storage;
}

static bool check_declaration(verifier *v, vm_function *f) {
    if (f->parameter_count > f->variables.count)
        return verify_fail(v, "'%s' has more parameters than it declares", f->name);
    if (f->index >= VM_MAX_FUNCTIONS)
        return verify_fail(v, "the module has %u functions; the limit is %d",
                           v->module->functions.count, VM_MAX_FUNCTIONS);
    if (!check_name(v, f->name) || !check_role(v, f) ||
        !check_count(v, f->parameter_count, VM_MAX_PARAMETERS,
                     declares_arrays(f) ? "parameters and declared arrays" : "parameters") ||
        !check_count(v, f->results.count, VM_MAX_RESULTS, "results") ||
        !check_count(v, f->variables.count, VM_MAX_VARIABLES, "variables"))
        return false;
    for (uint32_t i = 0; i < f->results.count; i++) {
        if (!check_type(v, f->results.at[i]))
            return false;
        f->result_slots += vm_slot_count(f->results.at[i]);
    }
    return check_variables(v, f) && verify_storage(v);
}

static bool check_declarations(verifier *v) {
    kernel_module *module = v->module;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        v->function = &module->functions.at[i];
        v->function->index = i;
        if (!check_declaration(v, v->function))
            return false;
        v->first_origin[i] = graph_add_nodes(&v->origins, v->function->variables.count);
    }
    v->function =
        find_namesake(v, module->functions.at, module->functions.count, sizeof(vm_function));
    return !v->function || verify_fail(v, "'%s' is declared twice", v->function->name);
}

static bool check_bodies(verifier *v) {
    for (uint32_t i = 0; i < v->module->functions.count; i++) {
        v->function = &v->module->functions.at[i];
        if (v->function->role == VM_HOST)
            graph_mark(&v->calls, i, VM_USES_HOST);
        else if (!verify_code(v))
            return false;
    }
    return true;
}

static vm_rejection describe_rejection(const verifier *v) {
    return (vm_rejection){.function = v->function,
                          .instruction = v->at,
                          .line = v->at ? v->at->line : v->function->line,
                          .offset = v->at ? v->at->offset : v->function->offset,
                          .stacked = v->stack.count,
                          .outside = v->regions.count ? VECTOR_LAST(&v->regions).floor : 0};
}

kernel_status vm_verify(kernel_module *module, vm_rejection *rejection) {
    verifier v = {.module = module, .origins.memory = &v.scratch, .calls.memory = &v.scratch};
    v.first_origin = ARENA_NEW(&v.scratch, uint32_t, module->functions.count);
    v.collectives = arena_array(&v.scratch, module->functions.count, sizeof *v.collectives);
    graph_add_nodes(&v.calls, module->functions.count);
    bool valid = v.scratch.failed
                     ? verify_out_of_memory()
                     : check_declarations(&v) && check_bodies(&v) && verify_summarise(&v);
    kernel_status status = valid ? KERNEL_OK : error_current()->status;
    bool rejected = status == KERNEL_ERROR_MODULE && v.function;
    *rejection = rejected ? describe_rejection(&v) : (vm_rejection){0};
    arena_free(&v.scratch);
    return status;
}

void vm_locate_error(kernel_error *error, const kernel_module *module, const vm_function *function,
                     uint32_t line) {
    char message[sizeof error->message] = "";
    vm_place place = vm_find_place(module, line);
    text_append(message, sizeof message, "%.200s:", place.file);
    if (line)
        text_append(message, sizeof message, "%u:", place.line);
    else if (function)
        text_append(message, sizeof message, " in '%.*s':", VM_MAX_NAME, function->name);
    text_append(message, sizeof message, " %s", error->message);
    memcpy(error->message, message, sizeof message);
    error->line = (int)place.line;
    *error->file = '\0';
    text_append(error->file, sizeof error->file, "%s", place.file);
}
