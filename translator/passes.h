/* The passes. Each builds a new function, already begun, from an old one. */
#ifndef TRANSLATOR_PASSES_H
#define TRANSLATOR_PASSES_H

#include "translator/build.h"

typedef void ir_pass(const ir_function *from, ir_function *to);

/* Builds the context's kernel with every call inlined, and with variables for its locals. */
void ir_lower(ir_function *to);

/* Replaces variables by arguments and results. Every other pass needs this done. */
ir_pass ir_promote_variables;

/* Drops arguments and results that are always one value, and regions that need not be. */
ir_pass ir_simplify;

/* The same, and PROVEN indices may leave their branches. That is safe only while they are as they
 * were proved: a later pass may rewrite one by what its branch implies. */
ir_pass ir_simplify_proven;

/* Moves what a loop does not change to before it. The second leaves loads where they are. */
ir_pass ir_hoist, ir_hoist_arithmetic;

/* Unrolls, in full, innermost loops that make few trips. */
ir_pass ir_unroll;

ir_pass ir_remove_dead;

/* Turns the private arrays that are only reached at constant offsets into variables. */
ir_pass ir_dissolve_privates;

/* Keeps the elements that a loop updates in variables. The arrays must be disjoint. */
ir_pass ir_keep_elements;

/* Turns sums of bytes whose excess is of no account into IR_ADD_CAPPED. */
ir_pass ir_saturate;

/* Computes i64 data in the narrowest types that give the same results. */
ir_pass ir_narrow;

/* Computes in i64 the 32-bit indices that come from i64 values, where they cannot wrap. */
bool ir_shortens_integers(const ir_function *f);
ir_pass ir_stretch;

/* Folds what the bounds of ids, counters and extents decide. */
ir_pass ir_apply_intervals;

/* Turns atomics on elements that only one work-item can reach into loads and stores, and the other
 * sums of two types into loops of ATOMIC_CAS, with variables. */
ir_pass ir_relax_atomics;

/* Gives the form that ir.h describes for a kernel that cooperates, with variables. */
ir_pass ir_cut_phases;

/* Whether the target takes the library's estimate for the instruction, if there is one. */
bool ir_is_estimated(const ir_function *f, ir_value v);

/* Replaces most MATH opcodes by formulas that are within fast math's bounds. */
ir_pass ir_inline_maths;

/* For widened code: spells out integer division and fmod, and under fast math, the circular
 * functions and division by a reciprocal. */
ir_pass ir_expand_arithmetic;

/* For widened code: loads each vector just before its first use. */
ir_pass ir_defer_loads;

/* Runs a pass in place. It checks the result, so that a faulty pass costs a unit and no more. */
void ir_run(ir_function *f, ir_pass *pass);

/* Runs the clean-up passes until they have little more to give. */
void ir_optimise(ir_function *f);

/* KERNEL_OK, or the error for a context that has failed. */
kernel_status ir_status(const ir_context *context);

/* What passes share: the copy of one function into another. */
typedef struct ir_rewrite {
    const ir_function *from;
    ir_function *to;
    ir_value *map;     /* by old value: the new one */
    bool *dropped;     /* by old ARGUMENT or RESULT: it and all that is passed to it are left out */
    ir_value *scratch; /* room for any instruction's operands, and one more */
    uint32_t most_operands;
    bool moves_proofs; /* as in ir_simplify_proven */
} ir_rewrite;

/* False if memory has run out. */
bool ir_rewrite_begin(ir_rewrite *r, const ir_function *from, ir_function *to);

void ir_copy(ir_rewrite *r, ir_value v);

/* Makes the values of a region's last break its results, in place of the break. */
void ir_forward_results(ir_rewrite *r, ir_value jump);

/* The new value of an old instruction's operand. */
static inline ir_value ir_mapped(const ir_rewrite *r, ir_value v, uint32_t index) {
    return r->map[ir_operand(r->from, v, index)];
}

/* Emits an ARGUMENT or RESULT, in the next position. */
ir_value ir_receive(ir_function *f, ir_op op, ir_type type);

/* What an ATOMIC opcode other than a load leaves in an element that held `old`. */
ir_value ir_atomic_update(ir_function *f, kernel_op op, ir_value old, const ir_value *values);

/* Whether computing it when it is not needed costs next to nothing. */
bool ir_is_cheap(const ir_function *f, ir_value v);

#endif
