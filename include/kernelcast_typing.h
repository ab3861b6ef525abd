/* Compiles the functions of a dynamic language. The language brings a walker, which turns one
 * function into untyped statements on registers, and a table of rules. The engine infers the types
 * from a launch's arguments, and gives a module:
 *
 *     kernel_language language = {kernel_python_rules(), describe, member, walk, user};
 *     kernel_program *program = kernel_compile(&language, &request, &diagnostic);
 *     kernel_instance *kernel = kernel_create(program->module, NULL);
 *     ... at each launch: check the guards, bind program->inputs, and kernel_execute ...
 *
 * Strings and lists given to the engine are copied before the next callback. Callbacks run on the
 * compiling thread, and only during kernel_compile. docs/languages.md has a worked example. */
#ifndef KERNELCAST_TYPING_H
#define KERNELCAST_TYPING_H

#include "kernelcast.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The language's objects ----
 *
 * Arguments, globals, upvalues, `self.x` and `math.pi` are all objects. A handle is whatever the
 * language likes. It stands for a way to reach an object, such as "attribute dt of global cfg", so
 * that a later launch can follow it again. The engine asks each question once. */

typedef uintptr_t kernel_object;

typedef enum kernel_kind {
    KERNEL_KIND_OTHER,    /* anything else; it may have members, and can be passed around */
    KERNEL_KIND_NONE,     /* None, nil */
    KERNEL_KIND_NUMBER,   /* type, weak, is_complex, and its value; bools too */
    KERNEL_KIND_STRING,   /* text */
    KERNEL_KIND_ARRAY,    /* rank, extent, and type and is_complex or else fields */
    KERNEL_KIND_TUPLE,    /* length; its items, and any named ones, are members */
    KERNEL_KIND_FUNCTION, /* identity, bound; it can be walked */
    KERNEL_KIND_BUILTIN,  /* text, which is one of kernel_builtin_name() */
    KERNEL_KIND_TYPE,     /* type, weak, is_complex; a dtype, which casts when it is called */
    KERNEL_KIND_HOST,     /* a C function: type (0 for no result), length, parameters */
} kernel_kind;

/* A field of a record: a number or a record, or with a rank a dense array of them in C order. */
typedef struct kernel_field {
    const char *name;
    int64_t offset, size; /* in bytes; the size is that of one element */
    kernel_type type;     /* 0 for a record, and for what kernels cannot use */
    bool is_complex;
    int rank;
    int64_t extent[KERNEL_MAX_RANK];
    int field_count;
    const struct kernel_field *fields;
} kernel_field;

/* It arrives zeroed. Fill in the kind, and the fields that the kind lists. */
typedef struct kernel_description {
    kernel_kind kind;
    const char *type_name; /* for any kind, what errors call it: "list", "table"; may be NULL */

    kernel_type type; /* for a complex number, that of each part */
    bool is_complex;
    /* Whether it is the language's own bool, i64 (u64 from 2^63 up), f64 or complex number. A weak
     * array is its own list, whose items are members by their indices too. */
    bool weak;
    bool constant;   /* a number to compile in, such as math.pi; it makes no input and no pin */
    int64_t integer; /* the value of a bool or an integer; a u64's bits */
    double real, imaginary;

    const char *text;

    int rank; /* 0 for an array of one element or a single record, bound as rank 1 with extent 1 */
    int64_t extent[KERNEL_MAX_RANK];
    int field_count;
    const kernel_field *fields;

    int length; /* for OTHER, -1 if it may be empty or false: a kernel then cannot test it */
    const kernel_type *parameters;

    /* Functions with one identity are one function, and the first handle serves for all: that is
     * how recursion ends. For other kinds it may be given, and then decides `is`. */
    const void *identity;
    bool bound; /* a method: KERNEL_KEY_SELF gives its first argument */
} kernel_description;

