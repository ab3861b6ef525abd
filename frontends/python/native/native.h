/* What the files of the extension share.
 *
 * Python decides what objects mean, once for each specialisation, and writes that down as a plan.
 * C follows plans, at every launch. Unless it says otherwise, a function here needs the GIL, and
 * fails by returning false or NULL with an exception set. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "kernelcast_typing.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Python's tables hold functions as pointers of other types. */
#define SLOT(number, function) {number, __extension__(void *)(function)}
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* ---- module.c ---- */

/* Made at import, and never freed. */
extern struct native_state {
    PyTypeObject *launcher_type, *plan_type, *program_type, *range_type, *report_type;
    PyObject *unit, *passes, *real, *imag; /* interned names */
    unsigned long importing_thread;
} native;

extern PyType_Spec launcher_spec, plan_spec, program_spec, range_spec;
extern PyStructSequence_Desc report_description;

/* Frees an instance of one of our types. */
void native_free(PyObject *self);

/* Reads a record, which is a dict, as PyArg_ParseTupleAndKeywords reads keywords. */
bool native_read(PyObject *record, const char *format, const char *const *keys, ...);

/* The index of `name` among `names`, or -1 with an exception. */
int native_choose(const char *name, const char *const *names, int count);

/* Converters for "O&". The first takes a type's name or None. */
int native_to_type(PyObject *name, void *type);
int native_to_shape(PyObject *tuple, void *shape);

typedef struct native_shape {
    int rank;
    int64_t extent[KERNEL_MAX_RANK];
} native_shape;

PyObject *native_from_integers(const int64_t *values, int count);

/* ---- errors.c: each raises, and gives NULL ---- */

/* kernelcast.ArgumentError, with a format as for PyErr_Format. */
PyObject *errors_refuse(const char *format, ...);

/* `program`, `sources` and `cause` may be NULL. */
PyObject *errors_raise(const kernel_error *error, const kernel_program *program, PyObject *sources,
                       PyObject *cause);
PyObject *errors_raise_last(void);
PyObject *errors_raise_unit(void);
PyObject *errors_raise_diagnostic(const kernel_diagnostic *diagnostic, PyObject *sources);

/* Takes the current exception, with its traceback; and raises it again, stealing the reference. */
PyObject *errors_take(void);
PyObject *errors_restore(PyObject *exception);

/* ---- gil.c ---- */

typedef struct gil_leave {
    PyThreadState *thread;
    bool awaited;
} gil_leave;

/* Python's exit waits for an `awaited` thread to come back. It must run no Python meanwhile. */
gil_leave gil_release(bool awaited);

/* These two are for a thread without the GIL. Once that is gone, it should hurry back. */
void gil_take(gil_leave leave);
bool gil_is_gone(void);

bool gil_watch_for_exit(void);

/* ---- arrays.c ---- */

/* Memory that an object has lent. */
typedef struct array_loan {
    kernel_view view; /* but for its type; the rank is 1 where `rank` is 0 */
    int rank;
    const char *format; /* as the struct module's, with "E" for bf16; empty if there is none */
    Py_ssize_t item_size;
    Py_buffer buffer;
    PyObject *capsule; /* if it came by DLPack */
} array_loan;

bool array_borrow(PyObject *object, bool by_dlpack, array_loan *loan);
void array_return(array_loan *loan);
PyObject *array_describe(PyObject *module, PyObject *arguments);
PyObject *array_has_buffer(PyObject *module, PyObject *object);

/* ---- range.c ---- */

/* Takes an integer, a tuple or a Range. */
bool range_read(PyObject *object, kernel_range *range);

/* ---- program.c and compile.c ---- */

typedef struct program_object {
    PyObject ob_base;
    kernel_program *program; /* NULL for a module that was loaded */
    kernel_module *module;
    kernel_instance *sample; /* never launched */
    PyObject *name;          /* of the kernel, or None for the only one */
} program_object;

/* Owns `program`, or else `module`, even if it fails. */
PyObject *program_wrap(kernel_program *program, kernel_module *module, PyObject *name);
kernel_instance *program_instantiate(const program_object *self);
PyObject *program_load(PyObject *module, PyObject *arguments);
PyObject *compile_function(PyObject *module, PyObject *arguments);

/* ---- plan.c, steps.c and launch.c ---- */

/* The arguments of one launch, with the keywords last. All are borrowed. */
typedef struct launch_call {
    PyObject *function;
    Py_ssize_t count, keyword_count;
    PyObject *const *arguments, *const *keywords;
    kernel_range range;
    int64_t passes;
    const char *unit; /* NULL for the default */
} launch_call;

/* Launches if the plan serves the call, and gives the report. Otherwise it gives NULL with no
 * exception, and nothing has run. */
PyObject *plan_launch(PyObject *self, const launch_call *call);

#endif
