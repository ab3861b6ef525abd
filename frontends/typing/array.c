/* Indexing, slicing and the attributes of arrays. */
#include "frontends/typing/array.h"

#include "frontends/typing/builtin.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

const value *array_of(typer *t, term *reference) {
    return value_make(t, (value){.kind = VALUE_ARRAY, .term = reference});
}

const value *array_leaf(const value *array) {
    while (!array->term)
        array = array->items[0];
    return array;
}

int array_rank(const value *array) {
    return array->kind == VALUE_RECORDS ? array->tag : array_leaf(array)->term->type.rank;
}

int array_type(const value *array) {
    return (int)term_type(array_leaf(array)->term) +
           (array->kind == VALUE_COMPLEX_ARRAY ? VALUE_COMPLEX_TYPE : 0);
}

int array_stored_dimension(const value *leaf, int dimension) {
    return leaf->tag ? leaf->term->type.rank - 1 - dimension : dimension;
}

/* ---- Extents ---- */

/* Only an extent that the user asks for may need pinning, so only that is given a source. */
static term *extent_of(typer *t, term *reference, int dimension, bool asked) {
    while (reference->op == KERNEL_OP_PICK ||
           ((reference->op == KERNEL_OP_SLICE || reference->op == KERNEL_OP_STEP) &&
            reference->bits != (uint64_t)dimension)) {
        dimension += reference->op == KERNEL_OP_PICK && (uint64_t)dimension >= reference->bits;
        reference = reference->operands[0];
    }
    if (reference->op == KERNEL_OP_SLICE)
        return term_binary(t, KERNEL_OP_SUB, reference->operands[2], reference->operands[1]);
    uint64_t sources = TERM_UNKNOWN;
    if (reference->form == TERM_AMBIENT) {
        const ambient *outer = reference->ambient;
        int first_fixed = reference->type.rank - outer->input.rank;
        if (dimension >= first_fixed)
            return term_i64(t, outer->input.extent[dimension - first_fixed]);
        if (asked && pin_holds(t, (source){outer->object, dimension, 0, false}, &sources))
            return term_i64(t, outer->object->description->extent[dimension]);
    }
    term *extent =
        term_append(t, TERM_PURE, KERNEL_OP_EXTENT, vm_scalar(KERNEL_I64), 1, &reference);
    extent->bits = (uint64_t)dimension;
    extent->sources = sources;
    extent->natural = true;
    return extent;
}

static term *extent_in(typer *t, const value *array, int dimension, bool asked) {
    const value *leaf = array_leaf(array);
    return extent_of(t, leaf->term, array_stored_dimension(leaf, dimension), asked);
}

term *array_extent(typer *t, const value *array, int dimension) {
    return extent_in(t, array, dimension, true);
}

/* ---- Views ---- */

/* PICK, SLICE or STEP. */
static const value *view(typer *t, const value *array, kernel_op op, int dimension, term *a,
                         term *b) {
    if (array->term) {
        vm_type type = array->term->type;
        type.rank -= op == KERNEL_OP_PICK;
        term *made =
            term_append(t, TERM_EFFECT, op, type, b ? 3 : 2, (term *[]){array->term, a, b});
        made->bits = (uint64_t)array_stored_dimension(array, dimension);
        value pattern = {.kind = VALUE_ARRAY, .term = made, .tag = array->tag && type.rank > 1};
        return value_make(t, pattern);
    }
    const value **items = ARENA_NEW(&t->memory, const value *, array->count);
    for (int i = 0; items && i < array->count; i++)
        items[i] = view(t, array->items[i], op, dimension, a, b);
    value pattern = *array;
    pattern.items = items;
    pattern.tag -= array->kind == VALUE_RECORDS && op == KERNEL_OP_PICK;
    return items ? value_make(t, pattern) : t->no_value;
}

static const value *slice(typer *t, const value *array, int dimension, const value *key) {
    if (sequence_takes_all(key))
        return array;
    sequence_bounds bounds = sequence_clamp(t, key, extent_in(t, array, dimension, true));
    array = view(t, array, KERNEL_OP_SLICE, dimension, bounds.low, bounds.high);
    return term_equals(bounds.step, 1)
               ? array
               : view(t, array, KERNEL_OP_STEP, dimension, bounds.step, NULL);
}

