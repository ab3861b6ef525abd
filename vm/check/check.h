/* The `check` unit: the interpreter on one thread, with a record of who has touched each element.
 *
 * check.c runs the passes. shadow.c finds an element's record, order.c knows what happens before
 * what, and access.c compares the two. barrier.c looks for items that miss a barrier, and report.c
 * puts each fault into words. */
#ifndef VM_CHECK_CHECK_H
#define VM_CHECK_CHECK_H

#include "vm/launch.h"

/* Runs every pass on this thread, unless the launch stops, and counts the items in launch->done.
 * False if it had to assume more order than there was, and so may have missed a race. */
bool check_execute(vm_launch *launch, int64_t passes);

#endif
