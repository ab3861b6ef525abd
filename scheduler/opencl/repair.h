/* Works around faults in NVIDIA's assembler, in the PTX that the driver's compiler gives it;
 * and brings to life what is OPENCL_DORMANT there. */
#ifndef SCHEDULER_OPENCL_REPAIR_H
#define SCHEDULER_OPENCL_REPAIR_H

#include <stdbool.h>

bool repair_is_needed(const char *ptx);

/* PTX with the same meaning, for free(); or NULL if memory runs out. */
char *repair_ptx(const char *ptx);

#endif
