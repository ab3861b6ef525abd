/* The lengths, items and slices of sequences. */
#include "frontends/typing/sequence.h"

#include "frontends/typing/array.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"

#include <inttypes.h>

bool sequence_is_tuple(const value *v) {
    return v->kind == VALUE_TUPLE || object_of(v, KERNEL_KIND_TUPLE);
}

static const value *host_item(typer *t, object *tuple, int64_t position) {
    return object_get(t, tuple, (kernel_key){.kind = KERNEL_KEY_INDEX, .index = position});
}

static const value **new_items(typer *t, int64_t count) {
    if (count > TYPER_MAX_ITEMS)
        typer_fail(t,
                   "%" PRId64 " items are too many to handle one by one; the limit is %d\n"
                   "use an array, and a loop",
                   count, TYPER_MAX_ITEMS);
    return typer_failed(t) ? NULL : ARENA_NEW(&t->memory, const value *, count);
}

const value *sequence_tuple(typer *t, const value *tuple) {
    object *host = object_of(tuple, KERNEL_KIND_TUPLE);
    if (!host && !(tuple->names && t->rules->fields_are_items))
        return tuple;
    int length = host ? host->description->length : tuple->count, count = 0;
    const value **items = new_items(t, length);
    for (int i = 0; items && i < length; i++)
        if (host || !tuple->names[i])
            items[count++] = host ? host_item(t, host, i) : tuple->items[i];
    return value_of(t, VALUE_TUPLE, count, items);
}

const value *sequence_append(typer *t, const value *a, const value *b) {
    const value **items = new_items(t, a->count + b->count);
    for (int i = 0; items && i < a->count + b->count; i++)
        items[i] = i < a->count ? a->items[i] : b->items[i - a->count];
    return items ? value_of(t, a->kind, a->count + b->count, items) : t->no_value;
}

const value *sequence_operate(typer *t, kernel_operation operation, const value *tuple,
                              const value *b) {
    tuple = sequence_tuple(t, tuple);
    if (operation == KERNEL_ADD && sequence_is_tuple(b))
        return sequence_append(t, tuple, sequence_tuple(t, b));
    if (operation != KERNEL_MULTIPLY || b->kind != VALUE_NUMBER)
        return operator_refuse(t, operation, tuple, b);
    const value *all = value_of(t, VALUE_TUPLE, 0, NULL);
    for (int64_t n = pin_integer(t, b, "the count"); n > 0 && tuple->count && !typer_failed(t); n--)
        all = sequence_append(t, all, tuple);
    return all;
}

const value *sequence_without_holes(typer *t, const value *v) {
    for (int i = 0; t->rules->fields_are_items && v->kind == VALUE_TUPLE && i < v->count; i++)
        if ((!v->names || !v->names[i]) && !term_equals(value_is_none(t, v->items[i]), 0))
            return typer_fail(t, "a %s that may hold %s has no sure length\ngive each item a value",
                              t->rules->tuple, t->rules->none);
    return v;
}

term *sequence_length(typer *t, const value *v) {
    const object *host = object_of(v, KERNEL_KIND_TUPLE);
    if (host || v->kind == VALUE_TUPLE)
        return term_i64(t, host ? host->description->length : sequence_tuple(t, v)->count);
    if (value_is_array(v))
        return array_extent(t, v, 0);
    if (v->kind == VALUE_RANGE)
        return loop_range_length(t, v);
    if (v->kind != VALUE_ZIP && v->kind != VALUE_REVERSED)
        return typer_fail(t, "%s has no length and no items\ngive an array%s", value_name(t, v),
                          t->rules->fields_are_items ? " or a sequence" : ", a tuple or a range")
            ->term;
    term *least = sequence_length(t, v->items[0]);
    for (int i = 1; i < v->count; i++) {
        term *length = sequence_length(t, v->items[i]);
        bool endless = term_is_constant(least) && least->bits > INT64_MAX / 2;
        least = endless ? length : term_binary(t, KERNEL_OP_MIN, least, length);
    }
    return least;
}

static const value *tuple_item(typer *t, const value *tuple, term *position) {
    object *host = object_of(tuple, KERNEL_KIND_TUPLE);
    if (host && term_is_constant(position))
        return host_item(t, host, term_integer(position));
    tuple = sequence_tuple(t, tuple);
    if (typer_failed(t) || !tuple->count)
        return typer_fail(t, "an empty %s has no items", t->rules->tuple);
    if (term_is_constant(position))
        return tuple->items[position->bits];
    const value *chosen = tuple->items[tuple->count - 1];
    for (int i = tuple->count - 1; i-- > 0 && !typer_failed(t);)
        chosen = merge_choose(t, term_with(t, KERNEL_OP_EQ, position, i), tuple->items[i], chosen);
    return chosen;
}

const value *sequence_item(typer *t, const value *v, term *position) {
    if (typer_failed(t))
        return t->no_value;
    if (sequence_is_tuple(v))
        return tuple_item(t, v, position);
    if (value_is_array(v))
        return element_load(t, array_at(t, v, position));
    if (v->kind == VALUE_RANGE) {
        term *distance = term_binary(t, KERNEL_OP_MUL, position, v->items[2]->term);
        term *item = term_binary(t, KERNEL_OP_ADD, v->items[0]->term, distance);
        item->natural |= v->items[0]->term->natural && v->items[2]->term->natural;
        return value_number(t, item, true);
    }
    if (v->kind == VALUE_REVERSED) {
        term *last = term_with(t, KERNEL_OP_SUB, sequence_length(t, v), 1);
        return sequence_item(t, v->items[0], term_binary(t, KERNEL_OP_SUB, last, position));
    }
    const value **items = new_items(t, v->count);
    for (int i = 0; items && i < v->count; i++)
        items[i] = sequence_item(t, v->items[i], position);
    return items ? value_of(t, (value_kind)v->tag, v->count, items) : t->no_value;
}

