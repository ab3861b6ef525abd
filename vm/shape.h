/* The shapes of tiles. Every extent is a power of two, so an element's place in C order is a string
 * of bits, of which each dimension has a run. */
#ifndef VM_SHAPE_H
#define VM_SHAPE_H

#include "kernelcast_builder.h"

/* Up to KERNEL_MAX_RANK small numbers, as the binary form has them: each plus one in five bits, the
 * first lowest. A shape lists the logarithms of its extents, and is 0 for a scalar. */
typedef uint32_t vm_list;
typedef vm_list vm_shape;

enum { VM_LIST_BITS = 5, VM_MAX_TILE_BITS = 20 };
_Static_assert(KERNEL_MAX_TILE == 1 << VM_MAX_TILE_BITS, "the limit has one value");

int vm_list_length(vm_list list);

static inline int vm_list_at(vm_list list, int n) {
    return (int)(list >> n * VM_LIST_BITS & ((1U << VM_LIST_BITS) - 1)) - 1;
}

/* The list with its nth number replaced, or with one more if n is its length. */
vm_list vm_list_with(vm_list list, int n, int number);

/* Whether an operand is a list, with no gap in it. */
bool vm_is_list(uint64_t operand);

int64_t vm_shape_extent(vm_shape shape, int dimension);

/* The bits that the dimensions from `first` on have together. */
int vm_shape_bits(vm_shape shape, int first);

/* Each adds a number to a list that is not full. NULL if that worked, or else what is needed. */
typedef const char *vm_list_adder(vm_list *list, int64_t number);
vm_list_adder vm_add_extent, vm_add_dimension;

/* Widens `shape` as NumPy would to take in another. False if they do not broadcast. */
bool vm_broadcast(vm_shape *shape, vm_shape other);

vm_shape vm_permute(vm_shape shape, vm_list order);

/* The shape of a matrix product, or 0 if there is none. */
vm_shape vm_product_shape(vm_shape a, vm_shape b);

/* As the text form spells them, such as "<64,32>" and "<1,0>". */
typedef struct vm_list_name {
    char text[72];
} vm_list_name;
vm_list_name vm_name_shape(vm_shape shape);
vm_list_name vm_name_order(vm_list order);

/* "f16", "bf16" or "tf32"; "" for KERNEL_PRECISION_FULL; NULL for what is not a precision. */
const char *vm_precision_name(uint64_t precision);

#endif
