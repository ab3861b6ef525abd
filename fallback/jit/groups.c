/* The collectives that need every item of a group at once. A bool in a cell is a byte, 0 or 1. */
#include "fallback/jit/groups.h"

#include "vm/module.h"

#include <string.h>

uint64_t jit_group_any(uint64_t items, const uint8_t *flags) {
    return memchr(flags, 1, items) != NULL;
}

/* Cells are padded to whole subgroups of bools, but not of words. */
void jit_ballot(uint64_t items, uint32_t *bits, const uint8_t *flags) {
    static const uint64_t low_bits = UINT64_C(0x0101010101010101),
                          gather = UINT64_C(0x0102040810204080);
    for (uint64_t start = 0; start < items; start += VM_SUBGROUP) {
        uint64_t lanes = items - start < VM_SUBGROUP ? items - start : VM_SUBGROUP, eight, mask = 0;
        for (unsigned lane = 0; lane < VM_SUBGROUP; lane += sizeof eight) {
            memcpy(&eight, flags + start + lane, sizeof eight);
            mask |=
                (eight & low_bits) * gather >> 56 << lane; /* byte i's bit lands in bit 56 + i */
        }
        for (uint64_t lane = 0; lane < lanes; lane++)
            bits[start + lane] = (uint32_t)(mask & ((UINT64_C(1) << lanes) - 1));
    }
}

uint64_t jit_rank(uint64_t items, int32_t *ranks, int32_t *holders, const uint8_t *flags) {
    int32_t count = 0;
    for (uint64_t item = 0; item < items; item++) {
        ranks[item] = count;
        holders[count] = (int32_t)item; /* the next item overwrites it unless this one counts */
        count += flags[item];
    }
    return (uint64_t)count;
}
