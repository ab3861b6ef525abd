/* An image is the device code of one CUDA source, as `kernelcast cc` embeds it and the runtime
 * reads it: a module, and what each parameter of its kernels is to be bound to.
 *
 * It is in the host's byte order, and aligned to 8 bytes. A span is a run of records, or of bytes,
 * at an offset from the image's start. A string is the offset of bytes that end in a zero. */
#ifndef CUDA_IMAGE_H
#define CUDA_IMAGE_H

#include <stdint.h>

#define CUDA_IMAGE_MAGIC "kccuda2"

typedef struct cuda_span {
    uint64_t offset, count;
} cuda_span;

typedef struct cuda_image {
    char magic[8];
    uint64_t size;         /* of the whole */
    cuda_span module;      /* bytes, in the binary form; empty if there are no kernels */
    cuda_span kernels;     /* cuda_kernel */
    cuda_span variables;   /* cuda_variable */
    cuda_span relocations; /* cuda_relocation */
} cuda_image;

typedef struct cuda_kernel {
    uint64_t symbol;       /* a string: its name for __cudaRegisterFunction */
    uint64_t name;         /* a string: its name in the module */
    cuda_span bindings;    /* cuda_binding, one for each parameter that the host binds, in order */
    cuda_span deposits;    /* cuda_deposit */
    uint64_t shared_bytes; /* of its static __shared__ arrays */
} cuda_kernel;

/* Before a kernel runs, argument number `source` is copied to a variable. A kernel's deposits have
 * up to CUDA_ARGUMENT_BYTES in all. */
typedef struct cuda_deposit {
    uint32_t source, variable, size;
} cuda_deposit;

enum { CUDA_ARGUMENT_BYTES = 4096 };

/* A __device__, __constant__ or __managed__ variable, or a literal. Each is an allocation. */
typedef struct cuda_variable {
    uint64_t symbol;   /* a string: its name for __cudaRegisterVar, if the host knows of it */
    uint64_t size;     /* in bytes */
    cuda_span initial; /* its first bytes; the rest are zero */
    uint64_t is_managed;
} cuda_variable;

/* The address of `target` is added to the 64 bits at `offset` in `variable`. */
typedef struct cuda_relocation {
    uint64_t variable, offset, target;
} cuda_relocation;

/* "The pointer" is the 64 bits at `offset` in argument number `source`, or for a binding that
 * `is_variable`, the address of variable number `source`. */
typedef enum cuda_binding_kind {
    /* A scalar, with the bits at `offset` in argument `source`; or a variable's address. */
    CUDA_BIND_VALUE,
    /* An array of rank 1: all the elements of the allocation that the pointer is in, or is just
     * outside, that lie a whole number of elements from it. It is empty if there is none. */
    CUDA_BIND_MEMORY,
    /* An i64: the pointer's index in that array, whose elements have `size` bytes. */
    CUDA_BIND_START,
    /* The launch's dynamic shared memory, as a local array of rank 1. */
    CUDA_BIND_SHARED,
    /* These two are for pointers that are read from memory, and keep a kernel to the host's units.
     * The heap is an array of rank 1 whose element 0 is at address CUDA_HEAP_START, and that
     * reaches every allocation. The table is an i64[] of pairs, in ascending order: the first
     * address of an allocation, and the one past its last. Empty pairs, at CUDA_HEAP_START, come
     * first, so that the number of pairs is a power of two. */
    CUDA_BIND_HEAP,
    CUDA_BIND_TABLE,
} cuda_binding_kind;

enum { CUDA_HEAP_START = 4096 };

typedef struct cuda_binding {
    uint32_t kind, is_variable;
    uint32_t source, offset, size;
    uint32_t slack; /* bytes that an array's last element may lack */
} cuda_binding;

/* A kernel prints for printf a line of unsigned decimal numbers: the address of the format, and the
 * bits of each argument after C's promotions.
 *
 * An assert's message is one of these, or else the text of the program's own. */
#define CUDA_BAD_POINTER "a pointer is misaligned, or outside all memory"
#define CUDA_TRAP "the kernel reached a trap"

#endif
