/* Gives the instances that the kernel reaches to the builder. */
#ifndef FRONTENDS_TYPING_EMIT_H
#define FRONTENDS_TYPING_EMIT_H

#include "frontends/typing/infer.h"

typedef struct emitter {
    typer *t;
    kernel_builder *builder;
    VECTOR(instance *) instances; /* the kernel, and then what it reaches */
    term_list ambients;           /* those in use, by number from 1 */
    VECTOR(ambient *) hosts;
    VECTOR(kernel_function) host_functions;
} emitter;

/* Counts an ambient among the kernel's parameters, whether or not anything uses it. */
void emit_keep(emitter *e, term *x);

/* Gives the module, and the ambients their names; or NULL, with a problem. */
kernel_module *emit_module(emitter *e, instance *kernel);

/* ---- Shared by its two files ---- */

static inline bool emit_needs(const instance *in, uint32_t number) {
    return in->ambients[number / 64] >> number % 64 & 1;
}

kernel_shape emit_shape(vm_type type);

/* Gives the variable that has just been added for a term the rest of its type. */
void emit_type_of(const emitter *e, const term *x);

/* Finds which terms are used, and which of those can stay on the stack. */
void emit_plan(emitter *e, instance *in);
void emit_body(emitter *e, instance *in);

#endif
