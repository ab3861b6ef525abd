/* The type Plan: it tries a call against its steps, and binds what they found. */
#include "plan.h"

/* ---- Runners. The GIL guards the list of idle ones. ---- */

static void free_runner(plan_runner *runner) {
    kernel_free(runner->instance);
    Py_XDECREF(runner->reports.report);
    free(runner->unit);
    PyMem_Free(runner);
}

static kernel_status bind_fixed(kernel_instance *instance, const binding *b) {
    switch (b->kind) {
    case BINDING_LOCAL: return kernel_bind_local(instance, b->name, b->shape.rank, b->shape.extent);
    case BINDING_HOST:
        return kernel_bind_function(instance, b->name, b->function, KERNEL_ANY_THREAD);
    case BINDING_CALLBACK:
        /* More threads would only queue for the GIL. */
        return kernel_bind_function(instance, b->name, b->function, KERNEL_CALLING_THREAD);
    default: return KERNEL_OK;
    }
}

static plan_runner *new_runner(const plan_object *plan) {
    plan_runner *runner =
        PyMem_Calloc(1, sizeof *runner + (size_t)plan->step_count * sizeof *runner->results);
    if (!runner)
        return (plan_runner *)PyErr_NoMemory();
    runner->instance = program_instantiate(plan->program);
    bool ready = runner->instance != NULL;
    for (int i = 0; ready && i < plan->binding_count; i++)
        if (bind_fixed(runner->instance, &plan->bindings[i]))
            ready = errors_raise_last();
    if (ready)
        return runner;
    free_runner(runner);
    return NULL;
}

static plan_runner *take_runner(plan_object *plan) {
    plan_runner *runner = plan->idle;
    if (!runner)
        return new_runner(plan);
    plan->idle = runner->next;
    return runner;
}

static void give_runner(plan_object *plan, plan_runner *runner) {
    runner->next = plan->idle;
    plan->idle = runner;
}

/* ---- Launching ---- */

static kernel_status bind_number(kernel_instance *instance, const char *name, step_action action,
                                 step_number number) {
    switch (action) {
    case STEP_BOOL:
    case STEP_SIGNED: return kernel_bind_int(instance, name, number.integer);
    case STEP_UNSIGNED:
    case STEP_LARGE: return kernel_bind_uint(instance, name, number.bits[0]);
    default: return kernel_bind_float(instance, name, number.parts[0]);
    }
}

static kernel_status bind_found(const plan_object *plan, plan_runner *runner, step_result *results,
                                int index) {
    const binding *b = &plan->bindings[index];
    step_result *found = &results[b->step];
    switch (b->kind) {
    case BINDING_NUMBER:
        return bind_number(runner->instance, b->name, plan->steps[b->step].action, found->number);
    case BINDING_IMAGINARY:
        return kernel_bind_float(runner->instance, b->name, found->number.parts[1]);
    case BINDING_INPUT:
        return kernel_bind_array(
            runner->instance, b->name,
            kernel_input_view(&plan->program->program->inputs[index], found->loan.layout.view));
    case BINDING_ARRAY:
        found->loan.layout.view.type = b->type;
        return kernel_bind_array(runner->instance, b->name, found->loan.layout.view);
    case BINDING_CALLBACK: return bind_fixed(runner->instance, b);
    default: return KERNEL_OK;
    }
}

/* The default is looked up each time, so that a change to os.environ applies to warm kernels. */
static bool set_unit(plan_runner *runner, const char *unit) {
    const char *text = unit ? unit : getenv("KERNELCAST_UNIT");
    if (!unit && (!text || !*text))
        text = "auto";
    if (runner->unit && strcmp(runner->unit, text) == 0)
        return true;
    free(runner->unit);
    runner->unit = NULL;
    if (kernel_set_unit(runner->instance, unit))
        return errors_raise_unit();
    runner->unit = strdup(text);
    return runner->unit || PyErr_NoMemory();
}

bool plan_bind(const plan_object *plan, plan_runner *runner, step_result *results,
               const launch_call *call) {
    for (int i = 0; i < plan->binding_count; i++)
        if (bind_found(plan, runner, results, i))
            return errors_raise(kernel_last_error(), plan->program->program, NULL, NULL);
    return set_unit(runner, call->unit);
}

static PyObject *launch_now(const plan_object *plan, plan_runner *runner, const launch_call *call) {
    int taken = steps_take(plan->steps, plan->step_count, call, runner->results);
    bool bound = taken == plan->step_count && plan_bind(plan, runner, runner->results, call);
    PyObject *report = bound ? launch_run(plan, runner, call) : NULL;
    /* Dropping an object may run Python code, which must not find an exception set. */
    PyObject *exception = !report && PyErr_Occurred() ? errors_take() : NULL;
    steps_drop(plan->steps, taken, runner->results);
    return exception ? errors_restore(exception) : report;
}

