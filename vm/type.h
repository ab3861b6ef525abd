/* The types of bytecode values. A scalar's value travels as "bits": a uint64_t with the scalar in
 * its low bytes and zeros above. A bool is 0 or 1. */
#ifndef VM_TYPE_H
#define VM_TYPE_H

#include "vm/shape.h"

typedef struct vm_type {
    uint8_t element; /* kernel_type */
    uint8_t rank;    /* 0 for a scalar or a tile; otherwise a reference to an array */
    uint8_t space;   /* kernel_space */
    vm_shape shape;  /* 0 unless it is a tile */
} vm_type;

/* A scalar takes one slot of a frame or stack. A reference takes several i64 slots: the number of
 * its kernel parameter plus one (0 in a variable never set, whose extents are 0 too), a byte offset
 * from that parameter's data, then the extents, then the strides. */
enum { VM_SLOT_ARRAY, VM_SLOT_OFFSET, VM_SLOT_EXTENTS };
enum { VM_MAX_SLOTS = VM_SLOT_EXTENTS + 2 * KERNEL_MAX_RANK };

static inline uint32_t vm_slot_count(vm_type type) {
    return type.rank ? VM_SLOT_EXTENTS + 2U * type.rank : 1;
}

/* The type in each of those slots. */
static inline kernel_type vm_slot_type(vm_type type) {
    return type.rank ? KERNEL_I64 : type.element;
}

static inline vm_type vm_scalar(kernel_type element) {
    return (vm_type){.element = element};
}

/* Whether it is neither an array nor a tile. */
static inline bool vm_is_plain(vm_type type) {
    return !type.rank && !type.shape;
}

static inline bool vm_same_type(vm_type a, vm_type b) {
    return a.element == b.element && a.rank == b.rank && a.space == b.space && a.shape == b.shape;
}

static inline bool vm_is_signed(kernel_type type) {
    return type >= KERNEL_I8 && type <= KERNEL_I64;
}

static inline bool vm_is_integer(kernel_type type) {
    return type >= KERNEL_I8 && type <= KERNEL_U64;
}

static inline bool vm_is_wide_integer(kernel_type type) {
    return type == KERNEL_I64 || type == KERNEL_U64;
}

static inline bool vm_is_float(kernel_type type) {
    return type == KERNEL_F32 || type == KERNEL_F64;
}

/* Whether a value may have this type: all but the storage types. */
static inline bool vm_is_scalar(kernel_type type) {
    return type >= KERNEL_BOOL && type <= KERNEL_F64;
}

/* The integer types of the same size. */
kernel_type vm_signed(kernel_type type);
kernel_type vm_unsigned(kernel_type type);

/* The scalar type that an element loads as: f32 for f16 and bf16. */
static inline kernel_type vm_loaded_as(kernel_type element) {
    return vm_is_scalar(element) ? element : KERNEL_F32;
}

/* The scalar type that memory holds for an element: u8 for bool, u16 for f16 and bf16. */
kernel_type vm_stored_as(kernel_type element);

/* The bits of an integer wrapped to the type, and the value of such bits. */
uint64_t vm_wrap(kernel_type type, uint64_t value);
int64_t vm_extend(kernel_type type, uint64_t bits);

/* The bits of a number rounded to f32 or f64, and the value of such bits. */
uint64_t vm_float_bits(kernel_type type, double value);
double vm_float_value(kernel_type type, uint64_t bits);

/* The size of a dense array whose extents are not negative; UINT64_MAX if that overflows. */
uint64_t vm_array_bytes(vm_type type, const int64_t *extent);

/* "global", "local" or "private"; NULL for what is not a space. */
const char *vm_space_name(kernel_space space);

/* A type as the text form spells it, such as "f32[,]". */
typedef struct vm_type_name {
    char text[80];
} vm_type_name;
vm_type_name vm_name_type(vm_type type);

#endif
