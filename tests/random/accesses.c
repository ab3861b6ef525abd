/* References, loads and stores. An owned array is reached only through the work-item's slots, and
 * any other reference through indices that are kept within its extents. */
#include "tests/random/writer.h"

extent_text writer_extent(const variable *array, int d) {
    extent_text extent;
    snprintf(extent.text, sizeof extent.text, "$%s extent %d", array->name, d);
    return extent;
}

static kernel_type value_type(const variable *array) {
    return vm_is_scalar(array->type.element) ? array->type.element : KERNEL_F32;
}

static bool is_owned(const variable *array) {
    return array->array && array->array->owned;
}

/* The axes along which only the last work-item may touch the array. */
static unsigned lone_axes(const writer *w, const variable *array) {
    return is_owned(array) ? plan_all_axes(w->kernel) & ~plan_array_axes(array->array) : 0;
}

static bool allows(const writer *w, const variable *candidate, const variable *wanted) {
    (void)w;
    if (!wanted->access)
        return candidate->access & PLAN_PLAIN;
    return (candidate->access & wanted->access) == wanted->access;
}

static bool is_source(const writer *w, const variable *candidate, const variable *wanted) {
    return allows(w, candidate, wanted) && !lone_axes(w, candidate) &&
           candidate->type.rank >= wanted->type.rank &&
           (!wanted->array || candidate->array == wanted->array) &&
           (!wanted->type.element || (candidate->type.element == wanted->type.element &&
                                      candidate->type.space == wanted->type.space));
}

variable *writer_find_source(writer *w, variable wanted) {
    return writer_find(w, is_source, wanted);
}

bool writer_draw_reference(writer *w, unsigned access, variable *drawn) {
    const variable *source = writer_find_source(w, (variable){.access = access});
    if (!source)
        return false;
    *drawn = (variable){.type = source->type, .access = source->access, .varies = w->here.varies};
    if (writer_percent(w, 60))
        drawn->type.rank = writer_between(w, 1, source->type.rank > 1 ? 2 : 1);
    if (source->access & PLAN_READ && !(access & PLAN_WRITE) && writer_percent(w, 30))
        drawn->access = PLAN_READ;
    return true;
}

/* Gives the reference on top of the stack a name, so that its extents can be asked for. */
static variable write_naming(writer *w, vm_type type) {
    variable named = write_variable(w, "t", type);
    write_op(w, KERNEL_OP_DUP, type, 0);
    write_set(w, &named);
    return named;
}

/* Picks dimensions away, the last first, so that those still to do keep their numbers. */
static void write_from_source(writer *w, variable *source, int rank) {
    source->locks++;
    write_get(w, source);
    for (int d = source->type.rank - 1, extra = source->type.rank - rank; d >= 0; d--) {
        bool picked = chance_below(&w->random, d + 1) < extra;
        if (picked && is_owned(source))
            write_slot_index(w, &source->array->dimensions[d], true);
        else if (picked)
            write_bounded(w, writer_extent(source, d).text);
        else if (is_owned(source))
            write_slot_view(w, &source->array->dimensions[d], d);
        if (picked)
            write_words(w, "pick %d", d);
        extra -= picked;
    }
    source->locks--;
}

static void write_slice(writer *w, vm_type type) {
    int d = writer_between(w, 0, type.rank - 1);
    variable whole = write_naming(w, type);
    extent_text extent = writer_extent(&whole, d);
    int kind = writer_between(w, 0, 2);
    if (kind == 0)
        write_words(w, "0");
    write_bounded(w, extent.text);
    if (kind == 0)
        write_words(w, "1 add");
    else if (kind == 1)
        write_words(w, "%s", extent.text);
    else
        write_words(w, "dup %d add %s min", writer_between(w, 1, 5), extent.text);
    write_words(w, "slice %d", d);
}

