/* The interpreter's state: a batch of work-items, one to a lane, that run each step together.
 *
 * A step runs only while some lane is active. A value means something only in the lanes that were
 * active when it was made; the others hold anything, so they may be computed on but never acted on.
 * After a failure the batch is `halted`: operations still return, with harmless values, and the
 * step must not touch memory or the host. */
#ifndef VM_INTERPRETER_BATCH_H
#define VM_INTERPRETER_BATCH_H

#include "support/integer.h"
#include "vm/interpreter/action.h"
#include "vm/interpreter/mask.h"
#include "vm/interpreter/rooms.h"
#include "vm/interpreter/routines.h"
#include "vm/wait.h"

#define VM_INLINE __attribute__((always_inline)) static inline

typedef struct vm_bounds {
    int64_t low, high;
} vm_bounds;

#define VM_UNBOUNDED ((vm_bounds){INT64_MIN, INT64_MAX})

/* Packed lanes of any type. Values share them, and only a sole owner may write to them. Those of a
 * 64-bit value may be *narrow*: each is a u8, an i16 or an i32, with the same value as an i64. */
typedef struct vm_lanes {
    unsigned char *bytes; /* its `room`, or elements in a steady array */
    uint32_t references;
    uint32_t size;    /* of a lane */
    vm_bounds bounds; /* for 64-bit values; those of narrow lanes are within their type's */
    unsigned char *room;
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

/* An open block, loop or if. While all its lanes go one way it needs neither mask. */
typedef struct vm_region {
    const vm_action *arm; /* the action that opened it, or its else once that is reached */
    uint64_t trips;       /* of a loop that `waits`, since this many lanes were left in it: */
    uint32_t waiting;
    bool split, awaited;     /* whether each of these is set: */
    vm_mask at_else, at_end; /* the lanes that wait there; in the else arm, those that took it */
} vm_region;

/* A variable that was set while some lanes waited. Its slot is right for the lanes of the mask,
 * which include all the active ones, and so it may stay a ramp. The other lanes are in `rest`. */
typedef struct vm_layer {
    size_t slot, size;
    vm_value rest;
    vm_mask mask;
} vm_layer;

/* A call in progress. */
typedef struct vm_frame {
    const vm_function *function;
    const vm_action *call; /* NULL for the kernel */
    size_t first_slot;
    uint32_t first_region;
    uint32_t depth;
    vm_mask entered, running; /* the lanes that made the call, and those yet to return */
} vm_frame;

enum {
    VM_LANES = 1024,   /* the most in a batch that is not a group */
    VM_SHORT_ROW = 64, /* rows with fewer items than this share a batch */
    VM_REPEATS = 16,
    VM_LAYERS = 16,
};

typedef struct vm_batch {
    vm_launch *launch;
    struct checker *checker; /* NULL except on the `check` unit */
    struct vm_probe *probe;  /* NULL except in the rehearsal that chooses the lane axis */
    const vm_exact_routines *exact;
    size_t sizes[KERNEL_BF16 + 1]; /* kernel_type_size, without the call */
    arena memory;
    bool halted;

    uint32_t count;    /* of lanes */
    uint32_t most;     /* in any batch of the slice */
    uint32_t capacity; /* that, rounded up to whole words of a mask */
    vm_value ids[KERNEL_MAX_AXES];
    bool is_group; /* if so, lanes count along axis 0 first, and these are set: */
    vm_value local_ids[KERNEL_MAX_AXES];
    uint64_t group_ids[KERNEL_MAX_AXES];
    char *local_block, *private_blocks; /* the second has one for each lane */
    vm_waiter waiter;

    const vm_step *step;
    const vm_action *next; /* NULL once the kernel has finished */
    VECTOR(vm_frame) frames;
    VECTOR(vm_region) regions;
    vm_value *slots, *variables, *top; /* all, the innermost frame's, and the first unused */
    size_t slot_capacity;
    vm_layer *layers; /* room for VM_LAYERS, made when first needed */
    uint32_t layer_count;

    /* These follow from `active`, which only vm_activate changes. */
    vm_mask active;
    uint32_t first, last; /* active lanes */
    uint32_t begin, end;  /* the lanes that routines compute: those, widened to whole blocks */
    bool dense;           /* whether all from `first` to `last` are active */
    bool whole;           /* whether all that are running in the innermost frame are */

    struct vm_steady *steady; /* made when first needed */

    vm_lanes *free_lanes;
    vm_rooms rooms;
    struct vm_repeat {
        uint64_t pattern;
        vm_lanes *lanes;
    } repeats[VM_REPEATS]; /* uniform values lately spread, since loops use the same ones again */
} vm_batch;

/* ---- Batches (interpreter.c, dispatch.c, probe.c) ---- */

/* Readies a zeroed batch for that many lanes. */
void vm_open_batch(vm_batch *batch, vm_launch *launch, uint32_t lanes);
void vm_close_batch(vm_batch *batch);

/* Runs a slice in batches: its groups if `by_groups`, as a kernel that cooperates needs. */
void vm_interpret(vm_launch *launch, const vm_slice *slice, bool by_groups,
                  struct checker *checker);

/* Starts the kernel on all lanes, whose ids are set. */
void vm_start_batch(vm_batch *batch);

/* Goes on until the batch has finished or halted, or `fuel` has counted down its slower actions. */
void vm_run_batch(vm_batch *batch, int32_t *fuel);

/* Tells the probe where the active lanes are about to load or store. */
void vm_probe_access(vm_batch *batch, const vm_value *address, size_t size, bool stores);

/* ---- Values (lanes.c). The owner passes one on or releases it; a pointer borrows. ---- */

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
vm_lanes *vm_make_lanes(vm_batch *batch, const vm_value *value, size_t size, uint32_t begin,
                        uint32_t end);

/* Lanes with any contents, or NULL. */
static inline vm_lanes *vm_new_lanes(vm_batch *batch, size_t size) {
    vm_lanes *lanes = batch->free_lanes ? batch->free_lanes : vm_allocate_lanes(batch);
    if (lanes) {
        batch->free_lanes = lanes->next_free;
        lanes->bytes = lanes->room;
        lanes->references = 1;
        lanes->size = (uint32_t)size;
        lanes->bounds = VM_UNBOUNDED;
    }
    return lanes;
}

static inline bool vm_has_lanes_of(const vm_value *value, size_t size) {
    return value->lanes && value->lanes->size == size;
}

/* A share in a value's active lanes, or NULL. A 64-bit value may be asked for at any size. */
static inline vm_lanes *vm_lanes_of(vm_batch *batch, const vm_value *value, size_t size) {
    return vm_has_lanes_of(value, size)
               ? vm_share(*value).lanes
               : vm_make_lanes(batch, value, size, batch->begin, batch->end);
}

/* Puts those in place of the value. False if that fails. */
static inline bool vm_spread(vm_batch *batch, vm_value *value, size_t size) {
    vm_lanes *lanes = vm_lanes_of(batch, value, size);
    vm_release(batch, value->lanes);
    *value = (vm_value){.lanes = lanes};
    return lanes != NULL;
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
    bool narrow = value->lanes->size < size;
    switch (value->lanes->size) {
    case 1: return bytes[lane];
    case 2:
        return narrow ? (uint64_t)((const lane_I16 *)bytes)[lane] : ((const lane_U16 *)bytes)[lane];
    case 4:
        return narrow ? (uint64_t)((const lane_I32 *)bytes)[lane] : ((const lane_U32 *)bytes)[lane];
    default: return ((const lane_U64 *)bytes)[lane];
    }
}

/* Copies the lanes of a mask, which is not empty, into `target`, and keeps the rest. */
void vm_merge(vm_batch *batch, vm_value *target, const vm_value *value, size_t size,
              const vm_mask *mask);

/* Finds the active lanes where a bool is true. False if there are none. */
bool vm_where(const vm_batch *batch, const vm_value *condition, vm_mask *mask);

/* The mask must not be empty. */
void vm_activate(vm_batch *batch, const vm_mask *mask);
void vm_activate_all(vm_batch *batch);

/* ---- Variables (variables.c) ---- */

/* Moves a value into the active lanes of a variable's slot. */
void vm_assign(vm_batch *batch, vm_value *slot, vm_value value, size_t size);

/* Makes all variables right for lanes that are about to be active again. */
void vm_reveal(vm_batch *batch, const vm_mask *lanes);

/* Forgets the layers of the innermost frame. */
void vm_drop_layers(vm_batch *batch);

/* ---- Arithmetic (compute.c, narrow.c). Nothing but vm_check_divisor traps. ---- */

/* A PURE or MATH opcode, with T = `type`, and its vm_arity(op) operands. */
typedef struct vm_operation {
    kernel_op op;
    kernel_type type, to;
    int arity;
    const vm_value *operands[3];
} vm_operation;

vm_value vm_apply(vm_batch *batch, const vm_operation *operation);

/* The same by the opcode's routine, whatever is known about the operands. */
vm_value vm_apply_routine(vm_batch *batch, const vm_operation *operation);

/* The same where T or the result is a 64-bit integer. */
vm_value vm_apply_wide(vm_batch *batch, const vm_operation *operation);

/* a * b + c for those operands, whatever its opcode. */
vm_value vm_multiply_add(vm_batch *batch, const vm_operation *operation);

/* Takes two integers of one type, for a PURE opcode that keeps to that type or compares. */
vm_value vm_combine(vm_batch *batch, kernel_op op, kernel_type type, vm_value a, vm_value b);

/* Takes a new 64-bit value and gives it those bounds, and narrow lanes if they allow. */
vm_value vm_narrow(vm_batch *batch, vm_value value, vm_bounds bounds);

/* Traps if an active lane of the divisor is zero. */
void vm_check_divisor(vm_batch *batch, kernel_type type, const vm_value *divisor);

/* ---- Arrays (memory.c, steady.c, transfer.c, views.c) ---- */

static inline void *vm_pointer_to(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static inline vm_value *vm_top_array(const vm_batch *batch, vm_type type) {
    return batch->top - vm_slot_count(type);
}

/* Traps unless index < limit, as unsigned numbers, in every active lane. */
void vm_check_below(vm_batch *batch, vm_site site, const vm_value *array, const vm_value *index,
                    const vm_value *limit);

/* The lanes' addresses are base + offset, which lets the offset be narrow. */
typedef struct vm_address {
    uint64_t base;
    vm_value offset;
} vm_address;

/* Pops and checks the indices above a reference, which stays. It gives the element's address unless
 * the batch halts. */
vm_address vm_pop_indices(vm_batch *batch, vm_type type);

/* The addresses as one value. */
vm_value vm_add_up(vm_batch *batch, const vm_address *address);

/* A share in the elements at a ramp of addresses in a parameter, or NULL if it has no quick way. */
vm_lanes *vm_read_steady(vm_batch *batch, uint32_t parameter, uint64_t base, uint64_t slope,
                         size_t size);

/* The first gives NULL on failure. */
vm_lanes *vm_read(vm_batch *batch, const vm_address *address, size_t size);
void vm_write(vm_batch *batch, const vm_address *address, const vm_value *value, size_t size);

/* Both borrow the action's operands. */
vm_value vm_run_load(vm_batch *batch, const vm_action *action);
void vm_run_store(vm_batch *batch, const vm_action *action);

void vm_run_vector(vm_batch *batch, const vm_step *step);

/* `extent`, `pick`, `slice`, `step`, and a `select` of references. */
void vm_run_view(vm_batch *batch, const vm_step *step);

/* ---- Cooperation (atomics.c, group.c) ---- */

void vm_run_atomic(vm_batch *batch, const vm_step *step);
void vm_run_sleep(vm_batch *batch);
void vm_run_group(vm_batch *batch, const vm_step *step);
void vm_multiply_fragments(vm_batch *batch, const vm_step *step);
void vm_deal_patches(vm_batch *batch, const vm_step *step);

/* Ends a trip of a loop that `waits`. */
void vm_repeat_wait(vm_batch *batch, vm_region *loop);

/* ---- Control flow (control.c) ---- */

void vm_enter_kernel(vm_batch *batch);

/* It borrows any condition. */
void vm_run_control(vm_batch *batch, const vm_action *action);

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
