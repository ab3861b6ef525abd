/* ATOMIC steps, which take effect in the order of their lanes, and the steps that wait. */
#include "vm/interpreter/bounds.h"

#include "vm/arithmetic.h"
#include "vm/atomic.h"
#include "vm/check/hooks.h"

#include <string.h>

static unsigned char *from_lane(const vm_value *value, size_t size, size_t lane) {
    return value->lanes ? value->lanes->bytes + lane * size : NULL;
}

/* Gives the old values, if they are wanted. Operands that the opcode has get lanes. */
static vm_value update(vm_batch *batch, const vm_step *step, vm_value *address, vm_value *expected,
                       vm_value *value) {
    kernel_type type = vm_stored_as(step->type.element);
    size_t size = batch->sizes[type];
    vm_value old = {0};
    if (step->op == KERNEL_OP_ATOMIC_LOAD && vm_is_uniform(address)) {
        char *element = vm_pointer_to(address->base);
        vm_atomic_lanes(step->op, type, 1, &element, NULL, NULL, &old.base);
        return old;
    }
    vm_spread(batch, address, sizeof(char *));
    if (step->op != KERNEL_OP_ATOMIC_LOAD)
        vm_spread(batch, value, size);
    if (step->op == KERNEL_OP_ATOMIC_CAS)
        vm_spread(batch, expected, size);
    if (step->op == KERNEL_OP_ATOMIC_CAS || (step->op != KERNEL_OP_ATOMIC_STORE && !step->dropped))
        old.lanes = vm_new_lanes(batch, size);
    for (size_t w = batch->first / 64; w <= batch->last / 64 && !batch->halted; w++)
        vm_atomic_lanes(step->op, type, batch->active.words[w],
                        (char *const *)from_lane(address, sizeof(char *), 64 * w),
                        from_lane(expected, size, 64 * w), from_lane(value, size, 64 * w),
                        from_lane(&old, size, 64 * w));
    return old;
}

/* A sum that is made in the value's type, and converted back: lane by lane, until it sticks. */
static vm_value add_wider(vm_batch *batch, const vm_step *step, const vm_value *address,
                          const vm_value *value) {
    kernel_type type = step->type.element;
    kernel_op op = step->op == KERNEL_OP_ATOMIC_ADD ? KERNEL_OP_ADD : KERNEL_OP_SUB;
    vm_routine *widen = vm_find_routine(KERNEL_OP_CONVERT, type, step->to, false),
               *add = vm_find_routine(op, step->to, step->to, false),
               *narrow = vm_find_routine(KERNEL_OP_CONVERT, step->to, type, false);
    vm_value olds = {.lanes = vm_new_lanes(batch, batch->sizes[type])};
    if (!olds.lanes)
        return olds;
    VM_EACH_LANE(lane, &batch->active) {
        char *element = vm_pointer_to(vm_lane_bits(address, sizeof element, lane));
        uint64_t added = vm_lane_bits(value, batch->sizes[step->to], lane), found = 0, old, wide,
                 sum, updated;
        vm_atomic_lanes(KERNEL_OP_ATOMIC_LOAD, type, 1, &element, NULL, NULL, &found);
        do {
            old = found;
            widen(&wide, &old, NULL, NULL, 1);
            add(&sum, &wide, &added, NULL, 1);
            narrow(&updated, &sum, NULL, NULL, 1);
            vm_atomic_lanes(KERNEL_OP_ATOMIC_CAS, type, 1, &element, &old, &updated, &found);
        } while (found != old);
        memcpy(from_lane(&olds, batch->sizes[type], lane), &old, batch->sizes[type]);
    }
    return olds;
}

/* Where many lanes add integers to a few elements, as in a histogram, their sums are found first,
 * which takes no atomic instruction. False if that would not pay. */
