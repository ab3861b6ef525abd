/* Work on a stream, which stream.c queues and work.c sees through. */
#ifndef PYTHON_WORK_H
#define PYTHON_WORK_H

#include "plan.h"

typedef struct work_object {
    PyObject ob_base;
    kernel_event *event; /* NULL until it is queued */
    bool cancelled;
    copy_request *copy; /* for a copy, until it is settled */
    /* For a launch: */
    plan_object *plan;
    step_result *results; /* until it is settled */
    int taken;
    PyObject *relays; /* what the kernel calls in place of its callbacks, or NULL */
} work_object;

work_object *work_new(void);

#endif
