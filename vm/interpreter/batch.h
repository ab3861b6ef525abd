/* The interpreter's state: a batch of work-items, one to a lane, that run each step together.
 *
 * A step runs only while some lane is active. A value means something only in the lanes that were
 * active when it was made; the others hold anything, so they may be computed on but never acted on.
 * After a failure the batch is `halted`: operations still return, with harmless values, and the
 * step must not touch memory or the host. */
#ifndef VM_INTERPRETER_BATCH_H
#define VM_INTERPRETER_BATCH_H

#include "vm/interpreter/mask.h"
#include "vm/interpreter/routines.h"
#include "vm/wait.h"

#define VM_INLINE __attribute__((always_inline)) static inline

/* Packed lanes of any type. Values share them, and only a sole owner may write to them. */
typedef struct vm_lanes {
    unsigned char *bytes;
    uint32_t references;
    struct vm_lanes *next_free;
} vm_lanes;

/* One slot of a frame or stack. With `lanes`, its other fields are 0. Without `lanes` it is a ramp,
 * whose lane i has the bits base + i * slope. A uniform value has slope 0, and only 64-bit types
 * have any other: that is how ids become addresses and bounds checks without a loop. A zeroed value
 * is a uniform zero. */
typedef struct vm_value {
    vm_lanes *lanes;
    uint64_t base, slope;
} vm_value;

/* An open block, loop or if. */
typedef struct vm_region {
    const vm_step *arm; /* the step that opened it, or its else once that is reached */
    size_t height;      /* of the stack at its start */
    uint64_t trips;     /* of a loop that `waits`, since this many lanes were left in it: */
    uint32_t waiting;
    vm_mask at_else, at_end; /* the lanes that wait there; in the else arm, those that took it */
} vm_region;

/* A call in progress. Its slots are its variables, then its results, then its stack. */
typedef struct vm_frame {
    const vm_function *function;
    const vm_step *call; /* NULL for the kernel */
    size_t first_slot;
    uint32_t first_region;
    uint32_t depth;
    vm_mask entered, running; /* the lanes that made the call, and those yet to return */
} vm_frame;

enum { VM_CACHE_LINE = 64, VM_REPEATS = 16 };

typedef struct vm_batch {
    vm_launch *launch;
    struct checker *checker; /* NULL except on the `check` unit */
    const vm_exact_routines *exact;
    size_t sizes[KERNEL_BF16 + 1]; /* kernel_type_size, without the call */
    arena memory;
    bool halted;

    uint32_t count;    /* of lanes */
    uint32_t capacity; /* the most in any batch of the slice, rounded up to a multiple of 8 */
    vm_value ids[KERNEL_MAX_AXES];
    bool is_group; /* if so, lanes count along axis 0 first, and these are set: */
    vm_value local_ids[KERNEL_MAX_AXES];
    uint64_t group_ids[KERNEL_MAX_AXES];
    char *local_block, *private_blocks; /* the second has one for each lane */
    vm_waiter waiter;

    const vm_step *step, *next; /* `next` is NULL once the kernel has finished */
    VECTOR(vm_frame) frames;
    VECTOR(vm_region) regions;
    vm_value *slots, *variables, *top; /* all, the innermost frame's, and the first unused */
    size_t slot_capacity;

    /* These follow from `active`, which only vm_activate changes. */
    vm_mask active;
    uint32_t first, last; /* active lanes */
    uint32_t begin, end;  /* the lanes that routines compute: those, widened to whole vectors */
    bool dense;           /* whether all from `first` to `last` are active */
    vm_lanes *flags;      /* `active` as bools, made when first needed */

    vm_lanes *free_lanes;
    struct vm_repeat {
        uint64_t pattern;
        size_t size;
        vm_lanes *lanes;
    } repeats[VM_REPEATS]; /* uniform values lately spread, since loops use the same ones again */
} vm_batch;

/* Runs a slice in batches. Those are its groups if `by_groups`, as a kernel that cooperates needs.
 */
void vm_interpret(vm_launch *launch, const vm_slice *slice, bool by_groups,
                  struct checker *checker);

/* ---- Values (lanes.c). Each has one owner, who passes it on or releases it. ---- */

static inline vm_value vm_uniform(uint64_t bits) {
    return (vm_value){.base = bits};
}

static inline bool vm_is_uniform(const vm_value *value) {
    return !value->lanes && !value->slope;
}

/* Whether two values are plainly equal, without a look at their lanes. */
static inline bool vm_is_same(const vm_value *a, const vm_value *b) {
    return a->lanes == b->lanes && a->base == b->base && a->slope == b->slope;
}

/* The type in each slot of a value. */
static inline kernel_type vm_slot_type(vm_type type) {
    return type.rank ? KERNEL_I64 : type.element;
}

static inline vm_value vm_share(vm_value value) {
    if (value.lanes)
        value.lanes->references++;
    return value;
}

