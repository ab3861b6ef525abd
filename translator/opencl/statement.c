/* Straight-line code: each instruction is a definition, or goes to the part that knows it. */
#include "translator/opencl/writer.h"

#include <assert.h>
#include <inttypes.h>

void opencl_indent(opencl_writer *w) {
    fprintf(w->out, "%*s", 4 * w->depth, "");
}

void opencl_line(opencl_writer *w, const char *format, ...) {
    opencl_indent(w);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(w->out, format, arguments);
    va_end(arguments);
    fputc('\n', w->out);
}

/* The build option for this would also reorder the sums that fast math leaves alone. */
static const opencl_template any_order = {"ANY_ORDER",
                                          "#if __clang_major__ >= 11\n"
                                          "#define $F _Pragma(\"clang fp reassociate(on)\")\n"
                                          "#else\n"
                                          "#define $F\n"
                                          "#endif\n"};

static void write_accumulation(opencl_writer *w, ir_value v) {
    opencl_indent(w);
    fprintf(w->out, "{ %s %s = ", opencl_helper(w, &any_order, (opencl_subject){0}).text,
            opencl_value(w, v).text);
    opencl_write_operation(w, v);
    fputs("; }\n", w->out);
}

/* The hardware makes one NaN of them all, but the result is an integer, which all units agree on.
 */
static const opencl_template to_half = {
    "to_half", "ushort $F(float x) {\n"
               "    ushort bits;\n"
               "    __asm__(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(bits) : \"f\"(x));\n"
               "    uint nan = as_uint(x) >> 16 & 0x8000 | 0x7e00 | as_uint(x) >> 13 & 0x3ff;\n"
               "    return x == x ? bits : nan;\n"
               "}\n"};
static const opencl_template from_half = {
    "from_half", "float $F(ushort bits) {\n"
                 "    float x;\n"
                 "    __asm__(\"cvt.f32.f16 %0, %1;\" : \"=f\"(x) : \"h\"(bits));\n"
                 "    return x;\n"
                 "}\n"};

static void write_definition(opencl_writer *w, ir_value v) {
    const ir_instruction *at = ir_at(w->f, v);
    opencl_indent(w);
    fprintf(w->out, "%s = ", opencl_value(w, v).text);
    if (at->op == IR_TAKE) {
        fputs(opencl_cell(w, (uint32_t)at->immediate).text, w->out);
    } else if (at->op == IR_EXTRACT) {
        bool is_array = ir_at(w->f, ir_operand(w->f, v, 0))->op == IR_SQUARES;
        fprintf(w->out, is_array ? "%s[%" PRIu64 "]" : "%s.s%" PRIx64, opencl_operand(w, v, 0).text,
                ir_at(w->f, ir_operand(w->f, v, 1))->immediate);
    } else if (at->op == IR_TRUNCATE) {
        fprintf(w->out, "(int)%s", opencl_operand(w, v, 0).text);
    } else if (at->op == IR_ALIGNED) {
        fprintf(w->out, "(size_t)(%s) %% 16 == 0", opencl_address(w, v, KERNEL_GLOBAL).text);
    } else if (at->op == IR_TO_HALF || at->op == IR_FROM_HALF) {
        const opencl_template *from = at->op == IR_TO_HALF ? &to_half : &from_half;
        fprintf(w->out, "%s(%s)", opencl_helper(w, from, (opencl_subject){0}).text,
                opencl_operand(w, v, 0).text);
    } else {
        assert(at->op <= IR_LAST_BYTECODE_OP);
        opencl_write_operation(w, v);
    }
    fputs(";\n", w->out);
}

static bool is_scalar_variable(const opencl_writer *w, ir_value v) {
    unsigned op = ir_at(w->f, v)->op;
    return ir_type_of(w->f, v).lanes == 1 && op != IR_CONST && op != IR_WORD && op != IR_ID &&
           op != IR_GROUP && op != IR_LIMIT && op != IR_CHECK;
}

static void declare_scalars(opencl_writer *w, kernel_type element) {
    enum { NAMES_IN_A_LINE = 12 };
    int names = 0;
    for (ir_value v = 1; v < w->f->code.count; v++) {
        if (ir_type_of(w->f, v).element != element || !is_scalar_variable(w, v))
            continue;
        if (names++ % NAMES_IN_A_LINE == 0)
            fprintf(w->out, "%s    %s v%u", names > 1 ? ";\n" : "", opencl_type(element), v);
        else
            fprintf(w->out, ", v%u", v);
        if (w->notes[v].has_next)
            fprintf(w->out, ", next%u", v);
    }
    fputs(names ? ";\n" : "", w->out);
}

/* A jump out of a scope that has variables of its own goes by way of a switch that ends their
 * lives. Compilers for GPUs leave that in, and then see no counted loop. */
void opencl_declare_values(opencl_writer *w) {
    for (kernel_type element = KERNEL_BOOL; element <= KERNEL_F64; element++)
        declare_scalars(w, element);
    for (ir_value v = 1; v < w->f->code.count; v++) {
        ir_type type = ir_type_of(w->f, v);
        if (ir_at(w->f, v)->op == IR_SQUARES) /* which has more lanes than any vector */
            opencl_line(w, "float v%u[%d];", v, type.lanes);
        else if (type.element && type.lanes > 1)
            opencl_line(w, "%s%d v%u;", opencl_type(type.element), type.lanes, v);
    }
}

void opencl_write_statement(opencl_writer *w, ir_value v) {
    uint64_t immediate = ir_at(w->f, v)->immediate;
    switch (ir_at(w->f, v)->op) {
    case IR_CONST:
    case IR_WORD:
    case IR_ID:
    case IR_LIMIT:
    case IR_GROUP: break; /* spelt out where they are used */
    case IR_LOAD: opencl_write_load(w, v, immediate); break;
    case IR_STORE: opencl_write_store(w, v, immediate); break;
    case IR_LOAD_PACK: opencl_write_pack_load(w, v, immediate); break;
    case IR_STORE_PACK: opencl_write_pack_store(w, v, immediate); break;
    case IR_COPY_PACK: opencl_write_pack_copy(w, v); break;
    case IR_PATCHES: opencl_write_patches(w, v); break;
    case IR_SQUARES: opencl_write_squares(w, v); break;
    case IR_FRAGMENT: opencl_write_fragment(w, v); break;
    case IR_ATOMIC: opencl_write_atomic(w, v); break;
    case IR_FENCE: opencl_write_fence(w, ir_atomic_at(w->f, v).ordering); break;
    case IR_SLEEP: opencl_write_sleep(w, v); break;
    case IR_CHECK:
    case IR_ASSERT: opencl_write_check(w, v); break;
    case IR_WAIT: break; /* its loop counts the trips */
    case IR_PRINT: opencl_write_print(w, v); break;
    case IR_PUT:
        opencl_line(w, "%s = %s;", opencl_cell(w, (uint32_t)immediate).text,
                    opencl_operand(w, v, 0).text);
        break;
    case IR_SHUFFLE:
    case IR_BARRIER:
    case IR_GROUP_ANY:
    case IR_BALLOT:
    case IR_RANK:
    case IR_FETCH: opencl_write_meeting(w, v); break;
    default: (w->notes[v].accumulates ? write_accumulation : write_definition)(w, v);
    }
}
