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

/* Gives what `maker` returns. It steals `arguments`, which may be NULL after a failure. */
static PyObject *make(const char *maker, PyObject *arguments) {
    PyObject *module = arguments ? PyImport_ImportModule("kernelcast._errors") : NULL;
    PyObject *exception = module ? PyObject_CallMethod(module, maker, "O", arguments) : NULL;
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return exception;
}

/* Steals the exception, which may be NULL likewise. */
static PyObject *raise_made(PyObject *exception) {
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

static PyObject *refuse_as(const char *class_name, const char *format, va_list arguments) {
    PyErr_Clear();
    return raise_made(
        make(class_name, Py_BuildValue("(N)", PyUnicode_FromFormatV(format, arguments))));
}

PyObject *errors_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    refuse_as("ArgumentError", format, arguments);
    va_end(arguments);
    return NULL;
}

PyObject *errors_refuse_index(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    refuse_as("KernelIndexError", format, arguments);
    va_end(arguments);
    return NULL;
}

static const char *name_status(kernel_status status) {
    static const char *const names[] = {
        [KERNEL_ERROR_MEMORY] = "memory",       [KERNEL_ERROR_MODULE] = "module",
        [KERNEL_ERROR_ARGUMENT] = "argument",   [KERNEL_ERROR_UNIT] = "unit",
        [KERNEL_ERROR_INDEX] = "index",         [KERNEL_ERROR_DIVISION] = "division",
        [KERNEL_ERROR_ASSERT] = "assert",       [KERNEL_ERROR_DEPTH] = "depth",
        [KERNEL_ERROR_DEADLOCK] = "deadlock",   [KERNEL_ERROR_RACE] = "race",
        [KERNEL_ERROR_CANCELLED] = "cancelled", [KERNEL_ERROR_LOST] = "lost",
    };
    return (int)status < COUNT_OF(names) && names[status] ? names[status] : "other";
}

/* A synchronous call may have inherited its error from queued work, which the message tells. */
static PyObject *make_as(const char *status, const kernel_error *given, bool inheritable,
                         const kernel_program *program, PyObject *sources, PyObject *cause) {
    kernel_error error = *given;
    const char *class_name = program ? kernel_program_explain(program, &error) : NULL;
    PyObject *fields = Py_BuildValue(
        "{sy sy sy sy sy si si si sN sN sL sL sL}", "inheritable",
        inheritable ? given->message : NULL, "message", error.message, "kernel", error.kernel,
        "file", error.file, "excerpt", error.excerpt, "line", error.line, "column", error.column,
        "other_line", error.other_line, "item", native_from_integers(error.item, KERNEL_MAX_AXES),
        "other_item", native_from_integers(error.other_item, KERNEL_MAX_AXES), "pass_id",
        (long long)error.pass, "index", (long long)error.index, "extent", (long long)error.extent);
    return make("from_library",
                Py_BuildValue("szNOO", status, class_name, fields, sources ? sources : Py_None,
                              cause ? cause : Py_None));
}

PyObject *errors_raise(const kernel_error *error, const kernel_program *program, PyObject *sources,
                       PyObject *cause) {
    return raise_made(make_as(name_status(error->status), error, true, program, sources, cause));
}

PyObject *errors_make(const kernel_error *error, const kernel_program *program, PyObject *sources,
                      PyObject *cause) {
    return make_as(name_status(error->status), error, false, program, sources, cause);
}

PyObject *errors_raise_last(void) {
    return errors_raise(kernel_last_error(), NULL, NULL, NULL);
}

PyObject *errors_raise_unit(void) {
    if (kernel_last_error()->status != KERNEL_ERROR_ARGUMENT)
        return errors_raise_last();
    return raise_made(make_as("unit name", kernel_last_error(), false, NULL, NULL, NULL));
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
    return raise_made(make("from_diagnostic", Py_BuildValue("syyNO", status, diagnostic->problem,
                                                            diagnostic->advice, frames, sources)));
}
