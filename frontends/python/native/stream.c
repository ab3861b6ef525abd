/* The type Stream, which queues launches, copies and marks, and lists each as a Work. */
#include "work.h"

typedef struct stream_object {
    PyObject ob_base;
    kernel_stream *stream;
    PyObject *works; /* a deque, in the stream's order; Python removes those that are done */
} stream_object;

/* Steals the work, and gives it if it is `queued`. If only a part is, that is listed all the same.
 * No Python code runs between queueing and listing, so no other thread can come between. */
static PyObject *list_work(stream_object *self, work_object *work, bool queued) {
    PyObject *listed =
        work->event ? PyObject_CallMethod(self->works, "append", "O", work) : Py_NewRef(Py_None);
    Py_XDECREF(listed);
    if (listed && queued)
        return (PyObject *)work;
    if (listed)
        errors_raise(kernel_last_error(), work->plan ? work->plan->program->program : NULL, NULL,
                     NULL);
    Py_DECREF(work);
    return NULL;
}

/* ---- Launches ---- */

static bool bind_relay(work_object *work, kernel_instance *instance, const binding *b) {
    PyObject *address =
        PyObject_CallMethod(work->relays, "wrap", "(O)", work->results[b->step].object);
    void *function = address ? PyLong_AsVoidPtr(address) : NULL;
    Py_XDECREF(address);
    return function &&
           (!kernel_bind_function(instance, b->name, __extension__(kernel_host_function) function,
                                  KERNEL_ANY_THREAD) ||
            errors_raise_last());
}

static bool bind_relays(work_object *work, kernel_instance *instance) {
    const plan_object *plan = work->plan;
    if (plan->watcher == Py_None)
        return true;
    work->relays = PyObject_CallMethod(plan->watcher, "make_relays", NULL);
    bool bound = work->relays != NULL;
    for (int i = 0; bound && i < plan->binding_count; i++)
        if (plan->bindings[i].kind == BINDING_CALLBACK)
            bound = bind_relay(work, instance, &plan->bindings[i]);
    return bound;
}

static bool prepare_launch(work_object *work, plan_runner *runner, const launch_call *call) {
    const plan_object *plan = work->plan;
    work->results = PyMem_Malloc((size_t)plan->step_count * sizeof *work->results);
    if (!work->results)
        return PyErr_NoMemory();
    work->taken = steps_take(plan->steps, plan->step_count, call, work->results);
    kernel_set_poll(runner->instance, NULL, NULL);
    kernel_set_print(runner->instance, output_print_later, NULL);
    return work->taken == plan->step_count && plan_bind(plan, runner, work->results, call) &&
           bind_relays(work, runner->instance);
}

PyObject *stream_launch(plan_object *plan, plan_runner *runner, const launch_call *call) {
    work_object *work = work_new();
    if (!work)
        return NULL;
    work->plan = (plan_object *)Py_NewRef((PyObject *)plan);
    if (!prepare_launch(work, runner, call)) {
        Py_DECREF(work);
        return NULL;
    }
    stream_object *self = (stream_object *)call->stream;
    work->event = kernel_stream_execute(self->stream, runner->instance, call->range, call->passes);
    return list_work(self, work, work->event != NULL);
}

/* ---- Copies and marks ---- */

/* The last piece's event stands for them all. */
static PyObject *queue_copy(stream_object *self, PyObject *arguments) {
    copy_request *request = PyMem_Malloc(sizeof *request);
    if (!request)
        return PyErr_NoMemory();
    work_object *work = work_new();
    if (!work || !copy_begin(arguments, request)) {
        PyMem_Free(request);
        Py_XDECREF((PyObject *)work);
        return NULL;
    }
    work->copy = request;
    for (int64_t i = 0; i < request->piece_count; i++) {
        kernel_event *event = kernel_stream_copy(self->stream, copy_piece(&request->to, i),
                                                 copy_piece(&request->from, i));
        if (!event)
            return list_work(self, work, false);
        kernel_event_free(work->event);
        work->event = event;
    }
    return list_work(self, work, true);
}

static PyObject *queue_mark(stream_object *self, PyObject *arguments) {
    work_object *after = NULL;
    work_object *work =
        PyArg_ParseTuple(arguments, "|O!", native.work_type, &after) ? work_new() : NULL;
    if (!work)
        return NULL;
    work->event = kernel_stream_mark(self->stream, after ? after->event : NULL);
    return list_work(self, work, work->event != NULL);
}

/* ---- The type ---- */

static PyObject *stream_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *works = PyTuple_GetItem(arguments, 0);
    stream_object *self = works ? (stream_object *)PyType_GenericAlloc(type, 0) : NULL;
    if (!self)
        return NULL;
    self->works = Py_NewRef(works);
    self->stream = kernel_stream_create();
    if (!self->stream) {
        errors_raise_last();
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

/* Work is left only when Python is ending. Freeing would wait for it, and exit() will cancel it. */
static void stream_free(stream_object *self) {
    if (PyObject_Size(self->works) == 0)
        (void)kernel_stream_free(self->stream); /* Python has reported any failure */
    Py_DECREF(self->works);
    native_free((PyObject *)self);
}

static PyMethodDef methods[] = {
    {"copy", METHOD(queue_copy), METH_VARARGS, "Queues a copy."},
    {"mark", METHOD(queue_mark), METH_VARARGS, "Queues a mark, perhaps after another's work."},
    {0},
};

static PyType_Slot slots[] = {
    SLOT(Py_tp_new, stream_new),
    SLOT(Py_tp_dealloc, stream_free),
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec stream_spec = {
    .name = "kernelcast._native.Stream",
    .basicsize = sizeof(stream_object),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
