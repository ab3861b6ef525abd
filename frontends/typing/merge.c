/* Where paths meet: finds a value that covers each, and the moves that put each into it. */
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

static bool owns(uint32_t owner, const term *x) {
    return x->form == TERM_VARIABLE && x->owner == owner;
}

static term *new_variable(typer *t, uint32_t owner, vm_type type, uint64_t sources) {
    term *variable = term_create(t, TERM_VARIABLE, type);
    variable->owner = owner;
    variable->sources = sources;
    return variable;
}

typedef struct variation {
    uint32_t owner;
    bool all;
} variation;

static const value *vary_leaf(typer *t, const value *leaf, void *context) {
    const variation *how = context;
    const term *x = leaf->term;
    if (owns(how->owner, x) || (term_is_static(x) && !how->all))
        return leaf;
    uint64_t sources = how->all && !x->type.rank ? TERM_UNKNOWN : x->sources;
    vm_type type = scalar_is_wide(leaf) ? vm_scalar(KERNEL_F64) : x->type;
    return value_with_term(t, leaf, new_variable(t, how->owner, type, sources));
}

const value *merge_vary(typer *t, uint32_t owner, const value *v, bool all) {
    if (v->kind != VALUE_ITERATOR || !all)
        return value_map(t, v, vary_leaf, &(variation){owner, all});
    value pattern = *v; /* only its counter ever moves */
    const value *items[] = {merge_vary(t, owner, v->items[0], true), v->items[1], v->items[2]};
    pattern.items = items;
    return value_make(t, pattern);
}

/* ---- Joining ---- */

static const value *conflict(typer *t, const value *a, const value *b) {
    const char *one = value_name(t, a), *other = value_name(t, b);
    const char *text = strcmp(one, other) != 0 ? typer_format(t, "may be %s or %s", one, other)
                                               : typer_format(t, "may be one %s or another", one);
    return value_make(t, (value){.kind = VALUE_CONFLICT, .text = text});
}

static const value *join_numbers(typer *t, uint32_t owner, const value *a, const value *b) {
    if (a->weak == b->weak && term_same(a->term, b->term))
        return a;
    scalar_type both = scalar_merge(t, a, b);
    if (!both.type)
        return conflict(t, a, b);
    if (owns(owner, a->term) && term_type(a->term) == both.type && a->weak == both.weak)
        return a;
    return value_number(t, new_variable(t, owner, vm_scalar(both.type), TERM_UNKNOWN), both.weak);
}

/* Arrays or tiles, which meet only their like. */
static const value *join_leaves(typer *t, uint32_t owner, const value *a, const value *b) {
    if (!vm_same_type(a->term->type, b->term->type))
        return conflict(t, a, b);
    uint64_t sources = a->term->sources | b->term->sources;
    if (a->term == b->term || (owns(owner, a->term) && sources == a->term->sources))
        return a;
    return value_with_term(t, a, new_variable(t, owner, a->term->type, sources));
}

static const value *join_items(typer *t, uint32_t owner, const value *a, const value *b) {
    const value **items = ARENA_NEW(&t->memory, const value *, a->count + 1);
    bool changed = false;
    for (int i = 0; items && i < a->count; i++) {
        items[i] = merge_join(t, owner, a->items[i], b->items[i]);
        if (items[i]->kind == VALUE_CONFLICT && items[i] != a->items[i])
            return items[i];
        changed |= items[i] != a->items[i];
    }
    value pattern = *a;
    pattern.items = items;
    return changed ? value_make(t, pattern) : a;
}

/* Any value, seen as an optional one. */
typedef struct option {
    int absences;
    const value *state, *payload; /* the payload is NULL if it is never there */
} option;

static option as_option(typer *t, const value *v) {
    if (v->kind == VALUE_OPTIONAL)
        return (option){v->tag, v->items[0], v->items[1]->kind == VALUE_NONE ? NULL : v->items[1]};
    int state = v->kind == VALUE_UNSET ? VALUE_IS_UNSET : v->kind == VALUE_NONE ? VALUE_IS_NONE : 0;
    return (option){state, value_number(t, term_int(t, KERNEL_U8, state), false), state ? NULL : v};
}

static bool may_be_absent(const value *v) {
    return v->kind == VALUE_UNSET || v->kind == VALUE_NONE || v->kind == VALUE_OPTIONAL;
}

static const value *join_options(typer *t, uint32_t owner, const value *a, const value *b) {
    option x = as_option(t, a), y = as_option(t, b);
    const value *payload = &value_none;
    if (x.payload && y.payload)
        payload = merge_join(t, owner, x.payload, y.payload);
    else if (x.payload || y.payload)
        payload = merge_vary(t, owner, x.payload ? x.payload : y.payload, false);
    if (payload->kind == VALUE_CONFLICT)
        return payload;
    const value *items[] = {merge_join(t, owner, x.state, y.state), payload};
    int absences = x.absences | y.absences;
    if (a->kind == VALUE_OPTIONAL && a->tag == absences && a->items[0] == items[0] &&
        a->items[1] == payload)
        return a;
    return value_make(t,
                      (value){.kind = VALUE_OPTIONAL, .tag = absences, .count = 2, .items = items});
}

