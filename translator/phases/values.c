/* Phases, and the ways in which a value gets from one to another. */
#include "translator/phases/cutter.h"

enum { HEAVIEST_DERIVED = 24 };

cut_cell cut_new_cell(cutter *c, kernel_type type) {
    ir_context *context = c->rewrite.to->context;
    return VECTOR_PUSH(&context->memory, &context->cells, (uint8_t)type) ? context->cells.count : 0;
}

void cut_put(cutter *c, cut_cell cell, ir_value value) {
    IR_EMIT(c->rewrite.to, IR_PUT, IR_VOID, cell - 1, value);
}

ir_value cut_take(cutter *c, cut_cell cell) {
    ir_function *f = c->rewrite.to;
    return ir_is_open(f)
               ? ir_emit(f, IR_TAKE, ir_scalar(f->context->cells.at[cell - 1]), cell - 1, 0, NULL)
               : 0;
}

ir_value cut_name(cutter *c, cut_cell cell) {
    return ir_i64(c->rewrite.to, (int64_t)cell - 1);
}

/* ---- The survey ---- */

/* Whether an instruction belongs to the structure of the spine, or is a SYNC. */
static bool is_cut(const cutter *c, ir_value v) {
    const ir_function *f = c->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    switch (at->op) {
    case IR_WHOLE: return true;
    case IR_SYNC: return !cut_is_arithmetic(c, v);
    case IR_ELSE:
    case IR_END: return c->group.spine[(ir_value)at->immediate];
    case IR_BREAK_IF:
        return c->group.spine[ir_target(f, v)] && !c->group.of[ir_target(f, v)].varies;
    default: return ir_opens_region(at->op) && c->group.spine[v];
    }
}

/* More than HEAVIEST_DERIVED if the value cannot be derived. A check that has passed may be
 * repeated, and so may a load that is the same for all, from memory that nothing writes. */
static int weigh(const cutter *c, ir_value v) {
    const ir_function *f = c->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    if (!c->group.of[v].varies)
        return 0;
    if (at->op == IR_ID || (at->op == IR_SYNC && cut_is_arithmetic(c, v)))
        return 1;
    int weight = 0;
    for (uint32_t i = 0; i < at->count; i++) {
        const cut_note *operand = &c->notes[ir_operand(f, v, i)];
        weight += operand->home == CUT_KEPT ? HEAVIEST_DERIVED + 1 : operand->weight;
    }
    bool common = !c->notes[v].personal &&
                  (ir_class_of(at->op) == IR_CLASS_PURE ||
                   (at->op == IR_LOAD && ir_reads_constant_memory(f, at->op, ir_operand(f, v, 0))));
    return common || at->op == IR_CHECK || ir_is_cheap(f, v) ? weight + 1 : HEAVIEST_DERIVED + 1;
}

static void find_home(cutter *c, ir_value v) {
    const ir_function *f = c->rewrite.from;
    cut_note *note = &c->notes[v];
    unsigned op = ir_at(f, v)->op;
    if (op == IR_ARGUMENT || op == IR_RESULT) {
        ir_value marker = v - 1 - (ir_value)ir_at(f, v)->immediate;
        note->crosses = is_cut(c, marker);
        note->home = note->crosses && !c->group.of[v].varies ? CUT_SHARED : CUT_KEPT;
    } else if (op == IR_WHOLE) {
        note->home = CUT_SHARED;
    } else if (weigh(c, v) <= HEAVIEST_DERIVED) {
        note->home = CUT_DERIVED;
        note->weight = (uint8_t)weigh(c, v);
    }
}

/* A value that goes round a loop can live in its argument's cell, once the argument is dead. */
static void share_cells(cutter *c, ir_value repeat) {
    const ir_function *f = c->rewrite.from;
    for (uint32_t i = 0; i < ir_at(f, repeat)->count; i++) {
        ir_value next = ir_operand(f, repeat, i);
        cut_note *note = &c->notes[next], *argument = &c->notes[ir_receiver(f, repeat, i)];
        bool is_receiver = ir_at(f, next)->op == IR_ARGUMENT ||
                           (ir_at(f, next)->op == IR_RESULT &&
                            is_cut(c, next - 1 - (ir_value)ir_at(f, next)->immediate));
        if (note->home == CUT_KEPT && note->crosses && !note->cell && !is_receiver &&
            next > ir_target(f, repeat) && argument->last_use <= next && argument->home == CUT_KEPT)
            note->cell = argument->cell = cut_new_cell(c, ir_type_of(f, next).element);
    }
}

