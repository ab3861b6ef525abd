/* Runs a bound kernel without the GIL, and brings back its output, signals and report.
 *
 * Only the launching thread ever takes the GIL. */
#include "plan.h"

#include <unistd.h>

typedef struct run {
    kernel_instance *instance;
    unsigned long caller;
    gil_leave leave;
    PyObject *poll; /* the call's */
    PyObject
        *exception; /* from that, a signal handler or sys.stdout; it has cancelled the launch */
    bool polled;
    output_queue queue;
} run;

/* ---- Output, signals and progress ---- */

/* Python handles signals on its main thread: the process's first, unless Python is embedded. */
static bool may_handle_signals(const run *r) {
    return r->caller == native.importing_thread || gettid() == getpid();
}

static bool tell_progress(const run *r, double done) {
    PyObject *goes_on = PyObject_CallFunction(r->poll, "d", done);
    if (goes_on == Py_False)
        kernel_cancel(r->instance);
    Py_XDECREF(goes_on);
    return goes_on != NULL;
}

/* The launch may be waiting for queued work, whose output comes first. */
static void visit_python(run *r, output lines, const double *done) {
    gil_take(r->leave);
    if (!output_catch_up() || !output_write(lines) || (done && !tell_progress(r, *done))) {
        r->exception = errors_take();
        kernel_cancel(r->instance);
    }
    r->leave = gil_release(r->leave.awaited);
}

/* A Python that is exiting may end a daemon thread that wants the GIL, while the pool still uses
 * the launch on that thread's stack. */
static void stay_for_ever(void *user) {
    kernel_cancel(((run *)user)->instance);
    for (;;)
        pause();
}

/* On the launching thread, without the GIL: takes it if there is anything to do. `done` is the
 * progress to tell, or NULL. */
static void attend(run *r, const double *done) {
    output lines = output_take(&r->queue);
    if (!r->exception && (output_has_any(lines) || done || may_handle_signals(r))) {
        pthread_cleanup_push(stay_for_ever, r);
        visit_python(r, lines, done);
        pthread_cleanup_pop(false);
    }
    free(lines.text);
}

static bool on_poll(void *user, double done) {
    run *r = user;
    r->polled = true;
    attend(r, r->poll ? &done : NULL);
    return !r->exception && !gil_is_gone();
}

static void on_print(void *user, const char *line) {
    run *r = user;
    size_t queued = output_add(&r->queue, line);
    if (PyThread_get_thread_ident() == r->caller)
        attend(r, NULL);
    else
        output_keep_pace(queued);
}

/* ---- Launching ---- */

/* A launch is long if it was polled. */
static bool review_long_launch(PyObject *report) {
    PyObject *module = PyImport_ImportModule("kernelcast._units");
    PyObject *result = module ? PyObject_CallMethod(module, "review", "(O)", report) : NULL;
    Py_XDECREF(module);
    Py_XDECREF(result);
    return result != NULL;
}

/* Leaves a failure in `error`, since Python code may launch again before it is raised. */
static kernel_status execute(run *r, const launch_call *call, bool calls_python,
                             kernel_error *error) {
    kernel_set_poll(r->instance, on_poll, r);
    kernel_set_print(r->instance, on_print, r);
    r->leave = gil_release(!calls_python);
    kernel_status status = kernel_execute_passes(r->instance, call->range, call->passes);
    if (status)
        *error = *kernel_last_error();
    if (output_has_any(r->queue.lines))
        attend(r, NULL);
    gil_take(r->leave);
    return status;
}

/* Gives the exception that a callback raised, or None. */
static PyObject *tell_watcher(const plan_object *plan, const char *event) {
    return plan->watcher == Py_None ? Py_NewRef(Py_None)
                                    : PyObject_CallMethod(plan->watcher, event, NULL);
}

PyObject *launch_run(const plan_object *plan, plan_runner *runner, const launch_call *call) {
    PyObject *begun = tell_watcher(plan, "begin");
    if (!begun)
        return NULL;
    Py_DECREF(begun);
    run r = {.instance = runner->instance,
             .caller = PyThread_get_thread_ident(),
             .poll = call->poll,
             .queue.lock = PTHREAD_MUTEX_INITIALIZER};
    kernel_error error;
    kernel_status status = execute(&r, call, plan->watcher != Py_None, &error);
    PyObject *cause = tell_watcher(plan, "end"), *report = NULL;
    if (r.exception)
        errors_restore(r.exception);
    else if (cause && status)
        errors_raise(&error, plan->program->program, plan->sources, cause);
    else if (cause)
        report = report_renew(&runner->reports, kernel_get_report(runner->instance));
    Py_XDECREF(cause);
    if (report && r.polled && !review_long_launch(report))
        Py_CLEAR(report);
    return report;
}
