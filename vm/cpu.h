/* This processor: its vector instructions and its floating-point mode. */
#ifndef VM_CPU_H
#define VM_CPU_H

#include "kernelcast.h"

/* VM_AVX2 is x86-64-v3, with FMA, and VM_AVX512 is x86-64-v4. */
typedef enum vm_isa { VM_SSE2, VM_AVX2, VM_AVX512, VM_NEON } vm_isa;

/* The best that the processor has, unless KERNELCAST_ISA names a lesser one. It is fixed for the
 * process, since it also chooses the maths routines that interpreter and JIT share. */
vm_isa vm_cpu_isa(void);
const char *vm_isa_name(vm_isa isa);

/* Whether one instruction permutes, or gathers, that many lanes of that many bytes each. */
bool vm_cpu_permutes(int size, int lanes);

static inline bool vm_cpu_gathers(int size, int lanes) {
    return vm_cpu_isa() == VM_AVX512 && size >= 4 && lanes >= 8;
}

static inline int vm_vector_bytes(vm_isa isa) {
    return isa == VM_AVX512 ? 64 : isa == VM_AVX2 ? 32 : 16;
}

/* Fails if KERNELCAST_ISA is set to anything but such a name. */
kernel_status vm_cpu_check_setting(void);

/* Kernels compute with rounding to nearest, with denormals and with exceptions masked, whatever the
 * host has set. Entering returns the thread's mode, for vm_float_restore. */
typedef uint64_t vm_float_mode;
vm_float_mode vm_float_enter(void);
void vm_float_restore(vm_float_mode mode);

#endif
