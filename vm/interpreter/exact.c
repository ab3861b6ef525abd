/* The PURE opcodes, each as one C expression inside a loop that the compiler vectorises, and the
 * interpreter's other loops over lanes. The file is compiled once for each instruction set. No
 * expression is undefined for any operands. */
#include "vm/interpreter/routines.h"

#include <math.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

__extension__ typedef __int128 wide_signed;
__extension__ typedef unsigned __int128 wide_unsigned;

#define WIDTH(x) ((unsigned)(8 * sizeof(x)))

/* The libm function for the type of a. */
#define LIBM(name, ...) _Generic(a, float: name##f, double: name)(__VA_ARGS__)

/* a / b, rounded towards zero. Only floats divide in vectors, and an f64 is exact enough for 32
 * bits. With a half added, no true quotient is near enough to a whole number for the inverse to
 * matter. */
#define QUOTIENT \
    (WIDTH(a) < 64 ? (int32_t)(((double)a + copysign(0.5, (double)a)) * (1.0 / (double)b)) : a / b)

/* The families of types. Where the sign makes no difference, UNSIGNED serves for all. */
// clang-format off
#define UNSIGNED(X, ...) X(U8, __VA_ARGS__) X(U16, __VA_ARGS__) X(U32, __VA_ARGS__) X(U64, __VA_ARGS__)
#define SIGNED(X, ...)   X(I8, __VA_ARGS__) X(I16, __VA_ARGS__) X(I32, __VA_ARGS__) X(I64, __VA_ARGS__)
#define FLOATS(X, ...)   X(F32, __VA_ARGS__) X(F64, __VA_ARGS__)
#define INTEGERS(X, ...) UNSIGNED(X, __VA_ARGS__) SIGNED(X, __VA_ARGS__)
#define NUMBERS(X, ...)  INTEGERS(X, __VA_ARGS__) FLOATS(X, __VA_ARGS__)
#define SIGNLESS(X, ...) UNSIGNED(X, __VA_ARGS__) FLOATS(X, __VA_ARGS__)

