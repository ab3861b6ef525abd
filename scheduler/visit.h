/* A call of kernel_visit, as its two halves share it. */
#ifndef SCHEDULER_VISIT_H
#define SCHEDULER_VISIT_H

#include "kernelcast_array.h"

#include "scheduler/lease.h"

typedef struct visit {
    const kernel_view *views;
    int count;
    kernel_visitor visitor;
    void *user;
    lease lease;      /* of the views that may live on a device */
    kernel_site site; /* of the attempt in progress */
} visit;

/* Calls the visitor at its site. Its failure is KERNEL_ERROR_UNIT, with its words. */
kernel_status visit_call(visit *v);

/* Begins the lease on the device, makes the call, and ends the lease. After KERNEL_ERROR_LOST no
 * unit can take the visit, and after KERNEL_ERROR_UNIT another can. */
kernel_status visit_device(visit *v, device *d);

#endif
