/* A whole OpenCL program. The body is written first, since what it uses decides what surrounds it:
 * the definitions, the arguments, and the exits that stop the launch. */
#include "translator/opencl/writer.h"

#include <stdlib.h>

/* OpenCL guarantees 1,024 bytes of arguments. */
enum { MOST_ARGUMENTS = 1024 / sizeof(uint64_t) };

/* The twin of opencl_report. */
static const char report_definition[] =
    "\n"
    "typedef struct {\n"
    "    uint stopped[2], printed, overflowed, trapped, unused;\n"
    "    ulong item[3], pass, index, extent, array;\n"
    "} launch_report;\n";

static const char check_definition[] =
    "\n"
    "#define CHECK(s, holds, i, n, a) \\\n"
    "    if (!(holds)) { site = s; index = i; extent = n; array = a; goto trap; }\n"
    "#define CHECK_INDEX(s, i, n, a) CHECK(s, i < n, i, n, a)\n"
    "#define RETURN_IF_TRAPPED if (++trips % 4096 == 0 && atomic_or(&report->trapped, 0)) return\n";

static const char line_definition[] = "\n"
                                      "#define START_LINE(s, values) \\\n"
                                      "    line = atomic_add(&report->printed, values + 1); \\\n"
                                      "    if (line >= lines_size - values) goto overflow; \\\n"
                                      "    lines[line] = s\n";

static const char early_exit[] = "    if (report->stopped[turn]) {\n"
                                 "        if ((x | y | z) == 0) report->stopped[turn ^ 1] = 1;\n"
                                 "        return;\n"
                                 "    }\n";

static const char trap_exit[] =
    "    return;\n"
    "trap:\n"
    "    if (atomic_cmpxchg(&report->trapped, 0, site + 1) == 0) {\n"
    "        report->item[0] = id0, report->item[1] = id1, report->item[2] = id2;\n"
    "        report->pass = pass;\n"
    "        report->index = index, report->extent = extent, report->array = array;\n"
    "        atomic_xchg(&report->stopped[turn ^ 1], 1);\n"
    "    }\n";

static const char overflow_exit[] = "    return;\n"
                                    "overflow:\n"
                                    "    atomic_xchg(&report->overflowed, 1);\n"
                                    "    atomic_xchg(&report->stopped[turn ^ 1], 1);\n";

/* Access through uchar needs no alignment, and may alias anything. */
static void define_bytewise_access(opencl_writer *w, kernel_type type) {
    const char *name = opencl_type(type);
    size_t size = kernel_type_size(type);
    opencl_term load =
        size == 1 ? opencl_format("*p") : opencl_format("as_%s(vload%zu(0, p))", name, size);
    opencl_term store = size == 1 ? opencl_format("*p = v")
                                  : opencl_format("vstore%zu(as_uchar%zu(v), 0, p)", size, size);
    fprintf(w->out, "\n%s load_%s(global const uchar *p) { return %s; }\n", name, name, load.text);
    fprintf(w->out, "void store_%s(global uchar *p, %s v) { %s; }\n", name, name, store.text);
}

static void write_definitions(opencl_writer *w) {
    fprintf(w->out, "#pragma OPENCL FP_CONTRACT %s\n", w->kernel->fast_math ? "ON" : "OFF");
    if (w->interface->needs & OPENCL_FP64)
        fputs("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", w->out);
    if (w->interface->has_report)
        fputs(report_definition, w->out);
    if (w->traps)
        fputs(check_definition, w->out);
    if (w->interface->has_lines)
        fputs(line_definition, w->out);
    for (kernel_type type = KERNEL_U8; type <= KERNEL_F64; type++)
        if (w->bytewise_types >> type & 1)
            define_bytewise_access(w, type);
}

static void add_argument(opencl_writer *w, opencl_argument_kind kind, uint32_t index,
                         const char *type, const char *name) {
    opencl_interface *interface = w->interface;
    fprintf(w->out, "%s\n    %s%s", interface->arguments.count ? "," : "", type, name);
    (void)VECTOR_PUSH(&interface->memory, &interface->arguments, (opencl_argument){kind, index});
}

/* Passes the used words in a range while there is room, and leaves the others marked. */
static void add_words(opencl_writer *w, uint32_t begin, uint32_t end) {
    for (uint32_t word = begin; word < end; word++) {
        if (!w->words[word])
            continue;
        if (word >= VM_WORD_PARAMETERS && w->interface->arguments.count >= MOST_ARGUMENTS - 1) {
            w->interface->has_words = true;
            return;
        }
        add_argument(w, OPENCL_WORD, word, "ulong ", opencl_word(w, word).text);
        w->words[word] = false;
    }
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
    const char *buffer =
        w->variant & OPENCL_DISJOINT ? "global uchar *restrict " : "global uchar *";
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++) {
        const vm_variable *parameter = &w->kernel->variables.at[i];
        if (opencl_is_accessed(parameter)) {
            add_argument(w, OPENCL_ARRAY, i, buffer, opencl_parameter(w, i, "").text);
            w->words[parameter->word] = true;
        }
    }
    w->words[VM_WORD_PASS] |= w->traps;
    add_words(w, 0, w->kernel->word_count);
    if (w->interface->has_words)
        add_argument(w, OPENCL_WORDS, 0, "global const ulong *restrict ", "words");
    fputs(")\n{\n", w->out);
}

