/* Launcher, the base of kernelcast.Kernel. Its `execute` finds a plan that serves the call, and
 * asks the subclass's `_specialise` for a new one if none does. */
#include "native.h"

#include <structmember.h>

enum {
    MOST_ARGUMENTS = 255,
    MOST_PLANS = 64,   /* the one that has gone longest unused makes way */
    MOST_ATTEMPTS = 4, /* another thread may change a global between the compile and the launch */
};

typedef struct launcher {
    PyObject ob_base;
    PyObject *function;
    PyObject *plans;    /* a list, the latest used first, shared with the bound copies */
    PyObject *receiver; /* the first argument of a bound method, or NULL */
} launcher;

typedef struct call_storage {
    PyObject *arguments[MOST_ARGUMENTS], *keywords[MOST_ARGUMENTS];
} call_storage;

/* ---- Reading a call ---- */

static bool read_passes(PyObject *value, launch_call *call) {
    call->passes = PyLong_AsLongLong(value);
    if (call->passes != -1 || !PyErr_Occurred())
        return true;
    return errors_refuse("passes must be an int below 2^63, not %.80R", value);
}

/* Keywords are interned unless they were made at run time. */
static bool is_keyword(PyObject *name, PyObject *interned) {
    return name == interned || PyUnicode_Compare(name, interned) == 0;
}

static bool read_call(const launcher *self, PyObject *const *values, Py_ssize_t positional,
                      PyObject *names, call_storage *storage, launch_call *call) {
    *call = (launch_call){.function = self->function,
                          .arguments = storage->arguments,
                          .keywords = storage->keywords,
                          .passes = 1};
    Py_ssize_t named = names ? PyTuple_Size(names) : 0;
    if (positional < 1)
        return errors_refuse("execute needs a range first, as in execute(len(out), a, out)");
    if (positional + named > MOST_ARGUMENTS)
        return errors_refuse("a launch takes fewer than %d arguments", MOST_ARGUMENTS);
    if (self->receiver)
        storage->arguments[call->count++] = self->receiver;
    for (Py_ssize_t i = 1; i < positional; i++)
        storage->arguments[call->count++] = values[i];
    bool read = range_read(values[0], &call->range);
    for (Py_ssize_t i = 0; read && i < named; i++) {
        PyObject *name = PyTuple_GetItem(names, i), *value = values[positional + i];
        if (is_keyword(name, native.unit)) {
            read = native_to_units(value, (void *)&call->unit);
        } else if (is_keyword(name, native.passes)) {
            read = read_passes(value, call);
        } else {
            storage->keywords[call->keyword_count++] = name;
            storage->arguments[call->count++] = value;
        }
    }
    return read;
}

/* ---- Finding a plan. Any step may run Python code, and so let the list change. ---- */

static bool put_first(PyObject *plans, PyObject *plan) {
    Py_ssize_t count = PyList_Size(plans), at = 0;
    while (at < count && PyList_GetItem(plans, at) != plan)
        at++;
    if (PyList_Insert(plans, 0, plan))
        return false;
    return at < count ? !PyList_SetSlice(plans, at + 1, at + 2, NULL)
                      : !PyList_SetSlice(plans, MOST_PLANS, count + 1, NULL);
}

static PyObject *try_plans(PyObject *plans, const launch_call *call) {
    for (Py_ssize_t i = 0; i < PyList_Size(plans); i++) {
        PyObject *plan = Py_NewRef(PyList_GetItem(plans, i));
        PyObject *report = plan_launch(plan, call);
        if (report && i && !put_first(plans, plan))
            Py_CLEAR(report);
        Py_DECREF(plan);
        if (report || PyErr_Occurred())
            return report;
    }
    return NULL;
}

static PyObject *make_tuple(PyObject *const *items, Py_ssize_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++)
        PyTuple_SetItem(tuple, i, Py_NewRef(items[i]));
    return tuple;
}

static PyObject *try_new_plan(launcher *self, PyObject *range, const launch_call *call) {
    PyObject *plan = PyObject_CallMethod((PyObject *)self, "_specialise", "ONN", range,
                                         make_tuple(call->arguments, call->count),
                                         make_tuple(call->keywords, call->keyword_count));
    if (plan && Py_TYPE(plan) != native.plan_type) {
        PyErr_SetString(PyExc_TypeError, "_specialise must give a Plan");
        Py_CLEAR(plan);
    }
    PyObject *report = plan && put_first(self->plans, plan) ? plan_launch(plan, call) : NULL;
    Py_XDECREF(plan);
    return report;
}