static bool has_form_of(const plan_object *plan, const launch_call *call) {
    if (call->count != plan->argument_count || call->keyword_count != plan->keyword_count)
        return false;
    for (Py_ssize_t i = 0; i < call->keyword_count; i++)
        if (PyUnicode_Compare(call->keywords[i], PyTuple_GetItem(plan->keywords, i)) != 0)
            return false;
    return !plan->program->program || kernel_program_suits(plan->program->program, call->range);
}

PyObject *plan_launch(PyObject *self, const launch_call *call) {
    plan_object *plan = (plan_object *)self;
    plan_runner *runner = has_form_of(plan, call) ? take_runner(plan) : NULL;
    if (!runner)
        return NULL;
    PyObject *outcome =
        call->stream ? stream_launch(plan, runner, call) : launch_now(plan, runner, call);
    give_runner(plan, runner);
    return outcome;
}

/* ---- The type ---- */

static bool read_binding(PyObject *tuple, binding *b) {
    static const char *const kinds[] = {
        [BINDING_NUMBER] = "number",     [BINDING_IMAGINARY] = "imaginary",
        [BINDING_INPUT] = "input",       [BINDING_ARRAY] = "array",
        [BINDING_LOCAL] = "local",       [BINDING_HOST] = "host",
        [BINDING_CALLBACK] = "callback",
    };
    const char *name;
    PyObject *detail;
    if (!PyArg_ParseTuple(tuple, "ssiO", &name, &b->name, &b->step, &detail))
        return false;
    int kind = native_choose(name, kinds, COUNT_OF(kinds));
    b->kind = (binding_kind)kind;
    switch (kind) {
    case -1: return false;
    case BINDING_ARRAY: return native_to_type(detail, &b->type);
    case BINDING_LOCAL: return native_to_shape(detail, &b->shape);
    case BINDING_HOST:
    case BINDING_CALLBACK:
        b->function = __extension__(kernel_host_function) PyLong_AsVoidPtr(detail);
        return !PyErr_Occurred();
    default: return true;
    }
}

static bool read_definition(plan_object *plan) {
    PyObject *steps, *bindings;
    if (!PyArg_ParseTuple(plan->definition, "O!O!O!nO!OO", native.program_type, &plan->program,
                          &PyTuple_Type, &steps, &PyTuple_Type, &bindings, &plan->argument_count,
                          &PyTuple_Type, &plan->keywords, &plan->sources, &plan->watcher))
        return false;
    plan->keyword_count = PyTuple_Size(plan->keywords);
    plan->step_count = (int)PyTuple_Size(steps);
    plan->binding_count = (int)PyTuple_Size(bindings);
    plan->steps = PyMem_Calloc((size_t)plan->step_count, sizeof *plan->steps);
    plan->bindings = PyMem_Calloc((size_t)plan->binding_count, sizeof *plan->bindings);
    if (!plan->steps || !plan->bindings)
        return PyErr_NoMemory();
    for (int i = 0; i < plan->step_count; i++)
        if (!step_read(PyTuple_GetItem(steps, i), plan->steps, i))
            return false;
    for (int i = 0; i < plan->binding_count; i++)
        if (!read_binding(PyTuple_GetItem(bindings, i), &plan->bindings[i]))
            return false;
    /* A binding that the library refuses is refused now, not while other plans are being tried. */
    plan->idle = new_runner(plan);
    return plan->idle != NULL;
}

static PyObject *plan_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    plan_object *plan = (plan_object *)PyType_GenericAlloc(type, 0);
    if (!plan)
        return NULL;
    plan->definition = Py_NewRef(arguments);
    if (!read_definition(plan))
        Py_CLEAR(plan);
    return (PyObject *)plan;
}

/* Like a tuple, a plan need not be cleared: a cycle through it passes through a launcher's list. */
static int plan_traverse(plan_object *plan, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)plan));
    Py_VISIT(plan->definition);
    return 0;
}

static void plan_free(plan_object *plan) {
    PyObject_GC_UnTrack(plan);
    while (plan->idle)
        free_runner(take_runner(plan));
    PyMem_Free(plan->steps);
    PyMem_Free(plan->bindings);
    Py_DECREF(plan->definition);
    native_free((PyObject *)plan);
}

static PyType_Slot slots[] = {
    SLOT(Py_tp_new, plan_new),
    SLOT(Py_tp_traverse, plan_traverse),
    SLOT(Py_tp_dealloc, plan_free),
    {0},
};

PyType_Spec plan_spec = {
    .name = "kernelcast._native.Plan",
    .basicsize = sizeof(plan_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .slots = slots,
};
