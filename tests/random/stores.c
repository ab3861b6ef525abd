/* Declares a kernel's local, private and constant arrays, and gives the local ones values. */
#include "tests/random/writer.h"

#include <inttypes.h>

static void write_elements(writer *w, kernel_type type, int64_t count) {
    write_words(w, "=");
    for (; count > 0; count--)
        if (vm_is_scalar(type))
            write_constant(w, type, chance_value(&w->random, type));
        else
            write_words(w, "%g", writer_between(w, -100, 100) / 8.0);
}

void write_store_declarations(writer *w) {
    static const char *const keywords[] = {"constant", "local", "private"};
    for (int i = 0; i < w->signature->store_count; i++) {
        const plan_store *store = &w->signature->stores[i];
        if (store->at_launch)
            continue;
        vm_type type = store->parameter.type;
        int64_t extent[KERNEL_MAX_RANK], count = 1;
        plan_measure(&store->shape, type.rank, w->signature->group, 1, extent);
        writer_open_part(w);
        fprintf(w->out, "\n    %s %s: %s", keywords[type.space], store->parameter.name,
                kernel_type_name(type.element));
        for (int d = 0; d < type.rank; count *= extent[d++])
            fprintf(w->out, "%s%" PRId64, d ? ", " : "[", extent[d]);
        fputc(']', w->out);
        if (type.space == KERNEL_GLOBAL)
            write_elements(w, type.element, count);
        writer_close_part(w, 0);
    }
}

/* The items of the group take the elements in turn. */
static void write_filling(writer *w, const plan_parameter *array) {
    variable turn = write_variable(w, "k", vm_scalar(KERNEL_I64));
    write_place(w);
    write_words(w, "set $%s loop $%s", turn.name, turn.name);
    for (int d = 0; d < array->type.rank; d++)
        write_words(w, "$%s extent %d%s", array->name, d, d ? " mul" : "");
    write_words(w, "ge break_if $%s", array->name);
    for (int d = 0; d < array->type.rank; d++) {
        write_get(w, &turn);
        for (int later = d + 1; later < array->type.rank; later++)
            write_words(w, "$%s extent %d div", array->name, later);
        if (d)
            write_words(w, "$%s extent %d rem", array->name, d);
    }
    write_words(
        w, "$%s group_id 0 add 37 rem convert %s store", turn.name,
        kernel_type_name(vm_is_scalar(array->type.element) ? array->type.element : KERNEL_F32));
    write_get(w, &turn);
    write_group_size(w);
    write_words(w, "add set $%s end barrier", turn.name);
}

/* Without this they are zero, which the checker takes for a mistake. So that the reducer does not
 * turn one of its reports into that one, a tidy kernel's filling cannot be cut. */
void write_local_filling(writer *w) {
    for (int i = 0; i < w->signature->store_count; i++) {
        const plan_parameter *array = &w->signature->stores[i].parameter;
        bool needed = w->signature->tidy;
        if (array->type.space != KERNEL_LOCAL || !(needed || writer_percent(w, 25)))
            continue;
        if (!needed)
            writer_open_part(w);
        write_newline(w);
        write_filling(w, array);
        if (!needed)
            writer_close_part(w, 0);
    }
}
