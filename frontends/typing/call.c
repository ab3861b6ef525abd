/* Calls: matches arguments to parameters, and finds or infers the instance for them. */
#include "frontends/typing/builtin.h"
#include "frontends/typing/infer.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

/* ---- Arguments ---- */

static void bind_keyword(typer *t, const kernel_routine *routine, const value **slots,
                         const char *name, const value *v) {
    int p = 0;
    for (; p < routine->heading.parameter_count; p++) {
        const char *own = routine_name_of(routine, p, 0);
        if (own && strcmp(own, name) == 0)
            break;
    }
    if (p == routine->heading.parameter_count)
        typer_fail(t, "'%s' has no parameter '%s'", routine->heading.name, name);
    else if (slots[p])
        typer_fail(t, "'%s' is given '%s' twice", routine->heading.name, name);
    else
        slots[p] = v;
}

static const value *missing(typer *t, const kernel_routine *routine, object *function, int p) {
    const kernel_heading *heading = &routine->heading;
    const char *name = routine_name_of(routine, p, 0);
    if (function && p >= heading->parameter_count - heading->default_count)
        return object_get(t, function, (kernel_key){KERNEL_KEY_DEFAULT, name, p});
    if (t->rules->multiple_results)
        return &value_none;
    return typer_fail(t, "'%s' takes %d argument%s, and is given none for '%s'", heading->name,
                      heading->parameter_count, heading->parameter_count == 1 ? "" : "s",
                      name ? name : "?");
}

/* A pack of each parameter's value, and then the closure or none. */
static const value *bind(typer *t, const kernel_routine *routine, const value *callee,
                         const value *arguments) {
    const kernel_heading *heading = &routine->heading;
    object *function = object_of(callee, KERNEL_KIND_FUNCTION);
    int count = heading->parameter_count, given = 0;
    const value **slots = ARENA_NEW(&t->memory, const value *, count + arguments->count + 3);
    if (!slots)
        return t->no_value;
    if (function && function->description->bound)
        slots[given++] = object_get(t, function, (kernel_key){.kind = KERNEL_KEY_SELF});
    for (int i = 0; i < arguments->count; i++)
        if (!arguments->names || !arguments->names[i])
            slots[given++] = arguments->items[i];
    for (int i = 0; arguments->names && i < arguments->count; i++)
        if (arguments->names[i])
            bind_keyword(t, routine, slots, arguments->names[i], arguments->items[i]);
    if (given > count && !heading->variadic && !t->rules->multiple_results)
        typer_fail(t, "'%s' takes %d argument%s, and is given %d", heading->name, count,
                   count == 1 ? "" : "s", given);
    for (int p = 0; p < count; p++)
        slots[p] = slots[p] ? slots[p] : missing(t, routine, function, p);
    if (heading->variadic) {
        slots[count] = value_of(t, VALUE_TUPLE, given > count ? given - count : 0, slots + count);
        count++;
    }
    slots[count] = function ? &value_none : callee;
    return value_of(t, VALUE_PACK, count + 1, slots);
}

/* ---- Instances ---- */

static instance *new_instance(typer *t, kernel_routine *routine, const value *arguments,
                              uint32_t owner) {
    instance *made = ARENA_NEW(&t->memory, instance, 1);
    if (typer_failed(t) || !VECTOR_PUSH(&t->memory, &t->instances, made))
        return NULL;
    *made = (instance){.routine = routine, .arguments = arguments, .owner = owner};
    if (t->instance) {
        made->caller = t->instance;
        made->site = t->frame->position;
        made->depth = t->instance->depth + 1;
        made->repeats = infer_repeats(t);
    }
    infer_instance(t, made);
    return made;
}

static const value *vary_number(typer *t, const value *leaf, void *owner) {
    bool counts = leaf->kind == VALUE_NUMBER && !scalar_is_bool(leaf);
    return merge_vary(t, *(uint32_t *)owner, leaf, counts);
}

/* Constants are compiled into a helper, until that would make instances without end. */
static instance *find_instance(typer *t, kernel_routine *routine, const value *arguments) {
    enum { MOST_SPECIALISED = 64 };
    uint32_t owner = merge_begin(t), siblings = 0;
    bool recurs = false;
    for (uint32_t i = 1; i < t->instances.count; i++) {
        siblings += t->instances.at[i]->routine == routine;
        recurs |= t->instances.at[i]->routine == routine && t->instances.at[i]->active;
    }
    const value *shape = recurs || siblings >= MOST_SPECIALISED
                             ? value_map(t, arguments, vary_number, &owner)
                             : merge_vary(t, owner, arguments, false);
    typer_spend(t, t->instances.count / 16);
    for (uint32_t i = 1; i < t->instances.count && !typer_failed(t); i++) {
        instance *known = t->instances.at[i];
        bool own = known->caller == t->instance && known->site == t->frame->position;
        if (known->routine == routine && (!known->declares || own || known->active) &&
            merge_alike(known->arguments, shape))
            return known;
    }
    if (t->instance->depth >= TYPER_MAX_CALLS)
        typer_fail(t,
                   "calls nest more than %d deep, each with new types\nmake a recursive function "
                   "pass on the types that it takes",
                   TYPER_MAX_CALLS);
    return new_instance(t, routine, shape, owner);
}

static const value *note_arrays(typer *t, const value *leaf, void *context) {
    (void)t;
    if (leaf->kind == VALUE_ARRAY)
        *(uint64_t *)context |= leaf->term->sources;
    return leaf;
}

