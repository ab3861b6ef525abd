/* The random streams as docs/random.md defines them, in plain C and long double. */
#ifndef TESTS_CONTEXT_REFERENCE_H
#define TESTS_CONTEXT_REFERENCE_H

#include "kernelcast_context.h"

/* Replaces a counter by its block. */
void reference_philox(uint32_t words[4], uint64_t key);

long double reference_number(kernel_fill fill, kernel_type type, uint64_t seed, uint64_t n);

/* An element of any float type, at any alignment. */
double element_value(kernel_type type, const void *element);

/* Whether the element is that number: exactly if it is a uniform f32 or f64, and otherwise within
 * the documented bound. A mismatch fails the test. */
bool expect_number(const void *element, kernel_fill fill, kernel_type type, uint64_t seed,
                   uint64_t n);

#endif
