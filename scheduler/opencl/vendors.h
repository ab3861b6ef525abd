/* What the OpenCL loader would load, without the tens of milliseconds that loading takes. */
#ifndef SCHEDULER_OPENCL_VENDORS_H
#define SCHEDULER_OPENCL_VENDORS_H

#include <stdbool.h>

/* Whether PoCL is the one driver that is registered. If in doubt, false. */
bool vendors_are_only_pocl(void);

#endif
