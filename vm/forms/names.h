/* A hash table from names to numbers, in an arena. A zeroed one is empty. */
#ifndef VM_FORMS_NAMES_H
#define VM_FORMS_NAMES_H

#include "support/arena.h"

#include <stdint.h>

/* Borrowed text, with no terminator. */
typedef struct forms_span {
    const char *text;
    size_t length;
} forms_span;

forms_span forms_span_of(const char *text);
bool forms_span_is(forms_span span, const char *text);

typedef struct forms_names {
    struct forms_name *entries;
    uint32_t count, capacity;
} forms_names;

/* Zero stands for no value. The table borrows the name. False if memory runs out. */
bool forms_names_set(arena *memory, forms_names *names, forms_span name, uint32_t value);
uint32_t forms_names_get(const forms_names *names, forms_span name);

/* The name that `wrong` is most likely a misspelling of; its length is 0 if none is near. */
forms_span forms_names_nearest(const forms_names *names, forms_span wrong);

#endif
