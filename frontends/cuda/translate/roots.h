/* Bytecode has typed arrays where C has pointers. A root is a piece of memory that becomes one
 * array, and a pointer becomes the number of a root, one of a set that is known here, and an index.
 *
 * Roots that one pointer may point into are a family, with one size of element: that of their least
 * access, so that wider ones take several elements. But an atomic must be one element, so where
 * that makes the elements larger, narrower accesses take a part of one. */
#ifndef CUDA_ROOTS_H
#define CUDA_ROOTS_H

#include "frontends/cuda/translate/translation.h"

typedef enum root_kind {
    ROOT_NOWHERE, /* the null pointer's */
    ROOT_HEAP,    /* all global memory, for a pointer that is made from an integer */
    ROOT_DYNAMIC, /* the launch's shared memory */
    ROOT_ARGUMENT,
    ROOT_VARIABLE,
    ROOT_SHARED,
    ROOT_PRIVATE,
    ROOT_LOCAL_ARGUMENT, /* OpenCL's */
} root_kind;

/* The first three kinds have one root each, whose number is the kind's. */
enum { FIXED_ROOTS = ROOT_ARGUMENT, MOST_ROOTS = 256 };

typedef struct root {
    root_kind kind;
    LLVMValueRef global;  /* of a variable or a shared array */
    cuda_binding pointer; /* of an argument or a variable: the binding of its address */
    const char *name;
    uint64_t bytes;  /* unless the host binds it */
    uint32_t family; /* another root of it, or itself for the one that has the next three */
    unsigned least_access, widest_atomic;
    bool ragged; /* its pointers may lie between elements */
    kernel_type type;
    int conviction; /* how much `type` matters to what asked for it */
    bool accessed, written;
    kernel_variable array;
} root;

typedef struct root_set {
    uint64_t bits[MOST_ROOTS / 64];
} root_set;

static inline bool root_set_has(const root_set *set, uint32_t number) {
    return set->bits[number / 64] >> number % 64 & 1;
}

/* The set's first root from that number on, or MOST_ROOTS. */
uint32_t root_set_next(const root_set *set, uint32_t from);

#define FOR_EACH_ROOT(number, set) \
    for (uint32_t number = 0; ((number) = root_set_next(set, number)) < MOST_ROOTS; (number)++)

/* What an access is, beside the operands of its primitive. */
typedef struct site {
    root_set roots;
    kernel_op op;     /* LOAD, STORE or an atomic */
    kernel_type type; /* what it works on */
    kernel_order order;
    bool is_volatile;
    bool may_overlap; /* for the source of a copy */
} site;

typedef struct memory_map {
    translation *t;
    VECTOR(root) roots;
    VECTOR(site) sites;
    listing code;   /* as it was before pointers were lowered */
    root_set *sets; /* by instruction, for a pointer */
    root_set wild;  /* what a pointer that is made from an integer may point into */
} memory_map;

void cuda_find_roots(memory_map *m);

/* The root that an instruction starts a pointer into, or MOST_ROOTS. */
uint32_t cuda_root_made_by(memory_map *m, LLVMValueRef instruction);

const root_set *cuda_roots_of(const memory_map *m, LLVMValueRef pointer);
root *cuda_family(const memory_map *m, uint32_t number);
unsigned cuda_element_size(const root *family);

/* The bytes by which an element may reach out of its memory. It may hold narrower data, and
 * programs change a byte by an atomic on the word around it. */
unsigned cuda_element_slack(const root *family);

/* An instruction's access to memory. `pointer` is NULL if it has none. */
typedef struct memory_use {
    LLVMValueRef pointer;
    LLVMValueRef source, length; /* of a copy, and of that or a fill */
    LLVMTypeRef value;           /* otherwise */
    unsigned grain;              /* a power of two that divides its size and its address */
    site site;
} memory_use;

memory_use cuda_access_of(translation *t, LLVMValueRef instruction);

kernel_order cuda_order_of(LLVMAtomicOrdering ordering);

void cuda_lower_pointers(memory_map *m);

#endif
