/* The gate is a host function that polls a flag. */
#include "tests/launch/gate.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_bool is_open, is_reached;

kernel_event *queued(kernel_stream *stream, kernel_instance *kernel, int64_t items) {
    kernel_event *event = kernel_stream_execute(stream, kernel, kernel_range_1d(items), 1);
    REQUIRE(event != NULL);
    return event;
}

void queue(kernel_stream *stream, kernel_instance *kernel, int64_t items) {
    kernel_event_free(queued(stream, kernel, items));
}

kernel_instance *make_caller(void (*function)(void), kernel_affinity affinity) {
    kernel_instance *kernel = make_kernel("host f()\nkernel caller()\n  call f\nend\n", "vm");
    REQUIRE(kernel_bind_function(kernel, "f", function, affinity) == KERNEL_OK);
    return kernel;
}

static void hold(void) {
    for (is_reached = true; !is_open;)
        sleep_microseconds(200);
}

void gate_close(kernel_stream *stream) {
    is_open = is_reached = false;
    kernel_instance *kernel = make_caller(hold, KERNEL_ANY_THREAD);
    queue(stream, kernel, 1);
    kernel_free(kernel);
    while (!is_reached)
        sleep_microseconds(100);
}

void gate_open(void) {
    is_open = true;
}

static void *open_after_a_while(void *unused) {
    sleep_microseconds(20000);
    gate_open();
    return unused;
}

void gate_open_soon(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, open_after_a_while, NULL) == 0);
    pthread_detach(thread);
}
