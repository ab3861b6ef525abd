/* What a library over the runtime, such as cuBLAS, needs of it: device memory, and work in a
 * stream's order. None of these calls sets the runtime's last error. */
#ifndef CUDA_RUNTIME_JOB_H
#define CUDA_RUNTIME_JOB_H

#include "kernelcast.h"

#include "driver_types.h"

/* The memory that work uses; each holds it closer to the host than the one before. A device works
 * on a copy of the host's memory, and writing that back would undo what the host had done since. */
typedef enum cuda_reach {
    CUDA_REACH_DEVICE,
    CUDA_REACH_MANAGED, /* the thread that submits the work may touch it next */
    CUDA_REACH_PINNED,  /* so may any thread, at any time */
    CUDA_REACH_ALL,     /* through pointers that are in memory */
} cuda_reach;

typedef enum cuda_job_kind {
    CUDA_JOB_WORK,     /* is skipped after a fault */
    CUDA_JOB_CHORE,    /* is brief, and runs even then */
    CUDA_JOB_CALLBACK, /* runs even then, but is the program's code, and so is always queued */
} cuda_job_kind;

/* The first member of a struct of `size` bytes, all of which are copied if the job is queued. Jobs
 * run one at a time. If `run` fails, kernel_last_error() becomes the device's fault. */
typedef struct cuda_job {
    kernel_status (*run)(struct cuda_job *job);
    size_t size;
    cuda_job_kind kind;
    cuda_reach reach;
} cuda_job;

/* Runs the job in the stream's order, perhaps before it returns. With `wait` this is a
 * synchronising call, which gives the job's own failure too. */
KERNEL_API cudaError_t cuda_submit(cudaStream_t stream, cuda_job *job, bool wait);

/* The u8 view of the bytes from a pointer to the end of its allocation, for kernel_copy and
 * kernel_visit; and raises `reach` to that memory's. False if the pointer is not in, or just past,
 * memory that a kernel could use. */
KERNEL_API bool cuda_view_from(const void *pointer, kernel_view *view, cuda_reach *reach);

/* The units for work of that reach, as kernel_set_unit takes them. */
KERNEL_API const char *cuda_units(cuda_reach reach);

#endif
