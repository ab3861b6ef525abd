/* The statements that do not jump, and the registers that they read and set. */
#include "frontends/typing/array.h"
#include "frontends/typing/infer.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

/* ---- Closures ----
 *
 * A closure cannot set what it captures. So it may copy that whenever it is read, as nothing else
 * in its frame runs during a call. A copy that outlives its statement would miss a later change, so
 * that is refused. */

typedef struct closing {
    const void *statement;
    const struct closing *outer;
} closing;

static const value *close_over(typer *t, const value *v, const closing *outer) {
    if (v->kind != VALUE_OPEN_CLOSURE)
        return v;
    const kernel_statement *s = v->detail;
    if (outer && outer->statement == s)
        return value_make(t, (value){.kind = VALUE_SELF});
    int depth = 0;
    for (const closing *c = outer; c; c = c->outer)
        if (c->statement == s || ++depth > TYPER_MAX_CALLS)
            return typer_fail(t, "functions defined inside a kernel cannot call each other in a "
                                 "circle\ndefine them outside it");
    const value **items = ARENA_NEW(&t->memory, const value *, s->count);
    for (int i = 0; i < s->count && !typer_failed(t); i++)
        items[i] = close_over(t, t->frame->registers[s->operands[i]], &(closing){s, outer});
    if (typer_failed(t))
        return t->no_value;
    return value_make(
        t, (value){.kind = VALUE_CLOSURE, .detail = s, .count = s->count, .items = items});
}

static bool holds_closure(const value *v) {
    bool holds = v->kind == VALUE_CLOSURE;
    for (int i = 0; i < v->count && !holds; i++)
        holds = holds_closure(v->items[i]);
    return holds;
}

static void freeze(frame *f, int count, const int *registers, int depth) {
    for (int i = 0; i < count && depth <= TYPER_MAX_CALLS; i++) {
        const value *v = f->registers[registers[i]];
        bool known = depth && f->frozen[registers[i]];
        f->frozen[registers[i]] |= depth > 0;
        if (v->kind == VALUE_OPEN_CLOSURE && !known) {
            const kernel_statement *s = v->detail;
            freeze(f, s->count, s->operands, depth + 1);
        }
    }
}

/* Gives the result of a statement that may have put its operands' closures into it. */
static const value *keep(typer *t, const kernel_statement *s, const value *result) {
    if (holds_closure(result))
        freeze(t->frame, s->count, s->operands, 0);
    return result;
}

void statement_check_targets(typer *t, const kernel_statement *s) {
    const frame *f = t->frame;
    for (int i = routine_targets(s); i-- > 0;) {
        const char *name = f->frozen[s->target + i]
                               ? routine_name_of(f->routine, s->target + i, f->position)
                               : NULL;
        if (f->frozen[s->target + i])
            typer_fail(t,
                       "'%s' cannot change after a function that reads it has been returned or "
                       "stored\npass it to that function as an argument",
                       name ? name : "?");
    }
}

static void end_scope(typer *t, int first) {
    const value **registers = t->frame->registers;
    for (int r = first > 0 ? first : 0; r < t->frame->routine->register_count; r++)
        t->frame->frozen[r] = false;
    for (int r = 0; r < first && r < t->frame->routine->register_count; r++) {
        const kernel_statement *s =
            registers[r]->kind == VALUE_OPEN_CLOSURE ? registers[r]->detail : NULL;
        for (int i = 0; s && i < s->count; i++)
            if (s->operands[i] >= first)
                registers[r] = close_over(t, registers[r], NULL);
    }
}

/* ---- Registers ---- */

static bool is_doubtful(const value *v) {
    return v->kind == VALUE_UNSET || v->kind == VALUE_CONFLICT ||
           (v->kind == VALUE_OPTIONAL && v->tag & VALUE_IS_UNSET);
}

static const value *check_doubtful(typer *t, const value *v, const char *name) {
    const char *what = name ? typer_format(t, "'%s'", name) : "this value";
    if (v->kind == VALUE_CONFLICT)
        return typer_fail(t,
                          "%s %s, depending on the path taken\ngive it the same type on every "
                          "path, or use two variables",
                          what, v->text);
    const char *text = typer_format(t, "%s is read before it is set", what);
    if (v->kind == VALUE_OPTIONAL)
        return value_rule_out(t, v, VALUE_IS_UNSET, t->rules->unset_error, text);
    term_check(t, term_bool(t, false), t->rules->unset_error, text);
    t->ended = true;
    return t->no_value;
}

static const value *read_register(typer *t, int reg) {
    const frame *f = t->frame;
    const value *v = f->registers[reg];
    return is_doubtful(v) ? check_doubtful(t, v, routine_name_of(f->routine, reg, f->position)) : v;
}

const value *statement_operand(typer *t, const kernel_statement *s, int index) {
    const frame *f = t->frame;
    const value *v = read_register(t, s->operands[index]);
    if (v == &value_none && t->rules->multiple_results)
        return value_make(t, (value){VALUE_NONE, .text = routine_name_of(
                                                     f->routine, s->operands[index], f->position)});
    return close_over(t, v, NULL);
}

const value *statement_operands(typer *t, const kernel_statement *s, int first, value_kind kind) {
    VECTOR(const value *) items = {0};
    VECTOR(const char *) names = {0};
    for (int i = first; i < s->count; i++) {
        const value *v = statement_operand(t, s, i);
        bool spread = v->kind == VALUE_PACK;
        for (int k = 0; k < (spread ? v->count : 1); k++) {
            (void)VECTOR_PUSH(&t->memory, &items, spread ? v->items[k] : v);
            if (s->names)
                (void)VECTOR_PUSH(&t->memory, &names, spread ? NULL : s->names[i]);
        }
    }
    return value_make(
        t, (value){.kind = kind, .count = (int)items.count, .items = items.at, .names = names.at});
}

