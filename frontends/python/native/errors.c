/* Hands the library's failures to kernelcast._errors, which words them. Their text goes as bytes,
 * since a full field may end within a character. */
#include "native.h"

PyObject *errors_take(void) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return exception;
}

PyObject *errors_restore(PyObject *exception) {
    PyErr_Restore(Py_NewRef((PyObject *)Py_TYPE(exception)), exception,
                  PyException_GetTraceback(exception));
    return NULL;
}

/* Raises what `maker` returns. It steals `arguments`, which may be NULL after a failure. */
static PyObject *raise_made(const char *maker, PyObject *arguments) {
    PyObject *module = arguments ? PyImport_ImportModule("kernelcast._errors") : NULL;
    PyObject *exception = module ? PyObject_CallMethod(module, maker, "O", arguments) : NULL;
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return NULL;
}

PyObject *errors_refuse(const char *format, ...) {
    PyErr_Clear();
    va_list arguments;
    va_start(arguments, format);
    PyObject *message = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    return raise_made("ArgumentError", Py_BuildValue("(N)", message));
}

static const char *name_status(kernel_status status) {
    static const char *const names[] = {
        [KERNEL_ERROR_MEMORY] = "memory",     [KERNEL_ERROR_MODULE] = "module",
        [KERNEL_ERROR_ARGUMENT] = "argument", [KERNEL_ERROR_UNIT] = "unit",
        [KERNEL_ERROR_INDEX] = "index",       [KERNEL_ERROR_DIVISION] = "division",
        [KERNEL_ERROR_ASSERT] = "assert",     [KERNEL_ERROR_DEPTH] = "depth",
        [KERNEL_ERROR_DEADLOCK] = "deadlock", [KERNEL_ERROR_RACE] = "race",
    };
    return (int)status < COUNT_OF(names) && names[status] ? names[status] : "other";
}

static PyObject *raise_as(const char *status, kernel_error error, const kernel_program *program,
                          PyObject *sources, PyObject *cause) {
    const char *class_name = program ? kernel_program_explain(program, &error) : NULL;
    PyObject *fields = Py_BuildValue(
        "{sy sy sy sy si si si sN sN sL sL sL}", "message", error.message, "kernel", error.kernel,
        "file", error.file, "excerpt", error.excerpt, "line", error.line, "column", error.column,
        "other_line", error.other_line, "item", native_from_integers(error.item, KERNEL_MAX_AXES),
        "other_item", native_from_integers(error.other_item, KERNEL_MAX_AXES), "pass_id",
        (long long)error.pass, "index", (long long)error.index, "extent", (long long)error.extent);
    return raise_made("from_library",
                      Py_BuildValue("szNOO", status, class_name, fields,
                                    sources ? sources : Py_None, cause ? cause : Py_None));
}

PyObject *errors_raise(const kernel_error *error, const kernel_program *program, PyObject *sources,
                       PyObject *cause) {
    return raise_as(name_status(error->status), *error, program, sources, cause);
}

PyObject *errors_raise_last(void) {
    return errors_raise(kernel_last_error(), NULL, NULL, NULL);
}

PyObject *errors_raise_unit(void) {
    return raise_as("unit name", *kernel_last_error(), NULL, NULL, NULL);
}

PyObject *errors_raise_diagnostic(const kernel_diagnostic *diagnostic, PyObject *sources) {
    const char *status = name_status(kernel_last_error()->status);
    PyObject *frames = PyTuple_New(diagnostic->frame_count);
    for (int i = 0; frames && i < diagnostic->frame_count; i++) {
        const kernel_frame *at = &diagnostic->frames[i];
        PyObject *frame = Py_BuildValue("yyiii", at->file, at->function, at->span.line,
                                        at->span.column, at->span.end_column);
        if (!frame || PyTuple_SetItem(frames, i, frame))
            Py_CLEAR(frames);
    }
    return raise_made("from_diagnostic", Py_BuildValue("syyNO", status, diagnostic->problem,
                                                       diagnostic->advice, frames, sources));
}
