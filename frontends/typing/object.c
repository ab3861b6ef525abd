/* Asks the language about its objects, and turns them into values. */
#include "frontends/typing/object.h"

#include "frontends/typing/array.h"
#include "frontends/typing/builtin.h"
#include "frontends/typing/scalar.h"

#include <inttypes.h>

enum { MAX_FIELD_DEPTH = 16 };

static bool is_element(kernel_type type, bool is_complex) {
    return is_complex ? vm_is_float(type) : kernel_type_name(type) != NULL;
}

static bool is_rank(int rank) {
    return rank >= 0 && rank <= KERNEL_MAX_RANK;
}

static const kernel_field *copy_fields(typer *t, int count, const kernel_field *fields, int depth) {
    if (count < 0 || count > TYPER_MAX_ITEMS || depth > MAX_FIELD_DEPTH)
        typer_fail(t, "a record may have %d fields, nested %d deep", TYPER_MAX_ITEMS,
                   MAX_FIELD_DEPTH);
    kernel_field *copy =
        count && typer_spend(t, count) ? ARENA_NEW(&t->memory, kernel_field, count) : NULL;
    for (int i = 0; copy && i < count; i++) {
        copy[i] = fields[i];
        copy[i].name = fields[i].name ? typer_copy(t, fields[i].name) : "";
        copy[i].fields = copy_fields(t, fields[i].field_count, fields[i].fields, depth + 1);
    }
    return copy;
}

static bool makes_sense(const kernel_description *d) {
    switch (d->kind) {
    case KERNEL_KIND_NUMBER:
    case KERNEL_KIND_TYPE: return is_element(d->type, d->is_complex);
    case KERNEL_KIND_STRING:
    case KERNEL_KIND_BUILTIN: return d->text;
    case KERNEL_KIND_ARRAY:
        return is_rank(d->rank) && (d->field_count || is_element(d->type, d->is_complex));
    case KERNEL_KIND_TUPLE: return d->length >= 0;
    case KERNEL_KIND_HOST:
        for (int i = 0; i < d->length; i++)
            if (!d->parameters || !vm_is_scalar(d->parameters[i]))
                return false;
        return d->length >= 0 && (!d->type || vm_is_scalar(d->type));
    default: return (unsigned)d->kind <= KERNEL_KIND_HOST;
    }
}

const kernel_description *object_copy_description(typer *t, const kernel_description *description) {
    kernel_description *copy = ARENA_NEW(&t->memory, kernel_description, 1);
    if (!makes_sense(description))
        typer_fail(t,
                   "the language described an object with a kind, type or rank that is not valid");
    if (typer_failed(t))
        return copy;
    *copy = *description;
    copy->type_name = typer_copy(t, copy->type_name);
    copy->text = typer_copy(t, copy->text);
    if (copy->kind == KERNEL_KIND_ARRAY)
        copy->fields = copy_fields(t, copy->field_count, copy->fields, 0);
    if (copy->kind == KERNEL_KIND_HOST && copy->length) {
        kernel_type *types = ARENA_NEW(&t->memory, kernel_type, copy->length);
        if (types)
            memcpy(types, copy->parameters, (size_t)copy->length * sizeof *types);
        copy->parameters = types;
    }
    return copy;
}

object *object_create(typer *t, kernel_object handle, const char *path) {
    object *made = ARENA_NEW(&t->memory, object, 1);
    if (made)
        *made = (object){.handle = handle, .path = path};
    return made;
}

static bool describe(typer *t, object *o) {
    if (!o->description && !o->refusal && !typer_failed(t)) {
        kernel_description given = {0};
        o->refusal = typer_copy(t, t->language->describe(t->language->user, o->handle, &given));
        const kernel_description *copy = o->refusal ? NULL : object_copy_description(t, &given);
        if (t->problem)
            o->refusal = t->problem->text;
        else
            o->description = copy;
    }
    if (!o->description && o->refusal)
        typer_fail(t, "%s", o->refusal);
    return o->description && !typer_failed(t);
}

/* ---- Numbers and arrays ---- */

static term *new_input(typer *t, object *o, kernel_input input, vm_type type) {
    ambient *outer = ARENA_NEW(&t->memory, ambient, 1);
    term *made = term_create(t, TERM_AMBIENT, type);
    if (typer_failed(t))
        return t->no_term;
    input.object = o->handle;
    input.kind = o->description->kind;
    input.type = type.element;
    *outer = (ambient){.input = input, .object = o};
    made->ambient = outer;
    if (type.rank && o->description->weak)
        made->sources = pin_bit(32 + t->weak_arrays++);
    return made;
}