static void write_step(writer *w, vm_type type) {
    static const int64_t steps[] = {-1, -1, -1, 1, 2, 2, -2, 3, -5, INT64_MAX, INT64_MIN};
    if (writer_percent(w, 65)) {
        write_constant(w, KERNEL_I64, (uint64_t)CHANCE_PICK(&w->random, steps));
    } else {
        write_affine(w);
        write_words(w, "7 and 4 sub 1 or");
    }
    write_words(w, "step %d", writer_between(w, 0, type.rank - 1));
}

void write_reference(writer *w, const variable *wanted, int depth) {
    if (wanted->array) {
        write_get(w, writer_find_source(w, *wanted));
        return;
    }
    w->budget--;
    int kind = depth > 0 && w->budget > 0 ? writer_between(w, 0, 4) : 0;
    if (kind < 2) {
        write_from_source(w, writer_find_source(w, *wanted), wanted->type.rank);
        return;
    }
    write_reference(w, wanted, depth - 1);
    writer_open_part(w);
    if (kind == 2) {
        write_slice(w, wanted->type);
    } else if (kind == 3) {
        write_step(w, wanted->type);
    } else {
        write_reference(w, wanted, depth - 1);
        write_condition(w, 1);
        write_op(w, KERNEL_OP_SELECT, wanted->type, 0);
    }
    writer_close_part(w, 0);
}

/* An index is in bounds for longest if it follows the axis that sized the dimension. */
static void write_free_index(writer *w, const variable *array, int d) {
    unsigned varies = w->here.varies, axes = array->array ? array->array->dimensions[d].axes : 0;
    if (varies & axes && writer_percent(w, 60))
        w->here.varies &= axes;
    write_bounded(w, writer_extent(array, d).text);
    w->here.varies = varies;
}

void write_index(writer *w, const variable *array, int d) {
    const plan_dimension *dimension = array->array ? &array->array->dimensions[d] : NULL;
    if (is_owned(array) || (dimension && !(dimension->axes & ~w->here.varies) &&
                            writer_percent(w, dimension->axes ? 40 : 60)))
        write_slot_index(w, dimension, is_owned(array));
    else if (writer_percent(w, w->budget > 0 ? 10 * array->type.rank : 70))
        write_words(w, writer_percent(w, 50) ? "0" : "%s 1 sub", writer_extent(array, d).text);
    else
        write_free_index(w, array, d);
}

void write_element(writer *w, variable *array, int d, const char *given) {
    array->locks++;
    write_get(w, array);
    for (int each = 0; each < array->type.rank; each++)
        if (given && each == d)
            write_words(w, "$%s", given);
        else
            write_index(w, array, each);
    array->locks--;
}

/* Opens an `if` for the one work-item that may touch the array, where that is needed. */
static bool write_lone_guard(writer *w, const variable *array) {
    unsigned axes = lone_axes(w, array);
    if (axes) {
        write_flat_position(w, axes, false);
        write_flat_size(w, axes);
        write_words(w, "1 sub eq");
        write_open(w, "if");
    }
    return axes;
}

static bool can_load(const writer *w, const variable *candidate, const variable *wanted) {
    return allows(w, candidate, wanted) && !lone_axes(w, candidate) &&
           !(candidate->varies & ~w->here.varies) &&
           (!wanted->type.element || value_type(candidate) == wanted->type.element);
}

bool write_load(writer *w, kernel_type type, int depth) {
    variable *array =
        writer_find(w, can_load, (variable){.type = vm_scalar(type), .access = PLAN_READ});
    if (!array)
        array = writer_find(w, can_load, (variable){.access = PLAN_READ});
    if (!array)
        return false;
    variable view = {.type = array->type, .access = PLAN_READ};
    if (depth > 1 && writer_percent(w, 15)) {
        write_reference(w, &view, 2);
        view = write_naming(w, view.type);
        for (int d = 0; d < view.type.rank; d++)
            write_index(w, &view, d);
    } else {
        write_element(w, array, 0, NULL);
    }
    write_scalar_op(w, KERNEL_OP_LOAD, array->type.element);
    write_convert(w, value_type(array), type);
    return true;
}

