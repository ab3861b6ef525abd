/* The kernel's signature, and the statements that come before its body. Where a work-item runs
 * several items that do not cooperate, the body is a function, which the kernel calls for each. */
#include "translator/opencl/writer.h"

#include "translator/lockstep.h"
#include "translator/teams.h"

/* OpenCL guarantees 1,024 bytes of arguments. */
enum { MOST_ARGUMENTS = 1024 / sizeof(uint64_t) };

/* Nothing writes stopped[turn] during an enqueue, so this never splits a group. */
static const char early_exit[] = "    if (report->stopped[turn]) {\n"
                                 "        if ((x | y | z) == 0) report->stopped[turn ^ 1] = 1;\n"
                                 "        return;\n"
                                 "    }\n";

static void add_argument(opencl_writer *w, opencl_argument_kind kind, uint32_t index,
                         const char *type, const char *name) {
    opencl_interface *interface = w->interface;
    (void)VECTOR_PUSH(&w->f->context->memory, &w->arguments,
                      (opencl_declaration){type, opencl_format("%s", name)});
    (void)VECTOR_PUSH(&interface->memory, &interface->arguments, (opencl_argument){kind, index});
}

/* Passes the used words while there is room, and leaves the others marked. */
static void add_words(opencl_writer *w) {
    for (uint32_t word = 0; word < w->kernel->word_count; word++) {
        if (!w->words[word] || ir_is_known(&w->f->context->assumptions, word))
            continue;
        if (word >= VM_WORD_PARAMETERS && w->interface->arguments.count >= MOST_ARGUMENTS - 1) {
            w->interface->has_words = true;
            add_argument(w, OPENCL_WORDS, 0, "global const ulong *restrict ", "words");
            return;
        }
        add_argument(w, OPENCL_WORD, word, "ulong ", opencl_word(w, word).text);
        w->words[word] = false;
    }
}

/* `restrict` also promises that no other work-item writes the array between two accesses, and
 * compilers keep such values in registers across barriers and fences. */
static bool is_restricted(const opencl_writer *w, const vm_variable *array) {
    bool is_shared =
        (w->shares || opencl_cooperates(w->kernel)) && (array->written || array->atomic);
    return w->variant & OPENCL_DISJOINT && !is_shared;
}

static void add_arrays(opencl_writer *w) {
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++) {
        const vm_variable *array = &w->kernel->variables.at[i];
        if (opencl_is_accessed(array, KERNEL_GLOBAL)) {
            add_argument(w, OPENCL_ARRAY, i,
                         is_restricted(w, array) ? "global uchar *restrict " : "global uchar *",
                         opencl_parameter(w, i, "").text);
            w->words[array->word] = true;
        } else if (opencl_is_accessed(array, KERNEL_LOCAL)) {
            w->interface->has_block = w->words[array->word] = true;
        }
    }
}

static void add_group_arguments(opencl_writer *w) {
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        w->words[VM_WORD_GROUP + axis] = true;
    if (w->kernel->features & VM_MAY_WAIT)
        add_argument(w, OPENCL_FIRST_TICKET, 0, "ulong ", "first_ticket");
    if (w->interface->has_block)
        add_argument(w, OPENCL_BLOCK_SIZE, 0, "ulong ", "block_size");
    if (opencl_declared_bytes(w->variant))
        return;
    if (w->interface->has_block)
        add_argument(w, OPENCL_BLOCK, 0, "local uint4 *", "block");
    if (w->interface->exchange_bytes || opencl_is_serial(w))
        add_argument(w, OPENCL_EXCHANGE, 0,
                     opencl_is_serial(w) ? "local ulong *restrict " : "local ulong *", "exchange");
}

static bool has_caller(const opencl_writer *w) {
    return !opencl_cooperates(w->kernel) && (opencl_is_serial(w) || w->interface->bundle > 1);
}

