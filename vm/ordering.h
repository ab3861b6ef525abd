/* The orders and scopes of atomics and fences: their names, their defaults, and which are allowed.
 */
#ifndef VM_ORDERING_H
#define VM_ORDERING_H

#include "vm/module.h"

/* Each gives NULL for a number that is not in use. */
static inline const char *vm_order_name(uint64_t order) {
    static const char *const names[] = {"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
    return order < COUNT_OF(names) ? names[order] : NULL;
}

static inline const char *vm_scope_name(uint64_t scope) {
    static const char *const names[] = {"group", "device", "system"};
    return scope < COUNT_OF(names) ? names[scope] : NULL;
}

static inline bool vm_acquires(kernel_order order) {
    return order != KERNEL_RELAXED && order != KERNEL_RELEASE;
}

static inline bool vm_releases(kernel_order order) {
    return order != KERNEL_RELAXED && order != KERNEL_ACQUIRE;
}

/* What the text form means where it names neither. */
static inline vm_ordering vm_default_ordering(kernel_op op) {
    kernel_order order = op == KERNEL_OP_ATOMIC_LOAD    ? KERNEL_ACQUIRE
                         : op == KERNEL_OP_ATOMIC_STORE ? KERNEL_RELEASE
                         : op == KERNEL_OP_FENCE        ? KERNEL_ACQ_REL
                                                        : KERNEL_RELAXED;
    return (vm_ordering){order, KERNEL_SCOPE_DEVICE};
}

/* A load has nothing to release, and a store nothing to acquire. */
static inline bool vm_allows_order(kernel_op op, kernel_order order) {
    return (op != KERNEL_OP_ATOMIC_LOAD && op != KERNEL_OP_ATOMIC_STORE) ||
           order == KERNEL_RELAXED || order == KERNEL_SEQ_CST ||
           order == vm_default_ordering(op).order;
}

#endif
