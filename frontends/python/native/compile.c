/* Runs the typing engine, and passes its questions on to a Python object. That answers with a
 * record, whose keys are the fields of the engine's struct, or refuses with bytes. */
#include "native.h"

typedef struct compilation {
    PyObject *oracle;
    PyObject *kept;      /* all that the engine has been given pointers into */
    PyObject *exception; /* the first that was raised; it refuses every later question */
} compilation;

static const char *const kinds[] = {
    [KERNEL_KIND_OTHER] = "other",       [KERNEL_KIND_NONE] = "none",
    [KERNEL_KIND_NUMBER] = "number",     [KERNEL_KIND_STRING] = "string",
    [KERNEL_KIND_ARRAY] = "array",       [KERNEL_KIND_TUPLE] = "tuple",
    [KERNEL_KIND_FUNCTION] = "function", [KERNEL_KIND_BUILTIN] = "builtin",
    [KERNEL_KIND_TYPE] = "type",         [KERNEL_KIND_HOST] = "host",
};

static const char *const key_kinds[] = {
    [KERNEL_KEY_ATTRIBUTE] = "attribute", [KERNEL_KEY_NAME] = "name",
    [KERNEL_KEY_INDEX] = "index",         [KERNEL_KEY_OUTER] = "outer",
    [KERNEL_KEY_DEFAULT] = "default",     [KERNEL_KEY_SELF] = "self",
};

/* Actions and operations go by their names in the header. */
#define ACTION(name) [KERNEL_DO_##name] = #name
static const char *const actions[] = {
    ACTION(LITERAL), ACTION(MOVE),    ACTION(UNSET),       ACTION(OUTER),    ACTION(OPERATE),
    ACTION(TUPLE),   ACTION(SPREAD),  ACTION(SLICE),       ACTION(JOIN),     ACTION(GET),
    ACTION(SET),     ACTION(UPDATE),  ACTION(CALL),        ACTION(RETURN),   ACTION(CLOSURE),
    ACTION(LABEL),   ACTION(JUMP),    ACTION(JUMP_UNLESS), ACTION(CAPTURED), ACTION(JUMP_IF),
    ACTION(NEXT),    ACTION(ITERATE), ACTION(ASSERT),      ACTION(RAISE),    ACTION(REFUSE),
};

#define OPERATION(name) [KERNEL_##name] = #name
static const char *const operations[] = {
    OPERATION(ADD),           OPERATION(SUBTRACT),   OPERATION(MULTIPLY),   OPERATION(DIVIDE),
    OPERATION(FLOOR_DIVIDE),  OPERATION(MODULO),     OPERATION(POWER),      OPERATION(BIT_AND),
    OPERATION(BIT_OR),        OPERATION(BIT_XOR),    OPERATION(SHIFT_LEFT), OPERATION(EQUAL),
    OPERATION(SHIFT_RIGHT),   OPERATION(NOT_EQUAL),  OPERATION(LESS),       OPERATION(GREATER),
    OPERATION(GREATER_EQUAL), OPERATION(LESS_EQUAL), OPERATION(IS),         OPERATION(IN),
    OPERATION(NEGATE),        OPERATION(PLUS),       OPERATION(INVERT),     OPERATION(NOT),
};

/* ---- Lists ---- */

typedef bool (*item_reader)(compilation *c, PyObject *item, void *result);

/* Reads a list, which may be NULL for an empty one, to memory that lasts the compilation. */
static void *read_list(compilation *c, PyObject *list, size_t size, item_reader read, int *count) {
    *count = list ? (int)PyList_Size(list) : 0;
    if (*count < 0)
        return NULL;
    PyObject *memory = PyByteArray_FromStringAndSize(NULL, (*count + 1) * (Py_ssize_t)size);
    char *items = memory && !PyList_Append(c->kept, memory) ? PyByteArray_AsString(memory) : NULL;
    Py_XDECREF(memory);
    for (int i = 0; items && i < *count; i++)
        if (!read(c, PyList_GetItem(list, i), items + (size_t)i * size))
            return NULL;
    return items;
}

static bool read_register(compilation *c, PyObject *item, void *result) {
    (void)c;
    return PyArg_Parse(item, "i", result);
}

static bool read_handle(compilation *c, PyObject *item, void *result) {
    (void)c;
    *(kernel_object *)result = PyLong_AsSize_t(item);
    return !PyErr_Occurred();
}

