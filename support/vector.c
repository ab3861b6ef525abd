/* The slow half of a push. */
#include "support/vector.h"

bool vector_grow(arena *memory, void *at, uint32_t *capacity, size_t size) {
    if (*capacity > UINT32_MAX / 2) {
        memory->failed = true;
        return false;
    }
    uint32_t larger = *capacity ? 2 * *capacity : 8;
    void *old, *moved = arena_array(memory, larger, size);
    if (!moved)
        return false;
    memcpy((void *)&old, at, sizeof old);
    if (*capacity)
        memcpy(moved, old, *capacity * size);
    memcpy(at, (void *)&moved, sizeof moved);
    *capacity = larger;
    return true;
}
