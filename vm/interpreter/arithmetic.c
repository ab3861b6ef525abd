/* Finds an opcode's routine for this processor. */
#include "vm/interpreter/routines.h"

#include "vm/cpu.h"
#include "vm/tiles/errands.h"

#include <assert.h>

static const struct {
    const vm_exact_routines *exact;
    const vm_maths_routines *maths;
    const vm_errands *errands;
} by_isa[] = {
#if defined(__x86_64__)
    [VM_SSE2] = {&vm_exact_sse2, &vm_maths_sse2, &vm_errands_sse2},
    [VM_AVX2] = {&vm_exact_avx2, &vm_maths_avx2, &vm_errands_avx2},
    [VM_AVX512] = {&vm_exact_avx2, &vm_maths_avx512f, &vm_errands_avx512f},
#else
    [VM_NEON] = {&vm_exact_advsimd, &vm_maths_advsimd, &vm_errands_advsimd},
#endif
};

const vm_exact_routines *vm_exact(void) {
    return by_isa[vm_cpu_isa()].exact;
}

const vm_errands *vm_find_errands(void) {
    return by_isa[vm_cpu_isa()].errands;
}

vm_routine *vm_find_routine(kernel_op op, kernel_type type, kernel_type to, bool fast) {
    if (vm_opcodes[op].kind == VM_KIND_MATH)
        return by_isa[vm_cpu_isa()].maths->maths[op][type == KERNEL_F64][fast];
    vm_routine *routine = vm_exact_routine(vm_exact(), op, type, to);
    assert(routine);
    return routine;
}

uint64_t vm_compute(kernel_op op, kernel_type type, kernel_type to, bool fast,
                    const uint64_t *operands) {
    /* Both processors are little-endian, so a value's bits begin with its lane. */
    int arity = vm_arity(op);
    uint64_t result = 0;
    vm_find_routine(op, type, to, fast)(&result, operands, operands + (arity > 1),
                                        arity > 2 ? operands + 2 : operands, 1);
    return result;
}