typedef enum kernel_key_kind {
    KERNEL_KEY_ATTRIBUTE, /* object.name */
    KERNEL_KEY_NAME,      /* object["name"] */
    KERNEL_KEY_INDEX,     /* object[index]: a tuple's count from 0, any other's are as written */
    KERNEL_KEY_OUTER,     /* of a function: the name and index of a KERNEL_DO_OUTER */
    KERNEL_KEY_DEFAULT,   /* of a function: the default of the parameter with this name and index */
    KERNEL_KEY_SELF,      /* of a bound function */
} kernel_key_kind;

typedef struct kernel_key {
    kernel_key_kind kind;
    const char *name;
    int64_t index;
} kernel_key;

/* ---- Routines: what a walker makes of a function ----
 *
 * Registers and labels are numbers from 0 that need no declaring. A register holds any value, and
 * may change its type. Control must not run off the end.
 *
 * A pack is several values in one register. Among the operands of TUPLE, CALL and RETURN, its
 * values take its place. CALL, SPREAD and NEXT set `results` registers from `target` up; with
 * KERNEL_PACK they put all that there are in `target`, as a pack.
 *
 * Unless fields_are_items, a TUPLE with names has the attributes of the function that made it as
 * its methods: that function serves as its class. */

typedef struct kernel_routine kernel_routine;

#define KERNEL_PACK (-1)

/* a, b and c are the operands. */
typedef enum kernel_action {
    KERNEL_DO_LITERAL,  /* target = *literal: none, a number, a string, a type or a builtin */
    KERNEL_DO_MOVE,     /* target = a */
    KERNEL_DO_UNSET,    /* target has no value, as at the start */
    KERNEL_DO_OUTER,    /* target = the global or upvalue that `name` and `index` stand for */
    KERNEL_DO_OPERATE,  /* target = `operation` of a, or of a and b */
    KERNEL_DO_TUPLE,    /* target = (a, b, ...), which cannot change; `names` may name its items */
    KERNEL_DO_SPREAD,   /* results = the items of a, a tuple or an array of a constant length */
    KERNEL_DO_SLICE,    /* target = a:b:c, each of which may be none */
    KERNEL_DO_JOIN,     /* target = a, b, ... as one text, for print */
    KERNEL_DO_GET,      /* target = a[b]; with a `name`, a.name. a[i, j] has a tuple for b */
    KERNEL_DO_SET,      /* a[b] = c; with a `name`, a.name = b */
    KERNEL_DO_UPDATE,   /* as SET, for a[b] += c and each other `operation` */
    KERNEL_DO_CALL,     /* results = a(b, c, ...); `names` may make some of them keywords */
    KERNEL_DO_RETURN,   /* return a, b, ...; or nothing */
    KERNEL_DO_CLOSURE,  /* target = `routine`, which reads the registers a, b, ... by reference */
    KERNEL_DO_CAPTURED, /* target = operand `index` of the CLOSURE that made this routine */
    KERNEL_DO_CLOSE,    /* registers from `index` up leave scope; closures keep their values */
    KERNEL_DO_LABEL,    /* `label` is here */
    KERNEL_DO_JUMP,     /* go to `label` */
    KERNEL_DO_JUMP_IF,  /* go to `label` if a is true */
    KERNEL_DO_JUMP_UNLESS,
    KERNEL_DO_ITERATE, /* target = an iterator over a: a range, an array, a tuple, zip(...), ... */
    KERNEL_DO_COUNT,   /* target = an iterator from a to b inclusive by c, as Lua's numeric for */
    KERNEL_DO_NEXT,    /* results = the next item of iterator a, or go to `label` at its end */
    KERNEL_DO_ASSERT,  /* unless a is true, fail the launch with `text`, which may be NULL */
    KERNEL_DO_RAISE,   /* fail the launch with `text`, as an error of the class `name` */
    KERNEL_DO_REFUSE,  /* a compile error if it can be reached: `text`, in a callback's format */
} kernel_action;