static inline void vm_release(vm_batch *batch, vm_lanes *lanes) {
    if (lanes && --lanes->references == 0) {
        lanes->next_free = batch->free_lanes;
        batch->free_lanes = lanes;
    }
}

static inline void vm_push(vm_batch *batch, vm_value value) {
    *batch->top++ = value;
}

static inline vm_value vm_pop(vm_batch *batch) {
    return *--batch->top;
}

/* Releases the slots from `slot` up. */
static inline void vm_drop_to(vm_batch *batch, const vm_value *slot) {
    while (batch->top > slot)
        vm_release(batch, vm_pop(batch).lanes);
}

/* The slow halves of the next two. */
vm_lanes *vm_allocate_lanes(vm_batch *batch);
vm_lanes *vm_lanes_of_ramp(vm_batch *batch, uint64_t base, uint64_t slope, size_t size);

/* Lanes with any contents, or NULL. */
static inline vm_lanes *vm_new_lanes(vm_batch *batch) {
    vm_lanes *lanes = batch->free_lanes ? batch->free_lanes : vm_allocate_lanes(batch);
    if (lanes) {
        batch->free_lanes = lanes->next_free;
        lanes->references = 1;
    }
    return lanes;
}

/* Gives a value lanes if it has none. False if that fails. */
static inline bool vm_spread(vm_batch *batch, vm_value *value, size_t size) {
    if (!value->lanes)
        *value = (vm_value){.lanes = vm_lanes_of_ramp(batch, value->base, value->slope, size)};
    return value->lanes != NULL;
}

/* A memcpy of one lane, without the call. */
static inline void vm_copy_element(void *to, const void *from, size_t size) {
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8); break;
    }
}

static inline uint64_t vm_lane_bits(const vm_value *value, size_t size, uint32_t lane) {
    if (!value->lanes)
        return value->base + lane * value->slope;
    const unsigned char *bytes = value->lanes->bytes;
    switch (size) {
    case 1: return bytes[lane];
    case 2: return ((const lane_U16 *)bytes)[lane];
    case 4: return ((const lane_U32 *)bytes)[lane];
    default: return ((const lane_U64 *)bytes)[lane];
    }
}

/* Moves a value into the active lanes of `target`, and keeps the rest. */
void vm_merge(vm_batch *batch, vm_value *target, vm_value value, size_t size);

/* Takes a bool, and finds the active lanes where it is true. False if there are none. */
bool vm_where(vm_batch *batch, vm_value condition, vm_mask *mask);

/* The mask must not be empty. */
void vm_activate(vm_batch *batch, const vm_mask *mask);
void vm_activate_all(vm_batch *batch);

/* ---- Arithmetic (compute.c) ---- */

/* Takes the two operands of a PURE opcode, and leaves its result in place of the first. */
void vm_run_binary(vm_batch *batch, kernel_op op, kernel_type type, kernel_type to,
                   vm_value *operands);

/* Traps if an active lane of the divisor is zero. */
void vm_check_divisor(vm_batch *batch, kernel_type type, vm_value divisor);

void vm_run_arithmetic(vm_batch *batch, const vm_step *step);

/* ---- Arrays (memory.c) ---- */

static inline void *vm_pointer_to(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static inline vm_value *vm_top_array(const vm_batch *batch, vm_type type) {
    return batch->top - vm_slot_count(type);
}

/* Pops and checks the indices above a reference, which stays. It gives the element's address unless
 * the batch halts. */
vm_value vm_pop_indices(vm_batch *batch, vm_type type);

void vm_run_array(vm_batch *batch, const vm_step *step);

/* ---- Cooperation (atomics.c, group.c) ---- */

void vm_run_atomic(vm_batch *batch, const vm_step *step);
void vm_run_sleep(vm_batch *batch);
void vm_run_group(vm_batch *batch, const vm_step *step);

/* Ends a trip of a loop that `waits`. */
void vm_repeat_wait(vm_batch *batch, vm_region *loop);

/* ---- Control flow and variables (control.c) ---- */

/* Starts the kernel on all lanes. */
void vm_enter_kernel(vm_batch *batch);
void vm_run_control(vm_batch *batch, const vm_step *step);
void vm_run_set(vm_batch *batch, const vm_step *step);

/* ---- What the world outside sees (effects.c) ---- */

/* The line of the current step or, if it has none, of the nearest call that has. */
uint32_t vm_current_line(const vm_batch *batch);

/* Gives a trap the current line and the lane's work-item. */
void vm_blame(const vm_batch *batch, uint32_t lane, vm_trap *trap);

/* Stops the launch, with that blame. */
void vm_trap_lane(vm_batch *batch, uint32_t lane, vm_trap trap);
void vm_trap_memory(vm_batch *batch);

void vm_run_assert(vm_batch *batch, const vm_step *step);
void vm_run_print(vm_batch *batch, const vm_step *step);
void vm_run_host_call(vm_batch *batch, const vm_step *step);

#endif
