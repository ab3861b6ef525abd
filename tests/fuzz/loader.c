/* The fuzz target for the binary form. */
#include "tests/fuzz/fuzz.h"
#include "vm/forms/binary.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

static void put_word(uint8_t *at, uint32_t word) {
    word = htole32(word);
    memcpy(at, &word, sizeof word);
}

/* No mutation would get past the size and the checksum, so they are put right first. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < FORMS_HEADER_BYTES) {
        fuzz_module(data, size);
        return 0;
    }
    uint8_t *mended = malloc(size);
    REQUIRE(mended);
    memcpy(mended, data, size);
    put_word(mended + FORMS_SIZE_AT, (uint32_t)size);
    put_word(mended + FORMS_CHECKSUM_AT, forms_checksum(mended, size));
    fuzz_module(mended, size);
    free(mended);
    return 0;
}
