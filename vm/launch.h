/* What every back end sees of a launch, and the interface that each one offers. */
#ifndef VM_LAUNCH_H
#define VM_LAUNCH_H

#include "vm/cpu.h"
#include "vm/module.h"

#include <pthread.h>

/* A launch's arguments are one array of 64-bit words. The range comes first, with a word for each
 * axis. Each parameter follows from its vm_variable.word: a scalar's bits, or an array's address,
 * extents and strides. A local or private array's address is its offset in a block that holds all
 * the arrays of one group, or of one work-item. */
enum {
    VM_WORD_OFFSET = 0,
    VM_WORD_SIZE = VM_WORD_OFFSET + KERNEL_MAX_AXES,
    VM_WORD_GROUP = VM_WORD_SIZE + KERNEL_MAX_AXES,
    VM_WORD_PASS = VM_WORD_GROUP + KERNEL_MAX_AXES,
    VM_WORD_PARAMETERS = VM_WORD_PASS + 1,
};

static inline uint32_t vm_extent_word(const vm_variable *array, int dimension) {
    return array->word + 1 + dimension;
}

static inline uint32_t vm_stride_word(const vm_variable *array, int dimension) {
    return vm_extent_word(array, array->type.rank + dimension);
}

/* Offsets in those blocks, and the blocks' sizes, are multiples of this. */
enum { VM_BLOCK_ALIGNMENT = 16 };

static inline uint64_t vm_range_items(const uint64_t *words) {
    return words[VM_WORD_SIZE] * words[VM_WORD_SIZE + 1] * words[VM_WORD_SIZE + 2];
}

static inline int64_t vm_group_items(const uint64_t *words) {
    return (int64_t)(words[VM_WORD_GROUP] * words[VM_WORD_GROUP + 1] * words[VM_WORD_GROUP + 2]);
}

/* A box of work-items, never empty: global ids from begin up to end. If the kernel cooperates it is
 * made of whole groups, which run in ascending order, axis 0 first. */
typedef struct vm_slice {
    int64_t begin[KERNEL_MAX_AXES], end[KERNEL_MAX_AXES];
    const uint64_t
        *words; /* for native code: the launch's, or a copy that has this thread's arrays */
} vm_slice;

static inline int64_t vm_slice_items(const vm_slice *slice) {
    return (slice->end[0] - slice->begin[0]) * (slice->end[1] - slice->begin[1]) *
           (slice->end[2] - slice->begin[2]);
}

typedef enum vm_fault {
    VM_FAULT_INDEX,
    VM_FAULT_SLICE,
    VM_FAULT_DIVISION,
    VM_FAULT_ASSERT,
    VM_FAULT_DEPTH,
    VM_FAULT_HOST,
    VM_FAULT_MEMORY,
    VM_FAULT_DEADLOCK,
    VM_FAULT_RACE,
} vm_fault;

/* A place in the code that can trap, print or call the host. */
typedef struct vm_site {
    vm_fault fault;
    uint32_t line;
    uint32_t dimension, rank; /* of the reference, for an index or a slice */
    union {
        const char *message;     /* assert */
        const vm_format *format; /* print */
        const vm_function *host; /* a host call */
    };
} vm_site;

/* An index traps unless index < extent as unsigned numbers. A slice is two such tests, first of its
 * stop against the length + 1 and then of its start against the stop + 1. */
typedef struct vm_trap {
    vm_site site;
    int64_t item[KERNEL_MAX_AXES];
    int64_t index, extent;
    int64_t array; /* as in VM_SLOT_ARRAY */
} vm_trap;

/* What the checker adds to a trap of VM_FAULT_RACE. */
typedef struct vm_race {
    char text[800];
    uint32_t other_line;
    int64_t other_item[KERNEL_MAX_AXES];
} vm_race;

/* How waiting threads count themselves; see vm/wait.c. Any value serves to start with. */
typedef struct vm_roll_call {
    uint32_t number;
    uint16_t answers, running;
} vm_roll_call;

