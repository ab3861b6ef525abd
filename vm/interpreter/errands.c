/* The routines of vm/tiles/errands.h, which are compiled once for each instruction set. */
#include "vm/tiles/errands.h"
#include "support/integer.h"
#include "vm/interpreter/routines.h"

#include <math.h>

#if defined(__AVX512F__)
#include <immintrin.h>
enum { VECTOR_BYTES = 64, MOST_VECTORS = 4 };
#define ZIP(i) ZIP_8(i), ZIP_8((i) + 4)
#define FUSE_F32 _mm512_fmadd_ps
#define FUSE_F64 _mm512_fmadd_pd
#elif defined(__FMA__)
#include <immintrin.h>
enum { VECTOR_BYTES = 32, MOST_VECTORS = 2 };
#define ZIP ZIP_8
#define FUSE_F32 _mm256_fmadd_ps
#define FUSE_F64 _mm256_fmadd_pd
#elif defined(__ARM_NEON)
#include <arm_neon.h>
enum { VECTOR_BYTES = 16, MOST_VECTORS = 4 };
#define ZIP ZIP_4
#define FUSE_F32(a, b, c) vfmaq_f32(c, a, b)
#define FUSE_F64(a, b, c) vfmaq_f64(c, a, b)
#else
enum { VECTOR_BYTES = 16, MOST_VECTORS = 1 };
#define ZIP ZIP_4
#define LANE(function, a, b, c, i) function((a)[i], (b)[i], (c)[i])
#define FUSE_F32(a, b, c)                                                                 \
    ((vector_F32){LANE(fmaf, a, b, c, 0), LANE(fmaf, a, b, c, 1), LANE(fmaf, a, b, c, 2), \
                  LANE(fmaf, a, b, c, 3)})
#define FUSE_F64(a, b, c) ((vector_F64){LANE(fma, a, b, c, 0), LANE(fma, a, b, c, 1)})
#endif

#define FUSE_U32(a, b, c) ((a) * (b) + (c))

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

