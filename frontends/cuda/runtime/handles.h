/* The streams, events and contexts that exist, so that a stale handle is an error and no crash. */
#ifndef CUDA_RUNTIME_HANDLES_H
#define CUDA_RUNTIME_HANDLES_H

#include <stdbool.h>
#include <stddef.h>

typedef enum cuda_handle_kind {
    CUDA_STREAM,
    CUDA_EVENT,
    CUDA_CONTEXT,
    CUDA_KINDS
} cuda_handle_kind;

/* Zeroed memory, or NULL. */
void *cuda_handle_create(cuda_handle_kind kind, size_t size);

bool cuda_handle_exists(cuda_handle_kind kind, const void *handle);

/* Gives whether it existed. The caller then passes it to free(). */
bool cuda_handle_retire(cuda_handle_kind kind, const void *handle);

#endif
