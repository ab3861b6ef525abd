/* Growable arrays in an arena. A zeroed one is empty. Growing moves the elements. */
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include "support/arena.h"

#include <stdint.h>

#define VECTOR(type)              \
    struct {                      \
        type *at;                 \
        uint32_t count, capacity; \
    }

/* Appends an element. False, with the vector unchanged, if memory runs out. The element must not
 * be an expression that touches the vector. */
#define VECTOR_PUSH(memory, vector, ...)                                         \
    (vector_reserve(memory, &(vector)->at, (vector)->count, &(vector)->capacity, \
                    sizeof *(vector)->at) &&                                     \
     ((vector)->at[(vector)->count++] = (__VA_ARGS__), true))

#define VECTOR_LAST(vector) ((vector)->at[(vector)->count - 1])

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Makes room for one more element. `at` is the address of the pointer to the elements. */
bool vector_reserve(arena *memory, void *at, uint32_t count, uint32_t *capacity, size_t size);

#endif