static bool read_name(compilation *c, PyObject *item, void *result) {
    (void)c;
    return PyArg_Parse(item, "z", result);
}

static bool read_type(compilation *c, PyObject *item, void *result) {
    (void)c;
    return native_to_type(item, result);
}

/* ---- Descriptions ---- */

static bool read_field(compilation *c, PyObject *record, void *result) {
    static const char *const keys[] = {"name",       "offset", "size",   "type",
                                       "is_complex", "extent", "fields", NULL};
    kernel_field *field = result;
    *field = (kernel_field){0};
    int is_complex = false;
    native_shape shape = {0};
    PyObject *fields = NULL;
    if (!native_read(record, "sLL|O&pO&O", keys, &field->name, &field->offset, &field->size,
                     native_to_type, &field->type, &is_complex, native_to_shape, &shape, &fields))
        return false;
    field->is_complex = is_complex;
    field->rank = shape.rank;
    memcpy(field->extent, shape.extent, sizeof shape.extent);
    if (fields)
        field->fields = read_list(c, fields, sizeof *field, read_field, &field->field_count);
    return !PyErr_Occurred();
}

static bool read_description(compilation *c, PyObject *record, kernel_description *d) {
    static const char *const keys[] = {"kind",     "type_name", "type",   "is_complex", "weak",
                                       "constant", "integer",   "real",   "imaginary",  "text",
                                       "extent",   "fields",    "length", "parameters", "identity",
                                       "bound",    NULL};
    const char *kind;
    int is_complex = false, weak = false, constant = false, bound = false;
    native_shape shape = {0};
    PyObject *fields = NULL, *parameters = NULL, *identity = NULL;
    if (!native_read(record, "s|zO&pppKddzO&OiOOp", keys, &kind, &d->type_name, native_to_type,
                     &d->type, &is_complex, &weak, &constant, &d->integer, &d->real, &d->imaginary,
                     &d->text, native_to_shape, &shape, &fields, &d->length, &parameters, &identity,
                     &bound))
        return false;
    d->is_complex = is_complex, d->weak = weak, d->constant = constant, d->bound = bound;
    d->identity = identity;
    d->rank = shape.rank;
    memcpy(d->extent, shape.extent, sizeof shape.extent);
    d->kind = (kernel_kind)native_choose(kind, kinds, COUNT_OF(kinds));
    if (fields && !PyErr_Occurred())
        d->fields = read_list(c, fields, sizeof *d->fields, read_field, &d->field_count);
    if (parameters && !PyErr_Occurred())
        d->parameters = read_list(c, parameters, sizeof *d->parameters, read_type, &d->length);
    return !PyErr_Occurred();
}

/* ---- Routines ---- */

static bool read_routine(compilation *c, PyObject *record, kernel_routine *routine);

static bool add_statement(compilation *c, PyObject *record, kernel_routine *routine) {
    static const char *const keys[] = {"action", "span",      "target",  "results", "operands",
                                       "names",  "operation", "label",   "index",   "name",
                                       "text",   "literal",   "routine", NULL};
    kernel_statement s = {0};
    kernel_description description = {0};
    const char *action, *operation = NULL;
    PyObject *operands = NULL, *names = NULL, *literal = NULL, *nested = NULL;
    if (!native_read(record, "s(iii)|iiOOziizzOO", keys, &action, &s.span.line, &s.span.column,
                     &s.span.end_column, &s.target, &s.results, &operands, &names, &operation,
                     &s.label, &s.index, &s.name, &s.text, &literal, &nested))
        return false;
    s.action = (kernel_action)native_choose(action, actions, COUNT_OF(actions));
    if (operation)
        s.operation = (kernel_operation)native_choose(operation, operations, COUNT_OF(operations));
    if (operands && !PyErr_Occurred())
        s.operands = read_list(c, operands, sizeof *s.operands, read_register, &s.count);
    if (names && !PyErr_Occurred())
        s.names = read_list(c, names, sizeof *s.names, read_name, &(int){0});
    if (PyErr_Occurred() || (literal && !read_description(c, literal, &description)))
        return false;
    s.literal = literal ? &description : NULL;
    s.routine = nested ? kernel_routine_nest(routine) : NULL;
    if (nested && !read_routine(c, nested, s.routine))
        return false;
    kernel_routine_add(routine, &s);
    return true;
}

