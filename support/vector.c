/* The untyped half of vector.h. */
#include "support/vector.h"

#include <string.h>

bool vector_reserve(arena *memory, void *at, uint32_t count, uint32_t *capacity, size_t size) {
    if (count < *capacity)
        return true;
    if (count > UINT32_MAX / 2) {
        memory->failed = true;
        return false;
    }
    uint32_t larger = count ? 2 * count : 8;
    void *old, *moved = arena_array(memory, larger, size);
    if (!moved)
        return false;
    memcpy(&old, at, sizeof old);
    if (count)
        memcpy(moved, old, count * size);
    memcpy(at, &moved, sizeof moved);
    *capacity = larger;
    return true;
}
