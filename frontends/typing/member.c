/* a.name and a[key], for every kind of value. */
#include "frontends/typing/array.h"
#include "frontends/typing/builtin.h"
#include "frontends/typing/infer.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "frontends/typing/tile/tile.h"

static const value *number_attribute(typer *t, const value *v, const char *name) {
    bool is_complex = v->kind == VALUE_COMPLEX;
    const value *real = is_complex ? v->items[0] : v;
    kernel_type type = term_type(real->term);
    if (strcmp(name, "real") == 0)
        return real;
    if (strcmp(name, "imag") == 0)
        return is_complex ? v->items[1] : value_with_term(t, v, term_int(t, type, 0));
    if (strcmp(name, "dtype") == 0)
        return value_make(
            t, (value){.kind = VALUE_TYPE, .tag = (int)type + is_complex * VALUE_COMPLEX_TYPE});
    if (strcmp(name, "conjugate") == 0)
        return builtin_value(t, "cmath.conjugate", v);
    if (strcmp(name, "bit_count") == 0)
        return builtin_value(t, "numpy.bitwise_count", v);
    return is_complex ? NULL : tiled_attribute(t, v, name);
}

static const value *no_member(typer *t, const value *v, const char *name) {
    const value *records = v->kind == VALUE_ELEMENT ? v->items[0] : v;
    char advice[256] = "";
    for (int i = 0; records->names && i < records->count; i++)
        if (records->names[i])
            text_append(advice, sizeof advice, "%s%s", *advice ? ", " : "its fields are ",
                        records->names[i]);
    if (!*advice && value_is_array(v))
        text_append(
            advice, sizeof advice, "%s",
            t->rules->fields_are_items
                ? "an array has elements and a shape; keep other fields beside it"
                : "kernels know an array's shape, size, ndim, dtype, T, real, imag and "
                  "fill, and a row's sum, prod, dot, min and max; for the rest, write a loop");
    if (v->kind == VALUE_TILE)
        text_append(
            advice, sizeof advice,
            "a tile has shape, ndim, dtype, T, astype, reshape, permute, transpose, "
            "extract, item, sum, prod, min, max, argmin and argmax; the rest are functions");
    if (v->kind == VALUE_STRING)
        text_append(advice, sizeof advice, "to work on text, pass its bytes as an array of u8");
    if (!*advice)
        text_append(advice, sizeof advice,
                    "work with numbers and arrays; kc.private makes a scratch array");
    return typer_fail(t, "%s has no '%s' that a kernel can use\n%s", value_name(t, v), name,
                      advice);
}

/* The object that an array is the whole of, or NULL. */
static object *owner_of(const value *v) {
    return v->kind == VALUE_ARRAY && v->term->form == TERM_AMBIENT ? v->term->ambient->object
                                                                   : NULL;
}

static const value *get_named(typer *t, const value *v, const char *name, bool attribute) {
    bool lenient = t->rules->fields_are_items;
    kernel_key key = {attribute || lenient ? KERNEL_KEY_ATTRIBUTE : KERNEL_KEY_NAME, name, 0};
    if (v->kind == VALUE_OBJECT)
        return object_get(t, (object *)v->detail, key);
    /* A field called `size` does not hide the array's. */
    const value *found = v->kind == VALUE_RECORDS && attribute ? array_attribute(t, v, name) : NULL;
    found = found ? found : array_field(t, v, name);
    if (found)
        return v->kind == VALUE_TUPLE ? found : element_load(t, found);
    if (v->kind == VALUE_TUPLE && v->detail && attribute) {
        found = object_get(t, (object *)v->detail, key);
        return object_of(found, KERNEL_KIND_FUNCTION) ? value_pair(t, VALUE_METHOD, found, v)
                                                      : found;
    }
    if (lenient && v->kind == VALUE_TUPLE)
        return &value_none;
    bool shape = strcmp(name, "shape") == 0;
    if (lenient && owner_of(v) && (!shape || owner_of(v)->description->weak)) {
        found = object_get(t, owner_of(v), key);
        if (!shape || found->kind != VALUE_NONE)
            return found;
    }
    if (value_is_array(v) && key.kind == KERNEL_KEY_ATTRIBUTE)
        found = array_attribute(t, v, name);
    else if (attribute && !lenient && scalar_is_numeric(t, v))
        found = number_attribute(t, v, name);
    else if (attribute && v->kind == VALUE_TILE)
        found = tiled_attribute(t, v, name);
    else if (v->kind == VALUE_TYPE && strcmp(name, "type") == 0)
        found = v;
    return found ? found : no_member(t, v, name);
}

const value *member_get(typer *t, const value *a, const value *key, bool attribute) {
    if (key->kind == VALUE_STRING)
        return get_named(t, a, key->text, attribute);
    if (value_is_array(a) || a->kind == VALUE_ELEMENT)
        return element_load(t, array_locate(t, a, key));
    if (sequence_is_tuple(a) || a->kind == VALUE_RANGE)
        return sequence_get(t, a, key);
    if (a->kind == VALUE_TILE)
        return tiled_get(t, a, key);
    object *other = object_of(a, KERNEL_KIND_OTHER);
    if (!other)
        return typer_fail(t, "%s cannot be indexed\nonly an array or a %s can", value_name(t, a),
                          t->rules->tuple);
    if (key->kind == VALUE_NUMBER && !pin_request(t, key->term))
        return typer_fail(t,
                          "'%s' is %s, and cannot take an index that is found at run time\nmake it "
                          "an array",
                          other->path, value_name(t, a));
    int64_t index = pin_integer(t, key, "the index");
    return object_get(t, other, (kernel_key){.kind = KERNEL_KEY_INDEX, .index = index});
}

const value *member_place(typer *t, const value *a, const value *key) {
    if (sequence_is_tuple(a) || a->kind == VALUE_OBJECT)
        return typer_fail(t,
                          "a kernel cannot change a %s%s\nstore into an array: an argument, or one "
                          "from kc.private; or use separate variables",
                          a->kind == VALUE_TUPLE ? t->rules->tuple : value_name(t, a),
                          a->kind == VALUE_TUPLE && !t->rules->fields_are_items ? " or a list"
                                                                                : "");
    if (!value_is_array(a) && a->kind != VALUE_ELEMENT)
        return typer_fail(t, "cannot store into %s\nonly an array has elements to set",
                          value_name(t, a));
    if (key->kind != VALUE_STRING) {
        const value *place = array_locate(t, a, key);
        /* Such a language would share the row, where a kernel could only copy it. */
        if (t->rules->fields_are_items && value_is_array(place))
            return typer_fail(t, "a kernel cannot replace a whole row\nset its elements, as in "
                                 "a[i][j] = x");
        return place;
    }
    const value *field = array_field(t, a, key->text);
    return field ? field : no_member(t, a, key->text);
}
