/* Sets of a batch's lanes. A mask has room for the largest group, but only its first `width` words
 * are ever touched, so that small batches do not pay for large ones. Operands have one width. */
#ifndef VM_INTERPRETER_MASK_H
#define VM_INTERPRETER_MASK_H

#include "vm/module.h"

enum {
    VM_MAX_LANES = VM_MAX_GROUP,
    VM_MASK_STEP = 4, /* widths are multiples of this */
};

typedef struct vm_mask {
    size_t width;
    uint64_t words[VM_MAX_LANES / 64];
} vm_mask;

/* The inner loop has a fixed length, so it becomes a vector instruction or two. */
#define VM_EACH_WORD(w, mask)                                                                     \
    for (size_t part = 0, width = (mask)->width; part == 0 || part < width; part += VM_MASK_STEP) \
    _Pragma("GCC unroll 4") for (size_t w = part, i = 0; i < VM_MASK_STEP; i++, (w)++)

/* Makes `mask` an empty one as wide as `like`. */
static inline void vm_mask_clear(vm_mask *mask, const vm_mask *like) {
    mask->width = like->width;
    VM_EACH_WORD(w, like) {
        mask->words[w] = 0;
    }
}

static inline void vm_mask_copy(vm_mask *restrict mask, const vm_mask *restrict from) {
    mask->width = from->width;
    VM_EACH_WORD(w, from) {
        mask->words[w] = from->words[w];
    }
}

static inline void vm_mask_add(vm_mask *restrict mask, const vm_mask *restrict lanes) {
    VM_EACH_WORD(w, mask) {
        mask->words[w] |= lanes->words[w];
    }
}

/* Makes `mask` the lanes of `a` that are not in `b`. It may be either of them. */
static inline void vm_mask_subtract(vm_mask *mask, const vm_mask *a, const vm_mask *b) {
    mask->width = a->width;
    VM_EACH_WORD(w, a) {
        mask->words[w] = a->words[w] & ~b->words[w];
    }
}

static inline bool vm_mask_equal(const vm_mask *a, const vm_mask *b) {
    uint64_t difference = 0;
    VM_EACH_WORD(w, a) {
        difference |= a->words[w] ^ b->words[w];
    }
    return !difference;
}

static inline bool vm_mask_covers(const vm_mask *a, const vm_mask *b) {
    uint64_t missing = 0;
    VM_EACH_WORD(w, a) {
        missing |= b->words[w] & ~a->words[w];
    }
    return !missing;
}

static inline bool vm_mask_any(const vm_mask *mask) {
    uint64_t members = 0;
    VM_EACH_WORD(w, mask) {
        members |= mask->words[w];
    }
    return members;
}

static inline bool vm_mask_has(const vm_mask *mask, uint32_t lane) {
    return mask->words[lane / 64] >> lane % 64 & 1;
}

static inline uint32_t vm_mask_count(const vm_mask *mask) {
    uint32_t count = 0;
    for (size_t w = 0; w < mask->width; w++)
        count += (uint32_t)__builtin_popcountll(mask->words[w]);
    return count;
}

/* The first member at or after `lane`, or VM_MAX_LANES. */
static inline uint32_t vm_mask_next(const vm_mask *mask, uint32_t lane) {
    for (; lane / 64 < mask->width; lane = (lane | 63) + 1) {
        uint64_t rest = mask->words[lane / 64] >> lane % 64;
        if (rest)
            return lane + (uint32_t)__builtin_ctzll(rest);
    }
    return VM_MAX_LANES;
}

/* The last member of a mask that has one. */
static inline uint32_t vm_mask_last(const vm_mask *mask) {
    size_t w = mask->width - 1;
    while (w > 0 && !mask->words[w])
        w--;
    return 64 * (uint32_t)w + 63 - (uint32_t)__builtin_clzll(mask->words[w]);
}

#define VM_EACH_LANE(lane, mask)                                       \
    for (uint32_t lane = vm_mask_next(mask, 0); (lane) < VM_MAX_LANES; \
         (lane) = vm_mask_next(mask, (lane) + 1))

#endif
