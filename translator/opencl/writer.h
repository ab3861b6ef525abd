/* What the parts of the OpenCL emitter share.
 *
 * Every integer is held in the unsigned type of its width, where C's arithmetic wraps, and is cast
 * only by the operations that depend on its sign, or that are known not to wrap. Every name is
 * generated: a value is v12, a cell is c4, and what belongs to parameter 3 starts with p3_. */
#ifndef TRANSLATOR_OPENCL_WRITER_H
#define TRANSLATOR_OPENCL_WRITER_H

#include "support/error.h"
#include "translator/intervals.h"
#include "translator/opencl/emit.h"

/* A name or a short expression. A value's binds as tightly as a cast. */
typedef struct opencl_term {
    char text[128];
} opencl_term;

typedef struct opencl_declaration {
    const char *type;
    opencl_term name;
} opencl_declaration;

/* What the writer notes about an instruction. */
typedef struct opencl_note {
    ir_value same_as;  /* for a CHECK, the value that it gives back */
    ir_value falls_to; /* for an arm, the region whose end follows its last statement, or 0 */
    ir_value loop;     /* for an arm, the loop that C's `break` would leave */
    bool flat;         /* for an IF, whether it is written with goto rather than braces */
    bool labelled;     /* for a region, whether a goto leads to its end */
    bool traps;        /* for a PHASE, or at 0 for the rest, whether a goto leads to its trap */
    bool polls;    /* for a region of a kernel that may wait, whether it uses an atomic's value */
    bool has_next; /* for an ARGUMENT, whether its next value needs a variable of its own */
    bool accumulates; /* for a float sum or product, whether its loop may reorder it */
    ir_value wait;    /* for a LOOP, its WAIT, or 0 */
} opencl_note;

typedef struct opencl_writer {
    const ir_function *f;
    const vm_function *kernel;
    unsigned variant;
    opencl_interface *interface;
    FILE *out, *helpers;
    int depth;                /* of braces */
    ir_value phase;           /* the one being written, or 0 */
    bool traps;               /* whether anything in the kernel can */
    bool shares;              /* whether it has atomics or fences */
    bool copies, has_squares; /* whether it has a COPY_PACK, and SQUARES */
    const ir_interval *bounds;
    opencl_note *notes;
    uint8_t *owners; /* by word, the parameter that it belongs to */

    /* What the body has used, and so what must be declared before it: */
    bool *words, *cells;
    VECTOR(opencl_term) defined; /* the names of the helpers */
    bool chooses_arrays[KERNEL_PRIVATE + 1], votes, waits;

    VECTOR(opencl_declaration) arguments; /* as in the interface */
} opencl_writer;

/* A function or a macro, in whose name and text $ and a letter stand for something of a subject.
 *
 *     $T  the type that holds the element   $Q  the address space     $O  the atomic, such as "add"
 *     $S  that type with its sign           $P  the same in PTX       $V  its values, as parameters
 *     $U  the unsigned type of its size     $B  the element's bits    $W  the same as arguments
 *     $N  its name in the bytecode          $R  their PTX register    $A  "atomic", or "atom" for
 * 64 $F  the helper's own name             $1, $2 and $3 are the subject's parts, expanded in turn
 */
typedef struct opencl_template {
    const char *name, *text;
} opencl_template;

typedef struct opencl_subject {
    kernel_type type;
    kernel_space space;
    kernel_op op;
    const char *parts[3];
} opencl_subject;

/* plan.c: the function to write, and the fields of the interface that it decides. */
kernel_status opencl_plan(ir_context *context, unsigned variant, const opencl_sample *sample,
                          ir_function *f, opencl_interface *interface);

/* names.c */
const char *opencl_type(kernel_type type);
const char *opencl_signed_type(kernel_type type);
const char *opencl_space(const opencl_writer *w, kernel_space space);
const char *opencl_table(kernel_space space);
opencl_term opencl_format(const char *format, ...) PRINTF_LIKE(1);
opencl_term opencl_constant(kernel_type type, uint64_t bits);
opencl_term opencl_parameter(const opencl_writer *w, uint32_t index, const char *suffix);
opencl_term opencl_word(const opencl_writer *w, uint32_t word);
opencl_term opencl_bits(kernel_type type, opencl_term value);
opencl_term opencl_from_bits(kernel_type type, opencl_term bits);
opencl_term opencl_cell_name(opencl_writer *w, uint32_t cell);
opencl_term opencl_cell(opencl_writer *w, uint32_t cell);
opencl_term opencl_value(opencl_writer *w, ir_value v);
opencl_term opencl_operand(opencl_writer *w, ir_value v, uint32_t index);

