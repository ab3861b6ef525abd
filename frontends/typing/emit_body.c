/* A function's code. A term that is used once is computed on the stack where it is used, if that
 * leaves the effects in their order. Any other goes through a variable. */
#include "frontends/typing/emit.h"

#include "vm/opcode.h"

/* ---- Planning ---- */

void emit_keep(emitter *e, term *x) {
    typer *t = e->t;
    if (x->ambient->number)
        return;
    if (e->ambients.count == INFER_MAX_AMBIENTS)
        typer_fail(t,
                   "the kernel needs more than %d numbers and arrays from outside\ngather the "
                   "numbers in an array",
                   INFER_MAX_AMBIENTS);
    else if (VECTOR_PUSH(&t->memory, &e->ambients, x))
        x->ambient->number = (int)e->ambients.count;
}

static void use(emitter *e, instance *in, term *x) {
    x->uses++;
    if (x->form != TERM_AMBIENT)
        return;
    emit_keep(e, x);
    in->ambients[x->ambient->number / 64] |= UINT64_C(1) << x->ambient->number % 64;
}

static void note_call(emitter *e, instance *in, const term *call) {
    arena *memory = &e->t->memory;
    if (!call->callee) {
        if (!call->ambient->number && VECTOR_PUSH(memory, &e->hosts, call->ambient))
            call->ambient->number = (int)e->hosts.count;
        return;
    }
    (void)VECTOR_PUSH(memory, &in->callees, call->callee);
    if (!call->callee->reached)
        call->callee->reached = VECTOR_PUSH(memory, &e->instances, call->callee);
}

static bool is_needed(const term *x) {
    return x->form == TERM_EFFECT || x->uses;
}

/* The effects of a piece that are yet to be placed are its first `left` terms. */
typedef struct cursor {
    const piece *piece;
    uint32_t left;
} cursor;

static bool take_effect(cursor *c, const term *x) {
    while (c->left && c->piece->terms.at[c->left - 1]->form != TERM_EFFECT)
        c->left--;
    bool next = c->left && c->piece->terms.at[c->left - 1] == x;
    c->left -= next;
    return next;
}

/* From the last operand back, as the last is computed last. */
static void nest(cursor *c, int count, term *const *operands, int depth) {
    enum { DEEPEST = 32 };
    while (count-- > 0 && depth < DEEPEST) {
        term *x = operands[count];
        x->nested =
            x->piece == c->piece && x->uses == 1 && (x->form == TERM_PURE || take_effect(c, x));
        if (x->nested)
            nest(c, x->count, x->operands, depth + 1);
    }
}

static void nest_piece(const piece *p) {
    cursor c = {p, p->terms.count};
    if (p->condition)
        nest(&c, 1, &p->condition, 0);
    for (uint32_t i = p->terms.count; i-- > 0;) {
        const term *x = p->terms.at[i];
        if (x->nested || !is_needed(x))
            continue;
        c.left = c.left < i ? c.left : i;
        nest(&c, x->count, x->operands, 0);
    }
}

void emit_plan(emitter *e, instance *in) {
    for (uint32_t n = in->pieces.count; n-- > 0;) {
        const piece *p = in->pieces.at[n];
        if (p->condition)
            use(e, in, p->condition);
        for (uint32_t i = p->terms.count; i-- > 0;) {
            const term *x = p->terms.at[i];
            for (int k = 0; is_needed(x) && k < x->count; k++)
                use(e, in, x->operands[k]);
            if (x->op == KERNEL_OP_CALL)
                note_call(e, in, x);
        }
        nest_piece(p);
    }
}

/* ---- Writing ---- */

typedef struct writer {
    emitter *e;
    kernel_builder *b;
    const instance *in;
} writer;

static kernel_variable variable_of(const writer *w, term *x) {
    if (!x->variable.id) {
        x->variable = kernel_add_variable(w->b, w->in->function, NULL, term_type(x), x->type.rank);
        emit_type_of(w->e, x);
    }
    return x->variable;
}

static void set_line(const writer *w, int line) {
    kernel_builder_line(w->b, line > 0 && line < KERNEL_MAX_LINE ? line : 0);
}

static void write_call(const writer *w, const term *x) {
    if (!x->callee) {
        kernel_emit_call(w->b, w->e->host_functions.at[x->ambient->number - 1]);
        return;
    }
    for (uint32_t n = 1; n <= w->e->ambients.count; n++)
        if (emit_needs(x->callee, n))
            kernel_emit_get(w->b, w->e->ambients.at[n - 1]->variable);
    kernel_emit_call(w->b, x->callee->function);
}

