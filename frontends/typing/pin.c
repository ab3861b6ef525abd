/* Compiles in what has to be known. Each number records the sources that it was computed from. When
 * it is needed as a constant, the attempt fails, and the next starts with those sources pinned. */
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "scheduler/range.h"

bool pin_holds(typer *t, source wanted, uint64_t *sources) {
    uint32_t i = 0;
    for (; i < t->sources.count; i++) {
        const source *known = &t->sources.at[i];
        if (known->object != wanted.object || known->dimension != wanted.dimension ||
            known->query != wanted.query)
            continue;
        if (known->pinned)
            return true;
        break;
    }
    typer_spend(t, i / 32);
    if (i == t->sources.count)
        (void)VECTOR_PUSH(&t->memory, &t->sources, wanted);
    *sources = pin_bit(i);
    return false;
}

bool pin_request(typer *t, const term *x) {
    if (!(x->sources & TERM_UNKNOWN))
        t->wanted |= x->sources;
    return term_is_constant(x);
}

bool pin_request_all(typer *t, const value *v) {
    v = sequence_is_tuple(v) ? sequence_tuple(t, v) : v;
    bool known = v->kind != VALUE_NUMBER || pin_request(t, v->term);
    for (int i = 0; i < v->count && typer_spend(t, 1); i++)
        known &= pin_request_all(t, v->items[i]);
    return known;
}

int64_t pin_integer(typer *t, const value *v, const char *what) {
    const term *x = scalar_index(t, v, what);
    if (!typer_failed(t) && !pin_request(t, x))
        typer_fail(t,
                   "%s must be a constant, known when the kernel is compiled\ncompute it from "
                   "literals, arguments, globals, extents or the group's size",
                   what);
    return typer_failed(t) ? 0 : term_integer(x);
}

static bool pin_all(typer *t, uint64_t set, bool only_flags) {
    bool any = false;
    for (uint32_t i = 0; i < t->sources.count; i++) {
        source *s = &t->sources.at[i];
        bool flag = s->dimension < 0 && s->object->description->type == KERNEL_BOOL;
        if (set & pin_bit(i) && !s->pinned && (flag || !only_flags))
            any = s->pinned = true;
    }
    return any;
}

/* A branch that is pruned may take an error with it. Flags come first, as they have few values. */
bool pin_more(typer *t) {
    return pin_all(t, t->wanted, false) || pin_all(t, t->branched, true) ||
           pin_all(t, t->branched, false);
}

int64_t pin_range_size(kernel_range range, kernel_op query, int axis) {
    enum { USUAL_GROUP = 256 };
    if (!range.axes)
        range = kernel_range_1d(USUAL_GROUP);
    uint64_t words[VM_WORD_PARAMETERS];
    vm_function kernel = {.name = "", .features = VM_USES_GROUPS};
    vm_launch launch = {.module = &(kernel_module){.origin = 0}, .kernel = &kernel, .words = words};
    if (range_apply(&range, 1, &launch) != KERNEL_OK)
        return -1;
    int64_t size = (int64_t)words[VM_WORD_SIZE + axis],
            group = (int64_t)words[VM_WORD_GROUP + axis];
    return query == KERNEL_OP_GLOBAL_SIZE  ? size
           : query == KERNEL_OP_GROUP_SIZE ? group
                                           : size / group;
}
