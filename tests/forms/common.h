/* What the tests of the forms share. */
#ifndef TESTS_FORMS_COMMON_H
#define TESTS_FORMS_COMMON_H

#include "tests/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Text that is named "t.kca". */
kernel_module *parse(const char *text);

/* KERNEL_OK if there is a module, which it frees; or else the status of the last error. */
kernel_status status_of(kernel_module *module);

/* Ends the test, with the last error, unless there is a module. */
kernel_module *required(kernel_module *module);

bool same_binary(const kernel_module *a, const kernel_module *b);

/* Expects that the binary, and the text with lines, both read back as the same module. */
void expect_round_trip(const kernel_module *module);

/* The module's only kernel, set to run on the interpreter. It takes over the module. */
kernel_instance *interpreted(kernel_module *module);

/* `head`, then `item` `count` times with each % as its number, then `tail`; for free(). */
char *repeat(const char *head, const char *item, int count, const char *tail);

/* A seeded generator: the state must not be zero. */
uint64_t random_bits(uint64_t *state);

#endif
