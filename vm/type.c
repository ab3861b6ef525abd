/* Names, sizes and bit patterns of types. */
#include "vm/type.h"

#include "support/vector.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    uint8_t size;
} types[] = {
    [KERNEL_BOOL] = {"bool", 1}, [KERNEL_I8] = {"i8", 1},   [KERNEL_I16] = {"i16", 2},
    [KERNEL_I32] = {"i32", 4},   [KERNEL_I64] = {"i64", 8}, [KERNEL_U8] = {"u8", 1},
    [KERNEL_U16] = {"u16", 2},   [KERNEL_U32] = {"u32", 4}, [KERNEL_U64] = {"u64", 8},
    [KERNEL_F32] = {"f32", 4},   [KERNEL_F64] = {"f64", 8}, [KERNEL_F16] = {"f16", 2},
    [KERNEL_BF16] = {"bf16", 2},
};

const char *kernel_type_name(kernel_type type) {
    return (size_t)type < COUNT_OF(types) ? types[type].name : NULL;
}

size_t kernel_type_size(kernel_type type) {
    return (size_t)type < COUNT_OF(types) ? types[type].size : 0;
}

kernel_type vm_signed(kernel_type type) {
    return KERNEL_I8 + __builtin_ctz(types[type].size);
}

kernel_type vm_unsigned(kernel_type type) {
    return KERNEL_U8 + __builtin_ctz(types[type].size);
}

kernel_type vm_stored_as(kernel_type element) {
    return vm_is_integer(element) || vm_is_float(element) ? element : vm_unsigned(element);
}

uint64_t vm_wrap(kernel_type type, uint64_t value) {
    return type == KERNEL_BOOL ? value & 1 : value & UINT64_MAX >> (64 - 8 * types[type].size);
}

int64_t vm_extend(kernel_type type, uint64_t bits) {
    uint64_t sign = vm_is_signed(type) ? UINT64_C(1) << (8 * types[type].size - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

uint64_t vm_float_bits(kernel_type type, double value) {
    uint64_t bits = 0;
    if (type == KERNEL_F32)
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    else
        memcpy(&bits, &value, sizeof value);
    return bits;
}

double vm_float_value(kernel_type type, uint64_t bits) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {bits};
    return type == KERNEL_F32 ? value.f32 : value.f64;
}

uint64_t vm_array_bytes(vm_type type, const int64_t *extent) {
    uint64_t bytes = kernel_type_size(type.element);
    for (int d = 0; d < type.rank; d++)
        if (__builtin_mul_overflow(bytes, extent[d], &bytes))
            bytes = UINT64_MAX;
    return bytes;
}

const char *vm_space_name(kernel_space space) {
    static const char *const names[] = {"global", "local", "private"};
    return (size_t)space < COUNT_OF(names) ? names[space] : NULL;
}

vm_type_name vm_name_type(vm_type type) {
    vm_type_name name;
    const char *element = kernel_type_name(type.element);
    if (type.rank)
        snprintf(name.text, sizeof name.text, "%s%s%s[%.*s]",
                 type.space ? vm_space_name(type.space) : "", type.space ? " " : "", element,
                 type.rank - 1, ",,,,,");
    else
        snprintf(name.text, sizeof name.text, "%s%s", element,
                 type.shape ? vm_name_shape(type.shape).text : "");
    return name;
}
