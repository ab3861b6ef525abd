/* Kernelcast runs data-parallel kernels on an OpenCL device or on a pool of threads.
 *
 *     kernel_module *module = kernel_module_load("add.kca");
 *     kernel_instance *add = kernel_create(module, "add");
 *     if (!add || kernel_bind_array(add, "a", kernel_view_1d(KERNEL_F32, a, n)) ||
 *         kernel_bind_array(add, "b", kernel_view_1d(KERNEL_F32, b, n)) ||
 *         kernel_bind_array(add, "out", kernel_view_1d(KERNEL_F32, out, n)) ||
 *         kernel_execute(add, kernel_range_1d(n)))
 *         fprintf(stderr, "%s\n", kernel_last_error()->message);
 *     kernel_free(add);
 *     kernel_module_free(module);
 *
 * A function that fails returns NULL or a non-zero status, and kernel_last_error() has the cause.
 * Strings passed in are copied. Pointers returned as const belong to the object they came from.
 *
 * Beside this header, kernelcast_array.h has arrays that live on a unit, kernelcast_stream.h has
 * launches that return at once, kernelcast_context.h has random arrays, and kernelcast_builder.h
 * makes modules from a program rather than from text. */
#ifndef KERNELCAST_H
#define KERNELCAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KERNEL_API __attribute__((visibility("default")))

#define KERNEL_MAX_RANK 6 /* dimensions of an array */
#define KERNEL_MAX_AXES 3 /* dimensions of a range */

/* The library's version, such as "0.1.0". */
KERNEL_API const char *kernel_version(void);

/* ---- Errors ---- */

typedef enum kernel_status {
    KERNEL_OK,
    KERNEL_ERROR_MEMORY,   /* an allocation failed */
    KERNEL_ERROR_FILE,     /* a file could not be read */
    KERNEL_ERROR_MODULE,   /* bad syntax, damage, a type error, or a size past a limit */
    KERNEL_ERROR_ARGUMENT, /* a wrong or missing argument, or a bad range; nothing ran */
    KERNEL_ERROR_UNIT,     /* no unit that was asked for could run the kernel */
    /* The rest end a launch early. Its outputs may be partly written; the next launch works. */
    KERNEL_ERROR_INDEX,     /* an index or a slice outside its array */
    KERNEL_ERROR_DIVISION,  /* an integer division by zero */
    KERNEL_ERROR_ASSERT,    /* a failed assert */
    KERNEL_ERROR_DEPTH,     /* calls nested too deeply */
    KERNEL_ERROR_HOST,      /* a host function called kernel_fail */
    KERNEL_ERROR_CANCELLED, /* kernel_cancel, or the poll callback, stopped it */
    KERNEL_ERROR_DEADLOCK,  /* a loop waits for memory that no running work-item can change */
    KERNEL_ERROR_RACE,      /* the "check" unit found a fault */
    KERNEL_ERROR_LOST,      /* a device failed while it had the only copy of an array */
} kernel_status;

/* Fields that do not apply to the status are zero or empty. */
typedef struct kernel_error {
    kernel_status status;
    char message[1024]; /* whole, for people; for text, with the line and a caret beneath */
    char kernel[128];
    int line, column;              /* in the module's source, from 1 */
    int64_t item[KERNEL_MAX_AXES]; /* the global ids of the work-item that trapped */
    int64_t pass;
    int64_t index, extent;
    char excerpt[256]; /* the line that trapped, for a text module without `source` or `line` */
    int other_line;    /* for a race, the earlier of the two accesses */
    int64_t other_item[KERNEL_MAX_AXES];
    char file[512]; /* the source that `line` counts in */
} kernel_error;

/* The latest failure on the calling thread. It lasts until that thread's next call. */
KERNEL_API const kernel_error *kernel_last_error(void);

/* ---- Types and views ---- */

/* The numbers are those of the binary form. */
typedef enum kernel_type {
    KERNEL_BOOL = 1, /* one byte in memory: any but 0 reads as true */
    KERNEL_I8,
    KERNEL_I16,
    KERNEL_I32,
    KERNEL_I64,
    KERNEL_U8,
    KERNEL_U16,
    KERNEL_U32,
    KERNEL_U64,
    KERNEL_F32,
    KERNEL_F64,
    KERNEL_F16, /* f16 and bf16 are for arrays only: their elements load and store as f32 */
    KERNEL_BF16,
} kernel_type;

/* Whose an array is. The numbers are those of the binary form. */
typedef enum kernel_space {
    KERNEL_GLOBAL,  /* the launch's */
    KERNEL_LOCAL,   /* a group's */
    KERNEL_PRIVATE, /* a work-item's */
} kernel_space;

