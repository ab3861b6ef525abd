/* What the fuzz targets share. Each defines libFuzzer's entry, which replay.c can call too. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "kernelcast.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, with the condition and the library's last error, unless the condition holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *condition);

/* Parses a module in either form. If it verifies, it must survive a trip through both forms, and
 * its kernels are launched for a few milliseconds. The same bytes always take the same path. */
void fuzz_module(const uint8_t *data, size_t size);

#endif
