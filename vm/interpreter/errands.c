/* The routines of vm/tiles/errands.h, which are compiled once for each instruction set. */
#include "vm/tiles/errands.h"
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

static void *address_of(uint32_t word, const uint64_t *words, uintptr_t base) {
    return (void *)(base + words[word]); /* NOLINT(performance-no-int-to-ptr) */
}

/* ---- Products ----
 *
 * A block of sums stays in registers while it runs through K. Blocks go down a panel of b, which is
 * then in the nearest cache. Every sum is a chain of fused steps in the order of K. */

/* With a row of b, the sums of so many rows fill the registers. */
enum { MOST_ROWS = 6 };

/* Subtracting zero, unlike adding it, repeats any number in every lane. */
#define DEFINE_PRODUCT(T, fuse_one)                                                                \
    typedef lane_##T __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias)) vector_##T; \
                                                                                                   \
    INLINE void block_##T(const vm_product *p, const lane_##T *a, const lane_##T *b, lane_##T *c,  \
                          int rows, int vectors) {                                                 \
        vector_##T sums[MOST_ROWS][MOST_VECTORS];                                                  \
        UNROLLED for (int i = 0; i < rows; i++) UNROLLED for (int j = 0; j < vectors; j++)         \
            sums[i][j] = ((vector_##T *)(c + i * p->c.pitch))[j];                                  \
        for (int64_t k = 0; k < p->depth; k++, b += p->b.pitch)                                    \
            UNROLLED for (int i = 0; i < rows; i++) {                                              \
                vector_##T down = a[i * p->a.pitch + k] - (vector_##T){0};                         \
                UNROLLED for (int j = 0; j < vectors; j++) sums[i][j] =                            \
                    FUSE_##T(down, ((const vector_##T *)b)[j], sums[i][j]);                        \
            }                                                                                      \
        UNROLLED for (int i = 0; i < rows; i++)                                                    \
            UNROLLED for (int j = 0; j < vectors; j++)((vector_##T *)(c + i * p->c.pitch))[j] =    \
                sums[i][j];                                                                        \
    }                                                                                              \
                                                                                                   \
    /* A power of two leaves 1, 2 or 4 rows over. */                                               \
    INLINE void panel_##T(const vm_product *p, const lane_##T *a, const lane_##T *b, lane_##T *c,  \
                          int vectors) {                                                           \
        int64_t left = p->rows;                                                                    \
        for (; left >= MOST_ROWS; left -= MOST_ROWS) {                                             \
            block_##T(p, a, b, c, MOST_ROWS, vectors);                                             \
            a += MOST_ROWS * p->a.pitch, c += MOST_ROWS * p->c.pitch;                              \
        }                                                                                          \
        if (left == 4)                                                                             \
            block_##T(p, a, b, c, 4, vectors);                                                     \
        else if (left == 2)                                                                        \
            block_##T(p, a, b, c, 2, vectors);                                                     \
        else                                                                                       \
            block_##T(p, a, b, c, 1, vectors);                                                     \
    }                                                                                              \
                                                                                                   \
    static void narrow_##T(const vm_product *p, const lane_##T *a, const lane_##T *b,              \
                           lane_##T *c) {                                                          \
        for (int64_t i = 0; i < p->rows; i++, a += p->a.pitch, c += p->c.pitch)                    \
            for (int64_t k = 0; k < p->depth; k++)                                                 \
                for (int64_t j = 0; j < p->columns; j++)                                           \
                    c[j] = fuse_one(a[k], b[k * p->b.pitch + j], c[j]);                            \
    }                                                                                              \
                                                                                                   \
    static void product_##T(vm_product p, const lane_##T *a, const lane_##T *b, lane_##T *c) {     \
        const int64_t lanes = VECTOR_BYTES / sizeof *c;                                            \
        if (p.columns >= MOST_VECTORS * lanes)                                                     \
            for (int64_t j = 0; j < p.columns; j += MOST_VECTORS * lanes)                          \
                panel_##T(&p, a, b + j, c + j, MOST_VECTORS);                                      \
        else if (MOST_VECTORS > 2 && p.columns == 2 * lanes)                                       \
            panel_##T(&p, a, b, c, 2);                                                             \
        else if (p.columns == lanes)                                                               \
            panel_##T(&p, a, b, c, 1);                                                             \
        else                                                                                       \
            narrow_##T(&p, a, b, c);                                                               \
    }

DEFINE_PRODUCT(F32, fmaf)
DEFINE_PRODUCT(F64, fma)
DEFINE_PRODUCT(U32, FUSE_U32)

static void multiply(const vm_errand *errand, const uint64_t *words, uintptr_t base) {
    const vm_product *p = (const vm_product *)errand;
    for (int64_t n = 0; n < p->batches; n++) {
        size_t bytes = (size_t)n * kernel_type_size(p->type);
        void *a = address_of(p->a.word, words, base + bytes * (size_t)p->a.stride);
        void *b = address_of(p->b.word, words, base + bytes * (size_t)p->b.stride);
        void *c = address_of(p->c.word, words, base + bytes * (size_t)p->c.stride);
        if (p->type == KERNEL_F32)
            product_F32(*p, a, b, c);
        else if (p->type == KERNEL_F64)
            product_F64(*p, a, b, c);
        else
            product_U32(*p, a, b, c);
    }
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

static void transpose(const vm_errand *errand, const uint64_t *words, uintptr_t base) {
    const vm_transposition *t = (const vm_transposition *)errand;
    for (uint32_t square = 0; square < 1U << t->bits; square++) {
        const lane_U32 *from = address_of(t->from.word, words, base);
        lane_U32 *to = address_of(t->to.word, words, base);
        for (uint32_t rest = square; rest; rest &= rest - 1) {
            from += t->from.steps[__builtin_ctz(rest)];
            to += t->to.steps[__builtin_ctz(rest)];
        }
        transpose_square(from, t->from.pitch, to, t->to.pitch);
    }
}

const vm_errands VM_JOIN(vm_errands_, ISA) = {multiply, transpose};
