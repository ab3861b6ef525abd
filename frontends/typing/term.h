/* Typed instructions. A term names its operands, and is appended to the current piece of straight
 * code unless it folds to something that is already there. Operands have the types that their
 * opcode needs: the language's conversions are scalar.h's. An operation on tiles has the shape that
 * they broadcast to, which the caller has checked. */
#ifndef FRONTENDS_TYPING_TERM_H
#define FRONTENDS_TYPING_TERM_H

#include "frontends/typing/typer.h"
#include "kernelcast_builder.h"
#include "vm/type.h"

typedef enum term_form {
    TERM_CONSTANT,
    TERM_AMBIENT,  /* a parameter or an array of the kernel, the same in every function */
    TERM_VARIABLE, /* a function's parameter, or one that other terms set */
    TERM_PURE,     /* it may be dropped, or put off within its piece */
    TERM_EFFECT,   /* it keeps its place among the others */
} term_form;

/* Among a scalar's sources, this stands for all that cannot be compiled in. */
#define TERM_UNKNOWN (UINT64_C(1) << 63)

typedef struct ambient {
    kernel_input input; /* for an array that the kernel declares, just the path and the extents */
    object *object;     /* NULL for such an array */
    int number;         /* from 1, once emission finds that it is used */
} ambient;

struct term {
    term_form form;
    kernel_op op; /* 0 leaves the operands on the stack, for `results` or as its own value */
    vm_type type; /* with no element if it has no value of its own */
    bool natural; /* it is an integer that is never negative */
    uint8_t order, scope;
    uint8_t combine; /* the opcode that a collective, a reduction or a scan applies */
    uint64_t bits;   /* a constant's; or else the instruction's operand, such as an axis */
    double wide; /* the value of an integer constant beyond 64 bits, whose low bits are `bits` */
    /* For a scalar, a set of typer.sources. For an array, the set of those that it may be a
     * view of: a low bit for each fresh private one, and a high bit for each weak one. */
    uint64_t sources;
    union {
        const char *text;
        ambient *ambient; /* also the host function that a call with no callee calls */
    };
    term *unrounded; /* what it is, rounded to a narrow float; or NULL */
    instance *callee;
    int count, result_count;
    term **operands, **results;
    struct piece *piece;
    int line;
    uint32_t owner; /* of a variable: the merge that made it */

    /* For emission: */
    uint32_t uses;
    bool nested; /* it is computed on the stack, where it is used */
    kernel_variable variable;
};

/* It runs on into the next piece, unless it returns or jumps without a condition. */
typedef struct piece {
    int label, target; /* 0 for none */
    term_list terms;
    term *condition;
    int line;
} piece;

static inline bool term_is_constant(const term *x) {
    return x->form == TERM_CONSTANT;
}

/* Whether it means the same in every function. */
static inline bool term_is_static(const term *x) {
    return x->form <= TERM_AMBIENT;
}

static inline kernel_type term_type(const term *x) {
    return x->type.element;
}

static inline bool term_same(const term *a, const term *b) {
    return a == b || (term_is_constant(a) && term_is_constant(b) && a->bits == b->bits &&
                      a->wide == b->wide && term_type(a) == term_type(b));
}

/* ---- Constants ---- */

/* A number of any scalar type, wrapped or rounded to it. */
term *term_int(typer *t, kernel_type type, int64_t number);
term *term_float(typer *t, kernel_type type, double number);
term *term_i64(typer *t, int64_t number);
term *term_bool(typer *t, bool truth);

/* The integer that has these low bits and about this value: an i64, a u64 or a wide constant. */
term *term_whole(typer *t, uint64_t bits, double roughly);

int64_t term_integer(const term *constant);
double term_real(const term *constant);

/* Whether it is a constant with that value. */
bool term_equals(const term *x, double number);

/* ---- Operations ---- */

term *term_unary(typer *t, kernel_op op, term *a);
term *term_binary(typer *t, kernel_op op, term *a, term *b);
term *term_with(typer *t, kernel_op op, term *a, int64_t b); /* b takes the type of a */
term *term_select(typer *t, term *condition, term *a, term *b);
term *term_convert(typer *t, term *a, kernel_type type);
term *term_bitcast(typer *t, term *a, kernel_type type);

/* Any instruction, unfolded. The caller fills in what else its opcode needs. */
term *term_append(typer *t, term_form form, kernel_op op, vm_type type, int count,
                  term *const *operands);

/* One that belongs to no piece. */
term *term_create(typer *t, term_form form, vm_type type);

/* Fails the launch unless the condition holds: with an error of that class, or if the class is NULL
 * as a plain assert. */
void term_check(typer *t, term *condition, const char *error_class, const char *text);

/* ---- Variables and jumps ---- */

/* Sets all the variables at once. */
void term_assign_all(typer *t, int count, term *const *variables, term *const *values);
void term_assign(typer *t, term *variable, term *x);

/* A new variable that starts as x; and what a variable holds now, whatever is assigned later. */
term *term_cell(typer *t, term *x);
term *term_read(typer *t, term *variable);

int term_label(typer *t);

/* Starts a piece, with that label unless it is 0. */
void term_place(typer *t, int label);

/* Ends the piece with a jump, which is taken always if the condition is NULL. */
void term_jump(typer *t, term *condition, int label);

/* A loop within one statement. */
typedef struct term_loop {
    int head, exit;
} term_loop;

term_loop term_begin_loop(typer *t);
void term_end_loop(typer *t, term_loop loop);

#endif
