/* Loads, stores and updates. */
#include "frontends/typing/array.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

/* The same place in one of the arrays that its array is made of. */
static const value *part_of(typer *t, const value *element, int part) {
    const value *items[1 + KERNEL_MAX_RANK];
    for (int i = 0; i < element->count; i++)
        items[i] = i ? element->items[i] : element->items[0]->items[part];
    return value_of(t, VALUE_ELEMENT, element->count, items);
}

static kernel_type type_of(const value *element) {
    return term_type(array_leaf(element)->term);
}

static kernel_type loaded_type(const value *element) {
    return vm_is_scalar(type_of(element)) ? type_of(element) : KERNEL_F32;
}

term *element_access(typer *t, kernel_op op, kernel_type result, const value *element, int count,
                     term *const *operands) {
    const value *array = element->items[0];
    int rank = element->count - 1;
    term **all = ARENA_NEW(&t->memory, term *, 1 + rank + count + 1);
    if (typer_failed(t))
        return t->no_term;
    all[0] = array->term;
    for (int d = 0; d < rank; d++)
        all[1 + d] = element->items[array->tag ? rank - d : 1 + d]->term;
    for (int i = 0; i < count; i++)
        all[1 + rank + i] = operands[i];
    term *made = term_append(t, TERM_EFFECT, op, vm_scalar(result), 1 + rank + count, all);
    made->order = KERNEL_RELAXED;
    made->scope = KERNEL_SCOPE_DEVICE;
    return made;
}

static term *convert_for(typer *t, const value *element, const value *v) {
    v = value_present(t, v);
    if (t->rules->strict_bools && v->kind == VALUE_NUMBER &&
        scalar_is_bool(v) != (type_of(element) == KERNEL_BOOL))
        typer_fail(t, "cannot store this %s in an array of %s\nwrite %s", value_name(t, v),
                   kernel_type_name(type_of(element)),
                   scalar_is_bool(v) ? "`c and 1 or 0`" : "a comparison");
    if (scalar_is_float(v))
        t->given_floats |= array_leaf(element)->term->sources;
    return scalar_cast(t, v, type_of(element));
}

term *element_encode(typer *t, const value *element, const value *v) {
    term *x = convert_for(t, element, v);
    switch (type_of(element)) {
    case KERNEL_F16: return term_unary(t, KERNEL_OP_TO_F16, x);
    case KERNEL_BF16: return term_unary(t, KERNEL_OP_TO_BF16, x);
    default: return term_convert(t, x, vm_stored_as(type_of(element)));
    }
}

const value *element_decode(typer *t, const value *element, term *bits) {
    switch (type_of(element)) {
    case KERNEL_F16: return scalar_read(t, term_unary(t, KERNEL_OP_FROM_F16, bits));
    case KERNEL_BF16: return scalar_read(t, term_unary(t, KERNEL_OP_FROM_BF16, bits));
    default: return scalar_read(t, term_convert(t, bits, type_of(element)));
    }
}

const value *element_load(typer *t, const value *place) {
    if (place->kind != VALUE_ELEMENT || place->items[0]->kind == VALUE_RECORDS)
        return place;
    if (place->items[0]->kind == VALUE_COMPLEX_ARRAY) {
        const value *real = element_load(t, part_of(t, place, 0));
        return value_pair(t, VALUE_COMPLEX, real, element_load(t, part_of(t, place, 1)));
    }
    return scalar_read(t, element_access(t, KERNEL_OP_LOAD, loaded_type(place), place, 0, NULL));
}

/* ---- Stores ---- */

static void store_record(typer *t, const value *record, const value *v) {
    const value *fields = record->items[0];
    bool copies = v->kind == VALUE_ELEMENT && v->items[0]->kind == VALUE_RECORDS;
    v = sequence_is_tuple(v) ? sequence_tuple(t, v) : v;
    if ((copies || v->kind == VALUE_TUPLE) && (copies ? v->items[0] : v)->count != fields->count)
        typer_fail(t, "a record of %d fields cannot take this %s\nset its fields one by one",
                   fields->count, value_name(t, v));
    for (int i = 0; i < fields->count && !typer_failed(t); i++) {
        const value *item = v->kind == VALUE_TUPLE ? v->items[i] : v;
        if (copies)
            item = element_load(t, array_field(t, v, v->items[0]->names[i]));
        element_store(t, array_field(t, record, fields->names[i]), item);
    }
}

/* All of an array of a constant size, so that it can be stored over a view that it overlaps. */
static const value *gather(typer *t, const value *v) {
    if (!value_is_array(v) || !typer_spend(t, 1))
        return v;
    const value *rows = sequence_spread(t, v, KERNEL_PACK);
    const value **items = ARENA_NEW(&t->memory, const value *, rows->count);
    for (int i = 0; items && i < rows->count; i++)
        items[i] = gather(t, rows->items[i]);
    return items ? value_of(t, VALUE_TUPLE, rows->count, items) : t->no_value;
}

