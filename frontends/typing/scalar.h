/* Numbers as the language sees them: promotion, conversion and the operators. */
#ifndef FRONTENDS_TYPING_SCALAR_H
#define FRONTENDS_TYPING_SCALAR_H

#include "frontends/typing/value.h"

typedef struct scalar_type {
    kernel_type type;
    bool weak;
} scalar_type;

static inline scalar_type scalar_type_of(const value *number) {
    return (scalar_type){term_type(number->term), number->weak};
}

static inline bool scalar_is_float(const value *v) {
    return v->kind == VALUE_NUMBER && vm_is_float(term_type(v->term));
}

static inline bool scalar_is_bool(const value *v) {
    return v->kind == VALUE_NUMBER && term_type(v->term) == KERNEL_BOOL;
}

/* Whether it is a constant such as 2**64, which is of use beside a float or on its way down. */
static inline bool scalar_is_wide(const value *v) {
    return v->kind == VALUE_NUMBER && v->term->wide != 0;
}

/* Whether arithmetic takes it: as a real number, or as either that or a complex one. */
bool scalar_is_real(const typer *t, const value *v);
bool scalar_is_numeric(const typer *t, const value *v);

/* The type that an operation on two numbers is done in. */
scalar_type scalar_promote(scalar_type a, scalar_type b);

/* The type of what may be either number; or no type. */
scalar_type scalar_merge(const typer *t, const value *a, const value *b);

/* Whether an integer is within the range of a type. */
term *scalar_fits(typer *t, term *x, kernel_type type);

/* A number in the type that it was promoted to. A weak integer must fit. */
term *scalar_adapt(typer *t, const value *number, scalar_type to);

/* A number as a cast or a store converts it: integers wrap, and floats must be in range. */
term *scalar_cast(typer *t, const value *v, kernel_type type);

/* An f32 that rounds to a narrower float as x itself would; and an f32 rounded to f16 or bf16. */
term *scalar_round_to_odd(typer *t, term *x);
term *scalar_round(typer *t, term *x, kernel_type type);

/* An element or an argument, as the language reads it. */
const value *scalar_read(typer *t, term *x);

/* A value that must be a real number; or an integer, as an i64. `what` names it in errors. */
const value *scalar_real(typer *t, const value *v, const char *what);
term *scalar_index(typer *t, const value *v, const char *what);

/* ---- Operators ---- */

/* `b` is NULL for an operation with one operand. */
const value *operator_apply(typer *t, kernel_operation operation, const value *a, const value *b);

/* An operation up to KERNEL_SHIFT_RIGHT, on two terms of one type. */
term *operator_compute(typer *t, kernel_operation operation, term *a, term *b, bool weak);

static inline bool operator_is_bitwise(kernel_operation operation) {
    return (operation >= KERNEL_BIT_AND && operation <= KERNEL_SHIFT_RIGHT) ||
           operation == KERNEL_INVERT;
}

/* Records that an operation does not take these values. */
const value *operator_refuse(typer *t, kernel_operation operation, const value *a, const value *b);

/* From KERNEL_EQUAL to KERNEL_IN. */
const value *compare_values(typer *t, kernel_operation operation, const value *a, const value *b);

/* ---- Complex numbers ---- */

/* A real or complex number as a complex one, whose parts are floats. */
const value *complex_of(typer *t, const value *v);
const value *complex_make(typer *t, term *real, term *imaginary, bool weak);
const value *complex_operate(typer *t, kernel_operation operation, const value *a, const value *b);
const value *complex_abs(typer *t, const value *z);

/* A MATH opcode or SQRT, of a complex number; NULL if there is no such function. */
const value *complex_function(typer *t, kernel_op op, const value *v);

#endif