static const value *take(typer *t, const value *v, int64_t first, int64_t step, int64_t count) {
    const value **items = new_items(t, count);
    for (int i = 0; items && i < count; i++)
        items[i] = sequence_item(t, v, term_i64(t, first + i * step));
    return items ? value_of(t, VALUE_TUPLE, (int)count, items) : t->no_value;
}

const value *sequence_spread(typer *t, const value *v, int wanted) {
    term *length = sequence_length(t, v);
    if (wanted == KERNEL_PACK || (t->rules->multiple_results && !value_is_array(v)))
        return take(t, v, 0, 1, pin_integer(t, value_number(t, length, true), "the length"));
    if (term_is_constant(length) && !term_equals(length, wanted))
        return typer_fail(t, "cannot unpack %" PRId64 " values into %d\ngive each one a name",
                          term_integer(length), wanted);
    term_check(t, term_with(t, KERNEL_OP_EQ, length, wanted), t->rules->value_error,
               typer_format(t, "expected %d values to unpack", wanted));
    return take(t, v, 0, 1, wanted);
}

/* ---- Indices and slices ---- */

/* An index that is too far back stays as it is, so that the error shows what the user wrote. */
term *sequence_position(typer *t, term *index, term *length) {
    if (t->rules->negative_indices && !index->natural) {
        term *from_end = term_binary(t, KERNEL_OP_ADD, index, length);
        term *negative = term_with(t, KERNEL_OP_LT, index, 0);
        term *wraps =
            term_binary(t, KERNEL_OP_AND, negative, term_with(t, KERNEL_OP_GE, from_end, 0));
        return term_select(t, wraps, from_end,
                           term_with(t, KERNEL_OP_SUB, index, t->rules->origin));
    }
    return term_with(t, KERNEL_OP_SUB, index, t->rules->origin);
}

/* A slice's bound as a gap between items, from 0 to the length. Going down, that is the gap above
 * the item that it names. */
static term *gap(typer *t, const value *bound, term *length, term *down, term *otherwise) {
    if (bound->kind == VALUE_NONE)
        return otherwise;
    term *index = scalar_index(t, bound, "a slice's bound");
    term *negative = term_with(t, KERNEL_OP_LT, index, 0);
    term *from_end = term_binary(t, KERNEL_OP_ADD, index, length);
    term *from_start = term_binary(t, KERNEL_OP_MIN, index, length);
    term *place = term_binary(t, KERNEL_OP_ADD, term_select(t, negative, from_end, from_start),
                              term_convert(t, down, KERNEL_I64));
    place = term_with(t, KERNEL_OP_MAX, place, 0);
    return term_equals(down, 0) ? place : term_binary(t, KERNEL_OP_MIN, place, length);
}

sequence_bounds sequence_clamp(typer *t, const value *slice, term *length) {
    term *zero = term_i64(t, 0), *step = term_i64(t, 1);
    if (slice->items[2]->kind != VALUE_NONE)
        step = scalar_index(t, slice->items[2], "a slice's step");
    term_check(t, term_with(t, KERNEL_OP_NE, step, 0), t->rules->value_error,
               "slice step cannot be zero");
    term *down = term_with(t, KERNEL_OP_LT, step, 0);
    term *start = gap(t, slice->items[0], length, down, term_select(t, down, length, zero));
    term *stop = gap(t, slice->items[1], length, down, term_select(t, down, zero, length));
    term *low = term_select(t, down, stop, start);
    return (sequence_bounds){
        low, term_binary(t, KERNEL_OP_MAX, term_select(t, down, start, stop), low), step};
}

static const value *slice_tuple(typer *t, const value *v, const value *slice, term *length) {
    sequence_bounds bounds = sequence_clamp(t, slice, length);
    int64_t step = pin_integer(t, value_number(t, bounds.step, true), "a slice's step");
    int64_t low = pin_integer(t, value_number(t, bounds.low, true), "a slice's bound");
    int64_t high = pin_integer(t, value_number(t, bounds.high, true), "a slice's bound");
    int64_t steps = step && high > low ? (high - low - 1) / step : 0;
    int64_t count = step && high > low ? 1 + (steps < 0 ? -steps : steps) : 0;
    return take(t, v, step < 0 ? high - 1 : low, step, count);
}

const value *sequence_get(typer *t, const value *v, const value *key) {
    term *length = sequence_length(t, v);
    if (key->kind == VALUE_SLICE)
        return slice_tuple(t, v, key, length);
    term *index = scalar_index(t, key, "an index"), *position = sequence_position(t, index, length);
    term *inside = term_binary(t, KERNEL_OP_LT, term_convert(t, position, KERNEL_U64),
                               term_convert(t, length, KERNEL_U64));
    if (term_equals(inside, 0) && t->rules->fields_are_items)
        return &value_none;
    if (term_equals(inside, 0))
        return typer_fail(t,
                          "index %" PRId64 " is out of range for a %s of %" PRId64
                          "\nuse an index below its length",
                          term_integer(index), t->rules->tuple, term_integer(length));
    term_check(t, inside, t->rules->index_error,
               typer_format(t, "%s index out of range",
                            v->kind == VALUE_RANGE ? "range" : t->rules->tuple));
    return sequence_item(t, v, position);
}
