/* The arrays that a kernel declares. Each is one of the kernel's own, wherever it is written. */
#include "frontends/typing/array.h"
#include "frontends/typing/builtin.h"
#include "frontends/typing/infer.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "vm/module.h"

#include <inttypes.h>

typedef struct layout {
    kernel_space space;
    int type; /* as a VALUE_TYPE's tag */
    int rank;
    int64_t extent[KERNEL_MAX_RANK];
} layout;

/* A language that describes its lists as weak arrays can still give their items one by one. */
static const value *as_listed(typer *t, const value *v) {
    object *list =
        v->kind == VALUE_ARRAY && v->term->form == TERM_AMBIENT ? v->term->ambient->object : NULL;
    if (!list || !list->description->weak)
        return v;
    const value *items[KERNEL_MAX_RANK + 1];
    int64_t length = pin_integer(t, value_number(t, array_extent(t, v, 0), true), "the rank");
    int count = 0;
    for (; count < length && count <= KERNEL_MAX_RANK; count++)
        items[count] =
            object_get(t, list, (kernel_key){KERNEL_KEY_INDEX, NULL, count + t->rules->origin});
    return value_of(t, VALUE_TUPLE, count, items);
}

static void parse_shape(typer *t, const value *v, layout *wanted) {
    v = as_listed(t, v);
    const value *extents = sequence_is_tuple(v) || value_is_array(v)
                               ? sequence_spread(t, v, KERNEL_PACK)
                               : value_of(t, VALUE_TUPLE, 1, &v);
    if (extents->count < 1 || extents->count > KERNEL_MAX_RANK)
        typer_fail(t, "an array has 1 to %d dimensions, not %d", KERNEL_MAX_RANK, extents->count);
    pin_request_all(t, extents);
    for (int d = 0; d < extents->count && !typer_failed(t); d++) {
        wanted->extent[wanted->rank++] = pin_integer(t, extents->items[d], "an array's shape");
        if (wanted->extent[d] < 1)
            typer_fail(t, "an array's extent must be at least 1, not %" PRId64, wanted->extent[d]);
    }
}

/* The variable that the current call's result goes to. */
static const char *name_of_result(const frame *f, kernel_space space) {
    const kernel_statement *s = &f->routine->statements.at[f->position];
    bool moved = f->position + 1 < f->routine->statements.count && s[1].action == KERNEL_DO_MOVE &&
                 s[1].operands[0] == s->target;
    const char *name = routine_name_of(f->routine, s[moved].target, f->position + 1 + moved);
    return name ? name : vm_space_name(space);
}

static const value *new_part(typer *t, const layout *wanted, uint64_t fresh) {
    ambient *outer = ARENA_NEW(&t->memory, ambient, 1);
    vm_type type = {(uint8_t)(wanted->type & ~VALUE_COMPLEX_TYPE), (uint8_t)wanted->rank,
                    .space = wanted->space};
    term *made = term_create(t, TERM_AMBIENT, type);
    if (typer_failed(t))
        return t->no_value;
    outer->input =
        (kernel_input){.path = name_of_result(t->frame, wanted->space), .rank = wanted->rank};
    memcpy(outer->input.extent, wanted->extent, sizeof wanted->extent);
    made->ambient = outer;
    made->sources = fresh;
    return array_of(t, made);
}

/* Every sweep must find the same array at a statement, or no loop around it would settle. */
static const value *find_array(typer *t, const layout *wanted) {
    instance *in = t->instance;
    for (uint32_t i = 0; i < in->arrays.count; i++) {
        const value *known = in->arrays.at[i].array;
        const kernel_input *input = &array_leaf(known)->term->ambient->input;
        if (in->arrays.at[i].position == t->frame->position && array_type(known) == wanted->type &&
            memcmp(input->extent, wanted->extent, sizeof wanted->extent) == 0)
            return known;
    }
    uint64_t fresh = wanted->space == KERNEL_PRIVATE ? pin_bit(t->fresh_arrays++ % 32) : 0;
    const value *array = new_part(t, wanted, fresh);
    if (wanted->type & VALUE_COMPLEX_TYPE)
        array = value_pair(t, VALUE_COMPLEX_ARRAY, array, new_part(t, wanted, fresh));
    if (!typer_failed(t))
        (void)VECTOR_PUSH(&t->memory, &in->arrays, (instance_array){t->frame->position, array});
    return array;
}

static const value *declare(typer *t, const layout *wanted) {
    bool local = wanted->space == KERNEL_LOCAL;
    int limit = local ? VM_MAX_LOCAL_BYTES : VM_MAX_PRIVATE_BYTES;
    vm_type type = {(uint8_t)(wanted->type & ~VALUE_COMPLEX_TYPE), (uint8_t)wanted->rank,
                    .space = wanted->space};
    if (vm_array_bytes(type, wanted->extent) > (uint64_t)limit)
        typer_fail(t, "this %s array is past the limit of %d bytes\npass it in as an argument",
                   vm_space_name(wanted->space), limit);
    if (typer_failed(t))
        return t->no_value;
    const value *array = find_array(t, wanted);
    t->instance->declares = true;
    call_renew(t, array_leaf(array)->term->sources);
    return array;
}