/* Python's own limit on recursion has bounded how deeply routines nest. */
static bool read_routine(compilation *c, PyObject *record, kernel_routine *routine) {
    static const char *const keys[] = {
        "name",      "file",       "line", "parameter_count", "default_count", "variadic",
        "registers", "statements", NULL};
    kernel_heading heading = {0};
    int variadic, count;
    PyObject *registers, *statements;
    if (!native_read(record, "syiiipOO!", keys, &heading.name, &heading.file, &heading.line,
                     &heading.parameter_count, &heading.default_count, &variadic, &registers,
                     &PyList_Type, &statements))
        return false;
    heading.variadic = variadic;
    const char **names = read_list(c, registers, sizeof *names, read_name, &count);
    if (!names)
        return false;
    kernel_routine_begin(routine, &heading);
    for (int i = 0; i < count; i++)
        kernel_routine_name(routine, i, names[i]);
    for (Py_ssize_t i = 0; i < PyList_Size(statements); i++)
        if (!add_statement(c, PyList_GetItem(statements, i), routine))
            return false;
    return true;
}

/* ---- Callbacks ---- */

/* Gives the answer, which `kept` owns, or NULL for a refusal. It steals `arguments`. */
static PyObject *ask(compilation *c, const char *question, PyObject *arguments,
                     const char **refusal) {
    PyObject *answer = arguments && !c->exception
                           ? PyObject_CallMethod(c->oracle, "answer", "sO", question, arguments)
                           : NULL;
    Py_XDECREF(arguments);
    bool kept = answer && !PyList_Append(c->kept, answer);
    *refusal = kept && PyBytes_Check(answer) ? PyBytes_AsString(answer) : NULL;
    Py_XDECREF(answer);
    return kept && !*refusal ? answer : NULL;
}

static const char *conclude(compilation *c, const char *refusal) {
    if (PyErr_Occurred() && !c->exception)
        c->exception = errors_take();
    PyErr_Clear();
    return c->exception ? "an exception was raised" : refusal;
}

static const char *describe(void *user, kernel_object object, kernel_description *description) {
    const char *refusal;
    PyObject *answer = ask(user, "describe", Py_BuildValue("(n)", (Py_ssize_t)object), &refusal);
    if (answer)
        read_description(user, answer, description);
    return conclude(user, refusal);
}

static const char *member(void *user, kernel_object object, kernel_key key, kernel_object *found) {
    const char *refusal;
    PyObject *arguments = Py_BuildValue("nssL", (Py_ssize_t)object, key_kinds[key.kind],
                                        key.name ? key.name : "", (long long)key.index);
    PyObject *answer = ask(user, "member", arguments, &refusal);
    if (answer)
        read_handle(user, answer, found);
    return conclude(user, refusal);
}

static const char *walk(void *user, kernel_object function, kernel_routine *routine) {
    const char *refusal;
    PyObject *answer = ask(user, "walk", Py_BuildValue("(n)", (Py_ssize_t)function), &refusal);
    if (answer)
        read_routine(user, answer, routine);
    return conclude(user, refusal);
}

static PyObject *run_engine(compilation *c, const kernel_request *request, PyObject *sources) {
    kernel_language language = {kernel_python_rules(), describe, member, walk, c};
    kernel_diagnostic diagnostic;
    kernel_program *program = kernel_compile(&language, request, &diagnostic);
    if (c->exception) {
        kernel_program_free(program);
        return errors_restore(c->exception);
    }
    return program ? program_wrap(program, program->module, Py_None)
                   : errors_raise_diagnostic(&diagnostic, sources);
}

PyObject *compile_function(PyObject *module, PyObject *arguments) {
    (void)module;
    compilation c = {0};
    kernel_request request = {0};
    PyObject *function, *handles, *names, *range, *sources;
    int fast_math;
    if (!PyArg_ParseTuple(arguments, "OOOOOpO", &c.oracle, &function, &handles, &names, &range,
                          &fast_math, &sources) ||
        !read_handle(&c, function, &request.function) ||
        (range != Py_None && !range_read(range, &request.range)))
        return NULL;
    request.fast_math = fast_math;
    c.kept = PyList_New(0);
    if (c.kept)
        request.arguments =
            read_list(&c, handles, sizeof *request.arguments, read_handle, &request.argument_count);
    if (request.arguments)
        request.names = read_list(&c, names, sizeof *request.names, read_name, &(int){0});
    PyObject *program = request.names ? run_engine(&c, &request, sources) : NULL;
    Py_XDECREF(c.kept);
    return program;
}
