/* Copies with any strides, as a kernel. */
#ifndef SCHEDULER_STRIDED_H
#define SCHEDULER_STRIDED_H

#include "scheduler/units.h"

/* The views are alike, not empty, and apart. The pool does it if the unit cannot. */
kernel_status strided_copy(kernel_view to, kernel_view from, unit where);

#endif
