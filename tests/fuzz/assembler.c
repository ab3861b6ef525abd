/* The fuzz target for the text form. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_module(data, size);
    return 0;
}