typedef enum kernel_operation {
    KERNEL_ADD,
    KERNEL_SUBTRACT,
    KERNEL_MULTIPLY,
    KERNEL_DIVIDE,
    KERNEL_FLOOR_DIVIDE,
    KERNEL_MODULO,
    KERNEL_POWER,
    KERNEL_BIT_AND,
    KERNEL_BIT_OR,
    KERNEL_BIT_XOR,
    KERNEL_SHIFT_LEFT,
    KERNEL_SHIFT_RIGHT,
    KERNEL_EQUAL,
    KERNEL_NOT_EQUAL,
    KERNEL_LESS,
    KERNEL_LESS_EQUAL,
    KERNEL_GREATER,
    KERNEL_GREATER_EQUAL,
    KERNEL_IS,
    KERNEL_IN, /* a is in b, a tuple or a range */
    /* The rest take one operand. */
    KERNEL_NEGATE,
    KERNEL_PLUS,
    KERNEL_INVERT,
    KERNEL_NOT,
    KERNEL_LENGTH,
} kernel_operation;

/* Lines and columns count from 1, and 0 is unknown. `end_column` is just past the span. */
typedef struct kernel_span {
    int line, column, end_column;
} kernel_span;

/* Fields that the action does not mention are ignored. */
typedef struct kernel_statement {
    kernel_action action;
    kernel_span span;
    int target, results;
    int count;
    const int *operands;
    const char *const *names; /* NULL, or one for each operand, with NULL for the unnamed */
    kernel_operation operation;
    int label, index;
    const char *name, *text;
    const kernel_description *literal;
    kernel_routine *routine;
} kernel_statement;

typedef struct kernel_heading {
    const char *name, *file; /* its lines all count in that file */
    int line;
    int parameter_count; /* they arrive in the registers from 0 up */
    int default_count;   /* how many of the last have a KERNEL_KEY_DEFAULT */
    bool variadic;       /* the register after them gets a tuple of any further arguments */
} kernel_heading;

/* Errors are sticky, and kernel_compile reports them: none of these needs checking. */
KERNEL_API void kernel_routine_begin(kernel_routine *routine, const kernel_heading *heading);
KERNEL_API void kernel_routine_add(kernel_routine *routine, const kernel_statement *statement);

/* Names a register, for keywords and messages, from the next statement on; NULL ends that. */
KERNEL_API void kernel_routine_name(kernel_routine *routine, int reg, const char *name);

/* An empty routine for a function defined inside this one. Its OUTERs are asked of the function
 * that is being walked. */
KERNEL_API kernel_routine *kernel_routine_nest(kernel_routine *routine);

/* ---- Rules ---- */

/* Where languages differ. Copy a near table, and change it. All false is close to Python. */
typedef struct kernel_rules {
    int origin;            /* the first index, axis and id: 0 or 1 */
    bool negative_indices; /* they count from the end */
    bool multiple_results; /* calls give any number; missing values are none, extra ones dropped */
    bool numbers_are_true; /* only none and false are false */
    bool strict_bools;     /* they are not numbers */

    /* What an element of each type becomes when it is read: a type, and whether it is weak. A weak
     * number takes the type of a strong one of its kind; two strong ones promote as in NumPy. */
    struct {
        kernel_type type;
        bool weak;
    } reads[KERNEL_BF16 + 1];

    bool whole_floats;   /* a float with a whole value serves as an index or in bit operations */
    bool float_power;    /* a power is always a float */
    bool logical_shifts; /* right shifts bring in zeros, and negative counts shift the other way */
    bool plain_floors;   /* on floats, a // b is floor(a / b), and a zero a % b has the sign of a */
    bool fields_are_items; /* a["x"] is a.x */

    /* For messages: */
    bool short_type_names;                        /* "i64", and not "int64" */
    const char *none, *truth[2];                  /* "None", "False" and "True" */
    const char *boolean, *integer, *real, *tuple; /* the names of types */
    const char *separator;                        /* between the values of a print */
    const char *spelling[KERNEL_LENGTH + 1];      /* of each operation */
    /* The classes of errors at run time: */
    const char *value_error, *overflow_error, *index_error, *type_error, *unset_error;
} kernel_rules;

KERNEL_API const kernel_rules *kernel_python_rules(void); /* Python 3 with NumPy 2 */
KERNEL_API const kernel_rules *kernel_lua_rules(void);    /* Lua 5.4 */

