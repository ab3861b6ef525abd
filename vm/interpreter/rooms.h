/* The memory of lanes, which outlasts its batch. Were it freed after each slice, malloc would hand
 * it back to the system, and the faults of the next slice would cost far more than its work. */
#ifndef VM_INTERPRETER_ROOMS_H
#define VM_INTERPRETER_ROOMS_H

#include <stddef.h>

/* One batch's. It starts zeroed. */
typedef struct vm_rooms {
    struct vm_room *used, *spare;
} vm_rooms;

/* That many bytes, which start on a cache line and hold anything; or NULL. */
unsigned char *vm_take_room(vm_rooms *rooms, size_t size);

/* Leaves them all for a later batch, on any thread. */
void vm_leave_rooms(vm_rooms *rooms);

#endif
