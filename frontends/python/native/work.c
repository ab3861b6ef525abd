/* The type Work: an event, and all that its launch or copy has borrowed.
 *
 * The collector cannot see what it holds, and so cannot clear anything that the work still uses. */
#include "work.h"

work_object *work_new(void) {
    return (work_object *)PyType_GenericAlloc(native.work_type, 0);
}

static bool is_done(const work_object *self) {
    return !self->event || kernel_event_done(self->event, 0);
}

/* Each field is emptied first, since giving things back may run Python code. */
static void give_back(work_object *self) {
    step_result *results = self->results;
    copy_request *copy = self->copy;
    self->results = NULL;
    self->copy = NULL;
    if (results)
        steps_drop(self->plan->steps, self->taken, results);
    if (copy)
        copy_end(copy);
    PyMem_Free(results);
    PyMem_Free(copy);
}

/* A stream holds its work until that is done, unless Python is ending. What the work uses must then
 * stay until the library has stopped it. */
static void work_free(work_object *self) {
    if (is_done(self)) {
        PyObject *exception = PyErr_Occurred() ? errors_take() : NULL;
        give_back(self);
        Py_XDECREF(self->relays);
        Py_XDECREF((PyObject *)self->plan);
        if (exception)
            errors_restore(exception);
    }
    kernel_event_free(self->event);
    native_free((PyObject *)self);
}

/* ---- Waiting ---- */

static PyObject *await(work_object *self, PyObject *limit) {
    double seconds;
    if (!PyArg_Parse(limit, "d", &seconds))
        return NULL;
    bool done = is_done(self);
    if (!done && seconds > 0) {
        gil_leave leave = gil_release(false);
        done = kernel_event_done(self->event, seconds);
        gil_take(leave);
    }
    return output_catch_up() ? PyBool_FromLong(done) : NULL;
}

static PyObject *deliver(work_object *self, PyObject *unused) {
    (void)unused;
    gil_leave leave = gil_release(false);
    kernel_status status = kernel_event_wait(self->event);
    gil_take(leave);
    bool refused = status && !kernel_event_error(self->event, NULL);
    return refused ? errors_raise_last() : Py_NewRef(Py_None);
}

static PyObject *cancel(work_object *self, PyObject *unused) {
    (void)unused;
    self->cancelled = true;
    kernel_event_cancel(self->event);
    return Py_NewRef(Py_None);
}

/* ---- The outcome ---- */

/* Work that fails for one cause on one stream shares one record, whose address tells them apart. */
static PyObject *settle(work_object *self, PyObject *unused) {
    (void)unused;
    if (is_done(self))
        give_back(self);
    bool own;
    const kernel_error *error = kernel_event_error(self->event, &own);
    if (!error)
        return Py_NewRef(Py_None);
    bool wanted = self->cancelled && error->status == KERNEL_ERROR_CANCELLED;
    return Py_BuildValue("NyNN", PyLong_FromVoidPtr((void *)error), error->message,
                         PyBool_FromLong(own), PyBool_FromLong(wanted));
}

static PyObject *make_exception(work_object *self, PyObject *unused) {
    (void)unused;
    bool own;
    const kernel_error *error = kernel_event_error(self->event, &own);
    if (!error)
        return Py_NewRef(Py_None);
    if (!own || !self->plan)
        return errors_make(error, NULL, NULL, NULL);
    PyObject *cause =
        self->relays ? PyObject_GetAttrString(self->relays, "cause") : Py_NewRef(Py_None);
    PyObject *exception =
        cause ? errors_make(error, self->plan->program->program, self->plan->sources, cause) : NULL;
    Py_XDECREF(cause);
    return exception;
}

static PyObject *get_report(work_object *self, PyObject *unused) {
    (void)unused;
    const kernel_report *report = kernel_event_report(self->event);
    return *report->unit ? report_make(report) : Py_NewRef(Py_None);
}

static PyObject *get_progress(work_object *self, PyObject *unused) {
    (void)unused;
    return PyFloat_FromDouble(kernel_event_progress(self->event));
}

static PyObject *get_elapsed(work_object *self, PyObject *arguments) {
    work_object *later;
    if (!PyArg_ParseTuple(arguments, "O!", native.work_type, &later))
        return NULL;
    return PyFloat_FromDouble(kernel_event_elapsed(self->event, later->event));
}

static PyMethodDef methods[] = {
    {"wait", METHOD(await), METH_O, "Whether it is done within so many seconds. Writes output."},
    {"deliver", METHOD(deliver), METH_NOARGS, "Waits, and lets the stream go on after a failure."},
    {"cancel", METHOD(cancel), METH_NOARGS, "Stops it, or keeps it from starting."},
    {"settle", METHOD(settle), METH_NOARGS, "Gives its arrays back, and describes any failure."},
    {"exception", METHOD(make_exception), METH_NOARGS, "A new exception for its failure."},
    {"report", METHOD(get_report), METH_NOARGS, "The Report, if it is a launch that has run."},
    {"progress", METHOD(get_progress), METH_NOARGS, "The fraction that is done."},
    {"elapsed", METHOD(get_elapsed), METH_VARARGS, "The seconds from its end to another's."},
    {0},
};

static PyType_Slot slots[] = {
    SLOT(Py_tp_dealloc, work_free),
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec work_spec = {
    .name = "kernelcast._native.Work",
    .basicsize = sizeof(work_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = slots,
};