static void write_arrays(opencl_writer *w) {
    const vm_variable *parameters = w->kernel->variables.at;
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++)
        if (opencl_is_accessed(&parameters[i]))
            opencl_line(w, "%s += %s;", opencl_parameter(w, i, "").text,
                        opencl_word(w, parameters[i].word).text);
    if (!w->chooses_arrays)
        return;
    fputs("    global uchar *arrays[] = {0", w->out);
    for (uint32_t i = 0; i < w->kernel->parameter_count; i++)
        fprintf(w->out, ", %s",
                opencl_is_accessed(&parameters[i]) ? opencl_parameter(w, i, "").text : "0");
    fputs("};\n", w->out);
}

static void write_prologue(opencl_writer *w) {
    opencl_line(w, "ulong x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);");
    opencl_line(w, "if (x >= count0 || y >= count1 || z >= count2) return;");
    if (w->interface->has_report)
        fputs(early_exit, w->out);
    opencl_line(w, "ulong id0 = begin0 + x, id1 = begin1 + y, id2 = begin2 + z;");
    for (uint32_t word = 0; word < w->kernel->word_count; word++)
        if (w->words[word])
            opencl_line(w, "ulong %s = words[%u];", opencl_word(w, word).text, word);
    write_arrays(w);
    if (w->traps)
        opencl_line(w, "uint site, trips = 0;\n    ulong index, extent, array;");
    if (w->interface->has_lines)
        opencl_line(w, "uint line;");
}

/* Closes the writer's stream, and gives `status` unless some of the text was lost. */
static kernel_status close_stream(opencl_writer *w, kernel_status status) {
    bool failed = ferror(w->out);
    if (fclose(w->out) != 0 || failed)
        return error_out_of_memory();
    return status;
}

static kernel_status write_body(opencl_writer *w, char **body) {
    size_t size;
    w->out = open_memstream(body, &size);
    if (!w->out)
        return error_out_of_memory();
    kernel_status status = close_stream(w, opencl_write_body(w));
    return status || *body ? status : error_out_of_memory();
}

static kernel_status write_program(opencl_writer *w, const char *body, char **source) {
    size_t size;
    w->out = open_memstream(source, &size);
    if (!w->out)
        return error_out_of_memory();
    w->interface->has_report = w->traps || w->interface->has_lines;
    write_definitions(w);
    write_signature(w);
    write_prologue(w);
    fprintf(w->out, "\n%s%s%s}\n", body, w->traps ? trap_exit : "",
            w->interface->has_lines ? overflow_exit : "");
    kernel_status status = close_stream(w, KERNEL_OK);
    return status || *source ? status : error_out_of_memory();
}

static kernel_status write_function(const ir_function *f, unsigned variant,
                                    opencl_interface *interface, char **source) {
    ir_context *context = f->context;
    const vm_function *kernel = context->kernel;
    opencl_writer w = {
        .f = f,
        .kernel = kernel,
        .variant = variant,
        .interface = interface,
        .depth = 1,
        .notes = ARENA_NEW(&context->memory, opencl_note, f->code.count),
        .owners = ARENA_NEW(&context->memory, uint8_t, kernel->word_count),
        .words = ARENA_NEW(&context->memory, bool, kernel->word_count),
    };
    if (context->memory.failed)
        return error_out_of_memory();
    for (uint32_t i = 0, word = VM_WORD_PARAMETERS; i < kernel->parameter_count; i++)
        while (word < vm_stride_word(&kernel->variables.at[i], kernel->variables.at[i].type.rank))
            w.owners[word++] = (uint8_t)i;
    for (uint32_t i = 0; i < context->sites.count; i++)
        (void)VECTOR_PUSH(&interface->memory, &interface->sites, context->sites.at[i]);

    char *body = NULL;
    kernel_status status = write_body(&w, &body);
    if (!status)
        status = write_program(&w, body, source);
    free(body);
    return interface->memory.failed ? error_out_of_memory() : status;
}

static kernel_status assume(ir_context *context, unsigned variant) {
    const vm_function *kernel = context->kernel;
    bool *known = ARENA_NEW(&context->memory, bool, kernel->word_count);
    uint64_t *words = ARENA_NEW(&context->memory, uint64_t, kernel->word_count);
    if (!known || !words)
        return error_out_of_memory();
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        if (variant & OPENCL_UNIT_STRIDES && opencl_is_accessed(array)) {
            uint32_t word = vm_stride_word(array, array->type.rank - 1);
            known[word] = true;
            words[word] = kernel_type_size(array->type.element);
        }
    }
    context->assumptions = (ir_assumptions){known, words, variant & OPENCL_DISJOINT};
    return KERNEL_OK;
}

char *opencl_emit(const vm_function *kernel, unsigned variant, opencl_interface *interface) {
    if (kernel->features & VM_USES_HOST) {
        error_set(KERNEL_ERROR_UNIT, "the kernel calls a host function, which a device cannot do");
        return NULL;
    }
    vm_float_mode mode = vm_float_enter();
    ir_context context = {.kernel = kernel};
    ir_function f;
    char *source = NULL;
    if (assume(&context, variant) || ir_translate(&context, &f) ||
        write_function(&f, variant, interface, &source)) {
        free(source);
        source = NULL;
    }
    arena_free(&context.memory);
    vm_float_restore(mode);
    return source;
}

char *opencl_source(const vm_function *kernel) {
    opencl_interface interface = {0};
    char *source = opencl_emit(kernel, 0, &interface);
    arena_free(&interface.memory);
    return source;
}
