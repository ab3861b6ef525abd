/* A compiled program: its inputs, its guards, and its errors in the user's terms. */
#include "frontends/typing/program.h"

#include "frontends/typing/object.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct range_pin {
    kernel_op query;
    int axis;
    int64_t size;
} range_pin;

typedef struct program {
    kernel_program shown; /* first, so that one pointer is both */
    arena memory;
    VECTOR(kernel_input) inputs; /* the ones shown, and then the arrays that the kernel declares */
    VECTOR(kernel_pin) pins;
    VECTOR(range_pin) range_pins;
    VECTOR(const char *) classes;
} program;

static const char *keep(program *p, const char *text) {
    return arena_string(&p->memory, text, strlen(text));
}

static void add_input(program *p, kernel_input input) {
    input.name = keep(p, input.name);
    input.path = keep(p, input.path);
    (void)VECTOR_PUSH(&p->memory, &p->inputs, input);
}

static void add_ambients(program *p, const emitter *e, bool bound) {
    for (uint32_t i = 0; i < e->ambients.count; i++) {
        const term *x = e->ambients.at[i];
        kernel_input input = x->ambient->input;
        input.given_floats = x->type.rank && x->sources & e->t->given_floats;
        if ((x->ambient->object != NULL) == bound)
            add_input(p, input);
    }
}

static void add_pin(program *p, const typer *t, source s) {
    if (s.object) {
        int64_t extent = s.dimension < 0 ? 0 : s.object->description->extent[s.dimension];
        (void)VECTOR_PUSH(&p->memory, &p->pins,
                          (kernel_pin){s.object->handle, s.dimension, extent});
    } else {
        int64_t size = pin_range_size(t->request->range, s.query, s.dimension);
        (void)VECTOR_PUSH(&p->memory, &p->range_pins, (range_pin){s.query, s.dimension, size});
    }
}

kernel_program *program_create(const emitter *e, kernel_module *module) {
    typer *t = e->t;
    program *p = calloc(1, sizeof *p);
    if (!p) {
        kernel_module_free(module);
        t->memory.failed = true;
        return NULL;
    }
    add_ambients(p, e, true);
    for (uint32_t i = 0; i < e->hosts.count; i++)
        add_input(p, e->hosts.at[i]->input);
    int input_count = (int)p->inputs.count;
    add_ambients(p, e, false);
    for (uint32_t i = 0; i < t->sources.count; i++)
        if (t->sources.at[i].pinned)
            add_pin(p, t, t->sources.at[i]);
    for (uint32_t i = 0; i < t->classes.count; i++)
        (void)VECTOR_PUSH(&p->memory, &p->classes, keep(p, t->classes.at[i]));
    p->shown = (kernel_program){module, input_count, (int)p->pins.count, p->inputs.at, p->pins.at};
    if (!p->memory.failed)
        return &p->shown;
    kernel_program_free(&p->shown);
    t->memory.failed = true;
    return NULL;
}

void kernel_program_free(kernel_program *shown) {
    program *p = (program *)shown;
    if (!p)
        return;
    kernel_module_free(shown->module);
    arena_free(&p->memory);
    free(p);
}

bool kernel_program_suits(const kernel_program *shown, kernel_range range) {
    const program *p = (const program *)shown;
    for (uint32_t i = 0; i < p->range_pins.count; i++) {
        range_pin pin = p->range_pins.at[i];
        int64_t size = pin_range_size(range, pin.query, pin.axis);
        if (size != pin.size && size >= 0) /* a bad range is the launch's to refuse */
            return false;
    }
    return true;
}

kernel_view kernel_input_view(const kernel_input *input, kernel_view whole) {
    if (!whole.rank) {
        whole.rank = 1;
        whole.extent[0] = 1;
        whole.stride[0] = 0;
    }
    whole.type = input->type;
    whole.data = whole.data ? (char *)whole.data + input->offset : NULL;
    for (int d = 0; d < input->rank && whole.rank < KERNEL_MAX_RANK; d++, whole.rank++) {
        whole.extent[whole.rank] = input->extent[d];
        whole.stride[whole.rank] = input->stride[d];
    }
    return whole;
}

/* Replaces the first `old` in the message. */
static bool replace(kernel_error *error, const char *old, const char *with) {
    const char *found = strstr(error->message, old);
    char message[sizeof error->message] = "";
    if (!found)
        return false;
    text_append(message, sizeof message, "%.*s%s%s", (int)(found - error->message), error->message,
                with, found + strlen(old));
    memcpy(error->message, message, sizeof message);
    return true;
}

const char *kernel_program_explain(const kernel_program *shown, kernel_error *error) {
    const program *p = (const program *)shown;
    char old[256], with[256];
    for (uint32_t i = 0; error->status == KERNEL_ERROR_ASSERT && i < p->classes.count; i++) {
        snprintf(old, sizeof old, "assert failed: %s: ", p->classes.at[i]);
        if (replace(error, old, ""))
            return p->classes.at[i];
    }
    for (uint32_t i = 0; error->status != KERNEL_ERROR_ASSERT && i < p->inputs.count; i++) {
        snprintf(old, sizeof old, "'%s'", p->inputs.at[i].name);
        snprintf(with, sizeof with, "'%s'", p->inputs.at[i].path);
        if (strcmp(p->inputs.at[i].name, error->kernel) != 0)
            replace(error, old, with);
    }
    return NULL;
}
