/* Writes the stages of the latest compile to the folder that KERNELCAST_DUMP names, if any. */
#ifndef FALLBACK_JIT_DUMP_H
#define FALLBACK_JIT_DUMP_H

#include "translator/ir.h"

void jit_dump_ir(const char *name, const ir_function *f);
void jit_dump_bytes(const char *name, const void *bytes, size_t size);

#endif
