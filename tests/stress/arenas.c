/* Lets each request to an arena fail, and not only those that find its block full. The linker sends
 * them here. */
#include "support/arena.h"
#include "tests/stress/hardship.h"

void *real_arena_array(arena *memory, size_t count, size_t size) __asm__("__real_arena_array");
void *scarce_arena_array(arena *memory, size_t count, size_t size) __asm__("__wrap_arena_array");

/* An arena whose owner has given it room for all that it needs cannot fail. */
void *scarce_arena_array(arena *memory, size_t count, size_t size) {
    bool has_room = !memory->blocks && memory->left > count * size;
    return real_arena_array(memory, !has_room && hardship_refuses_memory() ? SIZE_MAX : count,
                            size);
}