/* A local array is the same one each time that its statement runs. A private one starts again. */
static const value *zeros(typer *t, const builtin_use *use) {
    layout wanted = {.space = (kernel_space)use->variant, .type = builtin_type(t, use->at[1])};
    parse_shape(t, use->at[0], &wanted);
    const value *array = declare(t, &wanted);
    if (wanted.space == KERNEL_PRIVATE && infer_repeats(t))
        element_store(t, array,
                      wanted.type == KERNEL_BOOL ? value_bool(t, false) : value_int(t, 0));
    return array;
}

static int type_of_number(const value *v) {
    if (v->kind == VALUE_COMPLEX)
        return type_of_number(v->items[0]) + VALUE_COMPLEX_TYPE;
    return v->kind == VALUE_NUMBER ? (int)term_type(v->term) : KERNEL_F64;
}

static const value *filled(typer *t, const value *shape, const value *v, int type) {
    layout wanted = {.space = KERNEL_PRIVATE, .type = type};
    parse_shape(t, shape, &wanted);
    const value *array = declare(t, &wanted);
    element_store(t, array, v);
    return array;
}

static const value *ones(typer *t, const builtin_use *use) {
    return filled(t, use->at[0], value_int(t, 1), builtin_type(t, use->at[1]));
}

static const value *full(typer *t, const builtin_use *use) {
    return filled(t, use->at[0], use->at[1],
                  use->at[2] ? builtin_type(t, use->at[2]) : type_of_number(use->at[1]));
}

static const value *zeros_like(typer *t, const builtin_use *use) {
    const value *model = use->at[0];
    if (model->kind != VALUE_ARRAY && model->kind != VALUE_COMPLEX_ARRAY)
        return typer_fail(t, "%s() takes an array of numbers, not %s", use->name,
                          value_name(t, model));
    return filled(t, array_attribute(t, model, "shape"), value_int(t, 0),
                  use->at[1] ? builtin_type(t, use->at[1]) : array_type(model));
}

/* The type that holds every number in nested sequences, as a tag. */
static int common_type(typer *t, const value *v, int so_far, int depth) {
    if ((!sequence_is_tuple(v) && !value_is_array(v)) || depth == KERNEL_MAX_RANK) {
        int own = type_of_number(v);
        scalar_type a = {(kernel_type)(so_far & ~VALUE_COMPLEX_TYPE), false};
        scalar_type b = {(kernel_type)(own & ~VALUE_COMPLEX_TYPE), false};
        return (int)scalar_promote(a, b).type | ((so_far | own) & VALUE_COMPLEX_TYPE);
    }
    v = sequence_spread(t, v, KERNEL_PACK);
    for (int i = 0; i < v->count; i++)
        so_far = common_type(t, v->items[i], so_far, depth + 1);
    return so_far;
}

static const value *array_from(typer *t, const builtin_use *use) {
    const value *extents[KERNEL_MAX_RANK], *all = use->at[0];
    int rank = 0;
    for (const value *v = all;
         rank < KERNEL_MAX_RANK && (sequence_is_tuple(v) || value_is_array(v));) {
        v = sequence_spread(t, v, KERNEL_PACK);
        extents[rank++] = value_int(t, v->count);
        v = v->count ? v->items[0] : &value_none;
    }
    int type = use->at[1]                 ? builtin_type(t, use->at[1])
               : all->kind == VALUE_ARRAY ? array_type(all)
                                          : common_type(t, all, KERNEL_BOOL, 0);
    return filled(t, value_of(t, VALUE_TUPLE, rank, extents), all, type);
}

static const value *copy_to(typer *t, const builtin_use *use) {
    element_store(t, member_place(t, use->at[0], value_of(t, VALUE_TUPLE, 0, NULL)), use->at[1]);
    return &value_none;
}

const builtin builtin_storage[] = {
    {"kernelcast.local", zeros, "shape ? dtype", KERNEL_LOCAL},
    {"kernelcast.local_array", zeros, "shape ? dtype", KERNEL_LOCAL},
    {"kernelcast.private", zeros, "shape ? dtype", KERNEL_PRIVATE},
    {"numpy.zeros", zeros, "shape ? dtype", KERNEL_PRIVATE},
    {"numpy.empty", zeros, "shape ? dtype", KERNEL_PRIVATE},
    {"numpy.ones", ones, "shape ? dtype", 0},
    {"numpy.full", full, "shape fill_value ? dtype", 0},
    {"numpy.zeros_like", zeros_like, "a ? dtype", 0},
    {"numpy.empty_like", zeros_like, "prototype ? dtype", 0},
    {"numpy.array", array_from, "object ? dtype", 0},
    {"numpy.copyto", copy_to, "dst src", 0},
    {0},
};