void cut_survey(cutter *c) {
    const ir_function *f = c->rewrite.from;
    uint32_t stretch = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        /* These two read all but their first operand after their own cut. */
        bool late = is_cut(c, v) && (at->op == IR_SYNC || at->op == IR_BREAK_IF);
        for (uint32_t i = 0; i < at->count; i++) {
            cut_note *operand = &c->notes[ir_operand(f, v, i)];
            operand->crosses |= operand->stretch != stretch || (late && i > 0);
            operand->last_use = v;
            c->notes[v].personal |= operand->personal;
        }
        c->notes[v].personal |= at->op == IR_ID || at->op == IR_SYNC;
        stretch += is_cut(c, v);
        c->notes[v].stretch = stretch;
        if (at->type.element)
            find_home(c, v);
        if (at->op == IR_REPEAT && c->group.spine[ir_target(f, v)])
            share_cells(c, v);
    }
    for (ir_value v = f->code.count; --v > 0;) {
        cut_note *note = &c->notes[v];
        for (uint32_t i = 0; note->home == CUT_DERIVED && i < ir_at(f, v)->count; i++)
            c->notes[ir_operand(f, v, i)].crosses |= note->crosses;
        if (note->home == CUT_KEPT && note->crosses && !note->cell)
            note->cell = cut_new_cell(c, ir_type_of(f, v).element);
    }
}

/* ---- Phases ---- */

cut_cell cut_active(const cutter *c) {
    const ir_function *f = c->rewrite.from;
    if (!ir_is_parted(&c->group, c->at))
        return 0;
    ir_value region = ir_parent(f, c->at);
    while (!c->group.of[region].varies)
        region = ir_parent(f, region);
    return c->notes[region].cell;
}

void cut_open(cutter *c) {
    ir_function *f = c->rewrite.to;
    if (c->phase || !ir_is_open(f))
        return;
    c->phase = ir_open_phase(f);
    c->body = ir_open_block(f);
    c->epoch++;
    cut_cell active = cut_active(c);
    if (active)
        ir_break_if(f, c->body, ir_unary(f, KERNEL_OP_NOT, cut_take(c, active)));
}

void cut_close(cutter *c) {
    ir_close(c->rewrite.to, c->body);
    ir_close(c->rewrite.to, c->phase);
    c->phase = c->body = 0;
    c->epoch++;
    /* The items have passed the checks behind these, so the group may now make them once for all.
     */
    for (; c->shared_until < c->at; c->shared_until++) {
        cut_note *note = &c->notes[c->shared_until];
        if (note->home == CUT_DERIVED && note->crosses && !c->group.of[c->shared_until].varies) {
            cut_use_shared(c, c->shared_until);
            note->home = CUT_SHARED;
        }
    }
}

cut_cell cut_store(cutter *c, ir_value value) {
    cut_cell cell = cut_new_cell(c, ir_type_of(c->rewrite.to, value).element);
    cut_put(c, cell, value);
    return cell;
}

void cut_clear_inactive(cutter *c, cut_cell first, cut_cell second) {
    ir_function *f = c->rewrite.to;
    cut_close(c);
    cut_cell active = cut_active(c), cells[] = {first, second};
    if (!active)
        return;
    ir_value phase = ir_open_phase(f), is_active = cut_take(c, active);
    for (size_t i = 0; i < COUNT_OF(cells) && cells[i]; i++)
        cut_put(c, cells[i], ir_binary(f, KERNEL_OP_AND, is_active, cut_take(c, cells[i])));
    ir_close(f, phase);
}

/* ---- Values ---- */

static bool is_at_hand(const cutter *c, ir_value v) {
    return c->notes[v].home == CUT_SHARED || c->notes[v].epoch == c->epoch;
}

/* The first operand that must be made before the value can be, or 0. */
static ir_value missing_operand(const cutter *c, ir_value v) {
    const ir_function *f = c->rewrite.from;
    for (uint32_t i = 0; c->notes[v].home == CUT_DERIVED && i < ir_at(f, v)->count; i++)
        if (!is_at_hand(c, ir_operand(f, v, i)))
            return ir_operand(f, v, i);
    return 0;
}

static void make_again(cutter *c, ir_value v) {
    const ir_instruction *old = ir_at(c->rewrite.from, v);
    if (c->notes[v].home == CUT_KEPT)
        c->rewrite.map[v] = cut_take(c, c->notes[v].cell);
    else if (old->op == IR_SYNC)
        c->rewrite.map[v] = cut_derive_sync(c, (kernel_op)old->immediate);
    else
        ir_copy(&c->rewrite, v);
    c->notes[v].epoch = c->epoch;
}

ir_value cut_use_shared(cutter *c, ir_value v) {
    uint32_t count = 0;
    if (!is_at_hand(c, v))
        c->pending[count++] = v;
    while (count) {
        ir_value operand = missing_operand(c, c->pending[count - 1]);
        if (operand)
            c->pending[count++] = operand;
        else
            make_again(c, c->pending[--count]);
    }
    return c->rewrite.map[v];
}

ir_value cut_use(cutter *c, ir_value v) {
    cut_open(c);
    return cut_use_shared(c, v);
}

void cut_define(cutter *c, ir_value v, ir_value value) {
    c->rewrite.map[v] = value;
    c->notes[v].epoch = c->epoch;
    if (c->notes[v].cell)
        cut_put(c, c->notes[v].cell, value);
}
