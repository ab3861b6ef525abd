/* The type Generator, which is the library's context as a source of random numbers. */
#include "native.h"

#include "kernelcast_context.h"

typedef struct generator {
    PyObject ob_base;
    kernel_context *context; /* its type is unused, since a fill takes its view's */
} generator;

static PyObject *generator_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *units;
    unsigned long long seed;
    if (!PyArg_ParseTuple(arguments, "O&K", native_to_units, &units, &seed))
        return NULL;
    generator *self = (generator *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    gil_leave leave = gil_release(true);
    self->context = kernel_context_create(units, KERNEL_F32, seed);
    gil_take(leave);
    if (!self->context) {
        errors_raise_unit();
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void generator_free(generator *self) {
    kernel_context_free(self->context);
    native_free((PyObject *)self);
}

static PyObject *describe(generator *self, PyObject *unused) {
    (void)unused;
    kernel_context_info info = kernel_context_describe(self->context);
    return Py_BuildValue("sKK", info.unit, (unsigned long long)info.seed,
                         (unsigned long long)info.counter);
}

static PyObject *seek(generator *self, PyObject *counter) {
    unsigned long long place;
    if (!PyArg_Parse(counter, "K", &place))
        return NULL;
    kernel_context_seek(self->context, place);
    return Py_NewRef(Py_None);
}

static bool fill_view(generator *self, kernel_view view, kernel_fill distribution) {
    if (!copy_await(view, true))
        return false;
    gil_leave leave = gil_release(true);
    kernel_status status = kernel_context_fill(self->context, view, distribution);
    gil_take(leave);
    return !status || errors_raise_last();
}

static PyObject *fill(generator *self, PyObject *arguments) {
    static const char *const distributions[] = {
        [KERNEL_UNIFORM] = "uniform",
        [KERNEL_NORMAL] = "normal",
        [KERNEL_EXPONENTIAL] = "exponential",
    };
    PyObject *array;
    kernel_type type;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "OO&s", &array, native_to_type, &type, &name))
        return NULL;
    int distribution = native_choose(name, distributions, COUNT_OF(distributions));
    array_loan loan;
    if (distribution < 0 || !array_borrow(array, array_lender_of(array), &loan))
        return NULL;
    loan.layout.view.type = type;
    bool filled = fill_view(self, loan.layout.view, (kernel_fill)distribution);
    array_return(&loan);
    return filled ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef methods[] = {
    {"describe", METHOD(describe), METH_NOARGS, "The unit, the seed and the counter."},
    {"seek", METHOD(seek), METH_O, "Sets the counter."},
    {"fill", METHOD(fill), METH_VARARGS, "Fills an array, given its type and a distribution."},
    {0},
};

static PyType_Slot slots[] = {
    SLOT(Py_tp_new, generator_new),
    SLOT(Py_tp_dealloc, generator_free),
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec generator_spec = {
    .name = "kernelcast._native.Generator",
    .basicsize = sizeof(generator),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