/* Each key is a slice, or an i64 that counts from 0. */
static const value *apply_keys(typer *t, const value *array, int count, const value *const *keys) {
    const value *items[1 + KERNEL_MAX_RANK] = {array};
    bool whole = count == array_rank(array);
    for (int d = 0; d < count; d++) {
        whole &= keys[d]->kind != VALUE_SLICE;
        items[1 + d] = keys[d];
    }
    if (whole)
        return value_of(t, VALUE_ELEMENT, 1 + count, items);
    for (int k = 0, d = 0; k < count && !typer_failed(t); k++)
        array = keys[k]->kind == VALUE_SLICE
                    ? slice(t, array, d++, keys[k])
                    : view(t, array, KERNEL_OP_PICK, d, keys[k]->term, NULL);
    return array;
}

const value *array_at(typer *t, const value *array, term *index) {
    return apply_keys(t, array, 1, (const value *[]){value_number(t, index, true)});
}

const value *array_locate(typer *t, const value *array, const value *key) {
    const value *given =
        sequence_is_tuple(key) ? sequence_tuple(t, key) : value_of(t, VALUE_TUPLE, 1, &key);
    int rank = array->kind == VALUE_ELEMENT ? 0 : array_rank(array);
    if (given->count > rank)
        return typer_fail(t, "too many indices for a %s: %d\ngive at most %d", value_name(t, array),
                          given->count, rank);
    const value *keys[KERNEL_MAX_RANK];
    for (int d = 0; d < given->count; d++) {
        keys[d] = given->items[d];
        if (keys[d]->kind == VALUE_SLICE)
            continue;
        term *index = scalar_index(t, keys[d], "an index");
        term *extent = t->rules->negative_indices ? extent_in(t, array, d, false) : NULL;
        keys[d] = value_number(t, sequence_position(t, index, extent), true);
    }
    if (typer_failed(t))
        return t->no_value;
    return rank ? apply_keys(t, array, given->count, keys) : array;
}

/* ---- Attributes ---- */

const value *array_field(typer *t, const value *v, const char *name) {
    if (v->kind != VALUE_ELEMENT)
        return value_named(v, name);
    const value *field = value_named(v->items[0], name);
    return field ? apply_keys(t, field, v->count - 1, v->items + 1) : NULL;
}

static const value *transpose(typer *t, const value *leaf, void *context) {
    (void)context;
    value pattern = *leaf;
    pattern.tag = !leaf->tag && leaf->term->type.rank > 1;
    return value_make(t, pattern);
}

static const value *measure(typer *t, const value *array, bool product) {
    const value *extents[KERNEL_MAX_RANK];
    term *size = term_i64(t, 1);
    for (int d = 0; d < array_rank(array); d++) {
        extents[d] = value_number(t, array_extent(t, array, d), true);
        size = term_binary(t, KERNEL_OP_MUL, size, extents[d]->term);
    }
    return product ? value_number(t, size, true)
                   : value_of(t, VALUE_TUPLE, array_rank(array), extents);
}

const value *array_attribute(typer *t, const value *array, const char *name) {
    if (strcmp(name, "shape") == 0 || strcmp(name, "size") == 0)
        return measure(t, array, strcmp(name, "size") == 0);
    if (strcmp(name, "ndim") == 0)
        return value_int(t, array_rank(array));
    if (array->kind == VALUE_RECORDS)
        return NULL;
    bool is_complex = array->kind == VALUE_COMPLEX_ARRAY;
    if (strcmp(name, "dtype") == 0)
        return value_make(t, (value){.kind = VALUE_TYPE, .tag = array_type(array)});
    if (strcmp(name, "T") == 0)
        return value_map(t, array, transpose, NULL);
    if (strcmp(name, "real") == 0)
        return array_leaf(array);
    if (strcmp(name, "imag") == 0 && is_complex)
        return array->items[1];
    static const char *const methods[] = {"sum", "prod", "dot", "min", "max"};
    for (size_t i = 0; i < COUNT_OF(methods) && array_rank(array) == 1; i++)
        if (strcmp(name, methods[i]) == 0)
            return builtin_value(t, typer_format(t, "numpy.%s", name), array);
    return strcmp(name, "fill") == 0 ? builtin_value(t, "numpy.copyto", array) : NULL;
}
