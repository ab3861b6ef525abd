/* Makes terms. Constants fold with the interpreter's own arithmetic. */
#include "frontends/typing/term.h"

#include "frontends/typing/infer.h"
#include "vm/arithmetic.h"

#include <math.h>

term *term_create(typer *t, term_form form, vm_type type) {
    term *made = typer_spend(t, 1) ? ARENA_NEW(&t->memory, term, 1) : NULL;
    if (!made)
        return t->no_term;
    made->form = form;
    made->type = type;
    made->sources = form == TERM_CONSTANT || form == TERM_PURE || type.rank ? 0 : TERM_UNKNOWN;
    return made;
}

static term **copy_terms(typer *t, int count, term *const *terms) {
    term **copy = count ? ARENA_NEW(&t->memory, term *, count) : NULL;
    for (int i = 0; copy && i < count; i++)
        copy[i] = terms[i];
    return copy;
}

term *term_append(typer *t, term_form form, kernel_op op, vm_type type, int count,
                  term *const *operands) {
    term **copy = copy_terms(t, count, operands);
    term *made = term_create(t, form, type);
    if (typer_failed(t) || !VECTOR_PUSH(&t->memory, &t->piece->terms, made))
        return t->no_term;
    made->op = op;
    made->count = count;
    made->operands = copy;
    made->piece = t->piece;
    made->line = t->span.line;
    for (int i = 0; i < count; i++) {
        if (!operands[i]->type.rank == !type.rank)
            made->sources |= operands[i]->sources;
        if (vm_is_elementwise(op))
            vm_broadcast(&made->type.shape, operands[i]->type.shape);
    }
    if (made->type.shape)
        made->sources = TERM_UNKNOWN;
    return made;
}

/* ---- Constants ---- */

static term *constant(typer *t, kernel_type type, uint64_t bits) {
    term *made = term_create(t, TERM_CONSTANT, vm_scalar(type));
    made->bits = bits;
    made->natural = vm_is_integer(type) && (!vm_is_signed(type) || vm_extend(type, bits) >= 0);
    return made;
}

term *term_float(typer *t, kernel_type type, double number) {
    return typer_failed(t) ? t->no_term : constant(t, type, vm_float_bits(type, number));
}

term *term_int(typer *t, kernel_type type, int64_t number) {
    if (vm_is_float(type) || typer_failed(t))
        return term_float(t, type, (double)number);
    return constant(t, type, type == KERNEL_BOOL ? number != 0 : vm_wrap(type, (uint64_t)number));
}

term *term_i64(typer *t, int64_t number) {
    return term_int(t, KERNEL_I64, number);
}

term *term_bool(typer *t, bool truth) {
    return term_int(t, KERNEL_BOOL, truth);
}

term *term_whole(typer *t, uint64_t bits, double roughly) {
    if (fabs(roughly - (double)(int64_t)bits) < 0x1p62)
        return term_i64(t, (int64_t)bits);
    term *made = term_int(t, KERNEL_U64, (int64_t)bits);
    if (!typer_failed(t) && !(fabs(roughly - (double)bits) < 0x1p62))
        made->wide = roughly;
    return made;
}

int64_t term_integer(const term *constant) {
    return vm_extend(term_type(constant), constant->bits);
}

double term_real(const term *constant) {
    if (constant->wide != 0)
        return constant->wide;
    if (vm_is_float(term_type(constant)))
        return vm_float_value(term_type(constant), constant->bits);
    return constant->natural ? (double)constant->bits : (double)term_integer(constant);
}

bool term_equals(const term *x, double number) {
    return term_is_constant(x) && term_real(x) == number;
}

/* ---- Operations ---- */

static bool divides(kernel_op op) {
    return op == KERNEL_OP_DIV || op == KERNEL_OP_REM || op == KERNEL_OP_FLOOR_DIV ||
           op == KERNEL_OP_FLOOR_MOD;
}

static kernel_type result_type(kernel_op op, kernel_type type) {
    switch (vm_opcodes[op].effect[vm_arity(op) + 1]) {
    case 'b': return KERNEL_BOOL;
    case 'f': return KERNEL_F32;
    case 'h': return KERNEL_U16;
    default: return type;
    }
}

