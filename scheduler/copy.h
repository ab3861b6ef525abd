/* What a queued copy shares with kernel_copy. */
#ifndef SCHEDULER_COPY_H
#define SCHEDULER_COPY_H

#include "kernelcast.h"

/* Fails, with KERNEL_ERROR_ARGUMENT, unless the two views can be those of a copy. */
kernel_status copy_check(const kernel_view *to, const kernel_view *from);

#endif
