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

#include "kernelcast_array.h"
#include "kernelcast_stream.h"
#include "kernelcast_typing.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Python's tables hold functions as pointers of other types. */
#define SLOT(number, function) {number, __extension__(void *)(function)}
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* ---- module.c ---- */

/* Made at import, and never freed. */
extern struct native_state {
    PyTypeObject *array_type, *generator_type, *launcher_type, *plan_type, *program_type,
        *range_type, *report_type, *stream_type, *work_type;
    PyObject *unit, *passes, *real, *imag; /* interned names */
    unsigned long importing_thread;
} native;

extern PyType_Spec generator_spec, launcher_spec, plan_spec, program_spec, range_spec,
    resident_spec, stream_spec, work_spec;

/* Frees an instance of one of our types. */
void native_free(PyObject *self);

/* Reads a record, which is a dict, as PyArg_ParseTupleAndKeywords reads keywords. */
bool native_read(PyObject *record, const char *format, const char *const *keys, ...);

/* The index of `name` among `names`, or -1 with an exception. */
int native_choose(const char *name, const char *const *names, int count);

/* Converters for "O&". The first two take a name or None. */
int native_to_type(PyObject *name, void *type);
int native_to_units(PyObject *names, void *text);
int native_to_shape(PyObject *tuple, void *shape);

typedef struct native_shape {
    int rank;
    int64_t extent[KERNEL_MAX_RANK];
} native_shape;

PyObject *native_from_integers(const int64_t *values, int count);

/* A full field may end within a character, which is replaced. */
PyObject *native_from_text(const char *text);

/* ---- errors.c: each raises, and gives NULL ---- */

/* kernelcast.ArgumentError and KernelIndexError, with a format as for PyErr_Format. */
PyObject *errors_refuse(const char *format, ...);
PyObject *errors_refuse_index(const char *format, ...);

/* `program`, `sources` and `cause` may be NULL. */
PyObject *errors_raise(const kernel_error *error, const kernel_program *program, PyObject *sources,
                       PyObject *cause);
PyObject *errors_raise_last(void);
PyObject *errors_raise_unit(void); /* the last, where a wrong argument is a unit's name */
PyObject *errors_raise_diagnostic(const kernel_diagnostic *diagnostic, PyObject *sources);

/* Gives the exception for an error of queued work, and does not raise it. */
PyObject *errors_make(const kernel_error *error, const kernel_program *program, PyObject *sources,
                      PyObject *cause);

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

/* ---- output.c ---- */

typedef struct output {
    char *text; /* for free() */
    size_t length, capacity;
    bool incomplete; /* memory ran out */
} output;

typedef struct output_queue {
    pthread_mutex_t lock;
    output lines;
} output_queue;

static inline bool output_has_any(output lines) {
    return lines.length || lines.incomplete;
}

/* These need no GIL. Adding gives the queue's length, and a thread that has got far ahead of
 * sys.stdout passes that on to be slowed down. The last is the print callback of queued work. */
size_t output_add(output_queue *queue, const char *line);
void output_keep_pace(size_t queued);
output output_take(output_queue *queue);
void output_print_later(void *unused, const char *line);

bool output_write(output lines);

/* What a wait does now and then: writes what queued work has printed, and handles signals. */
bool output_catch_up(void);

bool output_watch_for_fork(void);

/* ---- arrays.c ---- */

typedef struct array_layout {
    kernel_view view; /* but for its type; the rank is 1 where `rank` is 0 */
    int rank;
    const char *format; /* as the struct module's, with "E" for bf16; empty if there is none */
    Py_ssize_t item_size;
} array_layout;

/* Sets the view and the rank. With no `strides`, the elements are in C order. */
void array_lay_out(array_layout *layout, void *data, const native_shape *shape,
                   const int64_t *strides);

/* The bytes of a dense array. It refuses a negative extent, and a size that overflows. */
bool array_measure(const native_shape *shape, Py_ssize_t item_size, int64_t *size);

/* How an object lends its elements. */
typedef enum array_lender { BY_BUFFER, BY_DLPACK, BY_RESIDENCE } array_lender;

typedef struct array_loan {
    array_layout layout;
    Py_buffer buffer;
    PyObject *keeper; /* the DLPack capsule or the Array; NULL if there is a buffer */
} array_loan;

array_lender array_lender_of(PyObject *object);
bool array_borrow(PyObject *object, array_lender lender, array_loan *loan);
void array_return(array_loan *loan);
PyObject *array_describe(PyObject *module, PyObject *object);
PyObject *array_has_buffer(PyObject *module, PyObject *object);

/* ---- resident.c and indexing.c ---- */

bool resident_lend(PyObject *object, array_loan *loan);

/* Applies a tuple of indices. If one is not basic, it gives false with no exception. */
bool indexing_apply(PyObject *key, array_layout *layout);

/* ---- copies.c ---- */

/* One copy of Python's, which is the library's copy of each piece of `from` to that of `to`. */
typedef struct copy_request {
    array_loan to, from;
    int64_t piece_count;
} copy_request;

/* `arguments` are the target and the source, which is broadcast. Each is an array of any sort, or
 * a tuple of dense bytes, their shape and their item size. */
bool copy_begin(PyObject *arguments, copy_request *request);
kernel_view copy_piece(const array_loan *loan, int64_t number);
void copy_end(copy_request *request);

/* Waits for the queued work that is in the way, unless a signal's handler raises. */
bool copy_await(kernel_view view, bool writing);

PyObject *copy_now(PyObject *module, PyObject *arguments);

/* ---- units.c and report.c ---- */

PyObject *units_get(PyObject *module, PyObject *index);
PyObject *units_find(PyObject *module, PyObject *names);

typedef struct report_cache {
    PyObject *report;   /* of the latest launch, or NULL; the next is usually much the same */
    kernel_report said; /* what it holds */
} report_cache;

PyTypeObject *report_make_type(void);
PyObject *report_make(const kernel_report *from);
PyObject *report_renew(report_cache *cache, const kernel_report *from);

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

/* ---- plan.c, steps.c, launch.c and stream.c ---- */

/* The arguments of one launch, with the keywords last. All are borrowed. */
typedef struct launch_call {
    PyObject *function;
    Py_ssize_t count, keyword_count;
    PyObject *const *arguments, *const *keywords;
    kernel_range range;
    int64_t passes;
    const char *unit; /* NULL for the default */
    PyObject *stream; /* to queue it on, or NULL */
    PyObject *poll;   /* takes the fraction done, and says whether to go on; or NULL */
} launch_call;

/* Launches if the plan serves the call, and gives the report, or a stream's Work. Otherwise it
 * gives NULL with no exception, and nothing has run. */
PyObject *plan_launch(PyObject *self, const launch_call *call);

#endif
