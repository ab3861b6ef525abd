/* Regions as C's control flow.
 *
 * An IF is an `if`, a LOOP is a `for (;;)`, and a BLOCK is only a label at its end. A PHASE is a
 * pair of braces, which an item that has trapped skips. Arguments and results are variables,
 * assigned before each jump. Every goto leads forwards, so the
 * flow stays reducible, as OpenCL requires. */
#include "translator/opencl/writer.h"

#include "translator/build.h"
#include "translator/loops.h"

/* Compilers built on clang refuse brackets more than 256 deep. An IF can do without its braces,
 * which leaves the rest of that depth to loops. */
enum { DEEPEST_IF = 64, DEEPEST_LOOP = 192 };

static unsigned op_at(const opencl_writer *w, ir_value v) {
    return v < w->f->code.count ? ir_at(w->f, v)->op : IR_NONE;
}

static ir_value passed(const opencl_writer *w, ir_value jump, uint32_t index) {
    return opencl_resolve(w, ir_operand(w->f, jump, index));
}

/* Whether a REPEAT passes one of its loop's arguments, which its own assignments may overwrite. */
static bool is_at_risk(const opencl_writer *w, ir_value jump, uint32_t index) {
    const ir_instruction *value = ir_at(w->f, passed(w, jump, index));
    return op_at(w, jump) == IR_REPEAT && value->op == IR_ARGUMENT &&
           value->arm == ir_target(w->f, jump);
}

static void write_assignments(opencl_writer *w, ir_value jump) {
    uint32_t first = ir_first_passed(w->f, jump), count = ir_at(w->f, jump)->count;
    for (uint32_t i = first; i < count; i++) {
        if (!is_at_risk(w, jump, i))
            continue;
        ir_value receiver = ir_receiver(w->f, jump, i);
        w->notes[receiver].has_next = true;
        opencl_line(w, "next%u = %s;", receiver, opencl_operand(w, jump, i).text);
    }
    for (uint32_t i = first; i < count; i++) {
        ir_value receiver = ir_receiver(w->f, jump, i);
        if (!receiver)
            continue;
        opencl_term value =
            is_at_risk(w, jump, i) ? opencl_format("next%u", receiver) : opencl_operand(w, jump, i);
        opencl_line(w, "%s = %s;", opencl_value(w, receiver).text, value.text);
    }
}

static bool falls_through(const opencl_writer *w, ir_value jump) {
    return op_at(w, jump) == IR_BREAK &&
           w->notes[ir_at(w->f, jump)->arm].falls_to == ir_target(w->f, jump);
}

static opencl_term leave(opencl_writer *w, ir_value jump) {
    ir_value target = ir_target(w->f, jump);
    if (w->notes[ir_at(w->f, jump)->arm].loop == target)
        return opencl_format("break");
    w->notes[target].labelled = true;
    return opencl_format("goto end%u", target);
}

static void write_break(opencl_writer *w, ir_value jump) {
    write_assignments(w, jump);
    if (!falls_through(w, jump))
        opencl_line(w, "%s;", leave(w, jump).text);
}

static void write_break_if(opencl_writer *w, ir_value jump) {
    opencl_term condition = opencl_operand(w, jump, 0);
    if (ir_at(w->f, jump)->count == 1) {
        opencl_line(w, "if (%s) %s;", condition.text, leave(w, jump).text);
        return;
    }
    opencl_line(w, "if (%s) {", condition.text);
    w->depth++;
    write_break(w, jump);
    w->depth--;
    opencl_line(w, "}");
}

/* Where running off the end of a BLOCK or an IF leads. One that is the last of its own arm has no
 * breaks to it, and leads wherever that arm does. */
static ir_value after(const opencl_writer *w, ir_value region) {
    unsigned next = op_at(w, ir_end(w->f, region) + 1);
    bool is_last = next == IR_ELSE || next == IR_END;
    return is_last ? w->notes[ir_at(w->f, region)->arm].falls_to : region;
}

/* Whether the loop ends because an argument that counts up by 1 reaches a fixed limit. */
static bool is_counted(const ir_function *f, ir_value loop) {
    ir_value repeat = ir_end(f, loop) - 1;
    for (ir_value v = loop + 1; v < repeat && ir_at(f, repeat)->op == IR_REPEAT; v++) {
        ir_value test = ir_parent(f, v) == loop ? ir_condition(f, v) : 0;
        if (ir_at(f, test)->op != KERNEL_OP_LE || ir_operand(f, test, 0) > loop)
            continue;
        ir_value counter = ir_operand(f, test, 1);
        if (ir_at(f, counter)->op != IR_ARGUMENT || ir_parent(f, counter) != loop ||
            !vm_is_integer(ir_type_of(f, counter).element))
            continue;
        ir_value next = ir_operand(f, repeat, (uint32_t)ir_at(f, counter)->immediate);
        if (ir_at(f, next)->op == KERNEL_OP_ADD && ir_operand(f, next, 0) == counter &&
            ir_equals(f, ir_operand(f, next, 1), 1))
            return true;
    }
    return false;
}

