/* The statements of straight-line code: definitions, memory, checks and `print`. */
#include "translator/opencl/writer.h"

#include <assert.h>
#include <inttypes.h>

static void indent(opencl_writer *w) {
    fprintf(w->out, "%*s", 4 * w->depth, "");
}

void opencl_line(opencl_writer *w, const char *format, ...) {
    indent(w);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(w->out, format, arguments);
    va_end(arguments);
    fputc('\n', w->out);
}

static void start_definition(opencl_writer *w, ir_value v) {
    indent(w);
    fprintf(w->out, "%s %s = ", opencl_type(ir_type_of(w->f, v).element), opencl_value(w, v).text);
}

/* The bracketed address of a LOAD or STORE, after what makes it an access of the type. */
static void write_place(opencl_writer *w, ir_value v, kernel_type type, const char *verb) {
    if (w->variant & OPENCL_TYPED) {
        fprintf(w->out, "*(global %s *)", opencl_type(type));
    } else {
        w->bytewise_types |= 1U << (vm_is_signed(type) ? vm_unsigned(type) : type);
        fprintf(w->out, "%s_%s", verb, opencl_type(type));
    }
    const vm_variable *array = ir_array(w->f, ir_operand(w->f, v, 0));
    if (array) {
        fprintf(w->out, "(%s", opencl_parameter(w, array - w->kernel->variables.at, "").text);
    } else {
        w->chooses_arrays = true;
        fprintf(w->out, "(arrays[%s]", opencl_operand(w, v, 0).text);
    }
    fprintf(w->out, " + (long)%s", opencl_operand(w, v, 1).text);
}

static void write_load(opencl_writer *w, ir_value v) {
    start_definition(w, v);
    write_place(w, v, ir_type_of(w->f, v).element, "load");
    fputs(");\n", w->out);
}

static void write_store(opencl_writer *w, ir_value v) {
    ir_value value = ir_operand(w->f, v, 2);
    indent(w);
    write_place(w, v, ir_type_of(w->f, value).element, "store");
    fprintf(w->out, w->variant & OPENCL_TYPED ? ") = %s;\n" : ", %s);\n",
            opencl_value(w, value).text);
}

static void write_check(opencl_writer *w, ir_value v) {
    uint64_t site = ir_at(w->f, v)->immediate;
    uint32_t line = w->f->context->sites.at[site].line;
    if (ir_at(w->f, v)->op == IR_ASSERT) {
        opencl_line(w, "CHECK(%" PRIu64 ", %s, 0, 0, 0); // line %u", site,
                    opencl_operand(w, v, 0).text, line);
        return;
    }
    w->notes[v].same_as = opencl_resolve(w, ir_operand(w->f, v, 0));
    opencl_line(w, "CHECK_INDEX(%" PRIu64 ", %s, %s, %s); // line %u", site,
                opencl_operand(w, v, 0).text, opencl_operand(w, v, 1).text,
                opencl_operand(w, v, 2).text, line);
}

static void write_print(opencl_writer *w, ir_value v) {
    const ir_instruction *at = ir_at(w->f, v);
    w->interface->has_lines = true;
    opencl_line(w, "START_LINE(%" PRIu64 ", %u);", at->immediate, at->count);
    for (uint32_t i = 0; i < at->count; i++) {
        kernel_type type = ir_type_of(w->f, ir_operand(w->f, v, i)).element;
        opencl_term value = opencl_operand(w, v, i);
        if (vm_is_float(type))
            opencl_line(w, "lines[line + %u] = as_%s(%s);", i + 1, opencl_type(vm_unsigned(type)),
                        value.text);
        else
            opencl_line(w, "lines[line + %u] = %s;", i + 1, value.text);
    }
}

void opencl_write_statement(opencl_writer *w, ir_value v) {
    unsigned op = ir_at(w->f, v)->op;
    switch (op) {
    case IR_CONST:
    case IR_WORD:
    case IR_ID: break; /* spelt out where they are used */
    case IR_LOAD: write_load(w, v); break;
    case IR_STORE: write_store(w, v); break;
    case IR_CHECK:
    case IR_ASSERT: write_check(w, v); break;
    case IR_PRINT: write_print(w, v); break;
    default:
        assert(op <= IR_LAST_BYTECODE_OP);
        start_definition(w, v);
        opencl_write_operation(w, v);
        fputs(";\n", w->out);
    }
}
