/* What native code calls between two phases. Each takes the operands that jit_use_workspace gives
 * its instruction: the number of items, and the addresses of cells. */
#ifndef FALLBACK_JIT_GROUPS_H
#define FALLBACK_JIT_GROUPS_H

#include <stdint.h>

uint64_t jit_group_any(uint64_t items, const uint8_t *flags);
void jit_ballot(uint64_t items, uint32_t *bits, const uint8_t *flags);
uint64_t jit_rank(uint64_t items, int32_t *ranks, int32_t *holders, const uint8_t *flags);

#endif
