/* Holds a stream up until a test lets it go on, so that no test of order depends on timing. */
#ifndef TESTS_LAUNCH_GATE_H
#define TESTS_LAUNCH_GATE_H

#include "tests/launch/fixture.h"

#include "kernelcast_stream.h"

/* Queues a launch that blocks until the gate opens, and returns once it has begun. There is one
 * gate, and the work that it last held must be done. */
void gate_close(kernel_stream *stream);
void gate_open(void);

/* Opens it from another thread, after long enough for a call that fails to wait to show it. */
void gate_open_soon(void);

/* Queues one pass over a range of one axis. The first gives the event, and the second frees it. */
kernel_event *queued(kernel_stream *stream, kernel_instance *kernel, int64_t items);
void queue(kernel_stream *stream, kernel_instance *kernel, int64_t items);

/* A kernel on the interpreter that calls `function` once for each work-item. */
kernel_instance *make_caller(void (*function)(void), kernel_affinity affinity);

#endif
