/* The module kernelcast._native, and the conversions that its files share. */
#include "native.h"

struct native_state native;

void native_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    (__extension__(freefunc) PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

bool native_read(PyObject *record, const char *format, const char *const *keys, ...) {
    PyObject *nothing = PyTuple_New(0);
    va_list targets;
    va_start(targets, keys);
    bool read =
        nothing && PyArg_VaParseTupleAndKeywords(nothing, record, format, (char **)keys, targets);
    va_end(targets);
    Py_XDECREF(nothing);
    return read;
}

int native_choose(const char *name, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return i;
    PyErr_Format(PyExc_ValueError, "unknown name '%s'", name);
    return -1;
}

int native_to_type(PyObject *name, void *type) {
    kernel_type *result = type;
    *result = 0;
    if (name == Py_None)
        return true;
    for (*result = KERNEL_BOOL; kernel_type_name(*result); ++*result)
        if (PyUnicode_Check(name) &&
            PyUnicode_CompareWithASCIIString(name, kernel_type_name(*result)) == 0)
            return true;
    PyErr_Format(PyExc_ValueError, "unknown type %R", name);
    return false;
}

int native_to_units(PyObject *names, void *text) {
    const char **result = (const char **)text;
    Py_ssize_t length;
    *result = PyUnicode_Check(names) ? PyUnicode_AsUTF8AndSize(names, &length) : NULL;
    if (names == Py_None || (*result && strlen(*result) == (size_t)length))
        return true;
    errors_refuse("the unit must be a name such as 'cpu' or 'opencl', not %.80R", names);
    return false;
}

int native_to_shape(PyObject *tuple, void *shape) {
    native_shape *result = shape;
    Py_ssize_t rank = PyTuple_Size(tuple);
    if (rank > KERNEL_MAX_RANK)
        errors_refuse("the shape %R has more than %d dimensions", tuple, KERNEL_MAX_RANK);
    for (int d = 0; d < rank && !PyErr_Occurred(); d++)
        result->extent[d] = PyLong_AsLongLong(PyTuple_GetItem(tuple, d));
    result->rank = (int)rank;
    return !PyErr_Occurred();
}

PyObject *native_from_integers(const int64_t *values, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = PyLong_FromLongLong(values[i]);
        if (!item || PyTuple_SetItem(tuple, i, item))
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *native_from_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *get_builtin(PyObject *module, PyObject *index) {
    (void)module;
    int number;
    return PyArg_Parse(index, "i", &number) ? Py_BuildValue("z", kernel_builtin_name(number))
                                            : NULL;
}

static PyObject *fail_launch(PyObject *module, PyObject *message) {
    (void)module;
    const char *text = PyBytes_AsString(message);
    if (!text)
        return NULL;
    kernel_fail(text);
    return Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"builtin", get_builtin, METH_O, "The name of the engine's nth builtin, or None."},
    {"compile", compile_function, METH_VARARGS, "Compiles a function to a Program."},
    {"copy", copy_now, METH_VARARGS, "Copies the second array's bytes to the first."},
    {"describe_array", array_describe, METH_O, "An array's format, item size and shape."},
    {"fail", fail_launch, METH_O, "Ends the launch that called this host function."},
    {"find_unit", units_find, METH_O, "Describes the first available of some units."},
    {"has_buffer", array_has_buffer, METH_O, "Whether an object has the buffer protocol."},
    {"load", program_load, METH_VARARGS, "Parses bytecode to a Program."},
    {"unit", units_get, METH_O, "Describes the nth unit, or gives None."},
    {0},
};

static bool add_type(PyObject *module, PyTypeObject **type, PyType_Spec *spec) {
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && !PyModule_AddType(module, *type);
}

static bool fill(PyObject *module) {
    native.importing_thread = PyThread_get_thread_ident();
    native.unit = PyUnicode_InternFromString("unit");
    native.passes = PyUnicode_InternFromString("passes");
    native.real = PyUnicode_InternFromString("real");
    native.imag = PyUnicode_InternFromString("imag");
    if (PyErr_Occurred() || !gil_watch_for_exit() || !output_watch_for_fork())
        return false;
    native.report_type = report_make_type();
    return native.report_type && !PyModule_AddType(module, native.report_type) &&
           add_type(module, &native.array_type, &resident_spec) &&
           add_type(module, &native.generator_type, &generator_spec) &&
           add_type(module, &native.launcher_type, &launcher_spec) &&
           add_type(module, &native.plan_type, &plan_spec) &&
           add_type(module, &native.program_type, &program_spec) &&
           add_type(module, &native.range_type, &range_spec) &&
           add_type(module, &native.stream_type, &stream_spec) &&
           add_type(module, &native.work_type, &work_spec) &&
           !PyModule_AddStringConstant(module, "version", kernel_version()) &&
           !PyModule_AddIntConstant(module, "llvm_version", KERNELCAST_LLVM_VERSION);
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT,
        .m_name = "kernelcast._native",
        .m_doc = "The library, and the path of a launch.",
        .m_size = -1,
        .m_methods = functions,
    };
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module))
        Py_CLEAR(module);
    return module;
}
