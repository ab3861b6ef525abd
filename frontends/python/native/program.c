/* A Program is one kernel of a module, which was compiled or loaded. */
#include "native.h"

kernel_instance *program_instantiate(const program_object *self) {
    const char *name;
    if (!PyArg_Parse(self->name, "z", &name))
        return NULL;
    kernel_instance *instance = kernel_create(self->module, name);
    if (!instance)
        errors_raise_last();
    return instance;
}

static void free_code(kernel_program *program, kernel_module *module) {
    if (program)
        kernel_program_free(program);
    else
        kernel_module_free(module);
}

PyObject *program_wrap(kernel_program *program, kernel_module *module, PyObject *name) {
    program_object *self = (program_object *)PyType_GenericAlloc(native.program_type, 0);
    if (!self) {
        free_code(program, module);
        return NULL;
    }
    self->program = program;
    self->module = module;
    self->name = Py_NewRef(name);
    self->sample = program_instantiate(self);
    if (!self->sample)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void program_free(program_object *self) {
    kernel_free(self->sample);
    free_code(self->program, self->module);
    Py_DECREF(self->name);
    native_free((PyObject *)self);
}

PyObject *program_load(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *data, *source;
    Py_ssize_t size;
    PyObject *name;
    if (!PyArg_ParseTuple(arguments, "y#yO", &data, &size, &source, &name))
        return NULL;
    kernel_module *loaded = kernel_module_parse(data, (size_t)size, source);
    return loaded ? program_wrap(NULL, loaded, name) : errors_raise_last();
}

/* Each of these describes an nth item, or gives None past the last. */
typedef PyObject *(*item_getter)(const program_object *self, int index);

static PyObject *get_parameter(const program_object *self, int index) {
    kernel_parameter parameter;
    if (!kernel_get_parameter(self->sample, index, &parameter))
        return Py_NewRef(Py_None);
    return Py_BuildValue("ssiN", parameter.name, kernel_type_name(parameter.type), parameter.rank,
                         PyBool_FromLong(parameter.local));
}

static PyObject *get_input(const program_object *self, int index) {
    if (!self->program || index == self->program->input_count)
        return Py_NewRef(Py_None);
    const kernel_input *input = &self->program->inputs[index];
    return Py_BuildValue("snN", input->name, (Py_ssize_t)input->object,
                         PyBool_FromLong(input->imaginary));
}

static PyObject *get_pin(const program_object *self, int index) {
    if (!self->program || index == self->program->pin_count)
        return Py_NewRef(Py_None);
    const kernel_pin *pin = &self->program->pins[index];
    return Py_BuildValue("niL", (Py_ssize_t)pin->object, pin->dimension, (long long)pin->extent);
}

static PyObject *list_items(const program_object *self, item_getter get) {
    PyObject *list = PyList_New(0);
    for (bool more = true; list && more;) {
        PyObject *item = get(self, (int)PyList_Size(list));
        more = item != Py_None;
        if (!item || (more && PyList_Append(list, item)))
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

static PyObject *list_parameters(program_object *self, PyObject *unused) {
    (void)unused;
    return list_items(self, get_parameter);
}

static PyObject *list_inputs(program_object *self, PyObject *unused) {
    (void)unused;
    return list_items(self, get_input);
}

static PyObject *list_pins(program_object *self, PyObject *unused) {
    (void)unused;
    return list_items(self, get_pin);
}

static PyObject *get_first_name(program_object *self, PyObject *unused) {
    (void)unused;
    return PyUnicode_FromString(kernel_module_kernel(self->module, 0));
}

static PyObject *get_binary(program_object *self, PyObject *unused) {
    (void)unused;
    size_t size;
    char *data = kernel_module_binary(self->module, &size);
    if (!data)
        return errors_raise_last();
    PyObject *bytes = PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
    free(data);
    return bytes;
}

static PyObject *get_opencl(program_object *self, PyObject *unused) {
    (void)unused;
    char *source = kernel_translate(self->sample, KERNEL_FORM_OPENCL);
    if (!source)
        return errors_raise_last();
    PyObject *text = native_from_text(source);
    free(source);
    return text;
}

static PyMethodDef methods[] = {
    {"parameters", METHOD(list_parameters), METH_NOARGS, "Each name, type, rank and locality."},
    {"inputs", METHOD(list_inputs), METH_NOARGS, "Each name, handle and complex part."},
    {"pins", METHOD(list_pins), METH_NOARGS, "Each handle, dimension and extent."},
    {"first_name", METHOD(get_first_name), METH_NOARGS, "The name of the module's first kernel."},
    {"binary", METHOD(get_binary), METH_NOARGS, "The module as .kcb."},
    {"opencl", METHOD(get_opencl), METH_NOARGS, "The kernel as OpenCL C."},
    {0},
};

static PyType_Slot slots[] = {
    SLOT(Py_tp_dealloc, program_free),
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec program_spec = {
    .name = "kernelcast._native.Program",
    .basicsize = sizeof(program_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = slots,
};