static void choose_arguments(opencl_writer *w) {
    for (uint32_t axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        add_argument(w, OPENCL_BEGIN, axis, "ulong ", opencl_format("begin%u", axis).text);
        add_argument(w, OPENCL_COUNT, axis, "ulong ", opencl_format("count%u", axis).text);
    }
    if (has_caller(w) && opencl_is_serial(w))
        add_argument(w, OPENCL_SPAN, 0, "ulong ", "span");
    if (w->interface->has_report) {
        add_argument(w, OPENCL_REPORT, 0, "global launch_report *restrict ", "report");
        add_argument(w, OPENCL_TURN, 0, "ulong ", "turn");
    }
    if (w->interface->has_lines) {
        add_argument(w, OPENCL_LINES, 0, "global ulong *restrict ", "lines");
        add_argument(w, OPENCL_LINES_SIZE, 0, "ulong ", "lines_size");
    }
    if (w->waits) {
        add_argument(w, OPENCL_ITEM_PATIENCE, 0, "ulong ", "item_patience");
        add_argument(w, OPENCL_GROUP_PATIENCE, 0, "ulong ", "group_patience");
    }
    add_arrays(w);
    if (opencl_cooperates(w->kernel))
        add_group_arguments(w);
    add_words(w);
}

static void write_signature(opencl_writer *w, const char *start) {
    fprintf(w->out, "\n%s", start);
    for (uint32_t i = 0; i < w->arguments.count; i++)
        fprintf(w->out, "%s\n    %s%s", i ? "," : "", w->arguments.at[i].type,
                w->arguments.at[i].name.text);
    fputs(")\n{\n", w->out);
}

/* A slice has under 2^31 items. */
static void write_place(opencl_writer *w, const char *x) {
    int rows = w->interface->bundle_rows;
    opencl_term y = opencl_format(rows > 1 ? "get_global_id(1) * %d" : "get_global_id(1)", rows);
    const ir_assumptions *assumed = &w->f->context->assumptions;
    bool flat[KERNEL_MAX_AXES];
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        flat[a] = ir_known_word(assumed, VM_WORD_SIZE + w->interface->axes[a]) == 1;
    opencl_line(w, "uint x = %s, y = %s, z = %s;", x, flat[1] ? "0" : y.text,
                flat[2] ? "0" : "get_global_id(2)");
    /* A serial work-item is never padding, but needs the test, and before any loop. PoCL 7 adds
     * barriers to loops that it knows every work-item reaches, and then runs the code after them
     * twice for a work-group of one. */
    if (!opencl_cooperates(w->kernel) || opencl_is_serial(w))
        opencl_line(w, "if (x >= (uint)count0%s%s) return;", flat[1] ? "" : " || y >= (uint)count1",
                    flat[2] ? "" : " || z >= (uint)count2");
    if (w->traps)
        fputs(early_exit, w->out);
}

static void write_word(opencl_writer *w, uint32_t word) {
    const ir_assumptions *assumed = &w->f->context->assumptions;
    opencl_term value = ir_is_known(assumed, word)
                            ? opencl_constant(KERNEL_U64, assumed->words[word])
                            : opencl_format("words[%u]", word);
    opencl_line(w, "ulong %s = %s;", opencl_word(w, word).text, value.text);
}

size_t opencl_element_count(const vm_variable *declared) {
    size_t count = 1;
    for (int d = 0; d < declared->type.rank; d++)
        count *= declared->storage->extent[d];
    return count;
}

/* Each is a variable of its own, which a compiler may then keep in registers. */
static void write_private_array(opencl_writer *w, uint32_t index) {
    const vm_variable *array = &w->kernel->variables.at[index];
    kernel_type type = vm_stored_as(array->type.element);
    opencl_term elements = opencl_parameter(w, index, "_elements");
    size_t count = opencl_element_count(array);
    opencl_line(w, "%s %s[%zu];", opencl_type(type), elements.text, count ? count : 1);
    opencl_line(w, "uchar *%s = (uchar *)%s;", opencl_parameter(w, index, "").text, elements.text);
    w->interface->private_bytes += count * kernel_type_size(type);
    w->interface->needs |= type == KERNEL_F64 ? OPENCL_FP64 : 0;
}

static void write_array(opencl_writer *w, uint32_t index) {
    const vm_variable *array = &w->kernel->variables.at[index];
    opencl_term name = opencl_parameter(w, index, ""), start = opencl_word(w, array->word);
    if (opencl_is_accessed(array, KERNEL_GLOBAL))
        opencl_line(w, "%s += %s;", name.text, start.text);
    else if (opencl_is_accessed(array, KERNEL_LOCAL))
        opencl_line(w, "local uchar *%s = (local uchar *)block + %s;", name.text, start.text);
    else if (opencl_is_accessed(array, KERNEL_PRIVATE) && !opencl_has_seats(w))
        write_private_array(w, index);
}