/* `patron` is a stream, a function to poll, or NULL. */
static PyObject *launch(launcher *self, PyObject *patron, PyObject *const *values,
                        Py_ssize_t positional, PyObject *names) {
    call_storage storage;
    launch_call call;
    if (!read_call(self, values, positional, names, &storage, &call))
        return NULL;
    if (patron && Py_TYPE(patron) == native.stream_type)
        call.stream = patron;
    else
        call.poll = patron;
    PyObject *report = try_plans(self->plans, &call);
    for (int attempt = 0; !report && !PyErr_Occurred(); attempt++) {
        if (attempt == MOST_ATTEMPTS)
            return errors_refuse("a value that %R reads is different each time it is read; read it "
                                 "before the launch, and pass it as an argument",
                                 self);
        report = try_new_plan(self, values[0], &call);
    }
    return report;
}

static PyObject *execute(launcher *self, PyObject *const *values, Py_ssize_t positional,
                         PyObject *names) {
    return launch(self, NULL, values, positional, names);
}

static PyObject *execute_for(launcher *self, PyObject *const *values, Py_ssize_t positional,
                             PyObject *names) {
    if (positional < 1)
        return errors_refuse("_execute_for needs a stream or a function first");
    return launch(self, values[0], values + 1, positional - 1, names);
}

/* ---- The type ---- */

/* It steals `plans`, which may be NULL after a failure. */
static PyObject *make(PyTypeObject *type, PyObject *function, PyObject *plans, PyObject *receiver) {
    launcher *self = plans ? (launcher *)PyType_GenericAlloc(type, 0) : NULL;
    if (!self) {
        Py_XDECREF(plans);
        return NULL;
    }
    self->function = Py_NewRef(function);
    self->plans = plans;
    self->receiver = Py_XNewRef(receiver);
    return (PyObject *)self;
}

/* Any further arguments are for the subclass. */
static PyObject *launcher_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *function = PyTuple_GetItem(arguments, 0);
    return function ? make(type, function, PyList_New(0), NULL) : NULL;
}

/* Binds as the function would: to a copy that shares the plans and the attributes. */
static PyObject *launcher_get(launcher *self, PyObject *receiver, PyObject *type) {
    (void)type;
    if (!receiver || receiver == Py_None || self->receiver ||
        !PyType_GetSlot(Py_TYPE(self->function), Py_tp_descr_get))
        return Py_NewRef((PyObject *)self);
    PyObject *attributes = PyObject_GenericGetDict((PyObject *)self, NULL);
    if (!attributes)
        return NULL;
    PyObject *bound =
        make(Py_TYPE((PyObject *)self), self->function, Py_NewRef(self->plans), receiver);
    if (bound && PyObject_GenericSetDict(bound, attributes, NULL))
        Py_CLEAR(bound);
    Py_DECREF(attributes);
    return bound;
}

/* The fields never change, so a cycle through them also holds something that can be cleared. */
static int launcher_traverse(launcher *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    Py_VISIT(self->function);
    Py_VISIT(self->plans);
    Py_VISIT(self->receiver);
    return 0;
}

static void launcher_free(launcher *self) {
    PyObject_GC_UnTrack(self);
    Py_DECREF(self->function);
    Py_DECREF(self->plans);
    Py_XDECREF(self->receiver);
    native_free((PyObject *)self);
}

static PyObject *count_plans(launcher *self, void *unused) {
    (void)unused;
    return PyLong_FromSsize_t(PyList_Size(self->plans));
}

static PyMethodDef methods[] = {
    {"execute", METHOD(execute), METH_FASTCALL | METH_KEYWORDS,
     "execute($self, range, /, *args, unit=None, passes=1, **kwargs)\n--\n\n"
     "Runs the kernel once for each work-item of `range`, and gives a Report.\n\n"
     "`range` is an int, a tuple of up to three, or a Range. The arguments are the kernel's own;\n"
     "arrays are used in place, and are current on return. `unit` says where to run, such as\n"
     "'cpu' or 'opencl,cpu'. `passes` runs the whole range that many times."},
    {"_execute_for", METHOD(execute_for), METH_FASTCALL | METH_KEYWORDS,
     "As `execute`, after a Stream to queue it on, or a function to poll."},
    {0},
};

static PyMemberDef members[] = {
    {"_function", T_OBJECT_EX, offsetof(launcher, function), READONLY, NULL},
    {"__self__", T_OBJECT_EX, offsetof(launcher, receiver), READONLY, "A method's object."},
    {0},
};

static PyGetSetDef properties[] = {
    {.name = "specialisations",
     .get = (getter)count_plans,
     .doc = "How many compiled forms the kernel has now."},
    {0},
};

static PyType_Slot slots[] = {
    SLOT(Py_tp_new, launcher_new),
    SLOT(Py_tp_descr_get, launcher_get),
    SLOT(Py_tp_traverse, launcher_traverse),
    SLOT(Py_tp_dealloc, launcher_free),
    {Py_tp_methods, methods},
    {Py_tp_members, members},
    {Py_tp_getset, properties},
    {0},
};

PyType_Spec launcher_spec = {
    .name = "kernelcast._native.Launcher",
    .basicsize = sizeof(launcher),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .slots = slots,
};
