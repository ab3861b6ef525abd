/* Reads ranges, and is the base of kernelcast.Range. The library judges the sizes at a launch. */
#include "native.h"

typedef struct range_object {
    PyObject ob_base;
    kernel_range range;
} range_object;

static bool read_integer(PyObject *item, PyObject *whole, const char *what, int64_t *value) {
    int overflow;
    *value = PyLong_AsLongLongAndOverflow(item, &overflow);
    if (overflow)
        return errors_refuse("the %s %R is past the limit of 2^62", what, whole);
    if (*value != -1 || !PyErr_Occurred())
        return true;
    if (!PyErr_ExceptionMatches(PyExc_TypeError))
        return false;
    PyErr_Clear();
    return errors_refuse("the %s must be an int or a tuple of ints, such as len(out) or out.shape, "
                         "not %.80R",
                         what, whole);
}

/* Gives the number of axes, or 0 on failure. */
static int read_axes(PyObject *object, const char *what, int64_t *values) {
    if (PyLong_CheckExact(object) || !(PyTuple_Check(object) || PyList_Check(object)))
        return read_integer(object, object, what, values);
    PyObject *items = PySequence_Tuple(object);
    if (!items)
        return 0;
    Py_ssize_t axes = PyTuple_Size(items);
    if (axes < 1 || axes > KERNEL_MAX_AXES) {
        errors_refuse("the %s %.80R has %zd axes; give 1 to %d", what, object, axes,
                      KERNEL_MAX_AXES);
        axes = 0;
    }
    for (int a = 0; a < axes; a++)
        if (!read_integer(PyTuple_GetItem(items, a), object, what, &values[a]))
            axes = 0;
    Py_DECREF(items);
    return (int)axes;
}

bool range_read(PyObject *object, kernel_range *range) {
    if (!PyLong_CheckExact(object) && PyObject_TypeCheck(object, native.range_type)) {
        *range = ((range_object *)object)->range;
        return true;
    }
    *range = (kernel_range){0};
    range->axes = read_axes(object, "range", range->size);
    return range->axes != 0;
}

static bool read_option(PyObject *object, const char *what, int axes, int64_t *values) {
    int count = object == Py_None ? axes : read_axes(object, what, values);
    if (count && count != axes)
        errors_refuse("the range has %d ax%cs, but the %s %R has %d; give one for each", axes,
                      axes == 1 ? 'i' : 'e', what, object, count);
    return count == axes;
}

static PyObject *range_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static const char *const keys[] = {"size", "group", "offset", NULL};
    PyObject *size, *group = Py_None, *offset = Py_None;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|OO:Range", (char **)keys, &size,
                                     &group, &offset))
        return NULL;
    kernel_range range = {0};
    range.axes = read_axes(size, "range", range.size);
    if (!range.axes || !read_option(group, "group", range.axes, range.group) ||
        !read_option(offset, "offset", range.axes, range.offset))
        return NULL;
    for (int a = 0; group != Py_None && a < range.axes; a++)
        if (range.group[a] < 1)
            return errors_refuse("the group %R has a size below 1; None leaves it open", group);
    range_object *self = (range_object *)PyType_GenericAlloc(type, 0);
    if (self)
        self->range = range;
    return (PyObject *)self;
}

static PyObject *get_size(range_object *self, void *unused) {
    (void)unused;
    return native_from_integers(self->range.size, self->range.axes);
}

static PyObject *get_group(range_object *self, void *unused) {
    (void)unused;
    if (!self->range.group[0])
        return Py_NewRef(Py_None);
    return native_from_integers(self->range.group, self->range.axes);
}

static PyObject *get_offset(range_object *self, void *unused) {
    (void)unused;
    return native_from_integers(self->range.offset, self->range.axes);
}

static PyGetSetDef properties[] = {
    {.name = "size", .get = (getter)get_size, .doc = "The number of work-items on each axis."},
    {.name = "group", .get = (getter)get_group, .doc = "The size of a group, or None."},
    {.name = "offset", .get = (getter)get_offset, .doc = "The first id on each axis."},
    {0},
};

static PyType_Slot slots[] = {
    SLOT(Py_tp_new, range_new),
    SLOT(Py_tp_dealloc, native_free),
    {Py_tp_getset, properties},
    {0},
};

PyType_Spec range_spec = {
    .name = "kernelcast._native.Range",
    .basicsize = sizeof(range_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = slots,
};