static kernel_type number_type(const kernel_description *d) {
    return vm_is_scalar(d->type) ? d->type : KERNEL_F32;
}

/* `x` has the type that the description gives. */
static const value *read_number(typer *t, const kernel_description *d, term *x) {
    return d->weak ? value_number(t, x, true) : scalar_read(t, x);
}

static const value *constant_number(typer *t, const kernel_description *d) {
    kernel_type type = number_type(d);
    const value *real = read_number(
        t, d, vm_is_float(type) ? term_float(t, type, d->real) : term_int(t, type, d->integer));
    if (!d->is_complex)
        return real;
    return value_pair(t, VALUE_COMPLEX, real, read_number(t, d, term_float(t, type, d->imaginary)));
}

static const value *number_value(typer *t, object *o) {
    const kernel_description *d = o->description;
    if (d->constant)
        return constant_number(t, d);
    uint64_t sources = 0;
    vm_type type = vm_scalar(number_type(d));
    o->term = new_input(t, o, (kernel_input){.path = o->path}, type);
    if (pin_holds(t, (source){.object = o, .dimension = -1}, &sources))
        return constant_number(t, d);
    o->term->sources = sources;
    const value *real = value_number(t, o->term, d->weak);
    if (!d->is_complex)
        return real;
    term *imaginary = new_input(t, o, (kernel_input){.path = o->path, .imaginary = true}, type);
    imaginary->sources = sources;
    return value_pair(t, VALUE_COMPLEX, real, value_number(t, imaginary, d->weak));
}

static const value *field_value(typer *t, object *o, const kernel_field *field, kernel_input part,
                                int rank);

static const value *records_value(typer *t, object *o, const kernel_field *record,
                                  kernel_input part, int rank) {
    const value **items = ARENA_NEW(&t->memory, const value *, record->field_count);
    const char **names = ARENA_NEW(&t->memory, const char *, record->field_count);
    int count = 0;
    for (int i = 0; i < record->field_count && !typer_failed(t); i++) {
        kernel_input inner = part;
        inner.path = typer_format(t, "%s.%s", part.path, record->fields[i].name);
        names[count] = record->fields[i].name;
        items[count] = field_value(t, o, &record->fields[i], inner, rank);
        count += items[count] != NULL;
    }
    value pattern = {
        .kind = VALUE_RECORDS, .tag = rank, .count = count, .items = items, .names = names};
    return count ? value_make(t, pattern) : NULL;
}

/* The array of one field of each element, or NULL if kernels cannot use that. */
static const value *field_value(typer *t, object *o, const kernel_field *field, kernel_input part,
                                int rank) {
    if (!is_rank(field->rank) || !is_rank(rank + field->rank))
        return NULL;
    int64_t stride = field->size;
    for (int d = field->rank; d-- > 0; stride *= field->extent[d]) {
        part.extent[part.rank + d] = field->extent[d];
        part.stride[part.rank + d] = stride;
    }
    part.offset += field->offset;
    part.rank += field->rank;
    rank += field->rank;
    if (field->field_count)
        return records_value(t, o, field, part, rank);
    if (!is_element(field->type, field->is_complex))
        return NULL;
    vm_type type = {(uint8_t)field->type, .rank = (uint8_t)rank};
    const value *real = array_of(t, new_input(t, o, part, type));
    if (!field->is_complex)
        return real;
    part.offset += (int64_t)kernel_type_size(field->type);
    part.imaginary = true;
    return value_pair(t, VALUE_COMPLEX_ARRAY, real, array_of(t, new_input(t, o, part, type)));
}

static const value *array_value(typer *t, object *o) {
    const kernel_description *d = o->description;
    kernel_field whole = {.type = d->type,
                          .is_complex = d->is_complex,
                          .field_count = d->field_count,
                          .fields = d->fields};
    const value *array =
        field_value(t, o, &whole, (kernel_input){.path = o->path}, d->rank ? d->rank : 1);
    if (!array)
        return typer_fail(t, "'%s' has no field that a kernel can use\ngive it fields of numbers",
                          o->path);
    return d->rank ? array : value_pair(t, VALUE_ELEMENT, array, value_int(t, 0));
}

