/* Makes values, names them, and answers what can be asked of any kind. */
#include "frontends/typing/value.h"

#include "frontends/typing/array.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "frontends/typing/tile/tile.h"

const value value_unset = {.kind = VALUE_UNSET}, value_none = {.kind = VALUE_NONE};

const value *value_make(typer *t, value pattern) {
    pattern.size = 0;
    for (int i = 0; i < pattern.count; i++)
        pattern.size += pattern.items[i]->size + 1;
    if (pattern.count > TYPER_MAX_ITEMS || pattern.size > TYPER_MAX_VALUE)
        return typer_fail(t, "this value has more than %d items, or %d at all depths\nuse an array",
                          TYPER_MAX_ITEMS, TYPER_MAX_VALUE);
    value *made = ARENA_NEW(&t->memory, value, 1);
    const value **items =
        pattern.count ? ARENA_NEW(&t->memory, const value *, pattern.count) : NULL;
    if (!typer_spend(t, pattern.count / 4))
        return t->no_value;
    for (int i = 0; i < pattern.count; i++)
        items[i] = pattern.items[i];
    *made = pattern;
    made->items = items;
    return made;
}

const value *value_number(typer *t, term *x, bool weak) {
    return value_make(t, (value){.kind = VALUE_NUMBER, .term = x, .weak = weak});
}

const value *value_int(typer *t, int64_t number) {
    return value_number(t, term_i64(t, number), true);
}

const value *value_bool(typer *t, bool truth) {
    return value_number(t, term_bool(t, truth), true);
}

const value *value_string(typer *t, const char *text) {
    return value_make(t, (value){.kind = VALUE_STRING, .text = text});
}

const value *value_of(typer *t, value_kind kind, int count, const value *const *items) {
    return value_make(t, (value){.kind = kind, .count = count, .items = items});
}

const value *value_pair(typer *t, value_kind kind, const value *a, const value *b) {
    return value_of(t, kind, 2, (const value *[]){a, b});
}

const value *value_results(typer *t, const value *a, const value *b) {
    return value_pair(t, t->rules->multiple_results ? VALUE_PACK : VALUE_TUPLE, a, b);
}

