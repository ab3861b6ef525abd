/* For calls that take a stream and may submit nothing to it. */
#ifndef CUDA_RUNTIME_STREAMS_H
#define CUDA_RUNTIME_STREAMS_H

#include "frontends/cuda/runtime/status.h"

bool cuda_is_stream(cudaStream_t handle);

/* CUDA_CALL, which evaluates `result` only if the handle is a stream's. */
#define CUDA_STREAM_CALL(handle, result) \
    CUDA_CALL(cuda_is_stream(handle) ? (result) : cudaErrorInvalidResourceHandle)

#endif