static term *operate(typer *t, kernel_op op, kernel_type to, int count, term *const *operands) {
    if (typer_failed(t))
        return t->no_term;
    const term *last = operands[count - 1];
    bool traps = divides(op) && !vm_is_float(to) && (!term_is_constant(last) || !last->bits);
    bool known = !traps && vm_opcodes[op].kind != VM_KIND_LIBRARY;
    uint64_t bits[3] = {0};
    for (int i = 0; i < count; i++) {
        known &= term_is_constant(operands[i]);
        bits[i] = operands[i]->bits;
    }
    if (known)
        return constant(t, to, vm_compute(op, term_type(operands[0]), to, false, bits));
    term *made = term_append(t, TERM_PURE, op, vm_scalar(to), count, operands);
    if (traps && !typer_failed(t))
        made->form = TERM_EFFECT;
    return made;
}

term *term_unary(typer *t, kernel_op op, term *a) {
    if (op == KERNEL_OP_NOT && a->op == KERNEL_OP_NOT)
        return a->operands[0];
    return operate(t, op, result_type(op, term_type(a)), 1, &a);
}

static term *divide_constants_down(typer *t, kernel_op op, term *a, term *b) {
    term *remainder = term_binary(t, KERNEL_OP_REM, a, b);
    bool adjusts = remainder->bits && remainder->natural != b->natural;
    if (op == KERNEL_OP_FLOOR_MOD)
        return adjusts ? term_binary(t, KERNEL_OP_ADD, remainder, b) : remainder;
    return term_with(t, KERNEL_OP_SUB, term_binary(t, KERNEL_OP_DIV, a, b), adjusts);
}

static term *divide_down(typer *t, kernel_op op, term *a, term *b) {
    bool quotient = op == KERNEL_OP_FLOOR_DIV;
    if (term_is_constant(a) && b->bits)
        return divide_constants_down(t, op, a, b);
    if (b->natural && __builtin_popcountll(b->bits) == 1)
        return quotient ? term_with(t, KERNEL_OP_SHR, a, __builtin_ctzll(b->bits))
                        : term_with(t, KERNEL_OP_AND, a, (int64_t)(b->bits - 1));
    if (a->natural && b->natural)
        return term_binary(t, quotient ? KERNEL_OP_DIV : KERNEL_OP_REM, a, b);
    return NULL;
}

/* What an operation on integers or bools comes to when b is a constant, or NULL. */
static term *simplify(typer *t, kernel_op op, term *a, term *b) {
    bool logical = term_type(a) == KERNEL_BOOL;
    switch (op) {
    case KERNEL_OP_ADD:
    case KERNEL_OP_SUB:
        /* Counting from 1 adds to ids what it takes from indices. */
        if (b->bits && a->op == KERNEL_OP_ADD && term_is_constant(a->operands[1]))
            return term_binary(t, KERNEL_OP_ADD, a->operands[0],
                               term_binary(t, op, a->operands[1], b));
        return b->bits ? NULL : a;
    case KERNEL_OP_SHL:
    case KERNEL_OP_SHR: return b->bits ? NULL : a;
    case KERNEL_OP_MUL:
    case KERNEL_OP_DIV: return b->bits == 1 ? a : NULL;
    case KERNEL_OP_AND: return !b->bits ? b : logical ? a : NULL;
    case KERNEL_OP_OR: return !b->bits ? a : logical ? b : NULL;
    case KERNEL_OP_MAX: return !b->bits && a->natural ? a : NULL;
    case KERNEL_OP_LT:
    case KERNEL_OP_GE: return !b->bits && a->natural ? term_bool(t, op == KERNEL_OP_GE) : NULL;
    case KERNEL_OP_FLOOR_DIV:
    case KERNEL_OP_FLOOR_MOD: return divide_down(t, op, a, b);
    default: return NULL;
    }
}

static bool stays_natural(kernel_op op, const term *a, const term *b) {
    switch (op) {
    case KERNEL_OP_AND:
    case KERNEL_OP_MAX: return a->natural || b->natural;
    case KERNEL_OP_SHR:
    case KERNEL_OP_REM: return a->natural;
    case KERNEL_OP_FLOOR_MOD: return b->natural;
    case KERNEL_OP_MIN:
    case KERNEL_OP_DIV:
    case KERNEL_OP_FLOOR_DIV:
    case KERNEL_OP_OR:
    case KERNEL_OP_XOR: return a->natural && b->natural;
    default: return false;
    }
}

term *term_binary(typer *t, kernel_op op, term *a, term *b) {
    if (typer_failed(t))
        return t->no_term;
    if (!vm_is_float(term_type(a))) {
        bool commutes =
            op == KERNEL_OP_ADD || op == KERNEL_OP_MUL || op == KERNEL_OP_AND || op == KERNEL_OP_OR;
        if (commutes && term_is_constant(a) && !term_is_constant(b))
            return term_binary(t, op, b, a);
        term *simpler = term_is_constant(b) ? simplify(t, op, a, b) : NULL;
        if (simpler && simpler->type.shape == a->type.shape)
            return simpler;
    }
    term *made = operate(t, op, result_type(op, term_type(a)), 2, (term *[]){a, b});
    made->natural |= stays_natural(op, a, b);
    return made;
}

