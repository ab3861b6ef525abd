/* The kernel's signature, and the statements that come before its body. */
#include "translator/opencl/writer.h"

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
    fprintf(w->out, "%s\n    %s%s", interface->arguments.count ? "," : "", type, name);
    (void)VECTOR_PUSH(&interface->memory, &interface->arguments, (opencl_argument){kind, index});
}

/* Passes the used words while there is room, and leaves the others marked. */
static void add_words(opencl_writer *w) {
    for (uint32_t word = 0; word < w->kernel->word_count; word++) {
        if (!w->words[word])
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
    bool is_shared = w->kernel->features & (VM_COOPERATES | VM_USES_ATOMICS) &&
                     (array->written || array->atomic);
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
    if (w->interface->has_block) {
        add_argument(w, OPENCL_BLOCK, 0, "local uint4 *", "block");
        add_argument(w, OPENCL_BLOCK_SIZE, 0, "ulong ", "block_size");
    }
    if (w->interface->exchange_bytes || opencl_is_serial(w))
        add_argument(w, OPENCL_EXCHANGE, 0,
                     opencl_is_serial(w) ? "local ulong *restrict " : "local ulong *", "exchange");
}

static void write_signature(opencl_writer *w) {
    fputs("\nkernel void " OPENCL_ENTRY "(", w->out);
    for (uint32_t axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        add_argument(w, OPENCL_BEGIN, axis, "ulong ", opencl_format("begin%u", axis).text);
        add_argument(w, OPENCL_COUNT, axis, "ulong ", opencl_format("count%u", axis).text);
    }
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
    fputs(")\n{\n", w->out);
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
    else if (opencl_is_accessed(array, KERNEL_PRIVATE) && !opencl_is_serial(w))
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
    write_signature(w);
    opencl_line(w, "ulong x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);");
    /* A serial group is never padding, but needs the test, and before any loop. PoCL 7 adds
     * barriers to loops that it knows every work-item reaches, and then runs the code after them
     * twice for a work-group of one. */
    if (!opencl_cooperates(w->kernel) || opencl_is_serial(w))
        opencl_line(w, "if (x >= count0 || y >= count1 || z >= count2) return;");
    if (w->traps)
        fputs(early_exit, w->out);
    if (opencl_cooperates(w->kernel))
        opencl_start_group(w);
    else
        opencl_line(w, "ulong id0 = begin0 + x, id1 = begin1 + y, id2 = begin2 + z;");
    for (uint32_t word = 0; word < w->kernel->word_count; word++)
        if (w->words[word])
            opencl_line(w, "ulong %s = words[%u];", opencl_word(w, word).text, word);
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++)
        write_array(w, i);
    if (opencl_is_serial(w))
        opencl_write_serial_arrays(w);
    for (kernel_space space = KERNEL_GLOBAL; space <= KERNEL_PRIVATE; space++)
        if (w->chooses_arrays[space])
            write_table(w, space);
    if (w->traps)
        opencl_line(w, "uint site, trips = 0;\n    ulong index, extent, array;");
    if (w->interface->has_lines)
        opencl_line(w, "uint line;");
}
