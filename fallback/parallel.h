/* Plain loops on the pool, for work that is bound by memory. */
#ifndef FALLBACK_PARALLEL_H
#define FALLBACK_PARALLEL_H

#include <stddef.h>

typedef void parallel_body(void *context, size_t first, size_t end);

/* Covers 0 up to `count` with calls of the body, from several threads if there are many elements
 * of that size. */
void parallel_for(size_t count, size_t element_size, parallel_body *body, void *context);

/* As memcpy. */
void parallel_copy(void *to, const void *from, size_t size);

#endif