/* X(T, opcode, shape, expression). Multiplying by 1U keeps narrow types from becoming int. */
#define OPERATIONS(X) \
    SIGNLESS(X, ADD,      BINARY,  a + b) \
    SIGNLESS(X, SUB,      BINARY,  a - b) \
    UNSIGNED(X, MUL,      BINARY,  1U * a * b) \
    FLOATS(X,   MUL,      BINARY,  a * b) \
    UNSIGNED(X, DIV,      BINARY,  b == 0 ? 0 : a / b) \
    SIGNED(X,   DIV,      BINARY,  b == 0 ? 0 : b == -1 ? -(uint64_t)a : (uint64_t)QUOTIENT) \
    FLOATS(X,   DIV,      BINARY,  a / b) \
    UNSIGNED(X, REM,      BINARY,  b == 0 ? 0 : a % b) \
    SIGNED(X,   REM,      BINARY,  b == 0 || b == -1 ? 0 : a - QUOTIENT * b) \
    SIGNLESS(X, NEG,      UNARY,   -a) \
    UNSIGNED(X, ABS,      UNARY,   a) \
    SIGNED(X,   ABS,      UNARY,   a < 0 ? -(uint64_t)a : (uint64_t)a) \
    FLOATS(X,   ABS,      UNARY,   LIBM(fabs, a)) \
    NUMBERS(X,  MIN,      BINARY,  b < a ? b : a) \
    NUMBERS(X,  MAX,      BINARY,  b > a ? b : a) \
    UNSIGNED(X, MUL_HIGH, BINARY,  WIDTH(a) < 64 ? (uint64_t)a * b >> WIDTH(a) % 64 \
                                                 : (uint64_t)((wide_unsigned)a * b >> 64)) \
    SIGNED(X,   MUL_HIGH, BINARY,  WIDTH(a) < 64 ? (int64_t)a * b >> WIDTH(a) % 64 \
                                                 : (int64_t)((wide_signed)a * b >> 64)) \
    UNSIGNED(X, AND,      BINARY,  a & b) \
    UNSIGNED(X, OR,       BINARY,  a | b) \
    UNSIGNED(X, XOR,      BINARY,  a ^ b) \
    UNSIGNED(X, NOT,      UNARY,   ~a) \
    X(BOOL,     NOT,      UNARY,   a ^ 1) \
    UNSIGNED(X, SHL,      BINARY,  1U * a << b % WIDTH(a)) \
    INTEGERS(X, SHR,      BINARY,  a >> (b & (WIDTH(a) - 1))) \
    UNSIGNED(X, ROTL,     BINARY,  1U * a << b % WIDTH(a) | a >> (0U - b) % WIDTH(a)) \
    UNSIGNED(X, CLZ,      UNARY,   a ? __builtin_clzll(a) - (64 - WIDTH(a)) : WIDTH(a)) \
    UNSIGNED(X, POPCOUNT, UNARY,   __builtin_popcountll(a)) \
    SIGNLESS(X, EQ,       COMPARE, a == b) \
    SIGNLESS(X, NE,       COMPARE, a != b) \
    NUMBERS(X,  LT,       COMPARE, a < b) \
    NUMBERS(X,  LE,       COMPARE, a <= b) \
    NUMBERS(X,  GT,       COMPARE, a > b) \
    NUMBERS(X,  GE,       COMPARE, a >= b) \
    UNSIGNED(X, SELECT,   CHOICE,  c ? a : b) \
    UNSIGNED(X, BITCAST,  UNARY,   a) \
    FLOATS(X,   SQRT,     UNARY,   LIBM(sqrt, a)) \
    FLOATS(X,   FMA,      TERNARY, LIBM(fma, a, b, c)) \
    FLOATS(X,   FLOOR,    UNARY,   LIBM(floor, a)) \
    FLOATS(X,   CEIL,     UNARY,   LIBM(ceil, a)) \
    FLOATS(X,   TRUNC,    UNARY,   LIBM(trunc, a)) \
    FLOATS(X,   RINT,     UNARY,   LIBM(rint, a)) \
    FLOATS(X,   COPYSIGN, BINARY,  LIBM(copysign, a, b))

