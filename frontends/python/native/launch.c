/* Runs a bound kernel without the GIL, and brings back its output, signals and report.
 *
 * Only the launching thread ever takes the GIL. The pool's threads queue what they print, so they
 * need no Python state, and the lines reach the sys.stdout and notebook cell of the caller. */
#include "plan.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_QUEUED = 1 << 20, PAUSE_MICROSECONDS = 1000 };

typedef struct output {
    char *text;
    size_t length, capacity;
    bool incomplete; /* memory ran out */
} output;

typedef struct run {
    kernel_instance *instance;
    unsigned long caller;
    gil_leave leave;
    PyObject *exception; /* from a signal handler or sys.stdout; it has cancelled the launch */
    bool polled;
    pthread_mutex_t lock; /* guards `queue` */
    output queue;
} run;

/* ---- Output and signals ---- */

/* Gives the length of the queue. It needs no GIL. */
static size_t queue_line(run *r, const char *line) {
    size_t length = strlen(line);
    output *queue = &r->queue;
    pthread_mutex_lock(&r->lock);
    size_t needed = queue->length + length + 1;
    char *text = needed <= queue->capacity ? queue->text : realloc(queue->text, 2 * needed);
    if (text) {
        *(char *)mempcpy(text + queue->length, line, length) = '\n';
        queue->capacity = needed <= queue->capacity ? queue->capacity : 2 * needed;
        queue->text = text;
        queue->length = needed;
    }
    queue->incomplete |= !text;
    pthread_mutex_unlock(&r->lock);
    return needed;
}

static output take_queue(run *r) {
    pthread_mutex_lock(&r->lock);
    output taken = r->queue;
    r->queue = (output){0};
    pthread_mutex_unlock(&r->lock);
    return taken;
}

/* As with print, a missing sys.stdout discards the text. */
static void write_output(output lines) {
    PyObject *stream = Py_XNewRef(PySys_GetObject("stdout"));
    if (lines.incomplete) {
        PyErr_NoMemory();
    } else if (stream && stream != Py_None) {
        PyObject *text = PyUnicode_DecodeUTF8(lines.text, (Py_ssize_t)lines.length, "replace");
        if (text)
            PyFile_WriteObject(text, stream, Py_PRINT_RAW);
        Py_XDECREF(text);
    }
    Py_XDECREF(stream);
}

static bool has_output(output lines) {
    return lines.length || lines.incomplete;
}

/* Python handles signals on its main thread: the process's first, unless Python is embedded. */
static bool may_handle_signals(const run *r) {
    return r->caller == native.importing_thread || gettid() == getpid();
}

static void visit_python(run *r, output lines) {
    gil_take(r->leave);
    if (has_output(lines))
        write_output(lines);
    if (PyErr_Occurred() || PyErr_CheckSignals()) {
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

/* On the launching thread, without the GIL: takes it if there is anything to do. */
static void attend(run *r) {
    output lines = take_queue(r);
    if (!r->exception && (has_output(lines) || may_handle_signals(r))) {
        pthread_cleanup_push(stay_for_ever, r);
        visit_python(r, lines);
        pthread_cleanup_pop(false);
    }
    free(lines.text);
}

static bool on_poll(void *user, double done) {
    (void)done;
    run *r = user;
    r->polled = true;
    attend(r);
    return !r->exception && !gil_is_gone();
}

/* A thread that has got far ahead of sys.stdout slows down. It never waits, since a launch that
 * has stopped is polled no more. */
static void on_print(void *user, const char *line) {
    run *r = user;
    size_t queued = queue_line(r, line);
    if (PyThread_get_thread_ident() == r->caller)
        attend(r);
    else if (queued > MOST_QUEUED)
        usleep(PAUSE_MICROSECONDS);
}

/* ---- Reports ---- */

static PyStructSequence_Field report_fields[] = {
    {"unit", "What finished the launch: 'vm', 'jit', 'opencl:N' or 'check'."},
    {"reason", "Why there, with the cause for each unit that was passed over."},
    {"schedule", "For 'jit', its shape of batch, as KERNELCAST_SCHEDULE spells it."},
    {"interpreted", "How many work-items the interpreter ran, over all passes."},
    {0},
};

PyStructSequence_Desc report_description = {"kernelcast.Report", "Where a launch ran, and why.",
                                            report_fields, COUNT_OF(report_fields) - 1};

static bool is_same_report(const kernel_report *a, const kernel_report *b) {
    return a->interpreted == b->interpreted && strcmp(a->unit, b->unit) == 0 &&
           strcmp(a->reason, b->reason) == 0 && strcmp(a->schedule, b->schedule) == 0;
}

static PyObject *get_report(plan_runner *runner) {
    const kernel_report *report = kernel_get_report(runner->instance);
    if (runner->report && is_same_report(report, &runner->said))
        return Py_NewRef(runner->report);
    Py_CLEAR(runner->report);
    runner->said = *report;
    PyObject *reason =
        PyUnicode_DecodeUTF8(report->reason, (Py_ssize_t)strlen(report->reason), "replace");
    runner->report =
        PyObject_CallFunction((PyObject *)native.report_type, "((sNsL))", report->unit, reason,
                              report->schedule, (long long)report->interpreted);
    return Py_XNewRef(runner->report);
}

/* A launch is long if it was polled. */
static bool review_long_launch(PyObject *report) {
    PyObject *module = PyImport_ImportModule("kernelcast._units");
    PyObject *result = module ? PyObject_CallMethod(module, "review", "(O)", report) : NULL;
    Py_XDECREF(module);
    Py_XDECREF(result);
    return result != NULL;
}

/* ---- Launching ---- */

/* The default is looked up each time, so that a change to os.environ applies to warm kernels. */
static bool set_unit(plan_runner *runner, const char *unit) {
    const char *text = unit ? unit : getenv("KERNELCAST_UNIT");
    if (!unit && (!text || !*text))
        text = "auto";
    if (runner->unit && strcmp(runner->unit, text) == 0)
        return true;
    free(runner->unit);
    runner->unit = NULL;
    if (kernel_set_unit(runner->instance, unit))
        return errors_raise_unit();
    runner->unit = strdup(text);
    return runner->unit || PyErr_NoMemory();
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
    if (has_output(r->queue))
        attend(r);
    gil_take(r->leave);
    return status;
}

/* Gives the exception that a callback raised, or None. */
static PyObject *tell_watcher(const plan_object *plan, const char *event) {
    return plan->watcher == Py_None ? Py_NewRef(Py_None)
                                    : PyObject_CallMethod(plan->watcher, event, NULL);
}

PyObject *launch_run(const plan_object *plan, plan_runner *runner, const launch_call *call) {
    PyObject *begun = set_unit(runner, call->unit) ? tell_watcher(plan, "begin") : NULL;
    if (!begun)
        return NULL;
    Py_DECREF(begun);
    run r = {.instance = runner->instance,
             .caller = PyThread_get_thread_ident(),
             .lock = PTHREAD_MUTEX_INITIALIZER};
    kernel_error error;
    kernel_status status = execute(&r, call, plan->watcher != Py_None, &error);
    PyObject *cause = tell_watcher(plan, "end"), *report = NULL;
    if (r.exception)
        errors_restore(r.exception);
    else if (cause && status)
        errors_raise(&error, plan->program->program, plan->sources, cause);
    else if (cause)
        report = get_report(runner);
    Py_XDECREF(cause);
    if (report && r.polled && !review_long_launch(report))
        Py_CLEAR(report);
    return report;
}
