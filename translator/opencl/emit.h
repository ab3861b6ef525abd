/* Kernels as OpenCL C 1.2, and what the host must know to run one. */
#ifndef TRANSLATOR_OPENCL_EMIT_H
#define TRANSLATOR_OPENCL_EMIT_H

#include "translator/owners.h"
#include "translator/premise.h"

#define OPENCL_ENTRY "run"

/* What a translation takes for granted about the arrays that the kernel reads or writes, as they
 * lie on the device, and about the device. With none of these it serves any arguments
 * on any device, provided that the elements of atomics are aligned. */
typedef enum opencl_variant {
    OPENCL_TYPED = 1 << 0,        /* elements are aligned, and overlap only those of their type */
    OPENCL_DISJOINT = 1 << 1,     /* no array that may be written overlaps another, or itself */
    OPENCL_UNIT_STRIDES = 1 << 2, /* each array's last stride is the size of its element */
    OPENCL_ROUND_IN_F64 = 1 << 3, /* the device has OPENCL_FP64, to stand in for OPENCL_ROUNDING */
    OPENCL_PTX = 1 << 4,          /* the device is NVIDIA's, of compute capability 7.0 or later */
    OPENCL_LARGE_GROUPS = 1 << 5, /* the same source, built to leave registers for 1,024 items */
    /* A work-item runs many items in turn: a span along x, or a whole group without barriers. */
    OPENCL_SERIAL = 1 << 6,
    OPENCL_GPU = 1 << 7, /* which matters only for speed */
    /* With OPENCL_PTX, for a kernel with tiles: the compute capability is 9.0, and any local arrays
     * are declared, as below. */
    OPENCL_HOPPER = 1 << 8,
    /* For tensor cores: in each array that is only read and has several dimensions, each row is
     * dense and starts at a multiple of 16 bytes. */
    OPENCL_ALIGNED_ROWS = 1 << 9,
    /* Times a number: the source itself declares BLOCK, of so many KiB, and EXCHANGE. NVIDIA's
     * driver holds only arguments to the local memory that it reports. */
    OPENCL_DECLARED_KIB = 1 << 16,
} opencl_variant;

static inline size_t opencl_declared_bytes(unsigned form) {
    return (size_t)(form / OPENCL_DECLARED_KIB) * 1024;
}

/* NVIDIA's compiler never targets sm_90a. What needs that is a comment that starts like this, and
 * the host brings it to life in the PTX. */
#define OPENCL_DORMANT "//sm_90a"

/* The launch that a translation is fitted to. The translation serves those whose words agree in the
 * fixed bits, and for which its premise holds. */
typedef struct opencl_sample {
    const uint64_t *words, *fixed; /* as in ir_assumptions */
    bool guards;                   /* as for ir_adopt_premise */
    bool heavy; /* it is worth code that suits its sizes, and that takes longer to build */
} opencl_sample;

/* The sizes between which a translation for a heavy launch makes a difference. */
enum { OPENCL_SHORT_AXIS = 8, OPENCL_LONG_AXIS = 256 };

/* What a device must have to give the same bits as every other unit. */
typedef enum opencl_feature {
    OPENCL_FP64 = 1 << 0,
    OPENCL_DENORMALS = 1 << 1,    /* in f32 */
    OPENCL_ROUNDING = 1 << 2,     /* correctly rounded f32 division and square root */
    OPENCL_WIDE_ATOMICS = 1 << 3, /* on 64 bits, base and extended */
    OPENCL_FENCES = 1 << 4,       /* mem_fence orders volatile accesses for other groups too */
} opencl_feature;

/* EXCHANGE has room for a multiple of this many items. */
enum { OPENCL_SEATING = 8 };

/* The distance along x between the items of a bundle, which is the width of a warp. */
enum { OPENCL_BUNDLE_STEP = 32 };

/* Each argument is a ulong, a buffer or local memory. For a kernel that cooperates, BEGIN and COUNT
 * are in groups, and an enqueue has COUNT work-groups along each axis, of items along axis 0 only.
 * Their axes are the device's: x, y and z. */