void write_stored_value(writer *w, const variable *array) {
    write_expression(w, value_type(array), 2);
    write_canonical(w, value_type(array));
    write_scalar_op(w, KERNEL_OP_STORE, array->type.element);
}

void write_mixed_element(writer *w, variable *array) {
    writer_open_part(w);
    write_element(w, array, 0, NULL);
    write_scalar_op(w, KERNEL_OP_LOAD, array->type.element);
    write_mix(w, value_type(array));
    write_newline(w);
    writer_close_part(w, 0);
}

/* Mixes in an element of the array, or of another that may lie over it. */
static void write_peek(writer *w, variable *array) {
    if (!(array->access & PLAN_READ) || writer_percent(w, 40))
        array = writer_find(w, can_load, (variable){.access = PLAN_READ});
    if (array)
        write_mixed_element(w, array);
}

/* a[i] = a[i] op value, with the indices computed anew or, for rank 1, kept. */
static void write_update(writer *w, variable *array) {
    kernel_type type = value_type(array);
    int last = array->type.rank - 1;
    array->locks++;
    variable index = write_variable(w, "i", vm_scalar(KERNEL_I64));
    write_index(w, array, last);
    write_set(w, &index);
    write_element(w, array, last, index.name);
    write_element(w, array, last, index.name);
    write_scalar_op(w, KERNEL_OP_LOAD, array->type.element);
    write_expression(w, type, 2);
    write_scalar_op(w, type == KERNEL_BOOL ? KERNEL_OP_XOR : KERNEL_OP_ADD, type);
    write_canonical(w, type);
    write_scalar_op(w, KERNEL_OP_STORE, array->type.element);
    array->locks--;
}

bool write_store(writer *w) {
    variable *array = writer_find(w, allows, (variable){.access = PLAN_WRITE});
    if (!array)
        return false;
    bool guarded = write_lone_guard(w, array);
    if (guarded)
        write_newline(w);
    bool peeks = writer_percent(w, 30);
    if (peeks)
        write_peek(w, array);
    if (array->access & PLAN_READ && writer_percent(w, 40)) {
        write_update(w, array);
    } else {
        write_element(w, array, 0, NULL);
        write_stored_value(w, array);
    }
    if (peeks) {
        write_newline(w);
        write_peek(w, array);
    }
    if (guarded)
        write_end(w);
    return true;
}

bool write_open_view(writer *w, unsigned access, variable *view) {
    if (!writer_draw_reference(w, access, view))
        return false;
    variable wanted = *view;
    *view = write_variable(w, "t", wanted.type);
    view->access = wanted.access;
    write_reference(w, &wanted, writer_percent(w, 30));
    write_set(w, view);
    write_newline(w);
    return true;
}

static void write_access(writer *w, variable *view, int d, const variable *index) {
    write_element(w, view, d, index->name);
    if (view->access == PLAN_READ || (view->access & PLAN_READ && writer_percent(w, 50))) {
        write_scalar_op(w, KERNEL_OP_LOAD, view->type.element);
        write_mix(w, value_type(view));
    } else {
        write_stored_value(w, view);
    }
}

static bool is_shaped_input(const writer *w, const variable *candidate, const variable *wanted) {
    return allows(w, candidate, wanted) && candidate->array && !is_owned(candidate);
}

/* The work-items that the guard turns off hold indices that are out of bounds. On an input they
 * are those at the border of a stencil, where whole rows are off. */
