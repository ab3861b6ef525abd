/* A whole OpenCL program. The body is written first, since what it uses decides what precedes it:
 * the helpers, the arguments and the extensions. */
#include "translator/opencl/writer.h"

#include "support/gather.h"
#include "translator/reductions.h"

#include <stdlib.h>

enum { HELPERS, ENTRY, BODY, WHOLE, SECTIONS };

static void write_pragmas(opencl_writer *w) {
    fprintf(w->out, "#pragma OPENCL FP_CONTRACT %s\n", w->kernel->fast_math ? "ON" : "OFF");
    if (w->interface->needs & OPENCL_FP64)
        fputs("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", w->out);
    if (w->interface->needs & OPENCL_WIDE_ATOMICS)
        fputs("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
              "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n",
              w->out);
}

/* A compiler for a CPU can then make vectors of a loop's trips. */
static void note_accumulations(opencl_writer *w) {
    const ir_function *f = w->f;
    ir_value *marks = ir_new_values(f, f->code.count);
    for (ir_value loop = 1; marks && loop < f->code.count; loop++) {
        if (ir_at(f, loop)->op != IR_LOOP || !ir_is_innermost(f, loop) ||
            !ir_find_parallel(f, loop, marks).counted.counter)
            continue;
        for (ir_value v = loop; v < ir_end(f, loop); v++) {
            unsigned op = ir_at(f, v)->op;
            w->notes[v].accumulates =
                marks[v] && vm_is_float(ir_type_of(f, v).element) &&
                (op == KERNEL_OP_ADD || op == KERNEL_OP_SUB || op == KERNEL_OP_MUL);
        }
    }
}

/* Finds what a statement must know about those that come after it. */
static void survey(opencl_writer *w) {
    for (ir_value v = 1; v < w->f->code.count; v++) {
        w->traps |= opencl_can_trap(ir_at(w->f, v)->op);
        w->shares |= ir_at(w->f, v)->op == IR_ATOMIC || ir_at(w->f, v)->op == IR_FENCE;
        w->has_squares |= ir_at(w->f, v)->op == IR_SQUARES;
        w->copies |= ir_at(w->f, v)->op == IR_COPY_PACK;
        if (w->kernel->features & VM_MAY_WAIT)
            opencl_note_wait(w, v);
        if (opencl_orders_groups(w->f, v) && !(w->variant & OPENCL_PTX))
            w->interface->needs |= OPENCL_FENCES;
    }
    w->shares |= w->interface->in_teams;
    if (w->f->context->target.estimates && opencl_is_serial(w))
        note_accumulations(w);
    w->interface->has_report = w->traps || w->kernel->features & VM_MAY_WAIT;
}

static kernel_status write_sections(opencl_writer *w, gathering *sections) {
    if (!(w->variant & OPENCL_PTX) && ir_contains(w->f, IR_FRAGMENT))
        return error_set(KERNEL_ERROR_UNIT, "tensor cores are out of reach");
    survey(w);
    w->helpers = sections[HELPERS].out;
    w->out = sections[BODY].out;
    if (opencl_write_body(w))
        return KERNEL_ERROR_UNIT;
    w->out = sections[ENTRY].out;
    opencl_write_entry(w);
    w->out = sections[WHOLE].out;
    write_pragmas(w);
    opencl_define_traps(w);
    for (int i = 0; i < WHOLE; i++) {
        if (fflush(sections[i].out) != 0)
            return error_out_of_memory();
        fprintf(w->out, "%s%s", i == BODY ? "\n" : "", sections[i].text);
    }
    fputs("}\n", w->out);
    opencl_write_caller(w);
    return KERNEL_OK;
}

static kernel_status write_program(opencl_writer *w, char **source) {
    gathering sections[SECTIONS];
    bool whole = true;
    for (int i = 0; i < SECTIONS; i++)
        whole &= gather_begin(&sections[i]);
    kernel_status status = whole ? write_sections(w, sections) : KERNEL_OK;
    for (int i = 0; i < WHOLE; i++) {
        char *text = gather_end(&sections[i]);
        whole &= text != NULL;
        free(text);
    }
    *source = gather_end(&sections[WHOLE]);
    return whole && *source ? status : error_out_of_memory();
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
        .bounds = ir_find_intervals(f),
        .notes = ARENA_NEW(&context->memory, opencl_note, f->code.count),
        .owners = ARENA_NEW(&context->memory, uint8_t, kernel->word_count),
        .words = ARENA_NEW(&context->memory, bool, kernel->word_count),
        .cells = ARENA_NEW(&context->memory, bool, context->cells.count),
    };
    if (context->memory.failed)
        return error_out_of_memory();
    for (uint32_t i = 0, word = VM_WORD_PARAMETERS; i < kernel->parameter_count; i++)
        while (word < vm_stride_word(&kernel->variables.at[i], kernel->variables.at[i].type.rank))
            w.owners[word++] = (uint8_t)i;
    for (uint32_t i = 0; i < context->sites.count; i++)
        (void)VECTOR_PUSH(&interface->memory, &interface->sites, context->sites.at[i]);

    kernel_status status = interface->memory.failed ? KERNEL_OK : write_program(&w, source);
    return interface->memory.failed || context->memory.failed ? error_out_of_memory() : status;
}

char *opencl_emit(const vm_function *kernel, unsigned variant, const opencl_sample *sample,
                  opencl_interface *interface) {
    if (kernel->features & VM_USES_HOST) {
        error_set(KERNEL_ERROR_UNIT, "the kernel calls a host function, which a device cannot do");
        return NULL;
    }
    vm_float_mode mode = vm_float_enter();
    ir_context context = {.kernel = kernel};
    ir_function f;
    char *source = NULL;
    if (opencl_plan(&context, variant, sample, &f, interface) ||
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
    char *source = opencl_emit(kernel, 0, NULL, &interface);
    arena_free(&interface.memory);
    return source;
}
