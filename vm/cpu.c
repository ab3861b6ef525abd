/* The only code that differs between x86-64 and AArch64 outside the maths routines and the JIT. */
#include "vm/cpu.h"

#include "support/error.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const char *vm_isa_name(vm_isa isa) {
    static const char *const names[] = {"sse2", "avx2", "avx512", "neon"};
    return names[isa];
}

kernel_status vm_cpu_check_setting(void) {
    const char *wanted = getenv("KERNELCAST_ISA");
    for (vm_isa isa = VM_SSE2; isa <= VM_NEON; isa++)
        if (!wanted || !*wanted || strcmp(wanted, vm_isa_name(isa)) == 0)
            return KERNEL_OK;
    return error_set(KERNEL_ERROR_ARGUMENT, "KERNELCAST_ISA is '%.32s'; use sse2, avx2 or avx512",
                     wanted);
}

#if defined(__x86_64__)
#include <xmmintrin.h>

static vm_isa best_isa(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return VM_SSE2;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return VM_AVX2;
    return VM_AVX512;
}

vm_isa vm_cpu_isa(void) {
    static atomic_int chosen = -1; /* threads that race to choose store the same answer */
    if (chosen < 0) {
        const char *wanted = getenv("KERNELCAST_ISA");
        vm_isa isa = VM_SSE2, best = best_isa();
        while (isa < best && !(wanted && strcmp(wanted, vm_isa_name(isa)) == 0))
            isa++;
        chosen = (int)isa;
    }
    return (vm_isa)chosen;
}

bool vm_cpu_permutes(int size, int lanes) {
    if (vm_cpu_isa() != VM_AVX512)
        return vm_cpu_isa() == VM_AVX2 && size == 4 && lanes == 8;
    return size * lanes >= (size < 4 ? 16 : 32) && size * lanes <= 64 &&
           (size > 1 || __builtin_cpu_supports("avx512vbmi"));
}

vm_float_mode vm_float_enter(void) {
    vm_float_mode mode = _mm_getcsr();
    if ((mode & ~(unsigned)_MM_EXCEPT_MASK) != _MM_MASK_MASK)
        _mm_setcsr(_MM_MASK_MASK);
    return mode;
}

void vm_float_restore(vm_float_mode mode) {
    if (_mm_getcsr() != mode)
        _mm_setcsr((unsigned)mode);
}

#elif defined(__aarch64__)

vm_isa vm_cpu_isa(void) {
    return VM_NEON;
}

bool vm_cpu_permutes(int size, int lanes) {
    (void)size, (void)lanes;
    return false;
}

vm_float_mode vm_float_enter(void) {
    vm_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    if (mode)
        vm_float_restore(0);
    return mode;
}

void vm_float_restore(vm_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else
#error "Kernelcast runs on x86-64 and AArch64"
#endif
