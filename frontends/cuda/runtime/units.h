/* The one CUDA device is whatever KERNELCAST_UNIT names when the runtime starts. */
#ifndef CUDA_RUNTIME_UNITS_H
#define CUDA_RUNTIME_UNITS_H

#include "frontends/cuda/runtime/job.h"

/* Is called once, before the rest. It fails if no unit of those named is available. */
kernel_status cuda_choose_units(void);

/* Whether work of that reach may run elsewhere than on the host. */
bool cuda_may_leave_host(cuda_reach reach);

#endif
