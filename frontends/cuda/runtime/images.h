/* The device code of the program and its libraries. Each source registers its image before main,
 * which costs next to nothing: an image is loaded when it is first used. */
#ifndef CUDA_RUNTIME_IMAGES_H
#define CUDA_RUNTIME_IMAGES_H

#include "frontends/cuda/image.h"
#include "frontends/cuda/runtime/job.h"

/* A kernel of a loaded image. */
typedef struct cuda_function {
    kernel_instance *instance; /* for jobs, which take turns with it */
    const cuda_binding *bindings;
    kernel_parameter *parameters; /* one for each binding */
    const cuda_deposit *deposits;
    uint32_t count, deposit_count;
    char *const *variables; /* the image's: their addresses */
    size_t static_shared;
    _Atomic int most_dynamic_shared;
} cuda_function;

/* Each takes the address by which the host knows it. A variable's view is of u8. */
cudaError_t cuda_find_function(const void *stub, cuda_function **function);
cudaError_t cuda_find_variable(const void *symbol, kernel_view *view);

/* For a job that has released all memory: gives variables their first values again. */
void cuda_reset_images(void);

#endif
