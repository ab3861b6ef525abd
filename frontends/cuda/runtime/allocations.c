/* The tree of allocations, and its flat form for kernels. */
#include "frontends/cuda/runtime/allocations.h"

#include "frontends/cuda/image.h"
#include "frontends/cuda/runtime/status.h"
#include "frontends/cuda/runtime/units.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static struct {
    pthread_mutex_t lock;
    void *tree;
    size_t count;
    bool has_changed; /* since the table was made */
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Allocations that overlap are equal. */
static int compare(const void *first, const void *second) {
    const cuda_allocation *a = first, *b = second;
    uintptr_t one = (uintptr_t)a->base, other = (uintptr_t)b->base;
    return one < other ? -(other - one >= a->size) : one - other >= b->size;
}

/* Under the lock. */
static cuda_allocation *overlapping(const void *base, size_t size) {
    cuda_allocation key = {.base = (char *)base, .size = size};
    cuda_allocation *const *node = (cuda_allocation *const *)tfind(&key, &all.tree, compare);
    return node ? *node : NULL;
}

static void destroy(void *allocation) {
    kernel_array_free(((cuda_allocation *)allocation)->array);
    free(allocation);
}

/* ---- Making and freeing ---- */

/* The slack leaves a gap after it too, so a pointer just past it is in no other. */
static bool make_memory(cuda_allocation *a) {
    if (a->size > INT64_MAX - CUDA_ALIGNMENT)
        return false;
    int64_t extent = (int64_t)a->size + CUDA_ALIGNMENT;
    const char *home = a->reach == CUDA_REACH_DEVICE ? cuda_units(a->reach) : "cpu";
    a->array = kernel_array_create(home, KERNEL_U8, 1, &extent);
    if (!a->array)
        return false;
    char *start = kernel_array_view(a->array).data;
    a->base = start + -(uintptr_t)start % CUDA_ALIGNMENT;
    return true;
}

static cudaError_t list(cuda_allocation *a) {
    pthread_mutex_lock(&all.lock);
    cuda_allocation *const *node = (cuda_allocation *const *)tsearch(a, &all.tree, compare);
    cudaError_t error = !node        ? cudaErrorMemoryAllocation
                        : *node != a ? cudaErrorHostMemoryAlreadyRegistered
                                     : cudaSuccess;
    all.count += !error;
    all.has_changed = true;
    pthread_mutex_unlock(&all.lock);
    return error;
}

cudaError_t cuda_allocate(cuda_allocation *wanted) {
    cuda_allocation *a = malloc(sizeof *a);
    if (!a)
        return cudaErrorMemoryAllocation;
    *a = *wanted;
    cudaError_t error = a->base || make_memory(a) ? list(a) : cudaErrorMemoryAllocation;
    if (error)
        destroy(a);
    else
        wanted->base = a->base;
    return error;
}

bool cuda_disown(const void *base, cuda_owner owner) {
    pthread_mutex_lock(&all.lock);
    cuda_allocation *a = overlapping(base, 1);
    bool is_owned = a && a->base == base && a->owner == owner;
    if (is_owned)
        a->owner = CUDA_OWNER_QUEUE;
    pthread_mutex_unlock(&all.lock);
    return is_owned;
}

void cuda_release(const void *base) {
    pthread_mutex_lock(&all.lock);
    cuda_allocation *a = overlapping(base, 1);
    if (a) {
        tdelete(a, &all.tree, compare);
        all.count--;
        all.has_changed = true;
    }
    pthread_mutex_unlock(&all.lock);
    if (a)
        destroy(a);
}

void cuda_release_all(void) {
    pthread_mutex_lock(&all.lock);
    tdestroy(all.tree, destroy);
    all.tree = NULL;
    all.count = 0;
    all.has_changed = true;
    pthread_mutex_unlock(&all.lock);
}

/* ---- Finding ---- */

/* Memory whose freeing is queued is already gone for all work that is submitted later. */
static bool find(const void *base, size_t size, cuda_allocation *found) {
    pthread_mutex_lock(&all.lock);
    const cuda_allocation *a = overlapping(base, size);
    bool exists = a && a->owner != CUDA_OWNER_QUEUE;
    if (exists)
        *found = *a;
    pthread_mutex_unlock(&all.lock);
    return exists;
}

bool cuda_find_allocation(const void *pointer, cuda_allocation *found) {
    return pointer && (find(pointer, 1, found) || find((const char *)pointer - 1, 1, found));
}

bool cuda_find_allocation_ahead(const void *pointer, cuda_allocation *found) {
    return find(pointer, CUDA_ALIGNMENT, found);
}

bool cuda_view_from(const void *pointer, kernel_view *view, cuda_reach *reach) {
    cuda_allocation a;
    if (!cuda_find_allocation(pointer, &a))
        return false;
    *view = kernel_view_1d(KERNEL_U8, (void *)pointer, a.base + a.size - (const char *)pointer);
    *reach = a.reach > *reach ? a.reach : *reach;
    return true;
}

/* ---- The table ---- */

typedef struct bounds {
    char *first, *end;
} bounds;

/* Only jobs touch it. */
static struct {
    bounds *at;
    size_t count;
} table;

static void add_bounds(const void *node, VISIT visit, int depth) {
    (void)depth;
    const cuda_allocation *a = *(cuda_allocation *const *)node;
    if (visit == postorder || visit == leaf)
        table.at[table.count++] = (bounds){a->base, a->base + a->size};
}

/* Without memory there is no table. */
static void refresh_table(void) {
    static const union {
        uintptr_t address;
        char *pointer;
    } start = {CUDA_HEAP_START};
    pthread_mutex_lock(&all.lock);
    if (all.has_changed || !table.at) {
        size_t pairs = 1;
        while (pairs <= all.count)
            pairs *= 2;
        free(table.at);
        table.at = calloc(pairs, sizeof *table.at);
        for (table.count = 0; table.at && table.count < pairs - all.count;)
            table.at[table.count++] = (bounds){start.pointer, start.pointer};
        if (table.at)
            twalk(all.tree, add_bounds);
        all.has_changed = false;
    }
    pthread_mutex_unlock(&all.lock);
}

/* The host then has the only current copy, since the visitor might have written it. */
static const char *stay(void *user, kernel_site *site) {
    (void)user, (void)site;
    return NULL;
}

kernel_status cuda_gather(kernel_view *view) {
    refresh_table();
    if (!table.at)
        return cuda_raise_lack_of_memory();
    *view = kernel_view_1d(KERNEL_I64, table.at, 2 * (int64_t)table.count);
    kernel_status status = KERNEL_OK;
    for (size_t i = 0; cuda_may_leave_host(CUDA_REACH_DEVICE) && !status && i < table.count; i++) {
        bounds b = table.at[i];
        kernel_view whole = kernel_view_1d(KERNEL_U8, b.first, b.end - b.first);
        if (b.end > b.first)
            status = kernel_visit("cpu", &whole, 1, stay, NULL);
    }
    return status;
}
