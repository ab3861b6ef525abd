/* Casts, and the builtins that work on sequences and types. */
#include "frontends/typing/builtin.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "frontends/typing/tile/tile.h"

#include <float.h>

/* ---- Casts ---- */

static const value *cast_to_complex(typer *t, const value *type, const value *arguments) {
    kernel_type part = (kernel_type)(type->tag - VALUE_COMPLEX_TYPE);
    const value *zero = value_int(t, 0), *z = arguments->count ? arguments->items[0] : zero;
    const value *const *parts =
        z->kind == VALUE_COMPLEX && arguments->count == 1
            ? z->items
            : (const value *[]){z, arguments->count > 1 ? arguments->items[1] : zero};
    term *real = scalar_cast(t, parts[0], part);
    return complex_make(t, real, scalar_cast(t, parts[1], part), type->weak);
}

const value *builtin_cast(typer *t, const value *type, const value *arguments) {
    bool is_complex = type->tag & VALUE_COMPLEX_TYPE;
    if (arguments->count > 1 + is_complex || arguments->names)
        return typer_fail(t, "in a kernel, a cast takes one number");
    if (is_complex)
        return cast_to_complex(t, type, arguments);
    kernel_type to = (kernel_type)type->tag;
    const value *v = arguments->count ? arguments->items[0] : value_int(t, 0);
    if (v->kind == VALUE_TILE)
        return tiled_call(t, "astype", v, type);
    if (to == KERNEL_BOOL)
        return value_number(t, value_truth(t, v), type->weak);
    if (to == KERNEL_I64 && type->weak && scalar_is_wide(v))
        return v;
    if (v->kind == VALUE_STRING && vm_is_float(to)) {
        static const char *const words[] = {"inf", "-inf", "nan", NULL};
        static const double numbers[] = {__builtin_inf(), -__builtin_inf(), __builtin_nan("")};
        int chosen = builtin_choice(t, v, "a float's text", words);
        return value_number(t, term_float(t, to, numbers[chosen]), type->weak);
    }

    term *x = scalar_cast(t, v, to);
    x = vm_is_scalar(to) ? x : scalar_round(t, x, to);
    /* float(x) asks for 64 bits, and keeps them beside an f32. */
    return value_number(t, x, type->weak && to != KERNEL_F64);
}

/* ---- Sequences ---- */

static const value *length(typer *t, const builtin_use *use) {
    return operator_apply(t, KERNEL_LENGTH, use->at[0], NULL);
}

static const value *range(typer *t, const builtin_use *use) {
    term *bounds[] = {term_i64(t, 0), NULL, term_i64(t, 1)};
    for (int i = 0; i < 3; i++)
        if (use->at[i])
            bounds[use->at[1] ? i : 1] = scalar_index(t, use->at[i], "an argument of range()");
    return bounds[1] ? loop_range(t, bounds[0], bounds[1], bounds[2], false) : t->no_value;
}

static const value *in_step(typer *t, int tag, int count, const value *const *sequences) {
    const value *zipped =
        value_make(t, (value){.kind = VALUE_ZIP, .tag = tag, .count = count, .items = sequences});
    sequence_length(t, zipped);
    return zipped;
}

static const value *zip(typer *t, const builtin_use *use) {
    if (!use->rest->count)
        return use->rest;
    const value *const *all = use->rest->items;
    for (int i = 1; use->at[0] && i < use->rest->count; i++) {
        term *lax = term_unary(t, KERNEL_OP_NOT, value_truth(t, use->at[0])),
             *first = sequence_length(t, all[0]);
        term *same = term_binary(t, KERNEL_OP_EQ, first, sequence_length(t, all[i]));
        term_check(t, term_binary(t, KERNEL_OP_OR, lax, same), t->rules->value_error,
                   "zip() arguments have different lengths");
    }
    return in_step(t, VALUE_TUPLE, use->rest->count, all);
}

static const value *enumerate(typer *t, const builtin_use *use) {
    term *start =
        use->at[1] ? scalar_index(t, use->at[1], "the start") : term_i64(t, t->rules->origin);
    const value *numbers = loop_range(t, start, term_i64(t, INT64_MAX), term_i64(t, 1), false);
    const value *items = sequence_without_holes(t, value_present(t, use->at[0]));
    return in_step(t, use->variant, 2, (const value *[]){numbers, items});
}

static const value *pairs(typer *t, const builtin_use *use) {
    if (use->at[0]->kind == VALUE_OBJECT || use->at[0]->names)
        return typer_fail(
            t, "in a kernel, pairs() goes only over arrays\nuse ipairs, or name the fields");
    return enumerate(t, use);
}

