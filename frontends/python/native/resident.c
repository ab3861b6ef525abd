/* The base of kernelcast.Array: a view of one of the library's arrays, which it keeps alive.
 *
 * Here an element is only a size and a format, and the library's array is plain bytes. The view's
 * pointer is for the library alone, so this type must never have the buffer protocol. */
#include "native.h"

#include <structmember.h>

typedef struct resident {
    PyObject ob_base;
    PyObject *owner; /* the Array that will free `storage`, or NULL if this is the one */
    kernel_array *storage;
    PyObject *element; /* it owns the layout's format */
    array_layout layout;
} resident;

bool resident_lend(PyObject *object, array_loan *loan) {
    if (!PyObject_TypeCheck(object, native.array_type)) {
        PyErr_SetString(PyExc_TypeError, "it is not a kernelcast.Array");
        return false;
    }
    loan->layout = ((resident *)object)->layout;
    loan->keeper = Py_NewRef(object);
    return true;
}

/* ---- Making ---- */

static bool read_element(PyObject *element, array_layout *layout) {
    return PyArg_ParseTuple(element, "sn", &layout->format, &layout->item_size);
}

static resident *make(PyTypeObject *type, PyObject *element, const array_layout *layout) {
    resident *self = (resident *)PyType_GenericAlloc(type, 0);
    if (self) {
        self->element = Py_NewRef(element);
        self->layout = *layout;
    }
    return self;
}

static PyObject *make_view(resident *of, PyObject *element, const array_layout *layout) {
    resident *self = make(Py_TYPE((PyObject *)of), element, layout);
    if (self) {
        self->owner = Py_NewRef(of->owner ? of->owner : (PyObject *)of);
        self->storage = of->storage;
    }
    return (PyObject *)self;
}

static PyObject *resident_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *units;
    PyObject *element;
    native_shape shape;
    array_layout layout = {0};
    int64_t size;
    if (!PyArg_ParseTuple(arguments, "O&O!O&", native_to_units, &units, &PyTuple_Type, &element,
                          native_to_shape, &shape) ||
        !read_element(element, &layout) || !array_measure(&shape, layout.item_size, &size))
        return NULL;
    resident *self = make(type, element, &layout);
    if (!self)
        return NULL;
    gil_leave leave = gil_release(true);
    self->storage = kernel_array_create(units, KERNEL_U8, 1, &size);
    gil_take(leave);
    if (!self->storage) {
        errors_raise_unit();
        Py_DECREF(self);
        return NULL;
    }
    array_lay_out(&self->layout, kernel_array_view(self->storage).data, &shape, NULL);
    return (PyObject *)self;
}

static void resident_free(resident *self) {
    if (self->owner)
        Py_DECREF(self->owner);
    else
        kernel_array_free(self->storage);
    Py_DECREF(self->element);
    native_free((PyObject *)self);
}

/* ---- Views ---- */

static PyObject *select_view(resident *self, PyObject *key) {
    array_layout layout = self->layout;
    if (indexing_apply(key, &layout))
        return make_view(self, self->element, &layout);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *recast(resident *self, PyObject *arguments) {
    PyObject *element;
    Py_ssize_t offset;
    native_shape shape, strides;
    array_layout layout = {0};
    if (!PyArg_ParseTuple(arguments, "O!nO&O&", &PyTuple_Type, &element, &offset, native_to_shape,
                          &shape, native_to_shape, &strides) ||
        !read_element(element, &layout))
        return NULL;
    char *data = self->layout.view.data;
    array_lay_out(&layout, data ? data + offset : NULL, &shape, strides.extent);
    return make_view(self, element, &layout);
}

/* ---- Describing ---- */

/* It may wait for a launch that is moving the array. */
static PyObject *locate(resident *self, PyObject *unused) {
    (void)unused;
    gil_leave leave = gil_release(true);
    kernel_array_info info = kernel_array_describe(self->storage);
    gil_take(leave);
    return Py_BuildValue("ss", info.home, info.place);
}

static PyObject *get_shape(resident *self, void *unused) {
    (void)unused;
    return native_from_integers(self->layout.view.extent, self->layout.rank);
}

static PyObject *get_strides(resident *self, void *unused) {
    (void)unused;
    return native_from_integers(self->layout.view.stride, self->layout.rank);
}

static PyMethodDef methods[] = {
    {"_select", METHOD(select_view), METH_O, "The view for a tuple of basic indices, or None."},
    {"_recast", METHOD(recast), METH_VARARGS, "A view: element, offset, shape and strides."},
    {"_locate", METHOD(locate), METH_NOARGS, "The array's home, and its place now."},
    {0},
};

static PyMemberDef members[] = {
    {"_element", T_OBJECT_EX, offsetof(resident, element), READONLY, NULL},
    {"_address", T_ULONG, offsetof(resident, layout.view.data), READONLY, "To tell views apart."},
    {"base", T_OBJECT, offsetof(resident, owner), READONLY, "The Array that this views, or None."},
    {"ndim", T_INT, offsetof(resident, layout.rank), READONLY, "The number of dimensions."},
    {"itemsize", T_PYSSIZET, offsetof(resident, layout.item_size), READONLY, "An element's bytes."},
    {0},
};

static PyGetSetDef properties[] = {
    {.name = "shape", .get = (getter)get_shape, .doc = "The extent of each dimension."},
    {.name = "strides", .get = (getter)get_strides, .doc = "The bytes in a step along each."},
    {0},
};

static PyType_Slot slots[] = {
    SLOT(Py_tp_new, resident_new), SLOT(Py_tp_dealloc, resident_free), {Py_tp_methods, methods},
    {Py_tp_members, members},      {Py_tp_getset, properties},         {0},
};

PyType_Spec resident_spec = {
    .name = "kernelcast._native.Array",
    .basicsize = sizeof(resident),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = slots,
};
