/* Sets of a batch's lanes. */
#ifndef VM_INTERPRETER_MASK_H
#define VM_INTERPRETER_MASK_H

#include <stdbool.h>
#include <stdint.h>

enum { VM_LANES = 256, VM_MASK_WORDS = VM_LANES / 64 };

typedef struct vm_mask {
    uint64_t words[VM_MASK_WORDS];
} vm_mask;

/* The lanes from `begin` up to `end`. */
static inline vm_mask vm_mask_range(uint32_t begin, uint32_t end) {
    vm_mask mask = {{0}};
    for (uint32_t w = begin / 64; 64 * w < end; w++) {
        uint64_t from_begin = begin > 64 * w ? UINT64_MAX << begin % 64 : UINT64_MAX;
        uint64_t from_end = end < 64 * (w + 1) ? UINT64_MAX << end % 64 : 0;
        mask.words[w] = from_begin & ~from_end;
    }
    return mask;
}

static inline vm_mask vm_mask_with(vm_mask a, vm_mask b) {
    for (int w = 0; w < VM_MASK_WORDS; w++)
        a.words[w] |= b.words[w];
    return a;
}

static inline vm_mask vm_mask_without(vm_mask a, vm_mask b) {
    for (int w = 0; w < VM_MASK_WORDS; w++)
        a.words[w] &= ~b.words[w];
    return a;
}

static inline bool vm_mask_equal(vm_mask a, vm_mask b) {
    uint64_t difference = 0;
    for (int w = 0; w < VM_MASK_WORDS; w++)
        difference |= a.words[w] ^ b.words[w];
    return !difference;
}

static inline bool vm_mask_any(vm_mask mask) {
    return !vm_mask_equal(mask, (vm_mask){{0}});
}

/* The first member at or after `lane`, or VM_LANES. */
static inline uint32_t vm_mask_next(const vm_mask *mask, uint32_t lane) {
    for (; lane < VM_LANES; lane = (lane | 63) + 1) {
        uint64_t rest = mask->words[lane / 64] >> lane % 64;
        if (rest)
            return lane + (uint32_t)__builtin_ctzll(rest);
    }
    return VM_LANES;
}

/* The last member of a mask that has one. */
static inline uint32_t vm_mask_last(const vm_mask *mask) {
    uint32_t w = VM_MASK_WORDS - 1;
    while (w > 0 && !mask->words[w])
        w--;
    return 64 * w + 63 - (uint32_t)__builtin_clzll(mask->words[w]);
}

#define VM_EACH_LANE(lane, mask)                                   \
    for (uint32_t lane = vm_mask_next(mask, 0); (lane) < VM_LANES; \
         (lane) = vm_mask_next(mask, (lane) + 1))

#endif