/* "f32" and 4 for KERNEL_F32; NULL and 0 for what is not a type. */
KERNEL_API const char *kernel_type_name(kernel_type type);
KERNEL_API size_t kernel_type_size(kernel_type type);

/* Borrowed memory. Element [i, j] is at data + i * stride[0] + j * stride[1]. Strides count bytes
 * and may be negative or zero; views may overlap, and need no alignment. */
typedef struct kernel_view {
    void *data;
    kernel_type type;
    int rank;
    int64_t extent[KERNEL_MAX_RANK];
    int64_t stride[KERNEL_MAX_RANK];
    bool read_only;
} kernel_view;

/* Dense views in C order. */
KERNEL_API kernel_view kernel_view_nd(kernel_type type, void *data, int rank,
                                      const int64_t *extent);
KERNEL_API kernel_view kernel_view_1d(kernel_type type, void *data, int64_t length);
KERNEL_API kernel_view kernel_view_2d(kernel_type type, void *data, int64_t rows, int64_t columns);

/* ---- Modules: verified, immutable, and shared freely between threads ---- */

typedef struct kernel_module kernel_module;

/* Both take the text form (.kca) or the binary form (.kcb), and tell them apart by content.
 * `name` stands for the source in messages. */
KERNEL_API kernel_module *kernel_module_load(const char *path);
KERNEL_API kernel_module *kernel_module_parse(const void *data, size_t size, const char *name);

/* Kernels made from the module keep it alive. NULL is allowed. */
KERNEL_API void kernel_module_free(kernel_module *module);

/* The module in either form, which the caller passes to free(). With `lines`, the text carries the
 * source name and line table too, and so assembles to the very same binary. */
KERNEL_API void *kernel_module_binary(const kernel_module *module, size_t *size);
KERNEL_API char *kernel_module_text(const kernel_module *module, bool lines);

/* The name of the module's nth kernel, or NULL past the last. */
KERNEL_API const char *kernel_module_kernel(const kernel_module *module, int index);

/* ---- Kernels: one entry point with its arguments, for one thread at a time ---- */

typedef struct kernel_instance kernel_instance;

/* Cheap: compiled code is kept with the module. `name` may be NULL if the module has one kernel.
 * A NULL module gives NULL and leaves the last error as it is, so one check covers both steps. */
KERNEL_API kernel_instance *kernel_create(kernel_module *module, const char *name);
KERNEL_API void kernel_free(kernel_instance *kernel);

typedef struct kernel_parameter {
    const char *name;
    kernel_type type;
    int rank;           /* 0 for a scalar */
    bool read, written; /* whether the kernel may load from, or store to, the array */
    bool local;         /* whether it is a local array, for kernel_bind_local */
} kernel_parameter;

/* Describes the nth parameter, or returns false past the last. */
KERNEL_API bool kernel_get_parameter(const kernel_instance *kernel, int index,
                                     kernel_parameter *parameter);

/* A binding lasts until it is replaced; a refused one leaves its parameter unbound. An array's
 * memory must stay valid while launches use it. During its launch, a kernel refuses bindings and
 * launches. */
KERNEL_API kernel_status kernel_bind_array(kernel_instance *kernel, const char *name,
                                           kernel_view view);

/* Gives the extents of a parameter that is a local array. Each group has its own, zero at first. */
KERNEL_API kernel_status kernel_bind_local(kernel_instance *kernel, const char *name, int rank,
                                           const int64_t *extent);

/* An integer binds to any scalar parameter whose range holds it; bool takes 0 and 1. A float binds
 * to f64, and to f32 unless it would overflow. */
KERNEL_API kernel_status kernel_bind_int(kernel_instance *kernel, const char *name, int64_t value);
KERNEL_API kernel_status kernel_bind_uint(kernel_instance *kernel, const char *name,
                                          uint64_t value);
KERNEL_API kernel_status kernel_bind_float(kernel_instance *kernel, const char *name, double value);

/* ---- Host functions ---- */

typedef void (*kernel_host_function)(void);

typedef enum kernel_affinity {
    KERNEL_ANY_THREAD,     /* called from several threads at once */
    KERNEL_CALLING_THREAD, /* the whole launch stays on the thread that called kernel_execute */
} kernel_affinity;

/* Binds a `host` declaration to a C function of that very signature. It is called once for each
 * work-item that reaches the call. A launch from inside it runs on its thread alone. */
KERNEL_API kernel_status kernel_bind_function(kernel_instance *kernel, const char *name,
                                              kernel_host_function function,
                                              kernel_affinity affinity);