/* A host function with its call interface. */
typedef struct vm_host vm_host;

typedef struct vm_launch {
    const kernel_module *module;
    const vm_function *kernel;
    uint64_t *words;
    vm_host **hosts;                   /* by function index */
    size_t local_bytes, private_bytes; /* the sizes of the two blocks */
    int lane_axis;                     /* of the interpreter, from vm_fit_interpreter */

    kernel_print_callback print;
    void *print_user;
    kernel_poll_callback poll;
    void *poll_user;
    pthread_t caller;
    vm_float_mode host_mode; /* the caller's, which host code gets back while it runs */
    int64_t next_poll;
    double items;         /* over all passes */
    _Atomic int64_t done; /* of those */
    atomic_int running;   /* the threads that have, or may yet claim, a slice of the pass */
    _Atomic vm_roll_call roll_call;

    /* KERNEL_OK while the launch may go on. The thread that changes it owns the fields below. */
    _Atomic kernel_status status;
    vm_trap trap;
    char host_message[256];
    vm_race race;
} vm_launch;

/* A kernel that a back end has prepared. */
typedef struct vm_program {
    /* Runs a slice of the current pass, or some of it if the launch stops. Threads may run disjoint
     * slices at once. The caller has entered the kernels' floating-point mode. */
    void (*run)(const struct vm_program *program, vm_launch *launch, const vm_slice *slice);
    int64_t grain[KERNEL_MAX_AXES]; /* slices that are multiples of this run best */
    int axis;                       /* and those that are long along this axis */
} vm_program;

/* The range's axes, from the one that memory is likely to run along to the one that it least is. */
static inline int vm_nth_axis(int first, int n) {
    return n == 0 ? first : first == KERNEL_MAX_AXES - 1 ? first - n : n - (n <= first);
}

/* The interpreter, which takes every verified kernel and needs no preparing. */
extern const vm_program vm_interpreter;

/* The same with the grain and the axis that suit a launch's strides. Call it before each pass. */
vm_program vm_fit_interpreter(vm_launch *launch);

static inline bool vm_stopped(const vm_launch *launch) {
    /* Relaxed: the flag carries no data. The trap is read only after the threads are joined. */
    return atomic_load_explicit(&launch->status, memory_order_relaxed) != KERNEL_OK;
}

/* Whether the launch may go on. Back ends call it at least every millisecond or so of work; on the
 * launching thread it also runs the poll callback when that is due. */
bool vm_poll(vm_launch *launch);

/* Each stops the launch unless something else already has, and returns whether it did. */
bool vm_raise(vm_launch *launch, const vm_trap *trap);
bool vm_cancel(vm_launch *launch);

/* The id along axis 0 that the user knows a work-item by. */
static inline int64_t vm_block_of(const vm_function *kernel, int64_t id) {
    return kernel->block_items ? id >> __builtin_ctz(kernel->block_items) : id;
}

/* A work-item's global ids, such as "3, 0", without the axes that the range does not use. */
typedef struct vm_item_name {
    char text[72];
} vm_item_name;
vm_item_name vm_name_item(const vm_launch *launch, const int64_t *item);

/* Sets the calling thread's error from a stopped launch, and returns its status. */
kernel_status vm_explain_stop(const vm_launch *launch);

/* Prints one line, given the bits of each value. */
void vm_print(vm_launch *launch, const vm_format *format, const uint64_t *values);

/* NULL, with the error set, on failure. free() releases it. */
vm_host *vm_host_create(const vm_function *declaration, kernel_host_function function);
kernel_host_function vm_host_function(const vm_host *host);

/* Calls site->host for one work-item. False if that failed, which stops the launch. */
bool vm_call_host(vm_launch *launch, const vm_site *site, const int64_t *item,
                  const uint64_t *arguments, uint64_t *result);

/* Whether this thread is inside a host function. */
bool vm_inside_host(void);

#endif