/* The value in the form of one that it is to meet, where it has such a form. */
static const value *conform(typer *t, const value *v, const value *other) {
    if (v->kind == VALUE_NUMBER && other->kind == VALUE_COMPLEX)
        return value_pair(t, VALUE_COMPLEX, v,
                          value_with_term(t, v, term_int(t, term_type(v->term), 0)));
    if (v->kind == VALUE_OBJECT && v->detail != other->detail && sequence_is_tuple(v) &&
        sequence_is_tuple(other))
        return sequence_tuple(t, v);
    while (v->kind == VALUE_PACK && other->kind == VALUE_PACK && v->count < other->count)
        v = sequence_append(t, v, value_of(t, VALUE_PACK, 1, (const value *[]){&value_none}));
    return v;
}

const value *merge_join(typer *t, uint32_t owner, const value *a, const value *b) {
    if (a == b || a->kind == VALUE_CONFLICT || !typer_spend(t, 1))
        return a;
    if (b->kind == VALUE_CONFLICT)
        return b;
    if (a->kind == VALUE_NONE && b->kind == VALUE_NONE)
        return a;
    if (may_be_absent(a) || may_be_absent(b))
        return join_options(t, owner, a, b);
    a = conform(t, a, b);
    b = conform(t, b, a);
    if (a->kind == VALUE_NUMBER && b->kind == VALUE_NUMBER)
        return join_numbers(t, owner, a, b);
    if (!value_same_head(a, b))
        return conflict(t, a, b);
    return a->term ? join_leaves(t, owner, a, b) : join_items(t, owner, a, b);
}

bool merge_alike(const value *a, const value *b) {
    if (!value_same_head(a, b))
        return false;
    if (a->term && (term_is_static(a->term) || term_is_static(b->term)))
        return term_same(a->term, b->term);
    if (a->term)
        return vm_same_type(a->term->type, b->term->type) && a->term->sources == b->term->sources;
    for (int i = 0; i < a->count; i++)
        if (!merge_alike(a->items[i], b->items[i]))
            return false;
    return true;
}

/* ---- Moving ---- */

void merge_transfer(typer *t, uint32_t owner, const value *from, const value *to,
                    term_list *values) {
    if (typer_failed(t) || (!to->term && !to->count))
        return;
    if (to->term) {
        if (owns(owner, to->term))
            (void)VECTOR_PUSH(&t->memory, values,
                              from ? term_convert(t, from->term, term_type(to->term)) : to->term);
    } else if (from && to->kind == VALUE_OPTIONAL) {
        option given = as_option(t, from);
        merge_transfer(t, owner, given.state, to->items[0], values);
        merge_transfer(t, owner, given.payload, to->items[1], values);
    } else {
        from = from ? conform(t, from, to) : NULL;
        for (int i = 0; i < to->count && !typer_failed(t); i++)
            merge_transfer(t, owner, from ? from->items[i] : NULL, to->items[i], values);
    }
}

void merge_list(typer *t, uint32_t owner, const value *to, term_list *variables) {
    merge_transfer(t, owner, NULL, to, variables);
}

void merge_assign(typer *t, uint32_t owner, const value *from, const value *to) {
    term_list variables = {0}, values = {0};
    merge_list(t, owner, to, &variables);
    if (variables.count)
        merge_transfer(t, owner, from, to, &values);
    for (uint32_t i = 0; i < values.count; i++)
        if (values.at[i] != variables.at[i])
            term_assign(t, variables.at[i], values.at[i]);
}

typedef struct choice {
    uint32_t owner, next;
    term *condition;
    term_list a, b;
} choice;

static const value *choose_leaf(typer *t, const value *leaf, void *context) {
    choice *c = context;
    if (!owns(c->owner, leaf->term))
        return leaf;
    term *a = c->a.at[c->next], *b = c->b.at[c->next];
    c->next++;
    return value_with_term(t, leaf, term_select(t, c->condition, a, b));
}

const value *merge_choose(typer *t, term *condition, const value *a, const value *b) {
    choice c = {.owner = merge_begin(t), .condition = condition};
    const value *both = merge_join(t, c.owner, a, b);
    if (both->kind == VALUE_CONFLICT) {
        if (!(condition->sources & TERM_UNKNOWN))
            t->branched |= condition->sources;
        return typer_fail(t, "the result %s\nchoose among values of one type, or by a constant",
                          both->text);
    }
    merge_transfer(t, c.owner, a, both, &c.a);
    merge_transfer(t, c.owner, b, both, &c.b);
    return typer_failed(t) ? t->no_value : value_map(t, both, choose_leaf, &c);
}
