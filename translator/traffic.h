/* How much global memory moves when neighbours run together. It only guides choices. */
#ifndef TRANSLATOR_TRAFFIC_H
#define TRANSLATOR_TRAFFIC_H

#include "translator/sample.h"

/* For scalar code, and any axis up to IR_LOOP_AXIS. It grows with the bytes between the accesses of
 * neighbours along that axis. */
double ir_traffic_along(const ir_function *f, int axis);

/* The sum of those distances in the sample launch, however long; what is not known counts as 0. */
double ir_reach_along(const ir_function *f, int axis);

#endif
