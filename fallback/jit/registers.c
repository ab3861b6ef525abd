/* Spilling what a loop carries is dear, since it lengthens the loop's recurrence. Anything else is
 * only read from memory again. */
#include "fallback/jit/registers.h"

#include "support/integer.h"

#include <math.h>
#include <string.h>

enum { SPILL_CYCLES = 3, SCRATCH_REGISTERS = 4 };

static const double reload_cycles = 0.4;

static double vector_registers(void) {
    return vm_cpu_isa() == VM_AVX512 || vm_cpu_isa() == VM_NEON ? 30 : 16;
}

/* The vector registers that a loop needs from one trip to the next. */
static double carried_registers(const jit_costing *p, ir_value loop) {
    unsigned apart = p->of[loop].varies & p->axes;
    double count = apart ? 2 * jit_parts_along(p, apart) : 0; /* a mask, and a result to blend */
    for (ir_value v = loop + 1; ir_at(p->f, v)->op == IR_ARGUMENT; v++)
        count += jit_is_vector(p, v) || p->schedule.lanes == 1 ? jit_registers_for(p, v) : 0;
    return count;
}

double jit_carried_spills(const jit_costing *p, ir_value loop) {
    return SPILL_CYCLES *
           fmax(0, carried_registers(p, loop) + SCRATCH_REGISTERS - vector_registers());
}

ir_value *jit_find_last_uses(const ir_function *f) {
    ir_value *last = ARENA_NEW(&f->context->memory, ir_value, f->code.count);
    for (ir_value v = 1; last && v < f->code.count; v++)
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++) {
            ir_value used = ir_operand(f, v, i), until = v;
            for (ir_value r = v; last[used] < v && (r = ir_parent(f, r)) > used;)
                until = ir_at(f, r)->op == IR_LOOP ? ir_end(f, r) : until;
            last[used] = (ir_value)greatest(last[used], until);
        }
    return last;
}

void jit_count_live_registers(const jit_costing *p) {
    float *live = p->pricer->crowding;
    ir_value first = p->pricer->phase + 1, end = jit_priced_end(p->pricer);
    memset(live + first, 0, (end - first) * sizeof *live);
    for (ir_value v = first; v < end; v++) {
        float own = jit_is_vector(p, v) ? (float)jit_registers_for(p, v) : 0;
        if (p->pricer->last_use[v] > v && p->pricer->last_use[v] < end)
            live[v] += own, live[p->pricer->last_use[v]] -= own;
        live[v] += v > first ? live[v - 1] : 0;
    }
}

double jit_reloads(const jit_costing *p, ir_value v) {
    double excess = p->pricer->crowding[v] - vector_registers();
    return excess > 0 && jit_is_vector(p, v)
               ? reload_cycles * jit_registers_for(p, v) * excess / p->pricer->crowding[v]
               : 0;
}
