/* The module's declarations. Only the kernel has the launch's arguments and its own arrays, so each
 * function takes, after its own parameters, the ambients that it or its callees need. */
#include "frontends/typing/emit.h"

#include "frontends/typing/object.h"

typedef VECTOR(const char *) name_list;

static bool is_taken(const name_list *taken, const char *name) {
    for (uint32_t i = 0; i < taken->count; i++)
        if (strcmp(taken->at[i], name) == 0)
            return true;
    return false;
}

/* A name of the bytecode that is as near to the user's as can be: "cfg.dt" becomes "cfg_dt". */
static const char *new_name(typer *t, name_list *taken, const char *path) {
    char stem[100];
    size_t length = 0;
    for (const unsigned char *c = (const unsigned char *)path; *c; c++) {
        if (length + 1 == sizeof stem || (length + 5 > sizeof stem && *c >= 0xc0))
            break;
        bool letter = *c == '_' || *c >= 0x80 || ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z');
        if (letter || (length && *c >= '0' && *c <= '9'))
            stem[length++] = (char)*c;
        else if (length && c[1] && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    stem[length] = '\0';
    const char *name = typer_copy(t, length ? stem : "unnamed");
    for (uint32_t n = taken->count; !t->memory.failed && is_taken(taken, name); n++)
        name = typer_format(t, "%s_%u", stem, n);
    (void)VECTOR_PUSH(&t->memory, taken, name);
    return name;
}

static void gather_needs(emitter *e) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = e->instances.count; i-- > 0;) {
            instance *in = e->instances.at[i];
            for (uint32_t c = 0; c < in->callees.count; c++) {
                for (size_t w = 0; w < COUNT_OF(in->ambients); w++) {
                    changed |= (in->callees.at[c]->ambients[w] & ~in->ambients[w]) != 0;
                    in->ambients[w] |= in->callees.at[c]->ambients[w];
                }
            }
        }
    }
}

static void locate(const emitter *e, const instance *in) {
    const kernel_heading *heading = &in->routine->heading;
    kernel_builder_source(e->builder, heading->file);
    kernel_builder_line(e->builder,
                        heading->line > 0 && heading->line < KERNEL_MAX_LINE ? heading->line : 0);
}

static void declare_functions(emitter *e) {
    name_list taken = {0};
    kernel_builder *b = e->builder;
    for (uint32_t i = 0; i < e->instances.count; i++) {
        instance *in = e->instances.at[i];
        const char *name = new_name(e->t, &taken, in->routine->heading.name);
        locate(e, in);
        in->function = i ? kernel_declare_function(b, name)
                         : kernel_declare_kernel(b, name, e->t->request->fast_math);
    }
    for (uint32_t i = 0; i < e->hosts.count; i++) {
        ambient *host = e->hosts.at[i];
        const kernel_description *d = host->object->description;
        host->input.name = new_name(e->t, &taken, host->input.path);
        kernel_function function = kernel_declare_host(b, host->input.name);
        for (int p = 0; p < d->length; p++)
            kernel_add_parameter(b, function, NULL, d->parameters[p], 0);
        if (d->type)
            kernel_add_result(b, function, d->type, 0);
        (void)VECTOR_PUSH(&e->t->memory, &e->host_functions, function);
    }
}

kernel_shape emit_shape(vm_type type) {
    kernel_shape shape = {.rank = vm_list_length(type.shape)};
    for (int d = 0; d < shape.rank; d++)
        shape.extent[d] = vm_shape_extent(type.shape, d);
    return shape;
}

void emit_type_of(const emitter *e, const term *x) {
    if (x->type.rank)
        kernel_set_space(e->builder, x->variable, x->type.space);
    else
        kernel_set_shape(e->builder, x->variable, emit_shape(x->type));
}

static void add_parameter(const emitter *e, const instance *in, term *x, const char *name) {
    x->variable = kernel_add_parameter(e->builder, in->function, name, term_type(x), x->type.rank);
    emit_type_of(e, x);
}

static void declare_kernel(emitter *e, const instance *kernel) {
    name_list taken = {0};
    for (uint32_t n = 0; n < e->ambients.count; n++) {
        term *x = e->ambients.at[n];
        kernel_input *input = &x->ambient->input;
        input->name =
            new_name(e->t, &taken,
                     input->imaginary ? typer_format(e->t, "%s.imag", input->path) : input->path);
        if (x->ambient->object)
            add_parameter(e, kernel, x, input->name);
    }
    for (uint32_t n = 0; n < e->ambients.count; n++) {
        term *x = e->ambients.at[n];
        const kernel_input *input = &x->ambient->input;
        if (!x->ambient->object)
            x->variable = kernel_add_array(e->builder, kernel->function, input->name, x->type.space,
                                           term_type(x), x->type.rank, input->extent);
    }
}

static void declare_helper(emitter *e, const instance *in) {
    term_list parameters = {0}, results = {0};
    merge_list(e->t, in->owner, in->arguments, &parameters);
    for (uint32_t i = 0; i < parameters.count; i++)
        add_parameter(e, in, parameters.at[i], NULL);
    for (uint32_t n = 1; n <= e->ambients.count; n++)
        if (emit_needs(in, n))
            add_parameter(e, in, e->ambients.at[n - 1], e->ambients.at[n - 1]->ambient->input.name);
    if (in->result)
        merge_list(e->t, in->result_owner, in->result, &results);
    for (uint32_t i = 0; i < results.count; i++) {
        vm_type type = results.at[i]->type;
        if (type.rank)
            kernel_add_result_in(e->builder, in->function, type.space, type.element, type.rank);
        else
            kernel_add_tile_result(e->builder, in->function, type.element, emit_shape(type));
    }
}

/* The diagnostic has a place of its own, so the one that the message starts with is left off. */
static void pass_on_refusal(typer *t, const kernel_error *error) {
    const char *place = typer_format(t, "%s:%d: ", error->file, error->line);
    size_t length = strncmp(error->message, place, strlen(place)) == 0 ? strlen(place) : 0;
    typer_fail(t, "%s\nthis is a rule of the bytecode; try splitting the kernel",
               error->message + length);
}

kernel_module *emit_module(emitter *e, instance *kernel) {
    typer *t = e->t;
    (void)VECTOR_PUSH(&t->memory, &e->instances, kernel);
    for (uint32_t i = 0; i < e->instances.count; i++)
        emit_plan(e, e->instances.at[i]);
    if (typer_failed(t))
        return NULL;
    gather_needs(e);
    e->builder = kernel_builder_create(kernel->routine->heading.file);
    t->memory.failed |= !e->builder;
    kernel_builder_origin(e->builder, t->rules->origin);
    declare_functions(e);
    for (uint32_t i = 0; i < e->instances.count && !typer_failed(t); i++) {
        locate(e, e->instances.at[i]);
        (i ? declare_helper : declare_kernel)(e, e->instances.at[i]);
        emit_body(e, e->instances.at[i]);
    }
    if (typer_failed(t)) {
        kernel_builder_free(e->builder);
        return NULL;
    }
    kernel_module *module = kernel_builder_finish(e->builder);
    t->memory.failed |= !module && kernel_last_error()->status == KERNEL_ERROR_MEMORY;
    if (!module)
        pass_on_refusal(t, kernel_last_error());
    return module;
}