static const value *reversed(typer *t, const builtin_use *use) {
    sequence_length(t, use->at[0]);
    return value_of(t, VALUE_REVERSED, 1, use->at);
}

static const value *tuple(typer *t, const builtin_use *use) {
    return use->at[0] ? sequence_spread(t, use->at[0], KERNEL_PACK) : use->rest;
}

static const value *pack_from(typer *t, const value *all, int64_t first, int64_t last) {
    if (first < 1 || first > all->count + 1 || last > all->count)
        return typer_fail(t, "the position is out of range for %d values", all->count);
    return value_of(t, VALUE_PACK, last < first ? 0 : (int)(last - first + 1),
                    all->count ? all->items + first - 1 : NULL);
}

static const value *unpack(typer *t, const builtin_use *use) {
    const value *all = sequence_spread(t, use->at[0], KERNEL_PACK);
    int64_t first = use->at[1] ? pin_integer(t, use->at[1], "the first position") : 1;
    return pack_from(t, all, first,
                     use->at[2] ? pin_integer(t, use->at[2], "the last position") : all->count);
}

static const value *select_from(typer *t, const builtin_use *use) {
    int count = use->rest->count;
    if (use->at[0]->kind == VALUE_STRING && strcmp(use->at[0]->text, "#") == 0)
        return value_int(t, count);
    term *position = scalar_index(t, use->at[0], "the position");
    if (!term_is_constant(position))
        return sequence_get(t, use->rest, use->at[0]);
    int64_t first = term_integer(position);
    return pack_from(t, use->rest,
                     first < 0       ? count + 1 + first
                     : first > count ? count + 1
                                     : first,
                     count);
}

/* ---- Folds ---- */

static const value *combine(typer *t, const value *a, const value *b, const void *context) {
    kernel_operation operation = (kernel_operation)((const builtin_use *)context)->variant;
    if (operation == KERNEL_BIT_AND || operation == KERNEL_BIT_OR)
        b = value_number(t, value_truth(t, b), true);
    return operator_apply(t, operation, a, b);
}

static const value *fold(typer *t, const builtin_use *use) {
    bool logical = use->variant == KERNEL_BIT_AND || use->variant == KERNEL_BIT_OR;
    const value *start = logical ? value_bool(t, use->variant == KERNEL_BIT_AND)
                                 : value_int(t, use->variant == KERNEL_MULTIPLY);
    return loop_fold(t, use->at[0], use->at[1] ? use->at[1] : start, (loop_operator){combine, use});
}

static const value *combine_widely(typer *t, const value *a, const value *b, const void *context) {
    if (b->kind == VALUE_NUMBER && term_type(b->term) == KERNEL_U32)
        b = value_number(t, term_convert(t, b->term, KERNEL_U64), false);
    return combine(t, a, b, context);
}

/* NumPy takes the sums and products of integers in 64 bits. */
static const value *reduce(typer *t, const builtin_use *use) {
    return loop_fold(t, use->at[0], value_int(t, use->variant == KERNEL_MULTIPLY),
                     (loop_operator){combine_widely, use});
}

static const value *add_product(typer *t, const value *sum, const value *pair,
                                const void *context) {
    (void)context;
    return operator_apply(t, KERNEL_ADD, sum,
                          operator_apply(t, KERNEL_MULTIPLY, pair->items[0], pair->items[1]));
}

static const value *dot(typer *t, const builtin_use *use) {
    builtin_use strictly = {.at = {value_bool(t, true)},
                            .rest = value_of(t, VALUE_TUPLE, 2, use->at)};
    const value *both = zip(t, &strictly);
    return loop_fold(t, both, value_int(t, 0), (loop_operator){add_product, NULL});
}

/* ---- Types ---- */

