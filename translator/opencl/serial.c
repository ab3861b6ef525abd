/* A cooperating group as one work-item of the device, for compilers that mistranslate barriers.
 *
 * A phase is a loop over the items, so a barrier is nothing and a trap simply returns. What each
 * item owns is in `exchange`: its private arrays, and an element of an array for each cell. */
#include "translator/opencl/writer.h"

static const opencl_template each_item = {
    "EACH_ITEM", "#define NEXT(a) (id##a = id##a + 1 == group##a ? 0 : id##a + 1)\n"
                 "#define $F for (me = 0; me < items; me++, NEXT(0) || NEXT(1) || NEXT(2))\n"};

/* This can be vectorised, but for a group of unknown shape it takes far longer to build. Like the
 * other, it leaves the ids at 0. */
static const opencl_template each_item_by_rows = {
    "EACH_ITEM", "#define ALONG(a, step) for (; id##a < group##a || (id##a = 0); id##a++, step)\n"
                 "#define $F me = 0; ALONG(2, 0) ALONG(1, 0) ALONG(0, me++)\n"};

static const opencl_template any = {"group_any", "bool $F(local uchar *holds, uint items) {\n"
                                                 "    for (uint i = 0; i < items; i++)\n"
                                                 "        if (holds[i]) return true;\n"
                                                 "    return false;\n"
                                                 "}\n"};

static const opencl_template ballot = {
    "ballot",
    "__attribute__((noinline))\n"
    "void $F(local uint *to, local uchar *holds, uint items) {\n"
    "    for (uint first = 0; first < items; first += 32) {\n"
    "        uint bits = 0, end = min(first + 32, items);\n"
    "        for (uint i = first; i < end; i++) bits |= (uint)(holds[i] != 0) << i % 32;\n"
    "        for (uint i = first; i < end; i++) to[i] = bits;\n"
    "    }\n"
    "}\n"};

static const opencl_template rank = {
    "rank", "__attribute__((noinline))\n"
            "uint $F(local uint *before, local uint *voters, local uchar *holds, uint items) {\n"
            "    uint count = 0;\n"
            "    for (uint i = 0; i < items; i++) {\n"
            "        before[i] = count, voters[i] = 0;\n"
            "        if (holds[i]) voters[count++] = i;\n"
            "    }\n"
            "    return count;\n"
            "}\n"};

/* The values wait in `spare`, since `to` and `from` may be one cell. */
static const opencl_template fetch = {
    "fetch_$T",
    "__attribute__((noinline))\n"
    "void $F(local $T *to, local $T *from, local uint *item, uint items, local uchar *spare) {\n"
    "    local $T *values = (local $T *)spare;\n"
    "    for (uint i = 0; i < items; i++) values[i] = from[item[i] < items ? item[i] : 0];\n"
    "    for (uint i = 0; i < items; i++) to[i] = values[i];\n"
    "}\n"};

opencl_term opencl_each_item(opencl_writer *w) {
    bool known = true;
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        known &= ir_is_known(&w->f->context->assumptions, VM_WORD_GROUP + axis);
    return opencl_helper(w, known ? &each_item_by_rows : &each_item, (opencl_subject){0});
}

static void write_cells(opencl_writer *w, ir_value v) {
    for (uint32_t i = 0; i < ir_at(w->f, v)->count; i++)
        fprintf(w->out, "%s, ", opencl_cell_name(w, opencl_cell_number(w, v, i)).text);
}

void opencl_write_serial_meeting(opencl_writer *w, ir_value v) {
    unsigned op = ir_at(w->f, v)->op;
    if (op == IR_BARRIER)
        return;
    const opencl_template *helper = op == IR_GROUP_ANY ? &any
                                    : op == IR_BALLOT  ? &ballot
                                    : op == IR_RANK    ? &rank
                                                       : &fetch;
    kernel_type type = vm_stored_as(w->f->context->cells.at[opencl_cell_number(w, v, 0)]);
    opencl_indent(w);
    if (op == IR_GROUP_ANY || op == IR_RANK)
        fprintf(w->out, "%s = ", opencl_value(w, v).text);
    fprintf(w->out, "%s(", opencl_helper(w, helper, (opencl_subject){.type = type}).text);
    write_cells(w, v);
    fputs(op == IR_FETCH ? "items, spare);\n" : "items);\n", w->out);
}

/* Declares an array with so many bytes for each item. */
static void reserve(opencl_writer *w, const char *type, const char *name, size_t bytes) {
    opencl_line(w, "local %s *%s = (local %s *)((local uchar *)exchange + %zu * seats);", type,
                name, type, w->interface->exchange_bytes);
    w->interface->exchange_bytes += bytes;
}

void opencl_start_serial_group(opencl_writer *w) {
    const ir_context *context = w->f->context;
    opencl_line(w, "uint items = group0 * group1 * group2, seats = (items + %d) / %d * %d;",
                OPENCL_SEATING - 1, OPENCL_SEATING, OPENCL_SEATING);
    reserve(w, "uchar", "spare", sizeof(uint64_t));
    for (uint32_t cell = 0; cell < context->cells.count; cell++) {
        kernel_type type = vm_stored_as(context->cells.at[cell]);
        if (w->cells[cell])
            reserve(w, opencl_type(type), opencl_cell_name(w, cell).text, kernel_type_size(type));
    }
}

void opencl_write_serial_arrays(opencl_writer *w) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++) {
        const vm_variable *array = &w->kernel->variables.at[i];
        if (!opencl_is_accessed(array, KERNEL_PRIVATE))
            continue;
        opencl_line(w, "local uchar *%s = (local uchar *)exchange + %zu * seats + %zu;",
                    opencl_parameter(w, i, "").text, w->interface->exchange_bytes, bytes);
        bytes += opencl_element_count(array) * kernel_type_size(array->type.element);
        bytes += -bytes % sizeof(uint64_t);
    }
    if (bytes)
        opencl_line(w, "ulong private_size = %zu;", bytes);
    w->interface->exchange_bytes += bytes;
}
