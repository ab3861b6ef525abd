/* What a schedule pays, in cycles, for wanting more vector registers than there are. */
#ifndef FALLBACK_JIT_REGISTERS_H
#define FALLBACK_JIT_REGISTERS_H

#include "fallback/jit/costs.h"

/* For jit_pricer.last_use. A failure shows in the context. */
ir_value *jit_find_last_uses(const ir_function *f);

/* Sets jit_pricer.crowding, which jit_reloads reads. */
void jit_count_live_registers(const jit_costing *p);

/* For the share of an instruction's operands that are likely to be in memory. */
double jit_reloads(const jit_costing *p, ir_value v);

/* In each trip of a loop. */
double jit_carried_spills(const jit_costing *p, ir_value loop);

#endif
