/* The type Report. It is a tuple of its first four fields, and has the rest by name only. */
#include "native.h"

enum { TEXT_COUNT = 3, ITEM_COUNT = 4 };

static PyStructSequence_Field fields[] = {
    {"unit", "What finished the launch: 'vm', 'jit', 'opencl:N' or 'check'."},
    {"reason", "Why there, with the cause for each unit that was passed over."},
    {"schedule", "For 'jit', its shape of batch, as KERNELCAST_SCHEDULE spells it."},
    {"interpreted", "How many work-items the interpreter ran, over all passes."},
    {"bytes_to_device", "The bytes of arrays that were moved to a device."},
    {"bytes_to_host", "The bytes of arrays that were moved from a device."},
    {"compile_time", "The seconds spent waiting for a compiler."},
    {"transfer_time", "The seconds spent moving arrays."},
    {"run_time", "The seconds spent running."},
    {0},
};

enum { FIELD_COUNT = COUNT_OF(fields) - 1 };

/* Steals `value`, which may be NULL after a failure. */
static bool set_field(PyObject *report, int index, PyObject *value) {
    if (!value)
        return false;
    PyObject *old = PyStructSequence_GetItem(report, index);
    PyStructSequence_SetItem(report, index, value);
    Py_XDECREF(old);
    return true;
}

/* Sets those that differ from `old`, or all if that is NULL. */
static bool set_numbers(PyObject *report, const kernel_report *now, const kernel_report *old) {
#define SET(index, field, convert) \
    ((old && old->field == now->field) || set_field(report, index, convert(now->field)))
    return SET(3, interpreted, PyLong_FromLongLong) &&
           SET(4, bytes_to_device, PyLong_FromLongLong) &&
           SET(5, bytes_to_host, PyLong_FromLongLong) && SET(6, compile_time, PyFloat_FromDouble) &&
           SET(7, transfer_time, PyFloat_FromDouble) && SET(8, run_time, PyFloat_FromDouble);
#undef SET
}

PyObject *report_make(const kernel_report *from) {
    const char *texts[TEXT_COUNT] = {from->unit, from->reason, from->schedule};
    PyObject *report = PyStructSequence_New(native.report_type);
    for (int i = 0; report && i < TEXT_COUNT; i++)
        if (!set_field(report, i, native_from_text(texts[i])))
            Py_CLEAR(report);
    if (report && !set_numbers(report, from, NULL))
        Py_CLEAR(report);
    return report;
}

static PyObject *duplicate(PyObject *report) {
    PyObject *copy = PyStructSequence_New(native.report_type);
    for (int i = 0; copy && i < FIELD_COUNT; i++)
        PyStructSequence_SetItem(copy, i, Py_NewRef(PyStructSequence_GetItem(report, i)));
    return copy;
}

static bool has_same_texts(const kernel_report *a, const kernel_report *b) {
    return strcmp(a->unit, b->unit) == 0 && strcmp(a->reason, b->reason) == 0 &&
           strcmp(a->schedule, b->schedule) == 0;
}

PyObject *report_renew(report_cache *cache, const kernel_report *from) {
    PyObject *report;
    if (cache->report && has_same_texts(from, &cache->said)) {
        /* One that nobody else holds can change unseen. */
        report =
            Py_REFCNT(cache->report) == 1 ? Py_NewRef(cache->report) : duplicate(cache->report);
        if (report && !set_numbers(report, from, &cache->said))
            Py_CLEAR(report);
        size_t start = offsetof(kernel_report, interpreted);
        memcpy((char *)&cache->said + start, (const char *)from + start, sizeof *from - start);
    } else {
        report = report_make(from);
        cache->said = *from;
    }
    Py_XDECREF(cache->report);
    cache->report = Py_XNewRef(report);
    return report;
}

/* The type's own repr would leave out the fields that have only names. */
static PyObject *show(PyObject *report, PyObject *unused) {
    (void)unused;
    PyObject *text = PyUnicode_FromString("kernelcast.Report(");
    for (int i = 0; text && i < FIELD_COUNT; i++) {
        PyObject *longer = PyUnicode_FromFormat("%U%s=%R%s", text, fields[i].name,
                                                PyStructSequence_GetItem(report, i),
                                                fields[i + 1].name ? ", " : ")");
        Py_DECREF(text);
        text = longer;
    }
    return text;
}

PyTypeObject *report_make_type(void) {
    static PyStructSequence_Desc description = {
        "kernelcast.Report", "Where a launch ran, why, and at what cost.", fields, ITEM_COUNT};
    static PyMethodDef repr = {"__repr__", show, METH_NOARGS, NULL};
    PyTypeObject *type = PyStructSequence_NewType(&description);
    PyObject *method = type ? PyDescr_NewMethod(type, &repr) : NULL;
    if (!method || PyObject_SetAttrString((PyObject *)type, repr.ml_name, method))
        Py_CLEAR(type);
    Py_XDECREF(method);
    return type;
}
