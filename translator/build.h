/* Builds IR. Each instruction is folded and value-numbered as it is emitted, so every pass that
 * copies a function also simplifies it.
 *
 * Where nothing can reach, or once memory or the size limit has run out, emitting does nothing and
 * gives 0, which is harmless as an operand. Passes therefore check for failure once, at the end. */
#ifndef TRANSLATOR_BUILD_H
#define TRANSLATOR_BUILD_H

#include "translator/ir.h"

/* Starts an empty function. False if the context has failed. */
bool ir_begin(ir_function *f, ir_context *context);

static inline bool ir_failed(const ir_context *context) {
    return context->memory.failed || context->too_large || context->broken;
}

/* Whether an instruction emitted now would be kept. */
static inline bool ir_is_open(const ir_function *f) {
    return !f->unreachable && !ir_failed(f->context);
}

/* The operands must not point into the function. */
ir_value ir_emit(ir_function *f, unsigned op, ir_type type, uint64_t immediate, uint32_t count,
                 const ir_value *operands);

#define IR_EMIT(f, op, type, immediate, ...)                               \
    ir_emit(f, op, type, immediate, COUNT_OF(((ir_value[]){__VA_ARGS__})), \
            (ir_value[]){__VA_ARGS__})

#define IR_VOID ((ir_type){0, 1})

/* The bits are wrapped to the type. */
ir_value ir_const(ir_function *f, ir_type type, uint64_t bits);
ir_value ir_i64(ir_function *f, int64_t value);
ir_value ir_bool(ir_function *f, bool value);

/* A word of the launch, or its value where that is assumed. */
ir_value ir_word(ir_function *f, kernel_type type, uint32_t word);

/* Bytecode operations, on operands of which some may be scalars that stand for every lane. */
ir_value ir_apply(ir_function *f, kernel_op op, kernel_type to, const ir_value *operands);
ir_value ir_unary(ir_function *f, kernel_op op, ir_value a);
ir_value ir_binary(ir_function *f, kernel_op op, ir_value a, ir_value b);
ir_value ir_select(ir_function *f, ir_value a, ir_value b, ir_value condition);
ir_value ir_convert(ir_function *f, ir_value a, kernel_type to);

/* A float as an unsigned integer of its size; anything else as it is. */
ir_value ir_bits_of(ir_function *f, ir_value v);

/* The value with that many lanes. It is a scalar, or has them already. */
ir_value ir_splat(ir_function *f, ir_value v, unsigned lanes);

/* Regions. An arm that is still reachable at its end breaks, or repeats, with no values. */
ir_value ir_open_block(ir_function *f);
ir_value ir_open_phase(ir_function *f);
ir_value ir_open_loop(ir_function *f, uint32_t count, const ir_value *arguments);
ir_value ir_open_if(ir_function *f, ir_value condition, unsigned flags);
void ir_else(ir_function *f, ir_value region);
void ir_close(ir_function *f, ir_value region);
void ir_break(ir_function *f, ir_value region);
void ir_break_if(ir_function *f, ir_value region, ir_value condition);

/* Mutable variables, for passes that would rather not build SSA themselves. */
ir_value ir_variable(ir_function *f, ir_value initial);
ir_value ir_get(ir_function *f, ir_value variable);
void ir_set(ir_function *f, ir_value variable, ir_value value);

/* Whether the value is that constant, after wrapping. */
bool ir_equals(const ir_function *f, ir_value v, uint64_t bits);

/* Room for `count` values in the function's arena, or NULL. */
ir_value *ir_new_values(const ir_function *f, size_t count);

/* For build.c: an instruction about to be emitted, with at most three operands. Folding gives an
 * equal value, or 0 after perhaps putting the instruction in a canonical form. */
typedef struct ir_draft {
    unsigned op;
    ir_type type;
    uint32_t count;
    ir_value operands[3];
} ir_draft;
ir_value ir_fold(ir_function *f, ir_draft *draft);

#endif