/* A GPU keeps an item's share of a tile in registers only if every index is a constant. The
 * short loops that feed its tensor cores must not wait for each other's trips either. */
static bool sweeps_registers(const opencl_writer *w, ir_value loop) {
    enum { MOST_REGISTERS = 128 };
    if (!w->kernel->block_items || opencl_is_serial(w) || ir_at(w->f, loop)->flags & IR_SYNCS)
        return false;
    for (ir_value v = loop; v < ir_end(w->f, loop); v++) {
        if ((op_at(w, v) == IR_LOAD || op_at(w, v) == IR_STORE) &&
            ir_at(w->f, v)->immediate == KERNEL_PRIVATE &&
            opencl_element_count(ir_array(w->f, ir_operand(w->f, v, 0))) <= MOST_REGISTERS)
            return true;
        if (op_at(w, v) == IR_COPY_PACK || op_at(w, v) == IR_PATCHES)
            return ir_is_innermost(w->f, loop);
    }
    return false;
}

static void open_region(opencl_writer *w, ir_value region) {
    opencl_note *note = &w->notes[region];
    note->loop = w->notes[ir_at(w->f, region)->arm].loop;
    if (op_at(w, region) == IR_BLOCK) {
        note->falls_to = after(w, region);
    } else if (op_at(w, region) == IR_PHASE) {
        opencl_muster(w, region);
        if (opencl_is_serial(w))
            opencl_line(w, "%s {", opencl_each_item(w).text);
        else
            opencl_line(w, "%s{", w->traps ? "if (alive) " : "");
        w->depth++;
        w->phase = note->falls_to = region;
    } else if (op_at(w, region) == IR_LOOP) {
        for (ir_value v = region + 1; op_at(w, v) == IR_ARGUMENT; v++)
            opencl_line(w, "%s = %s;", opencl_value(w, v).text,
                        opencl_operand(w, region, (uint32_t)ir_at(w->f, v)->immediate).text);
        note->loop = region;
        /* An item that has trapped still goes round a loop that has barriers. */
        bool counted = is_counted(w->f, region),
             outlasts_trap = ir_at(w->f, region)->flags & IR_SYNCS && !opencl_is_serial(w);
        if (w->traps && (!counted || outlasts_trap)) {
            opencl_open_watchful_loop(w, region, counted);
        } else {
            if (counted && sweeps_registers(w, region))
                opencl_line(w, "#pragma unroll");
            opencl_line(w, "for (;;) {");
            w->depth++;
        }
    } else if (w->depth < DEEPEST_IF) {
        bool hinted = ir_at(w->f, region)->flags & IR_RARE && opencl_is_serial(w);
        opencl_line(w, hinted ? "if (__builtin_expect(%s, 0)) {" : "if (%s) {",
                    opencl_operand(w, region, 0).text);
        w->depth++;
        note->falls_to = after(w, region);
    } else {
        opencl_line(w, "if (!%s) goto else%u;", opencl_operand(w, region, 0).text, region);
        note->flat = true;
    }
}

static void open_else(opencl_writer *w, ir_value arm) {
    ir_value region = (ir_value)ir_at(w->f, arm)->immediate;
    w->notes[arm] = (opencl_note){.loop = w->notes[region].loop, .falls_to = after(w, region)};
    if (w->notes[region].flat) {
        opencl_line(w, "else%u:;", region);
    } else if (!falls_through(w, arm + 1) || ir_at(w->f, arm + 1)->count) {
        w->depth--;
        opencl_line(w, "} else {");
        w->depth++;
    }
}

static void write_label(opencl_writer *w, ir_value region) {
    if (w->notes[region].labelled)
        opencl_line(w, "end%u:;", region);
}

static void close_region(opencl_writer *w, ir_value region) {
    bool is_phase = region == w->phase;
    if (is_phase) {
        opencl_write_trap_exit(w);
        write_label(w, region);
        w->phase = 0;
    }
    if (op_at(w, region) != IR_BLOCK && !w->notes[region].flat) {
        w->depth--;
        opencl_line(w, "}");
    }
    if (!is_phase)
        write_label(w, region);
}

kernel_status opencl_write_body(opencl_writer *w) {
    for (ir_value v = 1; v < w->f->code.count; v++) {
        switch (op_at(w, v)) {
        case IR_BLOCK:
        case IR_LOOP:
        case IR_PHASE:
        case IR_IF: open_region(w, v); break;
        case IR_ELSE: open_else(w, v); break;
        case IR_END: close_region(w, (ir_value)ir_at(w->f, v)->immediate); break;
        case IR_ARGUMENT:
        case IR_RESULT: break;
        case IR_BREAK: write_break(w, v); break;
        case IR_BREAK_IF: write_break_if(w, v); break;
        case IR_REPEAT: write_assignments(w, v); break;
        default: opencl_write_statement(w, v);
        }
        if (w->depth > DEEPEST_LOOP)
            return error_set(KERNEL_ERROR_UNIT,
                             "the kernel's loops nest more than %d deep, which is too deep for "
                             "OpenCL compilers",
                             DEEPEST_LOOP - DEEPEST_IF);
    }
    opencl_write_trap_exit(w);
    return KERNEL_OK;
}