/* From inside a host function: once it returns, the launch ends with KERNEL_ERROR_HOST. */
KERNEL_API void kernel_fail(const char *message);

/* ---- Launching ---- */

/* Work-items offset[a] to offset[a] + size[a] - 1 along each of the first `axes` axes. `group`
 * matters only to kernels that use groups; zeros leave the choice to the library. Ids must stay
 * within 2^62 of zero. */
typedef struct kernel_range {
    int axes;
    int64_t size[KERNEL_MAX_AXES];
    int64_t offset[KERNEL_MAX_AXES];
    int64_t group[KERNEL_MAX_AXES];
} kernel_range;

KERNEL_API kernel_range kernel_range_1d(int64_t x);
KERNEL_API kernel_range kernel_range_2d(int64_t x, int64_t y);
KERNEL_API kernel_range kernel_range_3d(int64_t x, int64_t y, int64_t z);

/* Runs the kernel once for each work-item. The bound arrays are current on return. */
KERNEL_API kernel_status kernel_execute(kernel_instance *kernel, kernel_range range);

/* Runs the whole range `passes` times; each pass sees all that the one before it wrote. */
KERNEL_API kernel_status kernel_execute_passes(kernel_instance *kernel, kernel_range range,
                                               int64_t passes);

/* Where launches may run, in order of preference: "auto", "cpu", "vm", "jit", "opencl", "opencl:N",
 * "check", or several with commas between. NULL restores the default: KERNELCAST_UNIT, or else
 * "auto". */
KERNEL_API kernel_status kernel_set_unit(kernel_instance *kernel, const char *units);

typedef struct kernel_report {
    char unit[16];       /* what finished the launch: "vm", "jit", "opencl:N", "check", or empty */
    char reason[512];    /* why there, with the cause for each unit that was passed over */
    char schedule[32];   /* for "jit", its shape of batch, as KERNELCAST_SCHEDULE spells it */
    int64_t interpreted; /* work-items that the interpreter ran, over all passes */
    int64_t bytes_to_device, bytes_to_host; /* of arrays */
    /* Seconds that the launch spent waiting for a compiler, moving arrays, and running: */
    double compile_time, transfer_time, run_time;
} kernel_report;

/* The report of the kernel's latest launch, whether or not it succeeded. */
KERNEL_API const kernel_report *kernel_get_report(kernel_instance *kernel);

/* Stops the kernel's launch in progress, if there is one: at once on the pool, and between slices
 * on a device. This one call is safe from any thread and from a signal handler. */
KERNEL_API void kernel_cancel(kernel_instance *kernel);

/* Called on the launching thread about every 20 ms with the fraction done. False cancels. */
typedef bool (*kernel_poll_callback)(void *user, double done);
KERNEL_API void kernel_set_poll(kernel_instance *kernel, kernel_poll_callback poll, void *user);

/* Receives each line of `print`, without its newline, perhaps from several threads at once. With
 * no callback, lines go to standard output. */
typedef void (*kernel_print_callback)(void *user, const char *line);
KERNEL_API void kernel_set_print(kernel_instance *kernel, kernel_print_callback print, void *user);

/* ---- Inspecting ---- */

typedef enum kernel_form {
    KERNEL_FORM_OPENCL, /* the OpenCL C that serves any arguments */
    KERNEL_FORM_IR,     /* the optimised SSA that it is made from */
} kernel_form;

/* The kernel's translation, which the caller passes to free(). It needs no device or binding. */
KERNEL_API char *kernel_translate(const kernel_instance *kernel, kernel_form form);

typedef struct kernel_unit_info {
    char unit[16];         /* as kernel_set_unit takes it */
    char description[256]; /* what it is or, if it is not available, why not */
    bool available;
    bool gpu;       /* a device other than this CPU, which "auto" may therefore use */
    char kind[16];  /* "cpu", "gpu" or "accelerator" */
    char name[128]; /* the maker's, for the processor */
    /* In bytes. A device tells only its total, so its free memory is what Kernelcast leaves. */
    uint64_t total_memory, free_memory;
} kernel_unit_info;

/* Describes the nth unit, or returns false past the last: "vm", "jit", and then each device, or
 * one unavailable "opencl" if there is none. It loads LLVM and OpenCL to find out. */
KERNEL_API bool kernel_get_unit(int index, kernel_unit_info *info);

/* Describes the first available of `units`, which are as for kernel_set_unit, and loads only what
 * that takes. "opencl" gives its device's own name; "auto", "cpu" and "check" describe the host. */
KERNEL_API kernel_status kernel_find_unit(const char *units, kernel_unit_info *info);

#ifdef __cplusplus
}
#endif

#endif
