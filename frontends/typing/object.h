/* The language's objects as values, and what is pinned of them. Each question is put to the
 * language once, and its answer kept through every attempt. */
#ifndef FRONTENDS_TYPING_OBJECT_H
#define FRONTENDS_TYPING_OBJECT_H

#include "frontends/typing/value.h"

typedef struct object_member {
    kernel_key key;
    object *object;
} object_member;

struct object {
    kernel_object handle;
    const char *path;
    const kernel_description *description;
    const char *refusal; /* why it could not be found, described or walked */
    VECTOR(object_member) members;
    kernel_routine *routine;

    uint32_t attempt; /* in which these were made: */
    const value *value;
    term *term; /* the parameter that a number is, even if it is pinned; or the host function */
};

/* A deep copy, with a problem if it makes no sense; or NULL if memory runs out. */
const kernel_description *object_copy_description(typer *t, const kernel_description *description);

/* An object that the request names, or NULL if memory runs out. */
object *object_create(typer *t, kernel_object handle, const char *path);

const value *object_value(typer *t, object *o);
const value *object_get(typer *t, object *o, kernel_key key);
const value *object_literal(typer *t, const kernel_description *description);
const char *object_name(typer *t, const object *o);

/* The object that a value is, if that has this kind; or NULL. */
object *object_of(const value *v, kernel_kind kind);

/* ---- Pins ---- */

/* The bit of a source in sets of them. The last bit serves for all that are left. */
static inline uint64_t pin_bit(uint32_t index) {
    return UINT64_C(1) << (index < 62 ? index : 62);
}

/* Whether a source is pinned. If not, `sources` gets its bit. */
bool pin_holds(typer *t, source wanted, uint64_t *sources);

/* Whether a number is a constant. If it is not but could be, the next attempt will make it so. */
bool pin_request(typer *t, const term *x);

/* The same for each number in a value, so that one more attempt can pin them all. */
bool pin_request_all(typer *t, const value *v);

/* The value of an integer that must be known; or 0, with a problem that names it as `what`. */
int64_t pin_integer(typer *t, const value *v, const char *what);

/* Pins more, in the hope that another attempt will succeed. False if there is nothing to try. */
bool pin_more(typer *t);

/* What GLOBAL_SIZE, GROUP_SIZE or NUM_GROUPS gives in a range; -1 if it is not a valid one. */
int64_t pin_range_size(kernel_range range, kernel_op query, int axis);

#endif
