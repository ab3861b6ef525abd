/* The tables behind vm/arithmetic.h. exact.c and maths.c are compiled once for each instruction
 * set, with ISA defined as its name, and arithmetic.c chooses among the results. */
#ifndef VM_INTERPRETER_ROUTINES_H
#define VM_INTERPRETER_ROUTINES_H

#include "vm/arithmetic.h"

/* A lane of each type. The same bytes are read as different types, as `bitcast` demands. */
typedef uint8_t __attribute__((may_alias)) lane_BOOL, lane_U8;
typedef uint16_t __attribute__((may_alias)) lane_U16;
typedef uint32_t __attribute__((may_alias)) lane_U32;
typedef uint64_t __attribute__((may_alias)) lane_U64;
typedef int8_t __attribute__((may_alias)) lane_I8;
typedef int16_t __attribute__((may_alias)) lane_I16;
typedef int32_t __attribute__((may_alias)) lane_I32;
typedef int64_t __attribute__((may_alias)) lane_I64;
typedef float __attribute__((may_alias)) lane_F32;
typedef double __attribute__((may_alias)) lane_F64;

enum {
    VM_SCALAR_LIMIT = KERNEL_F64 + 1,
    VM_BLOCK = 64, /* lanes: a word of a mask, and a turn of an exact routine's loop */
};

/* A missing entry means that the unsigned type of the same size has the same effect on bits. */
typedef struct vm_exact_routines {
    vm_routine *pure[VM_OPCODE_LIMIT][VM_SCALAR_LIMIT];
    vm_routine *convert[VM_SCALAR_LIMIT][VM_SCALAR_LIMIT]; /* from, to */

    /* For the interpreter alone. */
    vm_routine *by_uniform[VM_OPCODE_LIMIT][VM_SCALAR_LIMIT];   /* `b` is one lane, for them all */
    vm_routine *from_uniform[VM_OPCODE_LIMIT][VM_SCALAR_LIMIT]; /* `a` is */
    vm_routine
        *multiply_add[2][4]; /* by whether T is f64, and by a bit each for a uniform b and c */
    /* For i32 and i64, by lane size. No lane that matters is negative, and the divisor is above 1.
     */
    void (*divide[sizeof(uint64_t) + 1])(void *out, const void *lanes, uint64_t divisor,
                                         bool remainders, size_t count);
    void (*ramp)(lane_U64 *out, uint64_t base, uint64_t slope, size_t count);
    void (*narrow_ramp)(lane_U32 *out, uint32_t base, uint32_t slope,
                        size_t count);                      /* whole blocks */
    bool (*is_ramp)(const lane_U32 *lanes, uint32_t slope); /* for a block */

    /* These work on the 64 lanes of each of `count` words of a mask. `merge`, by lane size, copies
     * the members. `measure` widens a pair of bounds to take them in. `pack` makes the words. */
    void (*merge[sizeof(uint64_t) + 1])(void *out, const void *lanes, const uint64_t *words,
                                        size_t count);
    void (*measure)(int32_t *bounds, const lane_I32 *lanes, const uint64_t *words, size_t count);
    void (*pack)(uint64_t *words, const lane_BOOL *lanes, size_t count);
} vm_exact_routines;

typedef struct vm_maths_routines {
    vm_routine *maths[VM_OPCODE_LIMIT][2][2]; /* by whether T is f64, and whether fast */
} vm_maths_routines;

/* AVX-512 has only maths of its own; the interpreter's time goes elsewhere than in wider loops. */
extern const vm_exact_routines vm_exact_sse2, vm_exact_avx2, vm_exact_advsimd;
extern const vm_maths_routines vm_maths_sse2, vm_maths_avx2, vm_maths_avx512f, vm_maths_advsimd;

const vm_exact_routines *vm_exact(void);

/* From a row of a table; NULL if it has none. */
static inline vm_routine *vm_routine_for(vm_routine *const *row, kernel_type type) {
    return row[type] ? row[type] : row[vm_unsigned(type)];
}

/* NULL for a MATH opcode. */
static inline vm_routine *vm_exact_routine(const vm_exact_routines *exact, kernel_op op,
                                           kernel_type type, kernel_type to) {
    if (op == KERNEL_OP_CONVERT)
        return vm_routine_for(exact->convert[type == KERNEL_BOOL ? KERNEL_U8 : type], to);
    return vm_routine_for(exact->pure[op], type);
}

#define VM_PASTE(a, b) a##b
#define VM_JOIN(a, b) VM_PASTE(a, b)

#endif
