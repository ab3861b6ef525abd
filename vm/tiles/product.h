/* The two forms that `mma` takes as a step of a lowered kernel.
 *
 * On the pool it has no operands and no type: the group as a whole carries out its vm_product.
 *
 * For tensor cores it multiplies *fragments*, which the 32 items of a subgroup hold between them as
 * PTX's mma.sync.m16n8 has them. It pops four u32 of a, two of b and four sums, and pushes the new
 * sums. Each u32 packs neighbours along K. Item 4g + t has, as [row, column], with K in words:
 *
 *     a      [g, t]   [g + 8, t]   [g, t + 4]    [g + 8, t + 4]
 *     b      [t, g]   [t + 4, g]
 *     sums   [g, 2t]  [g, 2t + 1]  [g + 8, 2t]   [g + 8, 2t + 1]
 *
 * The step's type is that of the sums, and `to` that of the factors, with f32 standing for tf32. */
#ifndef VM_TILES_PRODUCT_H
#define VM_TILES_PRODUCT_H

#include "vm/module.h"

enum { VM_FRAGMENT_ROWS = 16, VM_FRAGMENT_COLUMNS = 8, VM_FRAGMENT_WORDS = 8 };
enum { VM_FRAGMENT_A = 4, VM_FRAGMENT_B = 2, VM_FRAGMENT_SUMS = 4 }; /* values in each item */
enum { VM_FRAGMENT_OPERANDS = VM_FRAGMENT_A + VM_FRAGMENT_B + VM_FRAGMENT_SUMS };

typedef struct vm_matrix {
    uint32_t word;         /* of the local array that it starts */
    int64_t pitch, stride; /* in elements, from row to row and from batch to batch */
} vm_matrix;

/* c += a b, in f32, f64 or i32. Each size is a power of two. */
typedef struct vm_product {
    kernel_type type;
    int64_t batches, rows, columns, depth;
    vm_matrix a, b, c;
} vm_product;

/* Each array is at `base` plus its word. */
typedef void vm_multiplier(const vm_product *product, const uint64_t *words, uintptr_t base);

/* The routine for this processor, which is one of those that follow. */
vm_multiplier *vm_find_multiplier(void);
vm_multiplier vm_multiply_sse2, vm_multiply_avx2, vm_multiply_avx512f, vm_multiply_advsimd;

#endif
