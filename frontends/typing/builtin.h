/* The functions that the engine knows by name. Each file of them has its own table. */
#ifndef FRONTENDS_TYPING_BUILTIN_H
#define FRONTENDS_TYPING_BUILTIN_H

#include "frontends/typing/value.h"

enum { BUILTIN_MAX_PARAMETERS = 6 };

typedef struct builtin_use {
    const char *name; /* for messages */
    int variant;
    const value *at[BUILTIN_MAX_PARAMETERS]; /* by parameter; NULL if it is left out */
    const value *rest;                       /* a tuple, for "*" */
} builtin_use;

typedef struct builtin {
    const char *name; /* NULL ends a table */
    const value *(*run)(typer *t, const builtin_use *use);
    /* Their names, with spaces between. Those after a "?" may be left out, and a "*" takes all the
     * other arguments that have no name. */
    const char *parameters;
    int variant;
} builtin;

extern const builtin builtin_basics[], builtin_maths[], builtin_numeric[], builtin_cooperation[],
    builtin_random[], builtin_storage[], builtin_text[], builtin_tile_dtypes[],
    builtin_tile_folds[], builtin_tile_layout[], builtin_tile_maths[], builtin_tile_memory[],
    builtin_tile_products[];

/* `first` is NULL, or the value that it is a method of. */
const value *builtin_value(typer *t, const char *name, const value *first);
const value *builtin_call(typer *t, const value *callee, const value *arguments);
const value *builtin_cast(typer *t, const value *type, const value *arguments);

/* What a builtin gives that has no result. */
const value *builtin_nothing(typer *t);

/* Its results if it has several: a tuple, or a pack in a language that has those. */
const value *builtin_several(typer *t, int count, const value *const *items);

/* The tag of the VALUE_TYPE that an argument is or names; f64 if it is left out. */
int builtin_type(typer *t, const value *v);

/* The position of a string among the words, which end with NULL; or 0, with a problem. */
int builtin_choice(typer *t, const value *v, const char *what, const char *const *words);

/* ---- For atomics, whose variant is the opcode ---- */

/* False, with a problem, unless it works on such elements. `as_bits` allows those of f16, bf16 and
 * bool, for the opcodes that only move them. */
bool builtin_check_atomic(typer *t, const builtin_use *use, kernel_type type, bool as_bits);

/* Gives an instruction the order and the scope that are the arguments from `first` on. */
void builtin_set_ordering(typer *t, term *made, const builtin_use *use, int first);

#endif
