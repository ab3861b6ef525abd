/* How a work-item stops the launch, and how the others learn of it.
 *
 * A failing item jumps to a label that records the trap. In a phase that label is the phase's own,
 * and the item goes on to every barrier with `alive` cleared. Elsewhere it is the kernel's end,
 * which a group that cooperates reaches as one. A serial group has only that label. */
#include "translator/opencl/writer.h"

#include "translator/loops.h"

#include <inttypes.h>

/* The twin of opencl_report. */
static const char report_definition[] =
    "\n"
    "typedef struct {\n"
    "    uint stopped[2], printed, overflowed, trapped, tickets;\n"
    "    ulong item[3], pass, index, extent, array;\n"
    "} launch_report;\n";

static const char check_definition[] =
    "\n"
    "#define CHECK(s, holds, i, n, a, exit) \\\n"
    "    if (!(holds)) { site = s; index = i; extent = n; array = a; goto exit; }\n"
    "#define CHECK_INDEX(s, i, n, a, exit) CHECK(s, i < n, i, n, a, exit)\n"
    "#define LEAVE_IF(stopped, exit) CHECK(0, !(stopped), 0, 0, 0, exit)\n"
    "#define HAS_TRAPPED(period) (++trips % period == 0 && atomic_or(&report->trapped, 0))\n"
    "#define RECORD_TRAP(x, y, z) \\\n"
    "    if (atomic_cmpxchg(&report->trapped, 0, site + 1) == 0) { \\\n"
    "        report->item[0] = x, report->item[1] = y, report->item[2] = z; \\\n"
    "        report->pass = pass; \\\n"
    "        report->index = index, report->extent = extent, report->array = array; \\\n"
    "        atomic_xchg(&report->stopped[turn ^ 1], 1); \\\n"
    "    }\n";

static const opencl_template start_line = {
    "START_LINE", "#define $F(s, values, exit) \\\n"
                  "    line = atomic_add(&report->printed, values + 1); \\\n"
                  "    if (line >= lines_size - values) atomic_xchg(&report->overflowed, 1); \\\n"
                  "    LEAVE_IF(line >= lines_size - values, exit); \\\n"
                  "    lines[line] = s\n"};

static const opencl_template global_id = {
    "GLOBAL_ID", "#define $F(a) (offset##a + group_id##a * group##a + id##a)\n"};

bool opencl_can_trap(unsigned op) {
    return ir_class_of(op) == IR_CLASS_CHECK || op == IR_PRINT;
}

void opencl_define_traps(opencl_writer *w) {
    if (w->interface->has_report)
        fputs(report_definition, w->out);
    if (w->traps)
        fputs(check_definition, w->out);
}

static opencl_term exit_label(opencl_writer *w) {
    ir_value phase = opencl_is_serial(w) ? 0 : w->phase;
    w->notes[phase].traps = true;
    return phase ? opencl_format("trap%u", phase) : opencl_format("trap");
}

void opencl_write_trap_exit(opencl_writer *w) {
    if (!w->notes[w->phase].traps)
        return;
    w->notes[w->phase].labelled = true;
    opencl_line(w, "%s;", w->phase ? opencl_format("goto end%u", w->phase).text : "return");
    w->depth--;
    opencl_line(w, "%s:", exit_label(w).text);
    w->depth++;
    w->words[VM_WORD_PASS] = true;
    if (!opencl_cooperates(w->kernel)) {
        opencl_line(w, "RECORD_TRAP(id0, id1, id2);");
        return;
    }
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        w->words[VM_WORD_OFFSET + axis] = true;
    opencl_helper(w, &global_id, (opencl_subject){0});
    opencl_line(w, "RECORD_TRAP(GLOBAL_ID(0), GLOBAL_ID(1), GLOBAL_ID(2));");
    if (w->phase)
        opencl_line(w, "alive = false;");
}

static bool is_group_wide(const opencl_writer *w) {
    return opencl_cooperates(w->kernel) && !w->phase;
}

/* Marks the loops around an atomic whose value is used, or the one that a WAIT belongs to. */
void opencl_note_wait(opencl_writer *w, ir_value v) {
    const ir_function *f = w->f;
    if (ir_at(f, v)->op == IR_ATOMIC && !ir_atomic_at(f, v).dropped) {
        for (ir_value r = ir_parent(f, v); r && !w->notes[r].polls; r = ir_parent(f, r))
            w->notes[r].polls = w->traps = true;
    } else if (ir_at(f, v)->op == IR_WAIT) {
        w->notes[ir_loop_around(f, v)].wait = v;
    }
}

static void write_test(opencl_writer *w, uint64_t site, opencl_term holds) {
    opencl_line(w, "CHECK(%" PRIu64 ", %s, 0, 0, 0, %s); // line %u", site, holds.text,
                exit_label(w).text, w->interface->sites.at[site].line);
}

/* A loop without a WAIT may be waiting too, for the host say, whose writes never reach a device. */
static void write_patience(opencl_writer *w, ir_value loop) {
    opencl_interface *interface = w->interface;
    ir_value wait = w->notes[loop].wait;
    if (!wait &&
        !VECTOR_PUSH(&interface->memory, &interface->sites, (vm_site){.fault = VM_FAULT_DEADLOCK}))
        return;
    w->waits = true;
    write_test(w, wait ? ir_at(w->f, wait)->immediate : interface->sites.count - 1,
               opencl_format("trips%u++ < %s_patience", loop, is_group_wide(w) ? "group" : "item"));
}

void opencl_open_watchful_loop(opencl_writer *w, ir_value loop, bool counted) {
    bool polls = w->notes[loop].polls && !counted;
    opencl_line(w, "for (%s;;) {", polls ? opencl_format("uint trips%u = 0", loop).text : "");
    w->depth++;
    opencl_term stopped = is_group_wide(w) && !opencl_is_serial(w)
                              ? opencl_group_any(w, "me == 0 && HAS_TRAPPED(16)")
                              : opencl_format("HAS_TRAPPED(4096)");
    opencl_line(w, "LEAVE_IF(%s, %s);", stopped.text, exit_label(w).text);
    if (polls)
        write_patience(w, loop);
}

void opencl_write_check(opencl_writer *w, ir_value v) {
    uint64_t site = ir_at(w->f, v)->immediate;
    if (ir_at(w->f, v)->op == IR_ASSERT) {
        write_test(w, site, opencl_operand(w, v, 0));
        return;
    }
    w->notes[v].same_as = opencl_resolve(w, ir_operand(w->f, v, 0));
    opencl_line(w, "CHECK_INDEX(%" PRIu64 ", %s, %s, %s, %s); // line %u", site,
                opencl_operand(w, v, 0).text, opencl_operand(w, v, 1).text,
                opencl_operand(w, v, 2).text, exit_label(w).text,
                w->interface->sites.at[site].line);
}

void opencl_write_print(opencl_writer *w, ir_value v) {
    const ir_instruction *at = ir_at(w->f, v);
    w->interface->has_lines = true;
    opencl_line(w, "%s(%" PRIu64 ", %u, %s);",
                opencl_helper(w, &start_line, (opencl_subject){0}).text, at->immediate, at->count,
                exit_label(w).text);
    for (uint32_t i = 0; i < at->count; i++)
        opencl_line(
            w, "lines[line + %u] = %s;", i + 1,
            opencl_bits(ir_type_of(w->f, ir_operand(w->f, v, i)).element, opencl_operand(w, v, i))
                .text);
}