/* The value itself or, for a CHECK, the one whose name it shares. */
static inline ir_value opencl_resolve(const opencl_writer *w, ir_value v) {
    return w->notes[v].same_as ? w->notes[v].same_as : v;
}

static inline uint32_t opencl_cell_number(const opencl_writer *w, ir_value v, uint32_t index) {
    return (uint32_t)ir_at(w->f, ir_operand(w->f, v, index))->immediate;
}

static inline bool opencl_is_serial(const opencl_writer *w) {
    return w->variant & OPENCL_SERIAL;
}

/* Whether the items of a group keep what they own in local memory. */
static inline bool opencl_has_seats(const opencl_writer *w) {
    return opencl_is_serial(w) && opencl_cooperates(w->kernel);
}

/* helpers.c: defines the helper unless that is done, and gives its name. */
opencl_term opencl_helper(opencl_writer *w, const opencl_template *from, opencl_subject subject);

/* statement.c */
void opencl_indent(opencl_writer *w);
void opencl_line(opencl_writer *w, const char *format, ...) PRINTF_LIKE(2);
void opencl_declare_values(opencl_writer *w);
void opencl_write_statement(opencl_writer *w, ir_value v);

/* operation.c: the expression for a PURE or MATH opcode. */
void opencl_write_operation(opencl_writer *w, ir_value v);

/* memory.c: `v` is any instruction whose operands start with an array and an offset. */
opencl_term opencl_address_at(opencl_writer *w, ir_value v, uint32_t first, kernel_space space);
static inline opencl_term opencl_address(opencl_writer *w, ir_value v, kernel_space space) {
    return opencl_address_at(w, v, 0, space);
}
void opencl_write_load(opencl_writer *w, ir_value v, kernel_space space);
void opencl_write_store(opencl_writer *w, ir_value v, kernel_space space);
void opencl_write_pack_load(opencl_writer *w, ir_value v, kernel_space space);
void opencl_write_pack_store(opencl_writer *w, ir_value v, kernel_space space);

/* atomics.c */
bool opencl_orders_groups(const ir_function *f, ir_value v);
void opencl_write_atomic(opencl_writer *w, ir_value v);
void opencl_write_fence(opencl_writer *w, vm_ordering ordering);
void opencl_write_sleep(opencl_writer *w, ir_value v);

/* traps.c */
bool opencl_can_trap(unsigned op);
void opencl_note_wait(opencl_writer *w, ir_value v);
void opencl_define_traps(opencl_writer *w);
void opencl_write_check(opencl_writer *w, ir_value v);
void opencl_write_print(opencl_writer *w, ir_value v);
void opencl_open_watchful_loop(opencl_writer *w, ir_value loop,
                               bool counted);  /* one that a trap ends */
void opencl_write_trap_exit(opencl_writer *w); /* ends the phase, or the body */

/* group.c */
void opencl_start_group(opencl_writer *w);
opencl_term opencl_group_any(opencl_writer *w, const char *holds);
void opencl_write_meeting(opencl_writer *w, ir_value v); /* what stands between phases */

/* team.c */
void opencl_start_team(opencl_writer *w);
void opencl_write_team_meeting(opencl_writer *w, ir_value v); /* a BARRIER or a SHUFFLE */

/* fragments.c */
void opencl_write_fragment(opencl_writer *w, ir_value v);
void opencl_write_squares(opencl_writer *w, ir_value v);
void opencl_write_patches(opencl_writer *w, ir_value v);
void opencl_write_pack_copy(opencl_writer *w, ir_value v);
void opencl_await_copies(opencl_writer *w);
void opencl_muster(opencl_writer *w, ir_value phase); /* before it opens */

/* serial.c */
opencl_term opencl_each_item(opencl_writer *w);
void opencl_write_serial_meeting(opencl_writer *w, ir_value v);
void opencl_start_serial_group(opencl_writer *w);
void opencl_write_serial_arrays(opencl_writer *w);

/* entry.c */
size_t opencl_element_count(const vm_variable *declared);
void opencl_write_entry(opencl_writer *w);
void opencl_write_caller(opencl_writer *w); /* follows the body, if that is not the kernel's own */

/* control.c */
kernel_status opencl_write_body(opencl_writer *w);

#endif