/* A limit that the float type lacks rounds outwards, so whatever lies between the two fits. */
#define SATURATE(X, TO, low, high) \
    FLOATS(X, TO, a >= (__typeof__(a))(high) ? (high) : a > (__typeof__(a))(low) ? (lane_##TO)a \
                                                      : isnan(a)                 ? 0 : (low))

#define CAST(X, TO) INTEGERS(X, TO, a)

/* Keeps a loop scalar. On AArch64, LLVM 19 turns vectors of 64-bit integers into f32 by way of f64,
 * which rounds twice. */
#define IN_ONE_LANE(x) (volatile __typeof__(x)){x}

/* X(from, to, expression). A bool converts as the u8 that it is. */
#define CONVERSIONS(X) \
    NUMBERS(X, BOOL, a != 0) \
    CAST(X, U8) CAST(X, U16) CAST(X, U32) CAST(X, U64) \
    INTEGERS(X, F32, sizeof a == 8 ? IN_ONE_LANE(a) : a) \
    FLOATS(X, F32, a) \
    NUMBERS(X, F64, a) \
    SATURATE(X, I8,  INT8_MIN,  INT8_MAX) \
    SATURATE(X, I16, INT16_MIN, INT16_MAX) \
    SATURATE(X, I32, INT32_MIN, INT32_MAX) \
    SATURATE(X, I64, INT64_MIN, INT64_MAX) \
    SATURATE(X, U8,  0, UINT8_MAX) \
    SATURATE(X, U16, 0, UINT16_MAX) \
    SATURATE(X, U32, 0, UINT32_MAX) \
    SATURATE(X, U64, 0, UINT64_MAX)
// clang-format on

#define UNROLLED _Pragma("GCC unroll 8")

#define LANE(RESULT, reads, expression) \
    reads;                              \
    ((lane_##RESULT *)out)[i] = (lane_##RESULT)(expression)

/* Every operand is read before the expression, which leaves the loop without branches. Whole blocks
 * are unrolled, so that a call takes too few jumps to wipe out what the processor has learnt about
 * the interpreter's own. The interpreter leaves a rest only if it is a single lane. */
#define ROUTINE(name, RESULT, reads, expression)                                                  \
    static void name(void *restrict out, const void *all_a, const void *all_b, const void *all_c, \
                     size_t count) {                                                              \
        (void)all_b, (void)all_c;                                                                 \
        size_t block = 0;                                                                         \
        for (; block + VM_BLOCK <= count; block += VM_BLOCK) {                                    \
            UNROLLED for (size_t k = 0; k < VM_BLOCK; k++) {                                      \
                size_t i = block + k;                                                             \
                LANE(RESULT, reads, expression);                                                  \
            }                                                                                     \
        }                                                                                         \
        for (size_t i = block; i < count; i++) {                                                  \
            __asm__ volatile(""); /* which keeps this loop small, as it cannot be vectorised */   \
            LANE(RESULT, reads, expression);                                                      \
        }                                                                                         \
    }

#define READ(T, operand) lane_##T operand = ((const lane_##T *)all_##operand)[i]
#define READ_UNIFORM(T, operand) lane_##T operand = *(const lane_##T *)all_##operand

#define PAIR(name, RESULT, T, e)                     \
    ROUTINE(name, RESULT, READ(T, a); READ(T, b), e) \
    ROUTINE(name##_by_uniform, RESULT, READ(T, a); READ_UNIFORM(T, b), e)

#define UNARY(name, T, e) ROUTINE(name, T, READ(T, a), e)
#define BINARY(name, T, e) PAIR(name, T, T, e)
#define COMPARE(name, T, e) PAIR(name, BOOL, T, e)
#define TERNARY(name, T, e) ROUTINE(name, T, READ(T, a); READ(T, b); READ(T, c), e)
#define CHOICE(name, T, e) ROUTINE(name, T, READ(T, a); READ(T, b); READ(BOOL, c), e)

#define DEFINE_OPERATION(T, op, shape, e) shape(op##_##T, T, e)
#define DEFINE_CONVERSION(T, TO, e) ROUTINE(T##_to_##TO, TO, READ(T, a), e)

OPERATIONS(DEFINE_OPERATION)
CONVERSIONS(DEFINE_CONVERSION)

#define DEFINE_FROM_UNIFORM(T, op, e) \
    ROUTINE(op##_##T##_from_uniform, T, READ_UNIFORM(T, a); READ(T, b), e)
#define FROM_UNIFORM(X) SIGNLESS(X, SUB, a - b) FLOATS(X, DIV, a / b)

FROM_UNIFORM(DEFINE_FROM_UNIFORM)

#define DEFINE_MULTIPLY_ADD(T, n, READ_B, READ_C) \
    ROUTINE(multiply_add_##T##_##n, T, READ(T, a); READ_B(T, b); READ_C(T, c), a * b + c)

FLOATS(DEFINE_MULTIPLY_ADD, 0, READ, READ)
FLOATS(DEFINE_MULTIPLY_ADD, 1, READ_UNIFORM, READ)
FLOATS(DEFINE_MULTIPLY_ADD, 2, READ, READ_UNIFORM)
FLOATS(DEFINE_MULTIPLY_ADD, 3, READ_UNIFORM, READ_UNIFORM)

/* The inverse is rounded up, with one more bit than the dividends have, which makes it exact. */
static void divide_narrow(void *restrict out, const void *lanes, uint64_t divisor, bool remainders,
                          size_t count) {
    int shift = 31 - __builtin_clz((uint32_t)divisor - 1);
    uint32_t inverse = (uint32_t)(((UINT64_C(1) << (32 + shift)) - 1) / divisor + 1);
    lane_U32 *results = out;
    const lane_U32 *a = lanes;
    for (size_t i = 0; i < count; i++)
        results[i] = (uint32_t)((uint64_t)a[i] * inverse >> 32) >> shift;
    for (size_t i = 0; remainders && i < count; i++)
        results[i] = a[i] - results[i] * (uint32_t)divisor;
}

/* The product with the inverse is at most one short of the quotient. */
static void divide_wide(void *restrict out, const void *lanes, uint64_t divisor, bool remainders,
                        size_t count) {
    uint64_t inverse = UINT64_MAX / divisor;
    lane_U64 *results = out;
    const lane_U64 *a = lanes;
    for (size_t i = 0; i < count; i++) {
        uint64_t quotient = (uint64_t)((wide_unsigned)a[i] * inverse >> 64);
        quotient += a[i] - quotient * divisor >= divisor;
        results[i] = remainders ? a[i] - quotient * divisor : quotient;
    }
}

/* ---- Ramps and masks ---- */

static void ramp(lane_U64 *out, uint64_t base, uint64_t slope, size_t count) {
    for (size_t i = 0; i < count; i++, base += slope)
        out[i] = base;
}

static void narrow_ramp(lane_U32 *out, uint32_t base, uint32_t slope, size_t count) {
    for (size_t block = 0; block < count; block += VM_BLOCK, base += VM_BLOCK * slope)
#pragma GCC unroll 8
        for (uint32_t i = 0; i < VM_BLOCK; i++)
            out[block + i] = base + i * slope;
}

static bool is_ramp(const lane_U32 *lanes, uint32_t slope) {
    uint32_t expected = lanes[0], difference = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < VM_BLOCK; i++, expected += slope)
        difference |= lanes[i] ^ expected;
    return !difference;
}

/* A vector of lanes finds its bits in a mask by a vector of these. */
#define FOUR_BITS(n) UINT64_C(1) << (n), UINT64_C(2) << (n), UINT64_C(4) << (n), UINT64_C(8) << (n)
#define SIXTEEN_BITS(n) FOUR_BITS(n), FOUR_BITS((n) + 4), FOUR_BITS((n) + 8), FOUR_BITS((n) + 12)
static const uint16_t bit_of_U16[] = {SIXTEEN_BITS(0)};
static const uint32_t bit_of_U32[] = {SIXTEEN_BITS(0), SIXTEEN_BITS(16)};
static const uint64_t bit_of_U64[] = {SIXTEEN_BITS(0), SIXTEEN_BITS(16), SIXTEEN_BITS(32),
                                      SIXTEEN_BITS(48)};

/* Each piece of the mask is as wide as a lane. */
#define DEFINE_MERGE(T)                                                                 \
    static void merge_##T(void *restrict out, const void *lanes, const uint64_t *words, \
                          size_t count) {                                               \
        lane_##T *to = out;                                                             \
        const lane_##T *from = lanes, *bits = (const lane_##T *)words;                  \
        for (; bits < (const lane_##T *)(words + count); bits++) {                      \
            if (*bits)                                                                  \
                UNROLLED for (size_t i = 0; i < WIDTH(*bits); i++) {                    \
                    lane_##T old = to[i], new = from[i];                                \
                    to[i] = (*bits & bit_of_##T[i]) == 0 ? old : new;                   \
                }                                                                       \
            to += WIDTH(*bits), from += WIDTH(*bits);                                   \
        }                                                                               \
    }

DEFINE_MERGE(U16)
DEFINE_MERGE(U32)
DEFINE_MERGE(U64)

/* Eight lanes at a time, as one number. Adding 0x7f to a byte sets its top bit unless it is 0. */
static void merge_U8(void *restrict out, const void *lanes, const uint64_t *words, size_t count) {
    const uint64_t every_byte = 0x0101010101010101;
    for (size_t i = 0; i < 8 * count; i++) {
        uint64_t one_each = ((const lane_U8 *)words)[i] * every_byte & 0x8040201008040201;
        uint64_t members = ((one_each + 0x7f * every_byte) >> 7 & every_byte) * 0xff, from;
        memcpy(&from, (const char *)lanes + 8 * i, sizeof from);
        ((lane_U64 *)out)[i] ^= (((lane_U64 *)out)[i] ^ from) & members;
    }
}

/* The bounds stand in for lanes that are not members. */
static void measure(int32_t *bounds, const lane_I32 *lanes, const uint64_t *words, size_t count) {
    int32_t low = bounds[0], high = bounds[1], stand_in = low;
    for (size_t half = 0; half < 2 * count; half++, lanes += 32) {
        uint32_t bits = ((const lane_U32 *)words)[half];
#pragma GCC unroll 8
        for (size_t i = 0; i < 32; i++) {
            int32_t value = stand_in ^ ((stand_in ^ lanes[i]) & (bits & bit_of_U32[i] ? -1 : 0));
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
    }
    bounds[0] = low, bounds[1] = high;
}

/* The low bits of 16 bytes. In the products, no two partial ones meet, so none carries. */
static uint64_t pack_sixteen(const lane_BOOL *lanes) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8(_mm_slli_epi16(_mm_loadu_si128((const void *)lanes), 7));
#else
    const uint64_t low_bits = 0x0101010101010101, gatherer = 0x0102040810204080;
    uint64_t halves[2];
    memcpy(halves, lanes, sizeof halves);
    return (halves[0] & low_bits) * gatherer >> 56 | (halves[1] & low_bits) * gatherer >> 56 << 8;
#endif
}

static void pack(uint64_t *words, const lane_BOOL *lanes, size_t count) {
    for (size_t w = 0; w < count; w++, lanes += 64)
        words[w] = pack_sixteen(lanes) | pack_sixteen(lanes + 16) << 16 |
                   pack_sixteen(lanes + 32) << 32 | pack_sixteen(lanes + 48) << 48;
}

#define OPERATION_ENTRY(T, op, ...) [KERNEL_OP_##op][KERNEL_##T] = op##_##T,
#define CONVERSION_ENTRY(T, TO, ...) [KERNEL_##T][KERNEL_##TO] = T##_to_##TO,

#define BY_UNIFORM_ENTRY(T, op, shape, ...) shape##_ENTRY(T, op)
#define BINARY_ENTRY(T, op) [KERNEL_OP_##op][KERNEL_##T] = op##_##T##_by_uniform,
#define COMPARE_ENTRY BINARY_ENTRY
#define FROM_UNIFORM_ENTRY(T, op, e) [KERNEL_OP_##op][KERNEL_##T] = op##_##T##_from_uniform,
#define UNARY_ENTRY(T, op)
#define TERNARY_ENTRY(T, op)
#define CHOICE_ENTRY(T, op)

const vm_exact_routines VM_JOIN(vm_exact_, ISA) = {
    .pure = {OPERATIONS(OPERATION_ENTRY)},
    .convert = {CONVERSIONS(CONVERSION_ENTRY)},
    .by_uniform = {OPERATIONS(BY_UNIFORM_ENTRY)},
    .from_uniform = {FROM_UNIFORM(FROM_UNIFORM_ENTRY)},
    .multiply_add = {{multiply_add_F32_0, multiply_add_F32_1, multiply_add_F32_2,
                      multiply_add_F32_3},
                     {multiply_add_F64_0, multiply_add_F64_1, multiply_add_F64_2,
                      multiply_add_F64_3}},
    .divide = {[4] = divide_narrow, [8] = divide_wide},
    .ramp = ramp,
    .narrow_ramp = narrow_ramp,
    .is_ramp = is_ramp,
    .merge = {[1] = merge_U8, [2] = merge_U16, [4] = merge_U32, [8] = merge_U64},
    .measure = measure,
    .pack = pack,
};