/* For references that are chosen at run time. */
static void write_table(opencl_writer *w, kernel_space space) {
    fprintf(w->out, "    %s uchar *%s[] = {0", opencl_space(w, space), opencl_table(space));
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++)
        fprintf(w->out, ", %s",
                opencl_is_accessed(&w->kernel->variables.at[i], space)
                    ? opencl_parameter(w, i, "").text
                    : "0");
    fputs("};\n", w->out);
    w->interface->private_bytes += (w->kernel->parameter_count + 1) * sizeof(uint64_t);
}

void opencl_write_entry(opencl_writer *w) {
    const int *axes = w->interface->axes;
    choose_arguments(w);
    if (has_caller(w)) {
        write_signature(w, opencl_format("__attribute__((always_inline))\n"
                                         "static void item(ulong x, ulong y, ulong z,%s",
                                         w->interface->in_lockstep ? " ulong limit," : "")
                               .text);
    } else {
        write_signature(w, "kernel void " OPENCL_ENTRY "(");
        write_place(w, w->interface->in_teams
                           ? opencl_format("(uint)get_global_id(0) / %d", IR_TEAM).text
                           : "get_global_id(0)");
    }
    if (w->interface->in_teams)
        opencl_start_team(w);
    for (uint32_t word = 0; word < w->kernel->word_count; word++)
        if (w->words[word])
            write_word(w, word);
    if (opencl_cooperates(w->kernel))
        opencl_start_group(w);
    else
        opencl_line(w, "ulong id%d = begin0 + x, id%d = begin1 + y, id%d = begin2 + z;", axes[0],
                    axes[1], axes[2]);
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++)
        write_array(w, i);
    if (opencl_has_seats(w))
        opencl_write_serial_arrays(w);
    for (kernel_space space = KERNEL_GLOBAL; space <= KERNEL_PRIVATE; space++)
        if (w->chooses_arrays[space])
            write_table(w, space);
    if (w->traps)
        opencl_line(w, "uint site, trips = 0;\n    ulong index, extent, array;");
    if (w->interface->has_lines)
        opencl_line(w, "uint line;");
    opencl_declare_values(w);
}

static void write_call(opencl_writer *w, int depth, const char *place) {
    fprintf(w->out, "%*sitem(%s, z%s", 4 * depth, "", place,
            w->interface->in_lockstep ? ", begin0 + end" : "");
    for (uint32_t i = 0; i < w->arguments.count; i++)
        fprintf(w->out, ", %s", w->arguments.at[i].name.text);
    fputs(");\n", w->out);
}

/* A warp takes adjacent items in each step. Only the warps at the far edges need a loop. */
static void write_bundle(opencl_writer *w) {
    int step = OPENCL_BUNDLE_STEP, length = w->interface->bundle * step;
    opencl_line(w, "uint me = get_global_id(0);");
    write_place(w, opencl_format("me / %d * %d + me %% %d", step, length, step).text);
    int rows = w->interface->bundle_rows;
    opencl_line(w, "uint rows = %s;",
                rows > 1 ? opencl_format("min((uint)count1 - y, %dU)", rows).text : "1");
    opencl_line(w, "if ((x | %d) < (uint)count0 && rows == %d) {", length - 1, rows);
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < length; i += step)
            write_call(w, 2, opencl_format("x + %dUL, y + %dUL", i, row).text);
    opencl_line(w, "} else {");
    opencl_line(w, "    #pragma unroll 1");
    opencl_line(w, "    for (uint row = y; row < y + rows; row++)");
    opencl_line(w, "        #pragma unroll 1");
    opencl_line(w, "        for (uint at = x; at < (uint)count0 && at <= (x | %d); at += %d)",
                length - 1, step);
    write_call(w, 4, "at, row");
    opencl_line(w, "}");
}

void opencl_write_caller(opencl_writer *w) {
    if (!has_caller(w))
        return;
    write_signature(w, "kernel void " OPENCL_ENTRY "(");
    if (opencl_is_serial(w)) {
        write_place(w, "get_global_id(0) * span");
        if (w->interface->wants_vectors)
            opencl_line(w, "#pragma clang loop vectorize(enable)");
        opencl_line(
            w, "for (ulong at = x, end = min(at + span, count0); at < end; %s)",
            w->interface->in_lockstep
                ? opencl_format("at += end - at < %d ? 1 : %d", IR_LOCKSTEP, IR_LOCKSTEP).text
                : "at++");
        write_call(w, 2, "at, y");
    } else {
        write_bundle(w);
    }
    fputs("}\n", w->out);
}