bool write_guarded_access(writer *w) {
    const variable *input = writer_find(w, is_shaped_input, (variable){.access = PLAN_READ});
    bool stencil = input && writer_percent(w, 70);
    variable view = stencil ? *input : (variable){0};
    if (!stencil && !write_open_view(w, 0, &view))
        return false;
    int d = writer_between(w, 0, view.type.rank - 1);
    extent_text extent = writer_extent(&view, d);
    variable index = write_variable(w, "i", vm_scalar(KERNEL_I64));
    if (stencil && view.array->dimensions[d].axes) {
        write_flat_position(w, view.array->dimensions[d].axes, false);
        write_words(w, "%d add", writer_between(w, -4, 4));
    } else {
        write_affine(w);
    }
    write_set(w, &index);
    if (writer_percent(w, 70)) {
        write_is_within(w, &index, extent.text);
        write_open(w, "if");
    } else {
        write_open(w, "block");
        write_words(w, "@%s", index.name);
        write_newline(w);
        write_words(w, "$%s 0 lt break_if @%s", index.name, index.name);
        write_words(w, "$%s %s ge break_if @%s", index.name, extent.text, index.name);
    }
    write_newline(w);
    write_access(w, &view, d, &index);
    write_end(w);
    return true;
}

/* Walks a view to its end, or some way there. The view may be an empty slice, or never set. */
bool write_sweep(writer *w) {
    enum { MOST_STEPS = 6 };
    variable view;
    if (w->here.repeats * MOST_STEPS > WRITER_REPEATS || !write_open_view(w, 0, &view))
        return false;
    int d = writer_between(w, 0, view.type.rank - 1);
    extent_text extent = writer_extent(&view, d);
    /* From one trip of a loop to the next, this could keep a view of a peer who has since left. */
    if (!w->here.sealed && writer_percent(w, 40)) {
        variable whole = view;
        view = write_variable(w, "t", whole.type);
        view.access = whole.access;
        write_condition(w, 1);
        write_words(w, "if $%s", whole.name);
        write_bounded(w, extent.text);
        write_words(w, "1 add %s slice %d set $%s end", extent.text, d, view.name);
        write_newline(w);
        extent = writer_extent(&view, d);
    }
    variable index = write_variable(w, "k", vm_scalar(KERNEL_I64));
    write_words(w, "%s %d sub 0 max set $%s", extent.text, MOST_STEPS, index.name);
    write_open(w, "loop");
    write_newline(w);
    write_words(w, "$%s %s ge break_if", index.name, extent.text);
    write_newline(w);
    w->here.repeats *= MOST_STEPS;
    write_access(w, &view, d, &index);
    w->here.repeats /= MOST_STEPS;
    write_newline(w);
    write_words(w, "$%s 1 add set $%s", index.name, index.name);
    write_end(w);
    return true;
}

static void write_bad_index(writer *w, const char *extent) {
    static const int64_t far[] = {
        -1, -1, INT64_MIN, INT64_MAX, INT64_C(1) << 32, -(INT64_C(1) << 32), INT64_C(1) << 61};
    if (writer_percent(w, 50))
        write_words(w, "%s %d add", extent, writer_between(w, 0, 2));
    else
        write_constant(w, KERNEL_I64, (uint64_t)CHANCE_PICK(&w->random, far));
}

bool write_array_hazard(writer *w) {
    variable view;
    if (!write_open_view(w, 0, &view))
        return false;
    int d = writer_between(w, 0, view.type.rank - 1);
    extent_text extent = writer_extent(&view, d);
    variable index = write_variable(w, "i", vm_scalar(KERNEL_I64));
    bool steps = w->kernel->hazard == KERNEL_ERROR_DIVISION;
    if (steps) {
        write_words(w, "0 2");
    } else {
        write_bad_index(w, extent.text);
        write_bounded(w, extent.text);
    }
    write_is_victim(w);
    write_words(w, "select set $%s", index.name);
    write_newline(w);
    int kind = writer_between(w, 0, 5);
    if (steps)
        write_words(w, "$%s $%s step %d", view.name, index.name, d);
    else if (kind == 0)
        write_words(w, "$%s $%s %s slice %d", view.name, index.name, extent.text, d);
    else if (kind == 1)
        write_words(w, "$%s 0 $%s slice %d", view.name, index.name, d);
    else if (kind == 2 && view.type.rank > 1)
        write_words(w, "$%s $%s pick %d", view.name, index.name, d);
    else {
        write_access(w, &view, d, &index);
        return true;
    }
    write_words(w, "extent 0");
    write_mix(w, KERNEL_I64);
    return true;
}
