/* The host functions that random kernels call. */
#ifndef TESTS_RANDOM_HOST_H
#define TESTS_RANDOM_HOST_H

#include "kernelcast.h"

typedef struct host_function {
    const char *name;
    kernel_host_function address;
    kernel_type result;         /* or 0 */
    kernel_type parameters[12]; /* up to a 0 */
} host_function;

enum { HOST_FUNCTIONS = 5 };
extern const host_function host_functions[HOST_FUNCTIONS];

/* A digest of every call and its arguments since the last digest, whatever their order. */
uint64_t host_take_digest(void);

#endif