void statement_yield(typer *t, const kernel_statement *s, const value *results) {
    const value **targets = t->frame->registers + (s->results ? s->target : 0);
    if (results->kind == VALUE_PACK && results->tag && s->results == 1)
        results = value_of(t, VALUE_TUPLE, results->count, results->items);
    if (results->kind != VALUE_PACK && s->results > 1 && !t->rules->multiple_results) {
        results = sequence_spread(t, results, s->results);
    } else if (results->kind != VALUE_PACK) {
        results = value_of(t, VALUE_PACK, 1, &results);
    }
    if (s->results == KERNEL_PACK)
        *targets = results;
    for (int i = 0; i < s->results; i++)
        targets[i] = i < results->count ? results->items[i] : &value_none;
}

/* ---- Statements ---- */

static const value *captured(typer *t, const kernel_statement *s) {
    const value *arguments = t->instance->arguments;
    const value *closure = arguments->items[arguments->count - 1];
    if (s->index < 0 || s->index >= closure->count)
        return typer_fail(t, "the walker asked for a captured value that there is not");
    const value *v = closure->items[s->index];
    if (v->kind == VALUE_SELF)
        return closure;
    return is_doubtful(v) ? check_doubtful(t, v, s->name) : v;
}

static const value *key_of(typer *t, const kernel_statement *s) {
    return s->name ? value_string(t, s->name) : value_present(t, statement_operand(t, s, 1));
}

static void change_member(typer *t, const kernel_statement *s) {
    const value *a = value_not_none(t, statement_operand(t, s, 0));
    const value *place = member_place(t, a, key_of(t, s)),
                *v = statement_operand(t, s, s->count - 1);
    if (s->action == KERNEL_DO_SET)
        element_store(t, place, v);
    else
        element_update(t, place, s->operation, v);
}

static const value *evaluate(typer *t, const kernel_statement *s) {
    switch (s->action) {
    case KERNEL_DO_LITERAL: return object_literal(t, s->literal);
    case KERNEL_DO_MOVE: return read_register(t, s->operands[0]);
    case KERNEL_DO_OUTER:
        return object_get(t, t->frame->routine->function,
                          (kernel_key){KERNEL_KEY_OUTER, s->name, s->index});
    case KERNEL_DO_OPERATE: {
        const value *a = statement_operand(t, s, 0);
        return operator_apply(t, s->operation, a, s->count > 1 ? statement_operand(t, s, 1) : NULL);
    }
    case KERNEL_DO_TUPLE: {
        value tuple = *statement_operands(t, s, 0, VALUE_TUPLE);
        tuple.detail =
            tuple.names && !t->rules->fields_are_items ? t->frame->routine->function : NULL;
        return keep(t, s, value_make(t, tuple));
    }
    case KERNEL_DO_JOIN: return statement_operands(t, s, 0, VALUE_TEXT);
    case KERNEL_DO_SLICE:
    case KERNEL_DO_COUNT: {
        const value *three[3];
        for (int i = 0; i < 3; i++)
            three[i] = statement_operand(t, s, i);
        return s->action == KERNEL_DO_SLICE ? value_of(t, VALUE_SLICE, 3, three)
                                            : loop_count(t, three[0], three[1], three[2]);
    }
    case KERNEL_DO_GET: {
        const value *a = value_not_none(t, statement_operand(t, s, 0));
        return member_get(t, a, key_of(t, s), s->name);
    }
    case KERNEL_DO_CLOSURE: return value_make(t, (value){.kind = VALUE_OPEN_CLOSURE, .detail = s});
    case KERNEL_DO_CAPTURED: return captured(t, s);
    case KERNEL_DO_ITERATE: return loop_iterate(t, value_present(t, statement_operand(t, s, 0)));
    default: return &value_unset;
    }
}

void statement_run(typer *t, const kernel_statement *s) {
    switch (s->action) {
    case KERNEL_DO_SET:
    case KERNEL_DO_UPDATE: change_member(t, s); break;
    case KERNEL_DO_CALL: {
        const value *callee = value_present(t, statement_operand(t, s, 0));
        statement_yield(t, s,
                        keep(t, s, call_value(t, callee, statement_operands(t, s, 1, VALUE_PACK))));
        break;
    }
    case KERNEL_DO_SPREAD: {
        const value *all =
            sequence_spread(t, value_present(t, statement_operand(t, s, 0)), s->results);
        statement_yield(t, s, value_of(t, VALUE_PACK, all->count, all->items));
        break;
    }
    case KERNEL_DO_CLOSE: end_scope(t, s->index); break;
    case KERNEL_DO_ASSERT: {
        term *truth = value_truth(t, statement_operand(t, s, 0));
        term_check(t, truth, NULL, s->text ? s->text : "the condition is false");
        if (!(truth->sources & TERM_UNKNOWN))
            t->branched |= truth->sources;
        t->ended |= term_equals(truth, 0);
        break;
    }
    case KERNEL_DO_RAISE:
        term_check(t, term_bool(t, false), s->name, s->text ? s->text : "");
        t->ended = true;
        break;
    case KERNEL_DO_REFUSE: typer_fail(t, "%s", s->text); break;
    default: t->frame->registers[s->target] = evaluate(t, s);
    }
}
