/* What the parts of the OpenCL emitter share.
 *
 * Every integer is held in the unsigned type of its width, where C's arithmetic wraps, and is cast
 * only by the operations that depend on its sign. Every name is generated: a value is v12, and
 * what belongs to parameter 3 starts with p3_. */
#ifndef TRANSLATOR_OPENCL_WRITER_H
#define TRANSLATOR_OPENCL_WRITER_H

#include "support/error.h"
#include "translator/ir.h"
#include "translator/opencl/emit.h"

/* What the writer notes about an instruction. */
typedef struct opencl_note {
    ir_value same_as;  /* for a CHECK, the value that it gives back */
    ir_value falls_to; /* for an arm, the region whose end follows its last statement, or 0 */
    ir_value loop;     /* for an arm, the loop that C's `break` would leave */
    bool flat;         /* for an IF, whether it is written with goto rather than braces */
    bool labelled;     /* for a region, whether a goto leads to its end */
} opencl_note;

typedef struct opencl_writer {
    const ir_function *f;
    const vm_function *kernel;
    unsigned variant;
    opencl_interface *interface;
    FILE *out;
    int depth; /* of braces */
    opencl_note *notes;
    uint8_t *owners; /* by word, the parameter that it belongs to */

    /* What the body has used, and so what must be declared before it: */
    bool *words;
    unsigned bytewise_types; /* a bit for each kernel_type */
    bool chooses_arrays, traps;
} opencl_writer;

/* A name, or an expression that binds as tightly as a cast. */
typedef struct opencl_term {
    char text[64];
} opencl_term;

/* names.c */
const char *opencl_type(kernel_type type);
const char *opencl_signed_type(kernel_type type);
opencl_term opencl_format(const char *format, ...) PRINTF_LIKE(1);
opencl_term opencl_constant(kernel_type type, uint64_t bits);
opencl_term opencl_parameter(const opencl_writer *w, uint32_t index, const char *suffix);
opencl_term opencl_word(const opencl_writer *w, uint32_t word);
opencl_term opencl_value(opencl_writer *w, ir_value v);
opencl_term opencl_operand(opencl_writer *w, ir_value v, uint32_t index);

/* The value itself or, for a CHECK, the one whose name it shares. */
static inline ir_value opencl_resolve(const opencl_writer *w, ir_value v) {
    return w->notes[v].same_as ? w->notes[v].same_as : v;
}

/* statement.c */
void opencl_line(opencl_writer *w, const char *format, ...) PRINTF_LIKE(2);
void opencl_write_statement(opencl_writer *w, ir_value v);

/* operation.c: the expression for a PURE or MATH opcode. */
void opencl_write_operation(opencl_writer *w, ir_value v);

/* control.c */
kernel_status opencl_write_body(opencl_writer *w);

#endif