/* The variant says whether it is for floats. */
static const value *limits(typer *t, const builtin_use *use) {
    static const char *const names[] = {"bits", "max", "min", "eps", "tiny"};
    kernel_type type = use->at[0]->kind == VALUE_TYPE ? (kernel_type)use->at[0]->tag : 0;
    if (!(use->variant ? vm_is_float(type) : vm_is_integer(type)))
        return typer_fail(t, "%s() takes %s", use->name,
                          use->variant ? "float32 or float64" : "a type of integer");
    int bits = 8 * (int)kernel_type_size(type);
    const value *items[COUNT_OF(names)] = {value_int(t, bits)};
    if (use->variant) {
        const double single[] = {FLT_MAX, -FLT_MAX, FLT_EPSILON, FLT_MIN};
        const double twice[] = {DBL_MAX, -DBL_MAX, DBL_EPSILON, DBL_MIN};
        for (size_t i = 0; i < COUNT_OF(single); i++)
            items[1 + i] = value_number(
                t, term_float(t, type, (type == KERNEL_F32 ? single : twice)[i]), false);
    } else {
        int64_t most = (int64_t)(UINT64_MAX >> (64 - bits + vm_is_signed(type)));
        items[1] = value_number(t, term_int(t, most < 0 ? KERNEL_U64 : KERNEL_I64, most), true);
        items[2] = value_int(t, vm_is_signed(type) ? ~most : 0);
    }
    return value_make(
        t, (value){VALUE_TUPLE, .count = use->variant ? 5 : 3, .items = items, .names = names});
}

static bool is_instance(typer *t, const value *v, const value *type) {
    if (sequence_is_tuple(type)) {
        type = sequence_tuple(t, type);
        for (int i = 0; i < type->count; i++)
            if (is_instance(t, v, type->items[i]))
                return true;
        return false;
    }
    if (type->kind == VALUE_BUILTIN && ((const builtin *)type->detail)->run == tuple)
        return sequence_is_tuple(v);
    if (type->kind != VALUE_TYPE)
        typer_fail(t, "in a kernel, isinstance() knows only tuples and the types of numbers");
    if (!scalar_is_numeric(t, v))
        return false;
    const value *part = v->kind == VALUE_COMPLEX ? v->items[0] : v;
    int tag = (int)term_type(part->term) + (part == v ? 0 : VALUE_COMPLEX_TYPE);
    if (type->weak && type->tag == KERNEL_I64)
        return part->weak && !vm_is_float(term_type(part->term));
    return tag == type->tag && (part->weak == type->weak || (type->weak && tag != KERNEL_BOOL));
}

static const value *instance_of(typer *t, const builtin_use *use) {
    return value_bool(t, is_instance(t, value_present(t, use->at[0]), use->at[1]));
}

static const value *lua_type(typer *t, const builtin_use *use) {
    const value *v = use->at[0];
    if (v->kind == VALUE_OPTIONAL)
        return typer_fail(
            t, "the type of this value is not known until run time\ncompare it with nil");
    if (use->variant)
        return scalar_is_real(t, v) ? value_string(t, scalar_is_float(v) ? "float" : "integer")
                                    : &value_none;
    const char *name = "table";
    if (v->kind == VALUE_NONE || v->kind == VALUE_STRING || v->kind == VALUE_TEXT)
        name = v->kind == VALUE_NONE ? "nil" : "string";
    else if (v->kind == VALUE_NUMBER)
        name = scalar_is_bool(v) ? "boolean" : "number";
    else if (v->kind == VALUE_BUILTIN || v->kind == VALUE_CLOSURE ||
             object_of(v, KERNEL_KIND_FUNCTION))
        name = "function";
    return value_string(t, name);
}

const builtin builtin_basics[] = {
    {"builtins.len", length, "sequence", 0},
    {"builtins.range", range, "start ? stop step", 0},
    {"builtins.zip", zip, "* strict", 0},
    {"builtins.enumerate", enumerate, "iterable ? start", VALUE_TUPLE},
    {"builtins.reversed", reversed, "sequence", 0},
    {"builtins.tuple", tuple, "? iterable", 0},
    {"builtins.sum", fold, "iterable ? start", KERNEL_ADD},
    {"builtins.all", fold, "iterable", KERNEL_BIT_AND},
    {"builtins.any", fold, "iterable", KERNEL_BIT_OR},
    {"builtins.isinstance", instance_of, "object type", 0},
    {"math.prod", fold, "iterable ? start", KERNEL_MULTIPLY},
    {"numpy.sum", reduce, "a", KERNEL_ADD},
    {"numpy.prod", reduce, "a", KERNEL_MULTIPLY},
    {"numpy.dot", dot, "a b", 0},
    {"numpy.finfo", limits, "dtype", true},
    {"numpy.iinfo", limits, "dtype", false},
    {"lua.ipairs", enumerate, "table", VALUE_PACK},
    {"lua.pairs", pairs, "table", VALUE_PACK},
    {"lua.select", select_from, "n *", 0},
    {"lua.table.unpack", unpack, "table ? i j", 0},
    {"lua.type", lua_type, "value", false},
    {"lua.math.type", lua_type, "value", true},
    {0},
};