typedef enum opencl_argument_kind {
    OPENCL_BEGIN,      /* the id of the slice's first work-item along axis `index` */
    OPENCL_COUNT,      /* the slice's length along axis `index`; the items past it are padding */
    OPENCL_SPAN,       /* the items that each work-item runs, if it is serial */
    OPENCL_WORD,       /* word `index` of the launch; for an array's address, its offset in ARRAY */
    OPENCL_TURN,       /* 0 and 1 by turns, from one enqueue to the next */
    OPENCL_LINES_SIZE, /* the number of ulongs in LINES */
    OPENCL_BLOCK_SIZE, /* the number of bytes in BLOCK */
    OPENCL_FIRST_TICKET,   /* the number of groups in the launch's earlier enqueues */
    OPENCL_ITEM_PATIENCE,  /* the trips after which a work-item's wait is a trap */
    OPENCL_GROUP_PATIENCE, /* the same for a loop that the whole group is in */
    OPENCL_ARRAY,          /* the buffer that holds parameter `index` */
    OPENCL_WORDS,          /* a buffer of all the words, where there are too many for arguments */
    OPENCL_REPORT,         /* a buffer with an opencl_report, zero at the start of the launch */
    OPENCL_LINES,    /* a buffer for `print`: a site and the bits of its values, line by line */
    OPENCL_BLOCK,    /* local memory for the launch's local arrays */
    OPENCL_EXCHANGE, /* local memory, of exchange_bytes for each item */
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
    uint32_t overflowed; /* a line did not fit, which is a trap too, and LINES is of no use */
    uint32_t trapped;    /* the site plus one; the item that set it wrote the fields below */
    uint32_t tickets;    /* the groups that have started, if the kernel may wait */
    int64_t item[KERNEL_MAX_AXES], pass, index, extent, array;
} opencl_report;

/* All that is left of a translation once its source has been built. */
typedef struct opencl_interface {
    arena memory;
    VECTOR(opencl_argument) arguments;
    VECTOR(vm_site) sites;
    ir_premise *premise;
    ir_fills fills;
    int axes[KERNEL_MAX_AXES]; /* of the range, along x, y and z */
    int bundle, bundle_rows;   /* the items that each work-item runs along x and y, unless serial */
    bool compact;              /* a warp is better as a patch of the plane than as a line */
    bool gathers;              /* its loops read ahead, at places that no neighbour shares */
    bool wants_vectors; /* of a serial work-item's items, whatever its compiler expects of them */
    bool in_lockstep;   /* as from ir_run_in_lockstep */
    bool in_teams;      /* as from ir_run_in_teams. Without PTX, a work-group is one team */
    bool has_loops;
    unsigned needs; /* opencl_feature */
    bool has_words, has_report, has_lines, has_block;
    size_t local_bytes;                   /* that the source itself declares */
    size_t exchange_bytes, private_bytes; /* for each item */
} opencl_interface;

static inline bool opencl_cooperates(const vm_function *kernel) {
    return kernel->features & VM_COOPERATES;
}

/* Whether a parameter is an array in that space whose elements the source may reach. In global
 * space it then has an OPENCL_ARRAY argument. A private array is always reached, to be zeroed. */
static inline bool opencl_is_accessed(const vm_variable *parameter, kernel_space space) {
    return parameter->type.rank && parameter->type.space == space &&
           (parameter->read || parameter->written || space == KERNEL_PRIVATE);
}

/* The source for a set of opencl_variant, which the caller passes to free(). NULL, with the error
 * set, if there is no translation. Either way the caller frees the arena of `interface`, which
 * starts zeroed. Without a sample, the source takes nothing more for granted. */
char *opencl_emit(const vm_function *kernel, unsigned variant, const opencl_sample *sample,
                  opencl_interface *interface);

/* The same for the source that serves any arguments. */
char *opencl_source(const vm_function *kernel);

#endif