static bool same_text(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool value_same_head(const value *a, const value *b) {
    bool same = a->kind == b->kind && a->weak == b->weak && a->tag == b->tag &&
                a->detail == b->detail && a->count == b->count &&
                (a->kind == VALUE_NONE || same_text(a->text, b->text));
    for (int i = 0; same && a->names != b->names && i < a->count; i++)
        same = same_text(a->names ? a->names[i] : NULL, b->names ? b->names[i] : NULL);
    return same;
}

const value *value_with_term(typer *t, const value *leaf, term *x) {
    value pattern = *leaf;
    pattern.term = x;
    return x == leaf->term ? leaf : value_make(t, pattern);
}

const value *value_map(typer *t, const value *v, value_mapper *map, void *context) {
    if (v->term)
        return map(t, v, context);
    const value **items = NULL;
    for (int i = 0; i < v->count && !typer_failed(t); i++) {
        const value *item = value_map(t, v->items[i], map, context);
        if (item != v->items[i] && !items) {
            items = ARENA_NEW(&t->memory, const value *, v->count);
            for (int j = 0; items && j < v->count; j++)
                items[j] = v->items[j];
        }
        if (items)
            items[i] = item;
    }
    value pattern = *v;
    pattern.items = items;
    return items ? value_make(t, pattern) : v;
}

const value *value_named(const value *v, const char *name) {
    for (int i = 0; v->names && i < v->count; i++)
        if (same_text(v->names[i], name))
            return v->items[i];
    return NULL;
}

/* ---- None, and truth ---- */

term *value_is_none(typer *t, const value *v) {
    if (v->kind == VALUE_OPTIONAL)
        return term_with(t, KERNEL_OP_EQ, v->items[0]->term, VALUE_IS_NONE);
    return term_bool(t, v->kind == VALUE_NONE);
}

const value *value_rule_out(typer *t, const value *v, value_state absence, const char *error_class,
                            const char *text) {
    term_check(t, term_with(t, KERNEL_OP_NE, v->items[0]->term, absence), error_class, text);
    value rest = *v;
    rest.tag &= ~(int)absence;
    return rest.tag && v->items[1]->kind != VALUE_NONE ? value_make(t, rest) : v->items[1];
}

const value *value_present(typer *t, const value *v) {
    return element_load(t, value_not_none(t, v));
}

const value *value_not_none(typer *t, const value *v) {
    if (v->kind != VALUE_OPTIONAL)
        return v;
    return value_rule_out(
        t, v, VALUE_IS_NONE, t->rules->type_error,
        typer_format(t, "found %s where %s is needed", t->rules->none, value_name(t, v->items[1])));
}

term *value_truth(typer *t, const value *v) {
    v = element_load(t, v);
    if (v->kind == VALUE_OPTIONAL) {
        term *present = term_unary(t, KERNEL_OP_NOT, value_is_none(t, v));
        return term_binary(t, KERNEL_OP_AND, present, value_truth(t, v->items[1]));
    }
    if (v->kind == VALUE_NUMBER && term_type(v->term) == KERNEL_BOOL)
        return v->term;
    if (v->kind == VALUE_NONE || t->rules->numbers_are_true)
        return term_bool(t, v->kind != VALUE_NONE);
    if (v->kind == VALUE_NUMBER)
        return scalar_is_wide(v) ? term_bool(t, true) : term_with(t, KERNEL_OP_NE, v->term, 0);
    if (v->kind == VALUE_COMPLEX) {
        term *real = value_truth(t, v->items[0]);
        return term_binary(t, KERNEL_OP_OR, real, value_truth(t, v->items[1]));
    }
    if (v->kind == VALUE_STRING)
        return term_bool(t, *v->text);
    if (value_is_array(v) || v->kind == VALUE_ELEMENT)
        return typer_fail(t, "an array is neither true nor false\ntest an element, or its length")
            ->term;
    if (v->kind == VALUE_TILE)
        return typer_fail(t, "a tile is neither true nor false\nchoose among elements with where, "
                             "or reduce it to a number")
            ->term;
    const object *other = object_of(v, KERNEL_KIND_OTHER);
    if (other && other->description->length < 0)
        return typer_fail(t,
                          "a kernel cannot tell whether this %s is true\ntest it outside the "
                          "kernel, and pass the bool in",
                          value_name(t, v))
            ->term;
    if (sequence_is_tuple(v) || v->kind == VALUE_RANGE)
        return term_with(t, KERNEL_OP_NE, sequence_length(t, v), 0);
    return term_bool(t, true);
}

/* ---- Names ---- */

const char *value_numpy_name(int tag) {
    static const char *const names[] = {NULL,      "bool",    "int8",    "int16",   "int32",
                                        "int64",   "uint8",   "uint16",  "uint32",  "uint64",
                                        "float32", "float64", "float16", "bfloat16"};
    if (tag & VALUE_COMPLEX_TYPE)
        return tag == VALUE_COMPLEX_TYPE + KERNEL_F32 ? "complex64" : "complex128";
    return names[tag];
}

const char *value_type_name(const typer *t, int tag) {
    return t->rules->short_type_names && !(tag & VALUE_COMPLEX_TYPE) ? kernel_type_name(tag)
                                                                     : value_numpy_name(tag);
}

static const char *name_number(const typer *t, const value *v) {
    const kernel_rules *rules = t->rules;
    kernel_type type = term_type(v->term);
    if (type == KERNEL_BOOL)
        return rules->boolean;
    if (!v->weak)
        return value_type_name(t, type);
    return vm_is_float(type) ? rules->real : rules->integer;
}

static const char *name_array(typer *t, const value *v) {
    static const char *const spaces[] = {"", "local ", "private "};
    return typer_format(t, "%s%s%d-D array of %s",
                        v->kind == VALUE_ARRAY && v->tag ? "transposed " : "",
                        spaces[array_leaf(v)->term->type.space], array_rank(v),
                        v->kind == VALUE_RECORDS ? "records" : value_type_name(t, array_type(v)));
}

const char *value_name(typer *t, const value *v) {
    switch (v->kind) {
    case VALUE_NONE:
        return v->text ? typer_format(t, "%s ('%s')", t->rules->none, v->text) : t->rules->none;
    case VALUE_NUMBER: return name_number(t, v);
    case VALUE_COMPLEX: return "complex";
    case VALUE_ARRAY:
    case VALUE_COMPLEX_ARRAY:
    case VALUE_RECORDS: return name_array(t, v);
    case VALUE_TILE:
        return typer_format(t, "tile of %s with shape %s", tiled_dtype_name(t, v->tag),
                            tiled_shape_name(t, tiled_shape_of(v)));
    case VALUE_ELEMENT: return v->items[0]->kind == VALUE_RECORDS ? "record" : "0-D array";
    case VALUE_STRING: return "string";
    case VALUE_TEXT: return "formatted string";
    case VALUE_TYPE: return "type";
    case VALUE_OBJECT: return object_name(t, v->detail);
    case VALUE_TUPLE: return typer_format(t, "%s of %d", t->rules->tuple, v->count);
    case VALUE_PACK: return typer_format(t, "%d value%s", v->count, v->count == 1 ? "" : "s");
    case VALUE_SLICE: return "slice";
    case VALUE_RANGE: return "range";
    case VALUE_ZIP:
    case VALUE_REVERSED:
    case VALUE_ITERATOR: return "iterator";
    case VALUE_OPTIONAL: return value_name(t, v->items[1]);
    case VALUE_UNSET:
    case VALUE_CONFLICT: return "no value";
    default: return "function";
    }
}
