/* `vload` and `vstore`, within a work-item's slots or any view that is long enough. */
#include "tests/random/writer.h"

#include "vm/module.h"

/* Moves `count` elements, from the variable `start` along the last dimension. */
static void write_move(writer *w, variable *array, const variable *start, int count) {
    kernel_type stored = vm_stored_as(array->type.element);
    bool loads = array->access == PLAN_READ || (array->access & PLAN_READ && writer_percent(w, 40));
    write_newline(w);
    write_element(w, array, array->type.rank - 1, start->name);
    for (int i = 0; i < count && !loads; i++) {
        if (i < 2)
            write_expression(w, stored, 1);
        else
            write_words(w, "dup %d%s add", i, kernel_type_name(stored));
        write_canonical(w, stored);
    }
    write_scalar_op(w, loads ? KERNEL_OP_VLOAD : KERNEL_OP_VSTORE, array->type.element);
    write_words(w, "%d", count);
    for (int i = 0; i < count && loads; i++)
        write_mix(w, stored);
}

static int draw_count(writer *w, int most) {
    static const int counts[] = {2, 2, 2, 3, 4, 4, 4, 8, VM_MAX_VECTOR};
    int count = writer_percent(w, 75) ? CHANCE_PICK(&w->random, counts)
                                      : writer_between(w, 2, VM_MAX_VECTOR);
    return count < most ? count : most;
}

/* Needs no guard, since the plan says how many slots lie side by side. */
static bool write_slot_vector(writer *w) {
    variable *array = writer_find_source(w, (variable){0});
    if (!array || !array->array)
        return false;
    const plan_dimension *last = &array->array->dimensions[array->type.rank - 1];
    if (last->blocked || last->slots < 2)
        return false;
    int count = draw_count(w, last->slots);
    variable start = write_variable(w, "i", vm_scalar(KERNEL_I64));
    write_first_slot(w, last, writer_between(w, 0, last->slots - count));
    write_set(w, &start);
    write_move(w, array, &start, count);
    return true;
}

static bool write_view_vector(writer *w) {
    variable view;
    if (!write_open_view(w, 0, &view))
        return false;
    int count = draw_count(w, VM_MAX_VECTOR);
    variable starts = write_variable(w, "starts", vm_scalar(KERNEL_I64));
    variable start = write_variable(w, "i", vm_scalar(KERNEL_I64));
    char limit[sizeof starts.name + 1];
    snprintf(limit, sizeof limit, "$%s", starts.name);
    write_words(w, "%s %d sub dup set %s 0 gt", writer_extent(&view, view.type.rank - 1).text,
                count - 1, limit);
    write_open(w, "if");
    write_newline(w);
    write_bounded(w, limit);
    if (w->kernel->hazard == KERNEL_ERROR_INDEX) { /* the first or the last is just outside */
        write_words(w, "%s", writer_percent(w, 70) ? limit : "-1");
        write_is_victim(w);
        write_words(w, "not select");
    }
    write_set(w, &start);
    write_move(w, &view, &start, count);
    write_end(w);
    return true;
}

bool write_vector_access(writer *w) {
    return write_slot_vector(w) || (writer_percent(w, 60) && write_view_vector(w));
}
