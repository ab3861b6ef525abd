/* Kernels as OpenCL C 1.2. */
#ifndef TRANSLATOR_OPENCL_EMIT_H
#define TRANSLATOR_OPENCL_EMIT_H

#include "vm/module.h"

/* The source that serves any arguments, which the caller passes to free(). NULL, with the error
 * set, if the kernel has no translation. */
char *opencl_source(const vm_function *kernel);

#endif
