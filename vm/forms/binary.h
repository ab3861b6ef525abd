/* The fixed parts of the binary form, which docs/binary-format.md describes. */
#ifndef VM_FORMS_BINARY_H
#define VM_FORMS_BINARY_H

#include <stddef.h>
#include <stdint.h>

#define FORMS_MAGIC "\x89KCB\r\n\x1a\n"

/* The header is the same in every version, so that any release can tell a later file from a damaged
 * one. After the magic come three little-endian words; the checksum covers all that follows it. */
enum {
    FORMS_MAGIC_BYTES = 8,
    FORMS_SIZE_AT = 8,
    FORMS_CHECKSUM_AT = 12,
    FORMS_VERSION_AT = 16,
    FORMS_HEADER_BYTES = 20,
};

enum { FORMS_VERSION = 1 };

/* What may follow the last function, each with a string or a number. */
enum { FORMS_OTHER_SOURCE = 1, FORMS_ORIGIN = 2 };

/* A function's flags. */
enum { FORMS_FAST_MATH = 1 };

/* Added to the space of an array that a kernel declares, whose extents and elements then follow. */
enum { FORMS_DECLARED = 0x80 };

/* Stands for the rank of a tile, whose shape then follows. */
enum { FORMS_TILE = 0x80 };

/* The CRC-32 of a whole file's bytes from FORMS_VERSION_AT on. */
static inline uint32_t forms_checksum(const uint8_t *file, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = FORMS_VERSION_AT; i < size; i++) {
        crc ^= file[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

#endif
