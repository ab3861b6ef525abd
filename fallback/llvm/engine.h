/* Turns widened IR into machine code. Every call needs the right to compile. */
#ifndef FALLBACK_LLVM_ENGINE_H
#define FALLBACK_LLVM_ENGINE_H

#include "fallback/jit/runtime.h"
#include "fallback/jit/versions.h"

/* Opens LLVM on the first call. Fails, each time, with the reason why it could not. */
kernel_status llvm_open(void);

unsigned llvm_version(void);

/* Sets the code's entries and tracker. */
kernel_status llvm_compile(const jit_versions *versions, jit_code *code);

void llvm_unload(jit_code *code);

#endif
