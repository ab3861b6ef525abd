/* Problems, the limit on work, and strings. */
#include "frontends/typing/typer.h"

#include "frontends/typing/infer.h"

#include <stdio.h>

__attribute__((format(printf, 2, 0))) static const char *format_list(typer *t, const char *format,
                                                                     va_list arguments) {
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    return typer_copy(t, text);
}

const char *typer_format(typer *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(t, format, arguments);
    va_end(arguments);
    return text;
}

const char *typer_copy(typer *t, const char *text) {
    if (!text)
        return NULL;
    const char *copy = arena_string(&t->memory, text, strlen(text));
    return copy ? copy : "";
}

const value *typer_fail(typer *t, const char *format, ...) {
    problem *found = typer_failed(t) ? NULL : ARENA_NEW(&t->memory, problem, 1);
    if (found) {
        va_list arguments;
        va_start(arguments, format);
        *found = (problem){.text = format_list(t, format, arguments),
                           .routine = t->instance ? t->instance->routine : NULL,
                           .span = t->span};
        va_end(arguments);
        t->problem = found;
    }
    return t->no_value;
}

bool typer_spend(typer *t, int64_t work) {
    t->work += work;
    if (t->work > TYPER_MAX_WORK)
        typer_fail(t, "the kernel is too large to compile\nsplit it into several kernels");
    return !typer_failed(t);
}

/* The value is a zero that can also be taken apart, into more of itself. */
bool typer_start(typer *t) {
    value *zero = ARENA_NEW(&t->memory, value, 1);
    const value **items = ARENA_NEW(&t->memory, const value *, TYPER_MAX_ITEMS + 1);
    t->no_term = ARENA_NEW(&t->memory, term, 1);
    if (t->memory.failed)
        return false;
    *t->no_term = (term){.form = TERM_CONSTANT, .type = vm_scalar(KERNEL_I64)};
    *zero = (value){.kind = VALUE_NUMBER, .term = t->no_term, .items = items};
    for (int i = 0; i <= TYPER_MAX_ITEMS; i++)
        items[i] = zero;
    t->no_value = zero;
    return true;
}
