/* The steps of a plan, which follow the paths to a kernel's inputs and check its guards. */
#include "plan.h"

static const char *const action_names[] = {
    [STEP_FUNCTION] = "function", [STEP_ARGUMENT] = "argument", [STEP_ATTRIBUTE] = "attribute",
    [STEP_ITEM] = "item",         [STEP_GLOBAL] = "global",     [STEP_TYPE] = "type",
    [STEP_SAME] = "same",         [STEP_EQUAL] = "equal",       [STEP_LENGTH] = "length",
    [STEP_TWIN] = "twin",         [STEP_DISTINCT] = "distinct", [STEP_BOOL] = "bool",
    [STEP_SIGNED] = "signed",     [STEP_UNSIGNED] = "unsigned", [STEP_LARGE] = "large",
    [STEP_REAL] = "real",         [STEP_COMPLEX] = "complex",   [STEP_BUFFER] = "buffer",
    [STEP_DLPACK] = "dlpack",     [STEP_VALUE] = "value",       [STEP_EXTENT] = "extent",
    [STEP_RESIDENT] = "resident",
};

static bool read_real(PyObject *object, double *real) {
    *real = PyFloat_AsDouble(object);
    return *real != -1 || !PyErr_Occurred();
}

static bool read_part(PyObject *object, PyObject *name, double *real) {
    PyObject *part = PyObject_GetAttr(object, name);
    bool read = part && read_real(part, real);
    Py_XDECREF(part);
    return read;
}

static bool read_signed(PyObject *object, int64_t *integer) {
    *integer = PyLong_AsLongLong(object);
    return *integer != -1 || !PyErr_Occurred();
}

static bool read_unsigned(PyObject *object, uint64_t *bits) {
    PyObject *integer = PyNumber_Index(object);
    *bits = integer ? PyLong_AsUnsignedLongLong(integer) : 0;
    Py_XDECREF(integer);
    return !PyErr_Occurred();
}

static bool read_number(step_action action, PyObject *object, step_number *number) {
    *number = (step_number){.bits = {0, 0}};
    switch (action) {
    case STEP_BOOL: return (number->integer = PyObject_IsTrue(object)) >= 0;
    case STEP_SIGNED: return read_signed(object, &number->integer);
    case STEP_UNSIGNED: return read_unsigned(object, number->bits);
    case STEP_LARGE: return read_unsigned(object, number->bits) && number->integer < 0;
    case STEP_REAL: return read_real(object, number->parts);
    default:
        return read_part(object, native.real, &number->parts[0]) &&
               read_part(object, native.imag, &number->parts[1]);
    }
}

bool step_read(PyObject *tuple, step *steps, int at) {
    step *s = &steps[at];
    const char *name;
    if (!PyArg_ParseTuple(tuple, "siiOO", &name, &s->source, &s->index, &s->operand, &s->extra))
        return false;
    int action = native_choose(name, action_names, COUNT_OF(action_names));
    s->action = (step_action)action;
    switch (action) {
    case -1: return false;
    case STEP_BUFFER:
    case STEP_DLPACK:
    case STEP_RESIDENT:
        return PyArg_Parse(s->operand, "s", &s->format) &&
               read_signed(s->extra, &s->number.integer);
    case STEP_VALUE: return read_number(steps[s->source].action, s->operand, &s->number);
    case STEP_EXTENT: return read_signed(s->operand, &s->number.integer);
    default: return true;
    }
}

static PyObject *find_global(const step *s, PyObject *globals) {
    PyObject *found = PyDict_GetItemWithError(globals, s->operand);
    if (!found && !PyErr_Occurred())
        found = PyDict_GetItemWithError(s->extra, s->operand);
    return Py_XNewRef(found);
}

static bool borrow_like(const step *s, PyObject *object, array_lender lender, array_loan *loan) {
    if (!array_borrow(object, lender, loan))
        return false;
    const array_layout *layout = &loan->layout;
    if (layout->rank == s->index && layout->item_size == s->number.integer &&
        strcmp(layout->format, s->format) == 0)
        return true;
    array_return(loan);
    return false;
}

static bool take(const step *s, const launch_call *call, const step_result *results,
                 step_result *result) {
    const step_result *source = &results[s->source];
    switch (s->action) {
    case STEP_FUNCTION: return (result->object = Py_NewRef(call->function));
    case STEP_ARGUMENT: return (result->object = Py_NewRef(call->arguments[s->index]));
    case STEP_ATTRIBUTE: return (result->object = PyObject_GetAttr(source->object, s->operand));
    case STEP_ITEM: return (result->object = PyObject_GetItem(source->object, s->operand));
    case STEP_GLOBAL: return (result->object = find_global(s, source->object));
    case STEP_TYPE: return (PyObject *)Py_TYPE(source->object) == s->operand;
    case STEP_SAME: return source->object == s->operand;
    case STEP_EQUAL: return PyObject_RichCompareBool(source->object, s->operand, Py_EQ) > 0;
    case STEP_LENGTH: return PyObject_Size(source->object) == s->index;
    case STEP_TWIN: return source->object == results[s->index].object;
    case STEP_DISTINCT: return source->object != results[s->index].object;
    case STEP_BUFFER: return borrow_like(s, source->object, BY_BUFFER, &result->loan);
    case STEP_DLPACK: return borrow_like(s, source->object, BY_DLPACK, &result->loan);
    case STEP_RESIDENT: return borrow_like(s, source->object, BY_RESIDENCE, &result->loan);
    case STEP_VALUE: return memcmp(source->number.bits, s->number.bits, sizeof s->number) == 0;
    case STEP_EXTENT: return source->loan.layout.view.extent[s->index] == s->number.integer;
    default: return read_number(s->action, source->object, &result->number);
    }
}

/* An ordinary exception only fails the step. Compiling again meets it too, and explains it. */
int steps_take(const step *steps, int count, const launch_call *call, step_result *results) {
    int taken = 0;
    while (taken < count && take(&steps[taken], call, results, &results[taken]))
        taken++;
    if (taken < count && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception))
        PyErr_Clear();
    return taken;
}

void steps_drop(const step *steps, int count, step_result *results) {
    for (int i = 0; i < count; i++)
        if (steps[i].action <= STEP_GLOBAL)
            Py_DECREF(results[i].object);
        else if (steps[i].action >= STEP_BUFFER && steps[i].action <= STEP_RESIDENT)
            array_return(&results[i].loan);
}
