/* A plan is a program, the steps that find and check its inputs, and how each input is bound.
 * It never changes. What a launch changes is in a runner, which one launch has to itself. */
#ifndef PYTHON_PLAN_H
#define PYTHON_PLAN_H

#include "native.h"

typedef enum step_action {
    /* These find an object. */
    STEP_FUNCTION,
    STEP_ARGUMENT,  /* number `index` */
    STEP_ATTRIBUTE, /* source.operand */
    STEP_ITEM,      /* source[operand] */
    STEP_GLOBAL,    /* source[operand], or else extra[operand]; both are dicts */
    /* These check the source's object. */
    STEP_TYPE,     /* its type is the operand */
    STEP_SAME,     /* it is the operand */
    STEP_EQUAL,    /* it equals the operand */
    STEP_LENGTH,   /* it has `index` items */
    STEP_TWIN,     /* it is the object of step `index` */
    STEP_DISTINCT, /* it is not */
    /* These read it. */
    STEP_BOOL,
    STEP_SIGNED,
    STEP_UNSIGNED,
    STEP_LARGE, /* unsigned, and too large to be signed */
    STEP_REAL,
    STEP_COMPLEX,
    STEP_BUFFER, /* an array of rank `index` whose format is the operand, and item size `extra` */
    STEP_DLPACK,
    STEP_RESIDENT,
    /* These check what the source read. */
    STEP_VALUE,  /* it has the bits of the operand */
    STEP_EXTENT, /* its extent `index` is the operand */
} step_action;

typedef union step_number {
    int64_t integer;
    double parts[2];
    uint64_t bits[2];
} step_number;

typedef struct step {
    step_action action;
    int source, index; /* a source is an earlier step */
    PyObject *operand, *extra;
    const char *format;
    step_number number; /* the operand or `extra`, if that is one */
} step;

typedef union step_result {
    PyObject *object;
    step_number number;
    array_loan loan;
} step_result;

/* Reads step number `at`, which borrows from `tuple`. */
bool step_read(PyObject *tuple, step *steps, int at);

/* Takes the steps until one fails, and gives how many did not. Their results are then to be
 * dropped. A failure leaves an exception only if it must end the launch, as Ctrl-C must. */
int steps_take(const step *steps, int count, const launch_call *call, step_result *results);
void steps_drop(const step *steps, int count, step_result *results);

typedef enum binding_kind {
    BINDING_NUMBER,
    BINDING_IMAGINARY,
    BINDING_INPUT,    /* the array, or part of one, that is the program's input of the same index */
    BINDING_ARRAY,    /* a whole array of `type` */
    BINDING_CALLBACK, /* a host function that runs Python; a stream binds another in its place */
    /* These are the same at each launch. */
    BINDING_LOCAL,
    BINDING_HOST,
} binding_kind;

typedef struct binding {
    binding_kind kind;
    const char *name;
    int step;
    kernel_type type;
    native_shape shape;
    kernel_host_function function;
} binding;

typedef struct plan_runner {
    struct plan_runner *next; /* among the idle */
    kernel_instance *instance;
    char *unit; /* the text that the instance's units came from, or NULL before any */
    report_cache reports;
    step_result results[];
} plan_runner;

typedef struct plan_object {
    PyObject ob_base;
    PyObject *definition; /* the constructor's arguments, which own all that is borrowed below */
    program_object *program;
    PyObject *keywords, *sources;
    PyObject *watcher; /* None, or what catches the exceptions of callbacks */
    Py_ssize_t argument_count, keyword_count;
    int step_count, binding_count;
    step *steps;
    binding *bindings;
    plan_runner *idle;
} plan_object;

/* Binds what the steps found, and sets the call's unit. */
bool plan_bind(const plan_object *plan, plan_runner *runner, step_result *results,
               const launch_call *call);

/* As plan_launch, for a call with a stream. The Work holds the results, and not the runner. */
PyObject *stream_launch(plan_object *plan, plan_runner *runner, const launch_call *call);

/* Runs a runner whose inputs are bound, and gives the report. */
PyObject *launch_run(const plan_object *plan, plan_runner *runner, const launch_call *call);

#endif
