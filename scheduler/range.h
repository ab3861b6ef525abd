/* Checks a range and writes it into a launch. */
#ifndef SCHEDULER_RANGE_H
#define SCHEDULER_RANGE_H

#include "vm/launch.h"

/* Sets the range's words and launch->items. */
kernel_status range_apply(const kernel_range *range, int64_t passes, vm_launch *launch);

#endif