void call_renew(typer *t, uint64_t fresh) {
    const frame *f = t->frame;
    t->instance->fresh |= fresh;
    if (!fresh || !f->routine->loop_end[f->position])
        return;
    const uint64_t *live = routine_live_at(t, f->routine, f->position);
    for (int r = 0; live && r < f->routine->register_count; r++) {
        uint64_t held = 0;
        if (routine_has(live, r))
            value_map(t, f->registers[r], note_arrays, &held);
        if (!(held & fresh))
            continue;
        const char *name = routine_name_of(f->routine, r, f->position);
        typer_fail(t,
                   "this makes a new array while %s still holds the one that it made before\n"
                   "make both arrays before the loop, and swap them or copy the elements",
                   name ? typer_format(t, "'%s'", name) : "an argument");
    }
}

static kernel_routine *routine_in(typer *t, const value *callee) {
    object *function = object_of(callee, KERNEL_KIND_FUNCTION);
    return function ? routine_of(t, function) : ((const kernel_statement *)callee->detail)->routine;
}

static void pass_on(typer *t, const problem *inner) {
    typer_fail(t, "%s", inner->text);
    if (!t->memory.failed)
        ((problem *)t->problem)->inner = inner;
}

static const value *call_function(typer *t, const value *callee, const value *arguments) {
    kernel_routine *routine = routine_in(t, callee);
    const value *bound = routine ? bind(t, routine, callee, arguments) : t->no_value;
    instance *called = typer_failed(t) ? NULL : find_instance(t, routine, bound);
    if (called && !called->active && called->problem)
        pass_on(t, called->problem);
    if (!called || typer_failed(t))
        return t->no_value;
    called->recursive |= called->active;
    t->instance->declares |= called->declares;
    call_renew(t, called->fresh);

    term_list operands = {0}, results = {0};
    uint32_t owner = merge_begin(t);
    merge_transfer(t, called->owner, bound, called->arguments, &operands);
    const value *result =
        called->result ? merge_vary(t, owner, called->result, false) : &value_none;
    merge_list(t, owner, result, &results);
    term *call =
        term_append(t, TERM_EFFECT, KERNEL_OP_CALL, (vm_type){0}, (int)operands.count, operands.at);
    call->callee = called;
    call->results = results.at;
    call->result_count = (int)results.count;
    t->ended |= !called->result;
    return result;
}

instance *call_kernel(typer *t, const value *function, const value *arguments) {
    kernel_routine *routine = typer_failed(t) ? NULL : routine_in(t, function);
    const value *bound = routine ? bind(t, routine, function, arguments) : t->no_value;
    return new_instance(t, routine, bound, 0);
}

/* ---- Other things that can be called ---- */

static const value *call_host(typer *t, const object *host, const value *arguments) {
    const kernel_description *d = host->description;
    if (arguments->count != d->length || arguments->names)
        return typer_fail(t, "'%s' takes %d argument%s, by position", host->path, d->length,
                          d->length == 1 ? "" : "s");
    term_list operands = {0};
    for (int i = 0; i < d->length; i++)
        (void)VECTOR_PUSH(&t->memory, &operands,
                          scalar_cast(t, arguments->items[i], d->parameters[i]));
    term *call = term_append(t, TERM_EFFECT, KERNEL_OP_CALL, vm_scalar(d->type),
                             (int)operands.count, operands.at);
    call->ambient = host->term->ambient;
    if (!d->type)
        return &value_none;
    kernel_type type = vm_is_float(d->type) ? KERNEL_F64 : d->type;
    if (vm_is_integer(type) && type != KERNEL_U64)
        type = KERNEL_I64;
    return value_number(t, term_convert(t, call, type), true);
}

static const value *with_first(typer *t, const value *first, const value *arguments) {
    value all = *sequence_append(t, value_of(t, VALUE_PACK, 1, &first), arguments);
    const char **names = arguments->names ? ARENA_NEW(&t->memory, const char *, all.count) : NULL;
    for (int i = 1; names && i < all.count; i++)
        names[i] = arguments->names[i - 1];
    all.names = names;
    return value_make(t, all);
}

const value *call_value(typer *t, const value *callee, const value *arguments) {
    if (typer_failed(t))
        return t->no_value;
    if (callee->kind == VALUE_METHOD)
        return call_value(t, callee->items[0], with_first(t, callee->items[1], arguments));
    if (callee->kind == VALUE_BUILTIN)
        return builtin_call(t, callee, arguments);
    if (callee->kind == VALUE_TYPE)
        return builtin_cast(t, callee, arguments);
    if (callee->kind == VALUE_CLOSURE || object_of(callee, KERNEL_KIND_FUNCTION))
        return call_function(t, callee, arguments);
    if (object_of(callee, KERNEL_KIND_HOST))
        return call_host(t, callee->detail, arguments);
    const char *name = value_name(t, callee);
    if (callee->kind == VALUE_OBJECT)
        name = typer_format(t, "'%s' (%s)", ((const object *)callee->detail)->path, name);
    return typer_fail(t,
                      "a kernel cannot call %s\nit can call the builtins for kernels, and plain "
                      "functions that use them",
                      name);
}

const value *call_for_one(typer *t, const value *callee, const value *arguments) {
    const value *result = call_value(t, callee, arguments);
    if (result->kind != VALUE_PACK)
        return result;
    return result->count ? result->items[0] : &value_none;
}
