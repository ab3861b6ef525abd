/* What a library over the runtime, such as cuBLAS, needs of it: device memory, and work in a
 * stream's order. None of these calls sets the runtime's last error. */
#ifndef CUDA_RUNTIME_JOB_H
#define CUDA_RUNTIME_JOB_H

#include "kernelcast.h"

#include "driver_types.h"

typedef enum cuda_job_kind {
    CUDA_JOB_SHARED,    /* uses device memory, none of which is freed while it runs */
    CUDA_JOB_EXCLUSIVE, /* the same, while no other job does */
    CUDA_JOB_BRIEF,     /* uses none, and runs even after a fault */
    CUDA_JOB_CALLBACK,  /* the same, but is the program's code, and so is always queued */
} cuda_job_kind;

/* The first member of a struct of `size` bytes, all of which are copied if the job is queued. If
 * `run` fails, kernel_last_error() becomes the device's sticky error. */
typedef struct cuda_job {
    kernel_status (*run)(struct cuda_job *job);
    size_t size;
    cuda_job_kind kind;
} cuda_job;

/* Runs the job in the stream's order, perhaps before it returns; after a fault it is skipped. With
 * `wait` this is a synchronising call, which gives the job's own failure too. */
KERNEL_API cudaError_t cuda_submit(cudaStream_t stream, cuda_job *job, bool wait);

/* The u8 view of the bytes from a pointer to the end of its allocation, for kernel_copy and
 * kernel_visit. False if it is not in, or just past, memory that a kernel could use. */
KERNEL_API bool cuda_view_from(const void *pointer, kernel_view *view);

/* From a job: the units for work on some memory, as kernel_set_unit takes them. `mapped` says that
 * some of it is memory that the host may touch, which cuda_is_mapped tells. */
KERNEL_API const char *cuda_units(bool mapped);
KERNEL_API bool cuda_is_mapped(const void *pointer);

#endif