static bool add_sums(vm_batch *batch, const vm_step *step, const vm_address *address,
                     const vm_value *value) {
    kernel_type type = step->type.element;
    size_t size = batch->sizes[type];
    vm_bounds reach = vm_active_bounds(batch, &address->offset);
    uint64_t bytes = (uint64_t)reach.high - (uint64_t)reach.low, elements = bytes / size + 1;
    if ((step->op != KERNEL_OP_ATOMIC_ADD && step->op != KERNEL_OP_ATOMIC_SUB) || !step->dropped ||
        step->to || !vm_is_integer(type) || batch->checker ||
        bytes / size >= (batch->last - batch->first) / 2)
        return false;
    uint64_t sums[VM_MAX_LANES / 2], misplaced = 0;
    memset(sums, 0, elements * sizeof *sums);
    int shift = __builtin_ctzll(size);
    for (size_t w = batch->first / 64; w <= batch->last / 64; w++) {
        for (uint64_t rest = batch->active.words[w]; rest; rest &= rest - 1) {
            uint32_t lane = (uint32_t)(64 * w) + (uint32_t)__builtin_ctzll(rest);
            uint64_t at = vm_lane_bits(&address->offset, sizeof at, lane) - (uint64_t)reach.low;
            misplaced |= at & (size - 1);
            sums[at >> shift] += vm_lane_bits(value, size, lane);
        }
    }
    for (uint64_t i = 0; i < elements && !misplaced; i++) {
        char *element = vm_pointer_to(address->base + (uint64_t)reach.low + i * size);
        if (sums[i])
            vm_atomic_lanes(step->op, type, 1, &element, NULL, &sums[i], NULL);
    }
    return !misplaced;
}

static vm_value run_lane_by_lane(vm_batch *batch, const vm_step *step, vm_value address,
                                 vm_value *expected, vm_value *value) {
    vm_value old = batch->halted ? vm_uniform(0)
                   : step->to    ? add_wider(batch, step, &address, value)
                                 : update(batch, step, &address, expected, value);
    if (batch->checker && !batch->halted)
        check_atomic(batch, vm_top_array(batch, step->type), address, *expected, old);
    vm_release(batch, address.lanes);
    return old;
}

void vm_run_atomic(vm_batch *batch, const vm_step *step) {
    int arity = vm_atomic_arity(step->op);
    vm_value value = arity > 0 ? vm_pop(batch) : vm_uniform(0);
    vm_value expected = arity > 1 ? vm_pop(batch) : vm_uniform(0), old = {0};
    batch->halted |= batch->probe != NULL; /* a rehearsal ends where it would have an effect */
    vm_address address = vm_pop_indices(batch, step->type);
    if (batch->halted)
        return;
    if (!add_sums(batch, step, &address, &value))
        old = run_lane_by_lane(batch, step, vm_add_up(batch, &address), &expected, &value);
    vm_release(batch, address.offset.lanes);
    vm_release(batch, expected.lanes);
    vm_release(batch, value.lanes);
    vm_drop_to(batch, vm_top_array(batch, step->type));
    if (step->op != KERNEL_OP_ATOMIC_STORE)
        vm_push(batch, old);
}

void vm_run_sleep(vm_batch *batch) {
    vm_value time = vm_pop(batch);
    int64_t nanoseconds = (int64_t)vm_lane_bits(&time, sizeof nanoseconds, batch->first);
    if (!batch->checker && !batch->probe) /* which have no other thread to make way for */
        batch->halted |= !vm_sleep(batch->launch, nanoseconds);
    vm_release(batch, time.lanes);
}

void vm_repeat_wait(vm_batch *batch, vm_region *loop) {
    if (++loop->trips % VM_TRIPS_PER_WAIT)
        return;
    /* Lanes that retry an atomic_cas leave one by one, and each one that does starts a new wait. */
    uint32_t waiting = vm_mask_count(&batch->active);
    if (waiting != loop->waiting) {
        loop->waiting = waiting;
        loop->trips = 0;
        return;
    }
    batch->step = loop->arm->step;
    vm_trap trap = {.site.fault = VM_FAULT_DEADLOCK};
    if (!batch->checker) {
        vm_blame(batch, batch->first, &trap);
        batch->halted |= !vm_wait(batch->launch, &batch->waiter, loop->trips, &trap);
    } else if (loop->trips >= CHECK_LONGEST_WAIT) {
        vm_trap_lane(batch, batch->first, trap);
    }
}
