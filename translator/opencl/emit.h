/* Kernels as OpenCL C 1.2, and what the host must know to run one. */
#ifndef TRANSLATOR_OPENCL_EMIT_H
#define TRANSLATOR_OPENCL_EMIT_H

#include "vm/launch.h"

#define OPENCL_ENTRY "run"

/* What a translation takes for granted about the arrays that the kernel reads or writes, as they
 * lie on the device, and about the device. With none of these it serves any arguments. */
typedef enum opencl_variant {
    OPENCL_TYPED = 1 << 0,        /* elements are aligned, and overlap only those of their type */
    OPENCL_DISJOINT = 1 << 1,     /* no array that may be written overlaps another */
    OPENCL_UNIT_STRIDES = 1 << 2, /* each array's last stride is the size of its element */
    OPENCL_ROUND_IN_F64 = 1 << 3, /* the device has OPENCL_FP64, to stand in for OPENCL_ROUNDING */
} opencl_variant;

/* What a device must have to give the same bits as every other unit. */
typedef enum opencl_feature {
    OPENCL_FP64 = 1 << 0,
    OPENCL_DENORMALS = 1 << 1, /* in f32 */
    OPENCL_ROUNDING = 1 << 2,  /* correctly rounded f32 division and square root */
} opencl_feature;

/* Each argument is a buffer or a ulong. */
typedef enum opencl_argument_kind {
    OPENCL_BEGIN,      /* the id of the slice's first work-item along axis `index` */
    OPENCL_COUNT,      /* the slice's length along axis `index`; the items past it are padding */
    OPENCL_WORD,       /* word `index` of the launch; for an array's address, its offset in ARRAY */
    OPENCL_TURN,       /* 0 and 1 by turns, from one enqueue to the next */
    OPENCL_LINES_SIZE, /* the number of ulongs in LINES */
    OPENCL_ARRAY,      /* the buffer that holds parameter `index` */
    OPENCL_WORDS,      /* a buffer of all the words, where there are too many for arguments */
    OPENCL_REPORT,     /* a buffer with an opencl_report, zero at the start of the launch */
    OPENCL_LINES,      /* a buffer for `print`: a site and the bits of its values, line by line */
} opencl_argument_kind;

typedef struct opencl_argument {
    opencl_argument_kind kind;
    uint32_t index;
} opencl_argument;

/* How a launch is going. An enqueue reads stopped[turn] and writes only the other, so no work-item
 * reads what another may be writing. */
typedef struct opencl_report {
    uint32_t stopped[2];
    uint32_t printed;    /* ulongs of LINES */
    uint32_t overflowed; /* a line did not fit, so the launch has stopped and LINES is of no use */
    uint32_t trapped;    /* the site plus one; the item that set it wrote the fields below */
    uint32_t unused;
    int64_t item[KERNEL_MAX_AXES], pass, index, extent, array;
} opencl_report;

/* All that is left of a translation once its source has been built. */
typedef struct opencl_interface {
    arena memory;
    VECTOR(opencl_argument) arguments;
    VECTOR(vm_site) sites;
    unsigned needs; /* opencl_feature */
    bool has_words, has_report, has_lines;
} opencl_interface;

/* Whether a parameter is an array that has an OPENCL_ARRAY argument. */
static inline bool opencl_is_accessed(const vm_variable *parameter) {
    return parameter->type.rank && (parameter->read || parameter->written);
}

/* The source for a set of opencl_variant, which the caller passes to free(). NULL, with the error
 * set, if there is no translation. Either way the caller frees the arena of `interface`, which
 * starts zeroed. */
char *opencl_emit(const vm_function *kernel, unsigned variant, opencl_interface *interface);

/* The same for the source that serves any arguments. */
char *opencl_source(const vm_function *kernel);

#endif