term *term_with(typer *t, kernel_op op, term *a, int64_t b) {
    return term_binary(t, op, a, term_int(t, term_type(a), b));
}

term *term_select(typer *t, term *condition, term *a, term *b) {
    bool keeps_shape = a->type.shape == b->type.shape && !condition->type.shape;
    if (keeps_shape && (term_is_constant(condition) || term_same(a, b)))
        return condition->bits ? a : b;
    term *made =
        term_append(t, TERM_PURE, KERNEL_OP_SELECT, a->type, 3, (term *[]){a, b, condition});
    made->natural = a->natural && b->natural;
    return made;
}

static bool widens(kernel_type from, kernel_type to) {
    return kernel_type_size(from) < kernel_type_size(to) && vm_is_float(from) == vm_is_float(to);
}

term *term_convert(typer *t, term *a, kernel_type type) {
    kernel_type from = term_type(a);
    if (from == type)
        return a;
    if (a->wide != 0 && vm_is_float(type))
        return term_float(t, type, a->wide);
    if (a->op == KERNEL_OP_CONVERT && term_type(a->operands[0]) == type && widens(type, from))
        return a->operands[0];
    term *made = operate(t, KERNEL_OP_CONVERT, type, 1, &a);
    made->natural |= vm_is_integer(type) && widens(from, type) && !vm_is_signed(from);
    return made;
}

term *term_bitcast(typer *t, term *a, kernel_type type) {
    return operate(t, KERNEL_OP_BITCAST, type, 1, &a);
}

static void note_class(typer *t, const char *error_class) {
    for (uint32_t i = 0; i < t->classes.count; i++)
        if (strcmp(t->classes.at[i], error_class) == 0)
            return;
    (void)VECTOR_PUSH(&t->memory, &t->classes, error_class);
}

void term_check(typer *t, term *condition, const char *error_class, const char *text) {
    if (term_is_constant(condition) && condition->bits)
        return;
    if (error_class) {
        note_class(t, error_class);
        text = typer_format(t, "%s: %s", error_class, text);
    }
    term_append(t, TERM_EFFECT, KERNEL_OP_ASSERT, (vm_type){0}, 1, &condition)->text = text;
}

/* ---- Variables and jumps ---- */

/* More values than the stack should hold are copied aside first. */
static void assign_many(typer *t, int count, term *const *variables, term *const *values) {
    term **copies = copy_terms(t, count, values);
    for (int i = 0; copies && i < count; i++)
        copies[i] = term_cell(t, values[i]);
    for (int i = 0; copies && i < count; i++)
        term_assign(t, variables[i], copies[i]);
}

void term_assign_all(typer *t, int count, term *const *variables, term *const *values) {
    if (count > TYPER_MAX_ITEMS) {
        assign_many(t, count, variables, values);
        return;
    }
    term **results = copy_terms(t, count, variables);
    term *made = term_append(t, TERM_EFFECT, 0, (vm_type){0}, count, values);
    made->results = results;
    made->result_count = count;
}

void term_assign(typer *t, term *variable, term *x) {
    term_assign_all(t, 1, &variable, &x);
}

term *term_cell(typer *t, term *x) {
    term *variable = term_create(t, TERM_VARIABLE, x->type);
    term_assign(t, variable, x);
    return variable;
}

term *term_read(typer *t, term *variable) {
    return term_append(t, TERM_EFFECT, 0, variable->type, 1, &variable);
}

int term_label(typer *t) {
    return ++t->instance->label_count;
}

void term_place(typer *t, int label) {
    piece *next = ARENA_NEW(&t->memory, piece, 1);
    if (next && VECTOR_PUSH(&t->memory, &t->instance->pieces, next)) {
        next->label = label;
        t->piece = next;
    }
}

void term_jump(typer *t, term *condition, int label) {
    t->piece->condition = condition;
    t->piece->target = label;
    t->piece->line = t->span.line;
    term_place(t, 0);
}

term_loop term_begin_loop(typer *t) {
    term_loop loop = {.head = term_label(t)};
    loop.exit = term_label(t);
    term_place(t, loop.head);
    return loop;
}

void term_end_loop(typer *t, term_loop loop) {
    term_jump(t, NULL, loop.head);
    term_place(t, loop.exit);
}
