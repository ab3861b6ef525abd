/* A tree of addresses for each kind of handle. */
#include "frontends/cuda/runtime/handles.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *trees[CUDA_KINDS];

static int compare(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *cuda_handle_create(cuda_handle_kind kind, size_t size) {
    void *handle = calloc(1, size);
    pthread_mutex_lock(&lock);
    bool is_listed = handle && tsearch(handle, &trees[kind], compare);
    pthread_mutex_unlock(&lock);
    if (is_listed)
        return handle;
    free(handle);
    return NULL;
}

bool cuda_handle_exists(cuda_handle_kind kind, const void *handle) {
    pthread_mutex_lock(&lock);
    bool exists = tfind(handle, &trees[kind], compare);
    pthread_mutex_unlock(&lock);
    return exists;
}

bool cuda_handle_retire(cuda_handle_kind kind, const void *handle) {
    pthread_mutex_lock(&lock);
    bool existed = tdelete(handle, &trees[kind], compare);
    pthread_mutex_unlock(&lock);
    return existed;
}
