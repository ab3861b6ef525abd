/* The whole pipeline: infer, again with more pinned if that may help, and emit. */
#include "frontends/typing/object.h"
#include "frontends/typing/program.h"
#include "vm/cpu.h"

#include <stdio.h>

/* Each argument is called what its parameter is. */
static object **name_arguments(typer *t, const object *function) {
    const kernel_request *request = t->request;
    const kernel_routine *routine = function->routine;
    object **arguments = ARENA_NEW(&t->memory, object *, request->argument_count);
    int position = function->description->bound;
    for (int i = 0; arguments && i < request->argument_count; i++) {
        const char *name = request->names ? typer_copy(t, request->names[i]) : NULL;
        if (!name && position < routine->heading.parameter_count)
            name = routine_name_of(routine, position++, 0);
        arguments[i] = object_create(t, request->arguments[i],
                                     name ? name : typer_format(t, "argument%d", i + 1));
    }
    return arguments;
}

/* Gives NULL if the arguments do not fit. Arguments are read before the kernel's first statement,
 * so the conversions that reading them takes go to a piece that comes before its own. */
static instance *attempt(typer *t, object *function, object *const *arguments) {
    t->attempt++;
    t->wanted = t->branched = t->given_floats = 0;
    t->instances.count = t->fresh_arrays = t->weak_arrays = 0;
    t->piece = ARENA_NEW(&t->memory, piece, 1);
    piece *prologue = t->piece;
    int count = t->request->argument_count;
    const value **values = ARENA_NEW(&t->memory, const value *, count);
    for (int i = 0; i < count && !typer_failed(t); i++)
        values[i] = object_value(t, arguments[i]);
    if (typer_failed(t))
        return NULL;
    value pack = {.kind = VALUE_PACK, .count = count, .items = values, .names = t->request->names};
    instance *kernel = call_kernel(t, object_value(t, function), value_make(t, pack));
    if (kernel && kernel->pieces.count && VECTOR_PUSH(&t->memory, &kernel->pieces, NULL)) {
        piece **pieces = kernel->pieces.at;
        memmove((void *)(pieces + 1), (void *)pieces, (kernel->pieces.count - 1) * sizeof *pieces);
        pieces[0] = prologue;
    }
    return kernel;
}

/* A saved module takes the arguments that its function does, whether or not it uses them. */
static void keep_argument(emitter *e, const object *argument) {
    const value *v = argument->value;
    if (argument->description->kind == KERNEL_KIND_NUMBER && argument->term)
        emit_keep(e, argument->term);
    if (v->kind == VALUE_ARRAY)
        emit_keep(e, v->term);
    for (int i = 0; (v->kind == VALUE_COMPLEX || v->kind == VALUE_COMPLEX_ARRAY) && i < 2; i++)
        if (v->items[i]->term->form == TERM_AMBIENT)
            emit_keep(e, v->items[i]->term);
}

/* `misfit` says whether a failure is the arguments' fault. */
static kernel_program *compile(typer *t, bool *misfit) {
    object *function = object_create(t, t->request->function, "the kernel");
    const value *v = object_value(t, function);
    if (!object_of(v, KERNEL_KIND_FUNCTION))
        typer_fail(t, "a kernel is made from a function, not from %s", value_name(t, v));
    object **arguments =
        !typer_failed(t) && routine_of(t, function) ? name_arguments(t, function) : NULL;
    if (typer_failed(t) || !arguments)
        return NULL;
    instance *kernel;
    do
        kernel = attempt(t, function, arguments);
    while (kernel && kernel->problem && !typer_exhausted(t) && pin_more(t));
    *misfit = !kernel;
    if (!kernel || kernel->problem || t->memory.failed) {
        t->problem = kernel ? kernel->problem : t->problem;
        return NULL;
    }
    emitter e = {.t = t};
    t->instance = kernel;
    t->span = (kernel_span){.line = kernel->routine->heading.line};
    for (int i = 0; i < t->request->argument_count; i++)
        keep_argument(&e, arguments[i]);
    kernel_module *module = emit_module(&e, kernel);
    return module ? program_create(&e, module) : NULL;
}

/* With too many calls to show, the kernel's own stays and those just within it go. */
static void list_frames(const problem *outermost, kernel_diagnostic *diagnostic) {
    int depth = 0;
    for (const problem *p = outermost; p && p->routine; p = p->inner)
        depth++;
    diagnostic->frame_count = depth < KERNEL_MAX_FRAMES ? depth : KERNEL_MAX_FRAMES;
    for (const problem *p = outermost; depth-- > 0; p = p->inner) {
        if (p != outermost && depth >= diagnostic->frame_count - 1)
            continue;
        kernel_frame *shown =
            &diagnostic->frames[p == outermost ? diagnostic->frame_count - 1 : depth];
        snprintf(shown->file, sizeof shown->file, "%s", p->routine->heading.file);
        snprintf(shown->function, sizeof shown->function, "%s", p->routine->heading.name);
        shown->span = p->span;
    }
}

static void diagnose(const typer *t, bool misfit, kernel_diagnostic *diagnostic) {
    const char *text = t->memory.failed ? "out of memory" : t->problem->text;
    int length = (int)strcspn(text, "\n");
    text_append(diagnostic->problem, sizeof diagnostic->problem, "%.*s", length, text);
    text_append(diagnostic->advice, sizeof diagnostic->advice, "%s",
                text + length + (text[length] != 0));
    if (t->memory.failed) {
        error_out_of_memory();
        return;
    }
    list_frames(t->problem, diagnostic);
    kernel_status status = misfit ? KERNEL_ERROR_ARGUMENT : KERNEL_ERROR_MODULE;
    const kernel_frame *at = diagnostic->frames;
    if (!diagnostic->frame_count) {
        error_set(status, "%s", diagnostic->problem);
        return;
    }
    error_set(status, "%s:%d: %s", at->file, at->span.line, diagnostic->problem);
    kernel_error *error = error_current();
    memcpy(error->file, at->file, sizeof error->file);
    error->line = at->span.line;
    error->column = at->span.column;
}

kernel_program *kernel_compile(const kernel_language *language, const kernel_request *request,
                               kernel_diagnostic *diagnostic) {
    typer t = {.language = language, .rules = language->rules, .request = request, .attempt = 1};
    bool misfit = false;
    vm_float_mode mode = vm_float_enter();
    kernel_program *program = typer_start(&t) ? compile(&t, &misfit) : NULL;
    vm_float_restore(mode);
    *diagnostic->problem = *diagnostic->advice = '\0';
    diagnostic->frame_count = 0;
    if (!program)
        diagnose(&t, misfit, diagnostic);
    arena_free(&t.memory);
    return program;
}
