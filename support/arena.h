/* Memory that is freed all at once. A zeroed arena is ready for use. */
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    bool failed; /* stays set once any allocation has failed, so that one late check is enough */
} arena;

/* Zeroed and aligned for any scalar, or NULL. */
void *arena_array(arena *memory, size_t count, size_t size);
#define ARENA_NEW(memory, type, count) ((type *)arena_array(memory, count, sizeof(type)))

/* A copy of `length` bytes with a terminator, or NULL. */
char *arena_string(arena *memory, const char *text, size_t length);

void arena_free(arena *memory);

#endif
