/* IR as text, for people. */
#include "translator/ir.h"

#include "support/number.h"

#include <inttypes.h>

static void print_immediate(const ir_function *f, const ir_instruction *at, FILE *out) {
    switch (at->op) {
    case IR_CONST:
        if (vm_is_float(at->type.element))
            fprintf(out, " %s", number_format_float(at->type.element, at->immediate).text);
        else
            fprintf(out, " %" PRId64, vm_extend(at->type.element, at->immediate));
        break;
    case IR_BREAK:
    case IR_BREAK_IF:
    case IR_REPEAT: fprintf(out, " @%" PRIu64, at->immediate); break;
    case IR_CHECK:
    case IR_CHECK_RUN:
    case IR_ASSERT:
    case IR_PRINT:
    case IR_CALL_HOST:
    case IR_WAIT:
    case IR_STALL:
    case IR_TRAP: fprintf(out, " (line %u)", f->context->sites.at[at->immediate].line); break;
    case IR_ACROSS:
    case IR_SYNC: fprintf(out, " %s", ir_op_name((unsigned)at->immediate)); break;
    case IR_ATOMIC:
    case IR_UPDATE: fprintf(out, " %s", ir_op_name((ir_atomic){.bits = at->immediate}.op)); break;
    case IR_GROUP:
    case IR_PUT:
    case IR_TAKE:
    case IR_PEEK:
    case IR_INSERT:
    case IR_LIMIT:
    case IR_PROGRESS:
    case IR_ROTATE:
    case IR_ZIP:
    case IR_WORD:
    case IR_ID:
    case IR_ARGUMENT:
    case IR_RESULT:
    case IR_RAMP:
    case IR_LOAD_RUN:
    case IR_STORE_RUN: fprintf(out, " %" PRId64, (int64_t)at->immediate); break;
    default: break;
    }
}

void ir_print(const ir_function *f, FILE *out) {
    int depth = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        bool opens = ir_opens_region(at->op);
        depth -= at->op == IR_ELSE || at->op == IR_END;
        fprintf(out, "%*s", 2 * depth, "");
        if (at->type.element) {
            fprintf(out, "%%%u: %s", v, kernel_type_name(at->type.element));
            if (at->type.lanes > 1)
                fprintf(out, "x%d", at->type.lanes);
            fputs(" = ", out);
        }
        fputs(ir_op_name(at->op), out);
        if (opens)
            fprintf(out, " @%u%s", v, at->flags & IR_RARE ? " rare" : "");
        print_immediate(f, at, out);
        for (uint32_t i = 0; i < at->count; i++)
            fprintf(out, " %%%u", ir_operand(f, v, i));
        fputc('\n', out);
        depth += opens || at->op == IR_ELSE;
    }
}
