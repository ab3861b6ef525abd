/* Native code for the pool, vectorised across work-items. */
#ifndef FALLBACK_JIT_H
#define FALLBACK_JIT_H

#include "translator/ir.h"

/* An axis of the range at least this long is worth lanes or copies. */
enum { JIT_LONG_AXIS = 16 };

/* One size for each class of axis that the choice of schedule tells apart. A long axis is at least
 * half of that, or else 256. */
static inline int64_t jit_typical_size(uint64_t size) {
    return size <= 1 ? 1 : size < JIT_LONG_AXIS ? 4 : size < 64 ? 32 : size < 256 ? 128 : 1024;
}

typedef struct jit_request {
    const vm_function *kernel;
    ir_assumptions assumptions;
    int64_t size[KERNEL_MAX_AXES]; /* guides the schedule; the code is right for every range */
} jit_request;

enum { JIT_LONGEST_COMPILE = 3000 /* milliseconds */ };

typedef struct jit_program {
    vm_program program;
    _Atomic(const char *) schedule; /* the one that is in the lead, as a report has it */
} jit_program;

/* These two need the right to compile (fallback/compiler.h), and open LLVM on first need. A failure
 * sets the error to the reason. Nothing can interrupt LLVM, so a kernel is declined if it looks
 * likely to take longer than JIT_LONGEST_COMPILE, and put off, with KERNEL_ERROR_CANCELLED, if
 * longer than `patience`, also in milliseconds. */
jit_program *jit_prepare(const jit_request *request, int64_t patience);
kernel_status jit_describe(char *text, size_t size);

/* Any thread may call this, at any time. NULL is allowed. */
void jit_release(jit_program *program);

#endif
