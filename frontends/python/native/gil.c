/* Lets go of the GIL for a call into the library, and waits for such calls when Python exits.
 *
 * Python abandons its daemon threads. One that was still inside an OpenCL driver when exit() ran
 * the driver's destructors would crash the process. */
#include "native.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* An item on a device, or a C function, may never end. */
enum { MOST_WAIT_MILLISECONDS = 5000 };

static atomic_int awaited_calls;
static atomic_bool exited;

gil_leave gil_release(bool awaited) {
    awaited_calls += awaited;
    return (gil_leave){PyEval_SaveThread(), awaited};
}

void gil_take(gil_leave leave) {
    awaited_calls -= leave.awaited;
    PyEval_RestoreThread(leave.thread);
}

bool gil_is_gone(void) {
    return exited;
}

static void await_calls(void) {
    exited = true;
    for (int waited = 0; awaited_calls > 0 && waited < MOST_WAIT_MILLISECONDS; waited++)
        usleep(1000);
}

static void forget_other_threads(void) {
    awaited_calls = 0;
}

bool gil_watch_for_exit(void) {
    exited = false;               /* a host may start Python again */
    (void)Py_AtExit(await_calls); /* if its table is full, the exit merely does not wait */
    return !pthread_atfork(NULL, NULL, forget_other_threads) || PyErr_NoMemory();
}
