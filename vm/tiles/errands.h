/* An *errand* is work on local arrays that a native routine does for a whole group on the pool. Its
 * step is a `barrier` that has one. The interpreter and native code call the same routines. */
#ifndef VM_TILES_ERRANDS_H
#define VM_TILES_ERRANDS_H

#include "vm/module.h"

enum { VM_MOST_FORESEEN = 4 };

/* The tiles that are likely to be loaded after the next product, which prefetches them. */
typedef struct vm_foresight {
    int count;
    struct vm_rows {
        uintptr_t start;
        int64_t stride, count, bytes;
        int64_t done; /* of the first row's bytes */
    } tiles[VM_MOST_FORESEEN];
} vm_foresight;

/* Each array is at `base` plus its word. */
typedef void vm_errand_routine(const struct vm_errand *errand, const uint64_t *words,
                               uintptr_t base, vm_foresight *foreseen);

/* The first member of each kind. */
typedef struct vm_errand {
    vm_errand_routine *run;
} vm_errand;

typedef struct vm_matrix {
    uint32_t word;         /* of the local array that it starts */
    int64_t pitch, stride; /* in elements, from row to row and from batch to batch */
} vm_matrix;

/* c += a b, in f32, f64 or i32. Each size is a power of two. */
typedef struct vm_product {
    vm_errand errand;
    kernel_type type;
    bool from_zero; /* c = a b instead */
    int64_t batches, rows, columns, depth;
    vm_matrix a, b, c;
} vm_product;

/* Copies 32-bit elements in squares, each a vector wide, and transposes each square. */
typedef struct vm_transposition {
    vm_errand errand;
    struct vm_side {
        uint32_t word;
        int64_t pitch; /* in elements, as are these: what each bit of a square's number adds */
        int64_t steps[VM_MAX_TILE_BITS];
    } from, to;
    int bits; /* in that number */
} vm_transposition;

typedef struct vm_errands {
    vm_errand_routine *multiply, *transpose;
} vm_errands;

/* The routines for this processor, which are one of the sets that follow. */
const vm_errands *vm_find_errands(void);
extern const vm_errands vm_errands_sse2, vm_errands_avx2, vm_errands_avx512f, vm_errands_advsimd;

#endif
