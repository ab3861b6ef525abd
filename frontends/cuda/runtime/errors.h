/* Words for errors. The runtime and the driver give one error the same number. */
#ifndef CUDA_RUNTIME_ERRORS_H
#define CUDA_RUNTIME_ERRORS_H

#include "driver_types.h"

typedef struct cuda_description {
    cudaError_t error;
    const char *name;
    const char *driver_name; /* NULL if the driver API has no such error */
    const char *text;
} cuda_description;

/* An error that nothing here gives is "unrecognized". */
const cuda_description *cuda_describe(cudaError_t error);

#endif