static int depth_of(typer *t, const value *v) {
    int depth = 0;
    for (; sequence_is_tuple(v) && depth <= KERNEL_MAX_RANK; depth++) {
        v = sequence_tuple(t, v);
        v = v->count ? v->items[0] : &value_none;
    }
    return depth;
}

/* A number goes to every element, and a tuple's items go along the last dimensions. */
static void fill(typer *t, const value *view, const value *v) {
    enum { MOST_UNROLLED = 8 };
    v = gather(t, v);
    term *length = array_extent(t, view, 0);
    if (depth_of(t, v) - (view->kind == VALUE_RECORDS) >= array_rank(view)) {
        v = sequence_tuple(t, v);
        term_check(t, term_with(t, KERNEL_OP_EQ, length, v->count), t->rules->value_error,
                   typer_format(t, "cannot store %d values in a view of another length", v->count));
        for (int i = 0; i < v->count; i++)
            element_store(t, array_at(t, view, term_i64(t, i)), v->items[i]);
    } else if (term_is_constant(length) && length->bits <= MOST_UNROLLED && array_rank(view) == 1) {
        for (int i = 0; i < (int)length->bits; i++)
            element_store(t, array_at(t, view, term_i64(t, i)), v);
    } else {
        term *index = term_cell(t, term_i64(t, 0));
        term_loop loop = term_begin_loop(t);
        term_jump(t, term_binary(t, KERNEL_OP_GE, index, length), loop.exit);
        element_store(t, array_at(t, view, index), v);
        term_assign(t, index, term_with(t, KERNEL_OP_ADD, index, 1));
        term_end_loop(t, loop);
    }
}

void element_store(typer *t, const value *place, const value *v) {
    if (typer_failed(t))
        return;
    if (place->kind != VALUE_ELEMENT) {
        fill(t, place, v);
    } else if (place->items[0]->kind == VALUE_RECORDS) {
        store_record(t, place, v);
    } else if (place->items[0]->kind == VALUE_COMPLEX_ARRAY) {
        v = value_present(t, v);
        v = complex_of(t, v->kind == VALUE_COMPLEX ? v : scalar_real(t, v, "what is stored"));
        for (int part = 0; part < 2; part++)
            element_store(t, part_of(t, place, part), v->items[part]);
    } else {
        element_access(t, KERNEL_OP_STORE, 0, place, 1, (term *[]){convert_for(t, place, v)});
    }
}

/* ---- Updates ---- */

/* For the elements that no atomic can add to. */
static void update_by_exchange(typer *t, const value *element, kernel_operation operation,
                               const value *v) {
    kernel_type bits = vm_stored_as(type_of(element));
    term *seen = term_cell(t, element_access(t, KERNEL_OP_ATOMIC_LOAD, bits, element, 0, NULL));
    term_loop loop = term_begin_loop(t);
    term *pair[2] = {term_read(t, seen)};
    pair[1] = element_encode(t, element,
                             operator_apply(t, operation, element_decode(t, element, pair[0]), v));
    term *found = element_access(t, KERNEL_OP_ATOMIC_CAS, bits, element, 2, pair);
    term_assign(t, seen, found);
    term_jump(t, term_binary(t, KERNEL_OP_EQ, found, pair[0]), loop.exit);
    term_end_loop(t, loop);
}

/* A float sum is made in the type that the language would make it in. An integer one wraps. */
static void accumulate(typer *t, const value *element, kernel_operation operation, const value *v) {
    kernel_type type = type_of(element);
    if (vm_stored_as(type) != type) {
        update_by_exchange(t, element, operation, v);
        return;
    }
    scalar_type read = {t->rules->reads[type].type, t->rules->reads[type].weak};
    scalar_type sum = scalar_promote(read, scalar_type_of(v));
    term *x = scalar_adapt(t, v, sum);
    if (!scalar_is_float(v) && !vm_is_float(type))
        x = term_convert(t, v->term, type);
    if (scalar_is_float(v))
        t->given_floats |= array_leaf(element)->term->sources;
    kernel_op op = operation == KERNEL_ADD ? KERNEL_OP_ATOMIC_ADD : KERNEL_OP_ATOMIC_SUB;
    element_access(t, op, type, element, 1, &x);
}

void element_update(typer *t, const value *place, kernel_operation operation, const value *v) {
    v = value_present(t, v);
    const value *array = place->kind == VALUE_ELEMENT ? place->items[0] : &value_none;
    /* No other item can reach a private array. */
    bool shared = (operation == KERNEL_ADD || operation == KERNEL_SUBTRACT) &&
                  value_is_array(array) && array_leaf(array)->term->type.space != KERNEL_PRIVATE;
    if (shared && array->kind == VALUE_ARRAY && scalar_is_real(t, v)) {
        accumulate(t, place, operation, v);
    } else if (shared && array->kind == VALUE_COMPLEX_ARRAY && scalar_is_numeric(t, v)) {
        v = complex_of(t, v);
        for (int part = 0; part < 2; part++)
            accumulate(t, part_of(t, place, part), operation, v->items[part]);
    } else {
        element_store(t, place, operator_apply(t, operation, element_load(t, place), v));
    }
}
