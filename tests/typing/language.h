/* A language for tests, in which each line of a function is one statement:
 *
 *     def name file parameter...      x = y      x = y + z       x = call f a b     return x
 *     label:    goto label    if x label    unless x label       x = get a i        set a i x
 *     add a i x               x = tuple a b     it = iterate r   it = count a b c   x = next it
 * label
 *
 * An operand is a variable, a number, a "string", a dotted builtin, or a $global: a function or
 * one of the arguments. A semicolon parts statements on one line. */
#ifndef TESTS_TYPING_LANGUAGE_H
#define TESTS_TYPING_LANGUAGE_H

#include "kernelcast_typing.h"
#include "tests/harness.h"

typedef struct thing {
    const char *name;
    kernel_description description;
    void *data; /* an array's */
} thing;

thing integer_thing(const char *name, int64_t number);
thing flag_thing(const char *name, bool truth);
thing array_thing(const char *name, kernel_type type, void *data, int64_t length);

typedef struct script {
    const char *text;          /* its first function is the kernel */
    thing things[6];           /* the kernel takes as many as it has parameters */
    const kernel_rules *rules; /* NULL for Python's */
    kernel_range range;        /* zeroed for one work-item */
    const char *unit;          /* NULL for the one under test */

    kernel_program *program;
    kernel_diagnostic diagnostic;
    kernel_error error;
    const char *error_class;
} script;

/* Each frees the program that was there. script_run compiles only if there is none. */
bool script_compile(script *s);
kernel_status script_run(script *s);
void script_free(script *s);

#endif
