/* What the interpreter tells the checker, if the batch has one. A hook borrows its values, and may
 * halt the batch. `array` is the slots of a reference. */
#ifndef VM_CHECK_HOOKS_H
#define VM_CHECK_HOOKS_H

#include "vm/interpreter/batch.h"

/* Nothing else runs, so a wait of this many trips is one that cannot end. */
enum { CHECK_LONGEST_WAIT = 1024 };

/* Batches come in the order of their items, and all have one capacity. */
void check_begin_batch(vm_batch *batch);

/* Before a load or a store. */
void check_access(vm_batch *batch, const vm_value *array, vm_value address, bool stores);

/* After an ATOMIC step. `expected` and `old` matter only to atomic_cas. */
void check_atomic(vm_batch *batch, const vm_value *array, vm_value address, vm_value expected,
                  vm_value old);

void check_fence(vm_batch *batch, vm_ordering ordering);
void check_barrier(vm_batch *batch);
void check_subgroup_barrier(vm_batch *batch);

#endif
