/* A chain of blocks that double in size, so that small arenas are cheap and large ones are few. */
#include "support/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20 };

struct arena_block {
    struct arena_block *previous;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static bool add_block(arena *memory, size_t needed) {
    size_t size = memory->blocks ? 2 * memory->blocks->size : FIRST_BLOCK;
    size = size > LARGEST_BLOCK ? LARGEST_BLOCK : size;
    size = size < needed ? needed : size;
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return false;
    block->previous = memory->blocks;
    block->size = size;
    memory->blocks = block;
    memory->next = block->bytes;
    memory->left = size;
    return true;
}

void *arena_array(arena *memory, size_t count, size_t size) {
    size_t bytes;
    bool too_large = __builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4;
    size_t padded = (bytes + alignof(max_align_t)) & ~(alignof(max_align_t) - 1);
    if (too_large || (padded > memory->left && !add_block(memory, padded))) {
        memory->failed = true;
        return NULL;
    }
    void *result = memory->next;
    memory->next += padded;
    memory->left -= padded;
    return memset(result, 0, bytes);
}

char *arena_string(arena *memory, const char *text, size_t length) {
    char *copy = arena_array(memory, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(arena *memory) {
    while (memory->blocks) {
        struct arena_block *previous = memory->blocks->previous;
        free(memory->blocks);
        memory->blocks = previous;
    }
    *memory = (arena){0};
}