static void *address_of(uintptr_t address) {
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* ---- Products ----
 *
 * A block of sums stays in registers while it runs through K. Blocks go down a panel of b, which is
 * then in the nearest cache. Every sum is a chain of fused steps in the order of K. */

/* The rows of a block: with a row of b they fill the registers, or if it is narrow, they are enough
 * chains to hide the latency. */
enum { WIDE_ROWS = 6, NARROW_ROWS = 8 };

/* Where a block, or a whole product, starts in each matrix. */
typedef struct corners {
    const char *a, *b;
    char *c;
} corners;

/* Subtracting zero, unlike adding it, repeats any number in every lane. */
// clang-format off
#define DEFINE_BLOCKS(T, fuse_one)                                                                 \
    typedef lane_##T __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias)) vector_##T; \
                                                                                                   \
    INLINE void block_##T(const vm_product *p, corners at, int rows, int vectors) {                \
        const lane_##T *a = (const void *)at.a, *b = (const void *)at.b;                           \
        lane_##T *c = (void *)at.c;                                                                \
        vector_##T sums[NARROW_ROWS][MOST_VECTORS], zero = {0};                                    \
        UNROLLED for (int i = 0; i < rows; i++)                                                    \
            UNROLLED for (int j = 0; j < vectors; j++)                                             \
                sums[i][j] = p->from_zero ? zero : ((vector_##T *)(c + i * p->c.pitch))[j];        \
        for (int64_t k = 0; k < p->depth; k++, b += p->b.pitch)                                    \
            UNROLLED for (int i = 0; i < rows; i++)                                                \
                UNROLLED for (int j = 0; j < vectors; j++)                                         \
                    sums[i][j] = FUSE_##T(a[i * p->a.pitch + k] - zero,                            \
                                          ((const vector_##T *)b)[j], sums[i][j]);                 \
        UNROLLED for (int i = 0; i < rows; i++)                                                    \
            UNROLLED for (int j = 0; j < vectors; j++)                                             \
                ((vector_##T *)(c + i * p->c.pitch))[j] = sums[i][j];                              \
    }                                                                                              \
                                                                                                   \
    /* For rows that are shorter than a vector. */                                                 \
    INLINE void row_##T(const vm_product *p, corners at) {                                         \
        const lane_##T *a = (const void *)at.a, *b = (const void *)at.b;                           \
        lane_##T *c = (void *)at.c;                                                                \
        for (int64_t j = 0; j < p->columns; j++) {                                                 \
            lane_##T sum = p->from_zero ? 0 : c[j];                                                \
            for (int64_t k = 0; k < p->depth; k++)                                                 \
                sum = fuse_one(a[k], b[k * p->b.pitch + j], sum);                                  \
            c[j] = sum;                                                                            \
        }                                                                                          \
    }
// clang-format on

DEFINE_BLOCKS(F32, fmaf)
DEFINE_BLOCKS(F64, fma)
DEFINE_BLOCKS(U32, FUSE_U32)

/* Inlining makes the type and the shape constants. No vectors stands for a short row. */
INLINE void block(const vm_product *p, kernel_type type, corners at, int rows, int vectors) {
    if (type == KERNEL_F32)
        vectors ? block_F32(p, at, rows, vectors) : row_F32(p, at);
    else if (type == KERNEL_F64)
        vectors ? block_F64(p, at, rows, vectors) : row_F64(p, at);
    else
        vectors ? block_U32(p, at, rows, vectors) : row_U32(p, at);
}

INLINE int64_t size_of(kernel_type type) {
    return type == KERNEL_F64 ? sizeof(lane_F64) : sizeof(lane_F32);
}

/* Takes so many cache lines off the list, and starts to fetch them into the second cache. */
static void prefetch(vm_foresight *foreseen, int64_t lines) {
    while (foreseen->count && lines > 0) {
        struct vm_rows *tile = &foreseen->tiles[foreseen->count - 1];
        for (; tile->done < tile->bytes && lines > 0; tile->done += CACHE_LINE, lines--)
            __builtin_prefetch(address_of(tile->start + (uintptr_t)tile->done), 0, 2);
        if (tile->done < tile->bytes)
            return;
        tile->start += (uintptr_t)tile->stride;
        tile->done = 0;
        foreseen->count -= --tile->count == 0;
    }
}

/* Spreads the prefetches evenly over the blocks, of which there are at least `blocks`. */
static int64_t lines_for_each(const vm_foresight *foreseen, int64_t blocks) {
    int64_t lines = 0;
    for (int i = 0; i < foreseen->count; i++)
        lines += foreseen->tiles[i].count * ((foreseen->tiles[i].bytes - 1) / CACHE_LINE + 1);
    return lines ? lines / greatest(blocks, 1) + 1 : 0;
}

INLINE void panel(const vm_product *p, kernel_type type, corners at, int vectors,
                  vm_foresight *foreseen, int64_t lines) {
    const int tall = !vectors ? 1 : vectors == MOST_VECTORS ? WIDE_ROWS : NARROW_ROWS;
    for (int64_t left = p->rows, rows; left > 0; left -= rows) {
        if (lines)
            prefetch(foreseen, lines);
        rows = left >= tall ? tall : least(left, 2);
        if (rows == tall)
            block(p, type, at, tall, vectors);
        else if (rows == 2)
            block(p, type, at, 2, vectors);
        else
            block(p, type, at, 1, vectors);
        at.a += rows * p->a.pitch * size_of(type);
        at.c += rows * p->c.pitch * size_of(type);
    }
}

INLINE void multiply_as(vm_product p, kernel_type type, corners at, vm_foresight *foreseen) {
    const int64_t size = size_of(type), bytes = p.columns * size,
                  wide = (int64_t)MOST_VECTORS * VECTOR_BYTES;
    int64_t lines =
        lines_for_each(foreseen, p.batches * (p.rows / WIDE_ROWS) * greatest(bytes / wide, 1));
    for (int64_t n = 0; n < p.batches; n++) {
        if (bytes >= wide)
            for (int64_t j = 0; j < bytes; j += wide)
                panel(&p, type, (corners){at.a, at.b + j, at.c + j}, MOST_VECTORS, foreseen, lines);
        else if (MOST_VECTORS > 2 && bytes > VECTOR_BYTES)
            panel(&p, type, at, 2, foreseen, lines);
        else if (bytes == VECTOR_BYTES)
            panel(&p, type, at, 1, foreseen, lines);
        else
            panel(&p, type, at, 0, foreseen, lines);
        at.a += p.a.stride * size, at.b += p.b.stride * size, at.c += p.c.stride * size;
    }
}

static void multiply(const vm_errand *errand, const uint64_t *words, uintptr_t base,
                     vm_foresight *foreseen) {
    const vm_product *p = (const vm_product *)errand;
    corners at = {address_of(base + words[p->a.word]), address_of(base + words[p->b.word]),
                  address_of(base + words[p->c.word])};
    if (p->type == KERNEL_F32)
        multiply_as(*p, KERNEL_F32, at, foreseen);
    else if (p->type == KERNEL_F64)
        multiply_as(*p, KERNEL_F64, at, foreseen);
    else
        multiply_as(*p, KERNEL_I32, at, foreseen);
    foreseen->count = 0;
}

/* ---- Transpositions ---- */

enum { SIDE = VECTOR_BYTES / sizeof(lane_U32) };

/* The lanes of two vectors by turns, from that one on. */
#define ZIP_4(i) (i), (i) + SIDE, (i) + 1, (i) + 1 + SIDE
#define ZIP_8(i) ZIP_4(i), ZIP_4((i) + 2)

/* Each round moves one bit from an element's row to its column, and one the other way. */
INLINE void transpose_square(const lane_U32 *from, int64_t from_pitch, lane_U32 *to,
                             int64_t to_pitch) {
    vector_U32 rows[SIDE], zipped[SIDE];
    UNROLLED for (int i = 0; i < SIDE; i++) rows[i] = *(const vector_U32 *)(from + i * from_pitch);
    UNROLLED for (int round = 1; round < SIDE; round *= 2) {
        UNROLLED for (int i = 0; i < SIDE; i += 2) {
            vector_U32 upper = rows[i / 2], lower = rows[(i + SIDE) / 2];
            zipped[i] = __builtin_shufflevector(upper, lower, ZIP(0));
            zipped[i + 1] = __builtin_shufflevector(upper, lower, ZIP(SIDE / 2));
        }
        UNROLLED for (int i = 0; i < SIDE; i++) rows[i] = zipped[i];
    }
    UNROLLED for (int i = 0; i < SIDE; i++) * (vector_U32 *)(to + i * to_pitch) = rows[i];
}

static void transpose(const vm_errand *errand, const uint64_t *words, uintptr_t base,
                      vm_foresight *foreseen) {
    (void)foreseen;
    const vm_transposition *t = (const vm_transposition *)errand;
    for (uint32_t square = 0; square < 1U << t->bits; square++) {
        const lane_U32 *from = address_of(base + words[t->from.word]);
        lane_U32 *to = address_of(base + words[t->to.word]);
        for (uint32_t rest = square; rest; rest &= rest - 1) {
            from += t->from.steps[__builtin_ctz(rest)];
            to += t->to.steps[__builtin_ctz(rest)];
        }
        transpose_square(from, t->from.pitch, to, t->to.pitch);
    }
}

const vm_errands VM_JOIN(vm_errands_, ISA) = {multiply, transpose};
