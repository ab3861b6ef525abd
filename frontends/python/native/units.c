/* Describes units. That may load LLVM and a driver, so other threads run meanwhile. */
#include "native.h"

static PyObject *describe(const kernel_unit_info *info) {
    return Py_BuildValue("{ss sN sN sN ss sN sK sK}", "name", info->unit, "description",
                         native_from_text(info->description), "available",
                         PyBool_FromLong(info->available), "gpu", PyBool_FromLong(info->gpu),
                         "kind", info->kind, "model", native_from_text(info->name), "total_memory",
                         (unsigned long long)info->total_memory, "free_memory",
                         (unsigned long long)info->free_memory);
}

PyObject *units_get(PyObject *module, PyObject *index) {
    (void)module;
    int number;
    if (!PyArg_Parse(index, "i", &number))
        return NULL;
    kernel_unit_info info;
    gil_leave leave = gil_release(true);
    bool found = kernel_get_unit(number, &info);
    gil_take(leave);
    return found ? describe(&info) : Py_NewRef(Py_None);
}

PyObject *units_find(PyObject *module, PyObject *names) {
    (void)module;
    const char *units;
    if (!native_to_units(names, &units))
        return NULL;
    kernel_unit_info info;
    gil_leave leave = gil_release(true);
    kernel_status status = kernel_find_unit(units, &info);
    gil_take(leave);
    return status ? errors_raise_unit() : describe(&info);
}