/* The nth builtin, or NULL past the last. Each is named for where it is found: "kernelcast.barrier"
 * for every language; Python's "builtins.len", "math.sin", "cmath.exp" and "numpy.minimum";
 * "lua.ipairs" and "lua.math.floor"; and "tile.load" for tiles. Scalar types, `int` and `float`
 * too, are KERNEL_KIND_TYPE. */
KERNEL_API const char *kernel_builtin_name(int index);

/* ---- Compiling ---- */

/* Each callback gives NULL, or else refuses: it gives what is wrong and, after a newline, what to
 * write instead. That becomes a compile error at the statement that asked. */
typedef struct kernel_language {
    const kernel_rules *rules;
    const char *(*describe)(void *user, kernel_object object, kernel_description *description);
    const char *(*member)(void *user, kernel_object object, kernel_key key, kernel_object *member);
    const char *(*walk)(void *user, kernel_object function, kernel_routine *routine);
    void *user;
} kernel_language;

typedef struct kernel_request {
    kernel_object function;
    int argument_count;
    const kernel_object *arguments;
    const char *const *names; /* NULL, or one for each argument: a keyword, or NULL */
    kernel_range range;       /* for arrays sized by the group or the range; zeroed if unknown */
    bool fast_math;
} kernel_request;

#define KERNEL_MAX_FRAMES 16

typedef struct kernel_frame {
    char file[512], function[128];
    kernel_span span;
} kernel_frame;

typedef struct kernel_diagnostic {
    char problem[512], advice[512]; /* what is wrong; what to write instead, or empty */
    int frame_count;                /* where, and then the calls that led there, innermost first */
    kernel_frame frames[KERNEL_MAX_FRAMES];
} kernel_diagnostic;

/* One of the kernel's parameters or host functions, and the object that feeds it. */
typedef struct kernel_input {
    const char *name; /* to bind it by */
    const char *path; /* as the user would write it: "cfg.dt" */
    kernel_object object;
    kernel_kind kind; /* NUMBER, ARRAY or HOST */
    kernel_type type;
    bool imaginary;    /* for a complex number, which part this is */
    bool given_floats; /* for an array described as `weak`: whether floats may be put into it */
    /* For an array, the part of each element that this is. kernel_input_view applies them. */
    int64_t offset;
    int rank;
    int64_t extent[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK];
} kernel_input;

/* Something that had to be known, and was compiled in. */
typedef struct kernel_pin {
    kernel_object object;
    int dimension; /* of an array whose extent was; or -1 for the value of a number */
    int64_t extent;
} kernel_pin;

/* A program serves any launch in which its guards hold:
 *  - each object that was described would be described alike, but for the values of numbers that
 *    are not `constant` and the extents of arrays;
 *  - each pinned value and extent is the same;
 *  - kernel_program_suits the range. */
typedef struct kernel_program {
    kernel_module *module; /* it has one kernel */
    int input_count, pin_count;
    const kernel_input *inputs; /* the kernel's parameters in order, and then host functions */
    const kernel_pin *pins;
} kernel_program;

/* Gives NULL on failure, with the diagnostic filled in, and its first line in kernel_last_error():
 * KERNEL_ERROR_MODULE, or KERNEL_ERROR_ARGUMENT if the arguments do not fit the parameters. */
KERNEL_API kernel_program *kernel_compile(const kernel_language *language,
                                          const kernel_request *request,
                                          kernel_diagnostic *diagnostic);

/* Kernels made from its module live on. NULL is allowed. */
KERNEL_API void kernel_program_free(kernel_program *program);

/* False if a size of the range or its group was compiled in, and this range has another. */
KERNEL_API bool kernel_program_suits(const kernel_program *program, kernel_range range);

/* What to bind to an input, given a view of the whole array, whose `type` does not matter. */
KERNEL_API kernel_view kernel_input_view(const kernel_input *input, kernel_view whole);

/* Puts a copy of a launch's error in the user's terms, with inputs called by their paths. If it is
 * one of the language's own errors, this gives its class, such as "ValueError"; otherwise NULL. */
KERNEL_API const char *kernel_program_explain(const kernel_program *program, kernel_error *error);

#ifdef __cplusplus
}
#endif

#endif