/* ---- Values ---- */

const value *object_literal(typer *t, const kernel_description *d) {
    switch (d->kind) {
    case KERNEL_KIND_NONE: return &value_none;
    case KERNEL_KIND_NUMBER: return constant_number(t, d);
    case KERNEL_KIND_STRING: return value_string(t, d->text);
    case KERNEL_KIND_BUILTIN: return builtin_value(t, d->text, NULL);
    case KERNEL_KIND_TYPE:
        return value_make(t, (value){.kind = VALUE_TYPE,
                                     .weak = d->weak,
                                     .tag = (int)d->type + d->is_complex * VALUE_COMPLEX_TYPE});
    default: return typer_fail(t, "a literal is none, a number, a string, a type or a builtin");
    }
}

static const value *first_value(typer *t, object *o) {
    const kernel_description *d = o->description;
    switch (d->kind) {
    case KERNEL_KIND_NUMBER: return number_value(t, o);
    case KERNEL_KIND_ARRAY: return array_value(t, o);
    case KERNEL_KIND_HOST:
        o->term = new_input(t, o, (kernel_input){.path = o->path}, vm_scalar(d->type));
        break;
    case KERNEL_KIND_NONE: return value_make(t, (value){.kind = VALUE_NONE, .text = o->path});
    case KERNEL_KIND_OTHER:
    case KERNEL_KIND_TUPLE:
    case KERNEL_KIND_FUNCTION: break;
    default: return object_literal(t, d);
    }
    return value_make(t, (value){.kind = VALUE_OBJECT, .detail = o});
}

static const value *read_part(typer *t, const value *leaf, void *context) {
    (void)context;
    return leaf->weak || term_is_constant(leaf->term) ? leaf : scalar_read(t, leaf->term);
}

const value *object_value(typer *t, object *o) {
    if (!o || !describe(t, o))
        return t->no_value;
    if (o->attempt != t->attempt) {
        o->value = first_value(t, o);
        if (typer_failed(t))
            return t->no_value;
        o->attempt = t->attempt;
    }
    /* Reading may take a conversion, which belongs to the function that reads. */
    return o->description->kind == KERNEL_KIND_NUMBER ? value_map(t, o->value, read_part, NULL)
                                                      : o->value;
}

static const char *member_path(typer *t, const object *o, kernel_key key) {
    switch (key.kind) {
    case KERNEL_KEY_ATTRIBUTE: return typer_format(t, "%s.%s", o->path, key.name);
    case KERNEL_KEY_NAME: return typer_format(t, "%s['%s']", o->path, key.name);
    case KERNEL_KEY_INDEX:
        return typer_format(t, "%s[%" PRId64 "]", o->path,
                            key.index +
                                (o->description->kind == KERNEL_KIND_TUPLE ? t->rules->origin : 0));
    case KERNEL_KEY_SELF: return "self";
    default: return key.name ? key.name : "value";
    }
}

static bool same_key(kernel_key a, kernel_key b) {
    return a.kind == b.kind && a.index == b.index &&
           (a.name == b.name || (a.name && b.name && strcmp(a.name, b.name) == 0));
}

const value *object_get(typer *t, object *o, kernel_key key) {
    if (!typer_spend(t, o->members.count / 32))
        return t->no_value;
    for (uint32_t i = 0; i < o->members.count; i++)
        if (same_key(o->members.at[i].key, key))
            return object_value(t, o->members.at[i].object);
    object *found = object_create(t, 0, member_path(t, o, key));
    if (found && VECTOR_PUSH(&t->memory, &o->members, (object_member){key, found}))
        found->refusal =
            typer_copy(t, t->language->member(t->language->user, o->handle, key, &found->handle));
    return object_value(t, found);
}

const char *object_name(typer *t, const object *o) {
    const kernel_description *d = o->description;
    if (d->type_name)
        return d->type_name;
    if (d->kind == KERNEL_KIND_TUPLE)
        return t->rules->tuple;
    return d->kind == KERNEL_KIND_OTHER ? "object" : "function";
}

object *object_of(const value *v, kernel_kind kind) {
    object *o = v->kind == VALUE_OBJECT ? (object *)v->detail : NULL;
    return o && o->description->kind == kind ? o : NULL;
}
