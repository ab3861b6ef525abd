/* The kernels that fill a context's arrays. */
#ifndef SCHEDULER_CONTEXT_KERNELS_H
#define SCHEDULER_CONTEXT_KERNELS_H

#include "kernelcast_context.h"

/* Fills a view that has been checked and is not empty, from number `first` of the stream on. */
kernel_status context_launch(const char *units, kernel_view view, kernel_fill fill, uint64_t seed,
                             uint64_t first);

#endif
