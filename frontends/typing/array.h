/* Arrays of numbers, of complex numbers and of records. The last two are made of the first. */
#ifndef FRONTENDS_TYPING_ARRAY_H
#define FRONTENDS_TYPING_ARRAY_H

#include "frontends/typing/value.h"

const value *array_of(typer *t, term *reference);

/* The first array of numbers within an array of any kind. */
const value *array_leaf(const value *array);
int array_rank(const value *array);
int array_type(const value *array); /* as a VALUE_TYPE's tag; not for records */
term *array_extent(typer *t, const value *array, int dimension);

/* A dimension of an array of numbers, as the bytecode counts it. */
int array_stored_dimension(const value *leaf, int dimension);

/* array[key]: a view, or with an integer for each dimension a VALUE_ELEMENT. */
const value *array_locate(typer *t, const value *array, const value *key);

/* The same for one index that counts from 0. */
const value *array_at(typer *t, const value *array, term *index);

/* What array_locate would give for a field of an array or an element, or NULL if it has none. */
const value *array_field(typer *t, const value *v, const char *name);

/* `shape` and the like, or NULL. */
const value *array_attribute(typer *t, const value *array, const char *name);

/* ---- Elements: these take what array_locate gives ---- */

const value *element_load(typer *t, const value *place);
void element_store(typer *t, const value *place, const value *v);
void element_update(typer *t, const value *place, kernel_operation operation, const value *v);

/* An instruction on an element of an array of numbers, with more operands after its indices. */
term *element_access(typer *t, kernel_op op, kernel_type result, const value *element, int count,
                     term *const *operands);

/* Atomics and vectors move an element as its bits. These give the bits that a store of the value
 * would leave, and the value that a load of the bits would give. */
term *element_encode(typer *t, const value *element, const value *v);
const value *element_decode(typer *t, const value *element, term *bits);

#endif
