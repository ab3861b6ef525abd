/* The PURE opcodes, each as one C expression inside a loop that the compiler vectorises. The file
 * is compiled once for each instruction set. No expression is undefined for any operands. */
#include "vm/interpreter/routines.h"

#include <math.h>

__extension__ typedef __int128 wide_signed;
__extension__ typedef unsigned __int128 wide_unsigned;

#define WIDTH(x) ((unsigned)(8 * sizeof(x)))

/* The libm function for the type of a. */
#define LIBM(name, ...) _Generic(a, float: name##f, double: name)(__VA_ARGS__)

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
    SIGNED(X,   DIV,      BINARY,  b == 0 ? 0 : b == -1 ? -(uint64_t)a : (uint64_t)(a / b)) \
    FLOATS(X,   DIV,      BINARY,  a / b) \
    UNSIGNED(X, REM,      BINARY,  b == 0 ? 0 : a % b) \
    SIGNED(X,   REM,      BINARY,  b == 0 || b == -1 ? 0 : a % b) \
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

/* Every operand is read before the expression, which leaves the loop without branches. */
#define ROUTINE(name, RESULT, reads, expression)                                                  \
    static void name(void *restrict out, const void *all_a, const void *all_b, const void *all_c, \
                     size_t count) {                                                              \
        (void)all_b, (void)all_c;                                                                 \
        for (size_t i = 0; i < count; i++) {                                                      \
            reads;                                                                                \
            ((lane_##RESULT *)out)[i] = (lane_##RESULT)(expression);                              \
        }                                                                                         \
    }

#define READ(T, operand) lane_##T operand = ((const lane_##T *)all_##operand)[i]

#define UNARY(name, T, e) ROUTINE(name, T, READ(T, a), e)
#define BINARY(name, T, e) ROUTINE(name, T, READ(T, a); READ(T, b), e)
#define COMPARE(name, T, e) ROUTINE(name, BOOL, READ(T, a); READ(T, b), e)
#define TERNARY(name, T, e) ROUTINE(name, T, READ(T, a); READ(T, b); READ(T, c), e)
#define CHOICE(name, T, e) ROUTINE(name, T, READ(T, a); READ(T, b); READ(BOOL, c), e)

#define DEFINE_OPERATION(T, op, shape, e) shape(op##_##T, T, e)
#define DEFINE_CONVERSION(T, TO, e) ROUTINE(T##_to_##TO, TO, READ(T, a), e)
#define DEFINE_MERGE(T, e) \
    ROUTINE(merge_##T, T, READ(T, a); READ(BOOL, b); lane_##T old = ((lane_##T *)out)[i], e)

OPERATIONS(DEFINE_OPERATION)
CONVERSIONS(DEFINE_CONVERSION)
UNSIGNED(DEFINE_MERGE, old ^ ((old ^ a) & -(__typeof__(a))b))

static void ramp(lane_U64 *out, uint64_t base, uint64_t slope, size_t count) {
    for (size_t i = 0; i < count; i++, base += slope)
        out[i] = base;
}

#define OPERATION_ENTRY(T, op, ...) [KERNEL_OP_##op][KERNEL_##T] = op##_##T,
#define CONVERSION_ENTRY(T, TO, ...) [KERNEL_##T][KERNEL_##TO] = T##_to_##TO,

const vm_exact_routines VM_JOIN(vm_exact_, ISA) = {
    .pure = {OPERATIONS(OPERATION_ENTRY)},
    .convert = {CONVERSIONS(CONVERSION_ENTRY)},
    .merge = {[1] = merge_U8, [2] = merge_U16, [4] = merge_U32, [8] = merge_U64},
    .ramp = ramp,
};
