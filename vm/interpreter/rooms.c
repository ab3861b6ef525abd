/* Each processor has a shelf, with the rooms that its cache has seen last. A batch takes the whole
 * shelf, and puts back a whole one, so no list is ever shared and a fork finds no lock held. */
#include "vm/interpreter/rooms.h"

#include "vm/interpreter/batch.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SHELVES = 64, MOST_SHELVED = 128 /* on each: about 1 MB */ };

typedef struct vm_room {
    struct vm_room *next;
    size_t size;
    unsigned char bytes[];
} vm_room;

static struct {
    alignas(CACHE_LINE) _Atomic(vm_room *) rooms;
} shelves[SHELVES];

/* Acquire and release: a list's links, and the last use of its rooms, come before the next use. */
static vm_room *swap_with_shelf(vm_room *rooms) {
    return atomic_exchange_explicit(&shelves[(unsigned)sched_getcpu() % SHELVES].rooms, rooms,
                                    memory_order_acq_rel);
}

static vm_room *pop(vm_room **list) {
    vm_room *room = *list;
    *list = room->next;
    return room;
}

static void push(vm_room **list, vm_room *room) {
    room->next = *list;
    *list = room;
}

unsigned char *vm_take_room(vm_rooms *rooms, size_t size) {
    if (!rooms->used && !rooms->spare)
        rooms->spare = swap_with_shelf(NULL);
    while (rooms->spare && rooms->spare->size < size)
        free(pop(&rooms->spare));
    vm_room *room = rooms->spare ? pop(&rooms->spare) : NULL;
    if (!room) {
        room = malloc(sizeof *room + CACHE_LINE + size);
        if (!room)
            return NULL;
        room->size = size;
    }
    push(&rooms->used, room);
    return room->bytes + -(uintptr_t)room->bytes % CACHE_LINE;
}

void vm_leave_rooms(vm_rooms *rooms) {
    while (rooms->used)
        push(&rooms->spare, pop(&rooms->used));
    vm_room **end = &rooms->spare;
    for (int count = 0; *end && count < MOST_SHELVED; count++)
        end = &(*end)->next;
    while (*end)
        free(pop(end));
    if (rooms->spare)
        rooms->spare = swap_with_shelf(rooms->spare);
    while (rooms->spare)
        free(pop(&rooms->spare));
}
