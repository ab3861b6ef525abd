/* A kernel with its arguments. Binding writes straight into the words of its one launch record, and
 * is refused while that launch runs, so a launch sees its arguments as they were at its start. */
#ifndef SCHEDULER_INSTANCE_H
#define SCHEDULER_INSTANCE_H

#include "scheduler/units.h"
#include "scheduler/variants.h"

struct kernel_instance {
    arena memory;
    kernel_module *module;
    kernel_cache *cache;
    vm_launch launch;
    bool running;
    bool queued;      /* it is a stream's clone, which has waited for earlier work already */
    unit_order order; /* empty until it is set or first needed */

    kernel_view *views;                /* by parameter; zero unless it is a global array */
    bool *bound;                       /* by parameter */
    bool *hosts_needed, *hosts_pinned; /* by function; NULL if the kernel calls no host */
    bool pinned;                       /* whether any needed host function is */
    bool complete;                     /* all is bound, and `pinned` is current */

    bool disjoint;    /* as in ir_assumptions, once `variant` is set */
    variant *variant; /* the latest launch's; NULL after an array is bound */
    kernel_report report;
};

/* A kernel of its own, for kernel_free, with the same bindings and settings. NULL on failure. */
kernel_instance *instance_clone(const kernel_instance *kernel);

/* Fails if `kernel` is NULL or in the middle of a launch. */
kernel_status instance_check_idle(const kernel_instance *kernel);

/* How many of the kernel's parameters, from the first, the host binds. */
uint32_t instance_host_parameters(const kernel_instance *kernel);

/* Binds the arrays that the kernel declares. */
void instance_bind_declared(kernel_instance *kernel);

/* Fails, with the name, if a parameter or host function is unbound, or if the local arrays are too
 * large together. */
kernel_status instance_check_complete(kernel_instance *kernel);

/* Whether no global array that the kernel may write can overlap another, or itself. */
bool instance_is_disjoint(const kernel_instance *kernel);

#endif
