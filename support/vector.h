/* Growable arrays in an arena. A zeroed one is empty. Growing moves the elements. */
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include "support/arena.h"

#include <stdint.h>
#include <string.h>

#define VECTOR(type)              \
    struct {                      \
        type *at;                 \
        uint32_t count, capacity; \
    }

/* Appends an element. False, with the vector unchanged, if memory runs out. */
#define VECTOR_PUSH(memory, vector, ...)                                              \
    vector_push(memory, (void *)&(vector)->at, &(vector)->count, &(vector)->capacity, \
                (__typeof__(*(vector)->at)[]){__VA_ARGS__}, sizeof(__typeof__(*(vector)->at)))

#define VECTOR_LAST(vector) ((vector)->at[(vector)->count - 1])

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Doubles the capacity. `at` is the address of the pointer to the elements. */
bool vector_grow(arena *memory, void *at, uint32_t *capacity, size_t size);

static inline bool vector_push(arena *memory, void *at, uint32_t *count, uint32_t *capacity,
                               const void *element, size_t size) {
    if (*count == *capacity && !vector_grow(memory, at, capacity, size))
        return false;
    char *elements;
    memcpy((void *)&elements, at, sizeof elements);
    memcpy(elements + *count * size, element, size);
    ++*count;
    return true;
}

#endif