static void write_permute(const writer *w, vm_list order) {
    int axes[KERNEL_MAX_RANK];
    for (int d = 0; d < KERNEL_MAX_RANK; d++)
        axes[d] = vm_list_at(order, d);
    kernel_emit_permute(w->b, vm_list_length(order), axes);
}

static void write_opcode(const writer *w, const term *x) {
    switch (vm_opcodes[x->op].operand) {
    case VM_OPERAND_NONE: kernel_emit(w->b, x->op); break;
    case VM_OPERAND_FUNCTION: write_call(w, x); break;
    case VM_OPERAND_STRING: kernel_emit_string(w->b, x->op, x->text); break;
    case VM_OPERAND_TYPE: kernel_emit_type(w->b, x->op, term_type(x)); break;
    case VM_OPERAND_ORDERING: kernel_emit_ordered(w->b, x->op, x->order, x->scope); break;
    case VM_OPERAND_OPERATOR: kernel_emit_collective(w->b, x->op, x->combine); break;
    case VM_OPERAND_SHAPE: kernel_emit_shape(w->b, x->op, emit_shape(x->type)); break;
    case VM_OPERAND_ORDER: write_permute(w, (vm_list)x->bits); break;
    case VM_OPERAND_FOLD: kernel_emit_along(w->b, x->op, x->combine, (int)x->bits); break;
    case VM_OPERAND_PRECISION: kernel_emit_mma(w->b, (kernel_precision)x->bits); break;
    default: kernel_emit_index(w->b, x->op, (int)x->bits);
    }
}

static void write_value(const writer *w, term *x);

static void write_operation(const writer *w, const term *x) {
    set_line(w, x->line);
    for (int i = 0; i < x->count; i++)
        write_value(w, x->operands[i]);
    set_line(w, x->line);
    if (x->op)
        write_opcode(w, x);
}

static void write_value(const writer *w, term *x) {
    if (term_is_constant(x))
        kernel_emit_bits(w->b, term_type(x), x->bits);
    else if (x->nested)
        write_operation(w, x);
    else
        kernel_emit_get(w->b, variable_of(w, x));
}

static void write_statement(const writer *w, term *x) {
    write_operation(w, x);
    for (int i = x->result_count; i-- > 0;)
        kernel_emit_set(w->b, variable_of(w, x->results[i]));
    if (x->uses)
        kernel_emit_set(w->b, variable_of(w, x));
    else if (term_type(x))
        kernel_emit(w->b, KERNEL_OP_DROP);
}

static bool is_empty(const piece *p) {
    for (uint32_t i = 0; i < p->terms.count; i++)
        if (is_needed(p->terms.at[i]))
            return false;
    return !p->condition;
}

/* Gives out the builder's labels. Labels with no code between them become one, so
 * that a `break` and its loop's test leave by the same way; but a loop's head stays its own. */
static void add_labels(const writer *w, kernel_label *labels, bool *shared) {
    const instance *in = w->in;
    int following = 0;
    for (uint32_t n = in->pieces.count; n-- > 0;) {
        const piece *p = in->pieces.at[n];
        if (p->target && !labels[p->target].id)
            labels[p->target] = kernel_add_label(w->b);
        following = p->target || !is_empty(p) ? 0 : following;
        if (!p->label)
            continue;
        bool heads_loop = labels[p->label].id;
        shared[p->label] = following && !heads_loop;
        if (!heads_loop)
            labels[p->label] = following ? labels[following] : kernel_add_label(w->b);
        following = heads_loop ? 0 : p->label;
    }
}

void emit_body(emitter *e, instance *in) {
    writer w = {e, e->builder, in};
    kernel_label *labels = ARENA_NEW(&e->t->memory, kernel_label, in->label_count + 1);
    bool *shared = ARENA_NEW(&e->t->memory, bool, in->label_count + 1);
    if (!labels || !shared)
        return;
    kernel_begin_body(w.b, in->function);
    kernel_keep_order(w.b);
    add_labels(&w, labels, shared);
    for (uint32_t n = 0; n < in->pieces.count; n++) {
        const piece *p = in->pieces.at[n];
        if (p->label && !shared[p->label])
            kernel_emit_label(w.b, labels[p->label]);
        for (uint32_t i = 0; i < p->terms.count; i++)
            if (is_needed(p->terms.at[i]) && !p->terms.at[i]->nested)
                write_statement(&w, p->terms.at[i]);
        if (p->condition)
            write_value(&w, p->condition);
        if (p->target) {
            set_line(&w, p->line);
            (p->condition ? kernel_emit_jump_if : kernel_emit_jump)(w.b, labels[p->target]);
        }
    }
    kernel_end_body(w.b);
}
