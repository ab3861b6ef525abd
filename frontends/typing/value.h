/* What a register holds. A value never changes. It is a tree whose shape is known when compiling,
 * and whose leaves are terms; so merging, passing and returning need not know one kind of branch
 * from another. */
#ifndef FRONTENDS_TYPING_VALUE_H
#define FRONTENDS_TYPING_VALUE_H

#include "frontends/typing/term.h"

typedef enum value_kind {
    VALUE_UNSET,
    VALUE_NONE,     /* `text` may say where it was found */
    VALUE_CONFLICT, /* what has no one type, and is an error to read; `text` says why */

    VALUE_NUMBER, /* a leaf; bools too */
    VALUE_ARRAY,  /* a leaf; the tag is 1 if its dimensions count backwards */
    VALUE_TILE,   /* a leaf; the tag is its dtype */

    VALUE_STRING,  /* text */
    VALUE_TYPE,    /* the tag is a kernel_type, plus VALUE_COMPLEX_TYPE; it may be weak */
    VALUE_BUILTIN, /* the detail is a builtin */
    VALUE_OBJECT,  /* the detail is an object: a tuple, a function, a host function or another */

    VALUE_COMPLEX,       /* two numbers of one type */
    VALUE_COMPLEX_ARRAY, /* two arrays */
    VALUE_RECORDS,       /* an array of any kind for each of the names; the tag is the rank */
    VALUE_ELEMENT,       /* an array of any kind, then an i64 from 0 for each dimension */
    VALUE_TUPLE,         /* it may have names, and as its detail the object that has its methods */
    VALUE_PACK,          /* with a tag of 1, it is a tuple where just one value is wanted */
    VALUE_TEXT,          /* what print shows, one after the other */
    VALUE_SLICE,         /* start, stop and step */
    VALUE_RANGE,         /* the same, as i64; with a tag of 1, the stop is included */
    VALUE_ZIP,           /* sequences in step; the tag is the kind of value that their items make */
    VALUE_REVERSED,      /* a sequence */
    VALUE_ITERATOR,      /* a counter, its bound, and what sequence.c makes of it */
    VALUE_OPTIONAL,      /* a u8 that is a value_state, then a value; the tag has the absences */
    VALUE_METHOD,        /* a function, and its first argument */
    VALUE_OPEN_CLOSURE,  /* one that still reads its frame; the detail is its statement */
    VALUE_CLOSURE,       /* the same, with what it captured */
    VALUE_SELF,          /* among that, the closure itself */
} value_kind;

enum { VALUE_COMPLEX_TYPE = 0x100 };

typedef enum value_state { VALUE_PRESENT, VALUE_IS_UNSET, VALUE_IS_NONE } value_state;

struct value {
    value_kind kind;
    bool weak;
    int tag;
    term *term;
    const char *text;
    const void *detail;
    int count, size; /* its items, and its parts at all depths */
    const value *const *items;
    const char *const *names; /* NULL, or one for each item that may be NULL */
};

extern const value value_unset, value_none;

/* A copy of the pattern and of its list of items. */
const value *value_make(typer *t, value pattern);

const value *value_number(typer *t, term *x, bool weak);
const value *value_int(typer *t, int64_t number); /* weak, as are the next */
const value *value_bool(typer *t, bool truth);
const value *value_string(typer *t, const char *text);
const value *value_of(typer *t, value_kind kind, int count, const value *const *items);
const value *value_pair(typer *t, value_kind kind, const value *a, const value *b);

/* Several results, as the language gives them: a pack or a tuple. */
const value *value_results(typer *t, const value *a, const value *b);

static inline bool value_is_array(const value *v) {
    return v->kind == VALUE_ARRAY || v->kind == VALUE_COMPLEX_ARRAY || v->kind == VALUE_RECORDS;
}

/* Whether two values are alike but for their terms and items. */
bool value_same_head(const value *a, const value *b);

/* The value with each leaf replaced, in order; the very same one if none changes. */
typedef const value *value_mapper(typer *t, const value *leaf, void *context);
const value *value_map(typer *t, const value *v, value_mapper *map, void *context);
const value *value_with_term(typer *t, const value *leaf, term *x);

/* The item with that name, or NULL. */
const value *value_named(const value *v, const char *name);

/* Whether a value is none. */
term *value_is_none(typer *t, const value *v);

/* Checks at run time that an optional value is not absent in that way, and forgets the way. */
const value *value_rule_out(typer *t, const value *v, value_state absence, const char *error_class,
                            const char *text);
const value *value_not_none(typer *t, const value *v);

/* The same, and an array of rank 0 gives its element. */
const value *value_present(typer *t, const value *v);

/* Whether a value counts as true. */
term *value_truth(typer *t, const value *v);

/* What messages call a value's type, and an element's: "int", "2-D array of float32". */
const char *value_name(typer *t, const value *v);
const char *value_type_name(const typer *t, int tag);
const char *value_numpy_name(int tag); /* whatever the language */

/* ---- Merging ----
 *
 * Where values differ, a merge puts variables in their place. It owns those, and a leaf that it
 * owns stands for any value that its type can hold. */

static inline uint32_t merge_begin(typer *t) {
    return ++t->owners;
}

/* The least value that covers both; `a` itself if that does. It makes no code. */
const value *merge_join(typer *t, uint32_t owner, const value *a, const value *b);

/* A value of the same shape that owns its leaves: all, or those that are not static. */
const value *merge_vary(typer *t, uint32_t owner, const value *v, bool all);

/* Lists the variables that a merge owns in `to`; and what each is to be set to, for `to` to hold
 * `from`. A variable that need not be set, as none need if `from` is NULL, is listed as itself. */
void merge_list(typer *t, uint32_t owner, const value *to, term_list *variables);
void merge_transfer(typer *t, uint32_t owner, const value *from, const value *to,
                    term_list *values);

/* Sets the variables, one by one. */
void merge_assign(typer *t, uint32_t owner, const value *from, const value *to);

/* Whether two values have one shape, with the same static leaves and the same types of others. */
bool merge_alike(const value *a, const value *b);

/* a if the condition holds, else b. */
const value *merge_choose(typer *t, term *condition, const value *a, const value *b);

#endif
