/* The memory that kernels may use, found by address. Device memory is a Kernelcast array, whose
 * addresses are the pointers that the program sees; the rest is the host's own.
 *
 * An allocation is freed only by a job, so no job that was submitted before can lose it. */
#ifndef CUDA_RUNTIME_ALLOCATIONS_H
#define CUDA_RUNTIME_ALLOCATIONS_H

#include "frontends/cuda/runtime/job.h"
#include "kernelcast_array.h"

enum { CUDA_ALIGNMENT = 256 };

/* Who may free it. */
typedef enum cuda_owner {
    CUDA_OWNER_PROGRAM,   /* cudaFree, or cudaFreeHost if it is pinned */
    CUDA_OWNER_REGISTRAR, /* cudaHostUnregister */
    CUDA_OWNER_IMAGE,     /* it is a variable */
    CUDA_OWNER_QUEUE,     /* a job is about to */
} cuda_owner;

typedef struct cuda_allocation {
    char *base;
    size_t size; /* not 0 */
    cuda_reach reach;
    cuda_owner owner;
    unsigned flags;      /* of pinned memory */
    kernel_array *array; /* NULL if the memory is borrowed */
} cuda_allocation;

/* Lists an allocation. If its base is NULL, this makes the memory, of zeros, and sets that. */
cudaError_t cuda_allocate(cuda_allocation *wanted);

/* The allocation that a pointer is in or, failing that, just past. */
bool cuda_find_allocation(const void *pointer, cuda_allocation *found);

/* An allocation that starts less than CUDA_ALIGNMENT after the pointer, as for an array that counts
 * from 1. That is never so for the base of one that has been freed. */
bool cuda_find_allocation_ahead(const void *pointer, cuda_allocation *found);

/* Passes the allocation that starts there to the queue, if it is that owner's. */
bool cuda_disown(const void *base, cuda_owner owner);

/* ---- For jobs ---- */

void cuda_release(const void *base);
void cuda_release_all(void);

/* Brings all memory to the host, and gives the table of CUDA_BIND_TABLE. That lasts until the next
 * call. */
kernel_status cuda_gather(kernel_view *view);

#endif
