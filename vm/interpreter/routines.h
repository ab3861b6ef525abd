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

enum { VM_SCALAR_LIMIT = KERNEL_F64 + 1 };

/* A missing entry means that the unsigned type of the same size has the same effect on bits. */
typedef struct vm_exact_routines {
    vm_routine *pure[VM_OPCODE_LIMIT][VM_SCALAR_LIMIT];
    vm_routine *convert[VM_SCALAR_LIMIT][VM_SCALAR_LIMIT]; /* from, to */

    /* For the interpreter alone. */
    vm_routine *merge[sizeof(uint64_t) + 1]; /* by lane size: out[i] = a[i] where the bool b[i] */
    void (*ramp)(lane_U64 *out, uint64_t base, uint64_t slope, size_t count);
} vm_exact_routines;

typedef struct vm_maths_routines {
    vm_routine *maths[VM_OPCODE_LIMIT][2][2]; /* by whether T is f64, and whether fast */
} vm_maths_routines;

/* AVX-512 has only maths of its own; the interpreter's time goes elsewhere than in wider loops. */
extern const vm_exact_routines vm_exact_sse2, vm_exact_avx2, vm_exact_advsimd;
extern const vm_maths_routines vm_maths_sse2, vm_maths_avx2, vm_maths_avx512f, vm_maths_advsimd;

const vm_exact_routines *vm_exact(void);

#define VM_PASTE(a, b) a##b
#define VM_JOIN(a, b) VM_PASTE(a, b)

#endif
