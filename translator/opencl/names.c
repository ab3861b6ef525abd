/* How types, constants and values are spelt in OpenCL C. */
#include "translator/opencl/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_HINT = 20 };

const char *opencl_type(kernel_type type) {
    static const char *const names[] = {
        [KERNEL_BOOL] = "bool",  [KERNEL_U8] = "uchar",  [KERNEL_U16] = "ushort",
        [KERNEL_U32] = "uint",   [KERNEL_U64] = "ulong", [KERNEL_F32] = "float",
        [KERNEL_F64] = "double",
    };
    return names[vm_is_signed(type) ? vm_unsigned(type) : type];
}

const char *opencl_signed_type(kernel_type type) {
    static const char *const names[] = {
        [KERNEL_I8] = "char", [KERNEL_I16] = "short", [KERNEL_I32] = "int", [KERNEL_I64] = "long"};
    return vm_is_signed(type) ? names[type] : opencl_type(type);
}

/* Where the space's arrays lie on the device. */
const char *opencl_space(const opencl_writer *w, kernel_space space) {
    if (space == KERNEL_GLOBAL)
        return "global";
    return space == KERNEL_LOCAL || opencl_has_seats(w) ? "local" : "private";
}

const char *opencl_table(kernel_space space) {
    static const char *const names[] = {[KERNEL_GLOBAL] = "arrays",
                                        [KERNEL_LOCAL] = "local_arrays",
                                        [KERNEL_PRIVATE] = "private_arrays"};
    return names[space];
}

opencl_term opencl_format(const char *format, ...) {
    opencl_term term;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(term.text, sizeof term.text, format, arguments);
    va_end(arguments);
    return term;
}

/* Built from integers, since printf's floats depend on the locale. */
static opencl_term float_constant(kernel_type type, uint64_t bits) {
    const char *suffix = type == KERNEL_F32 ? "f" : "";
    double value = vm_float_value(type, bits), magnitude = fabs(value);
    const char *sign = signbit(value) ? "-" : "";
    if (magnitude < 1e9 && magnitude == trunc(magnitude))
        return opencl_format("%s%d.0%s", sign, (int)magnitude, suffix);
    if (type == KERNEL_F32 ? !isnormal((float)value) : !isnormal(value))
        return opencl_format("as_%s(0x%" PRIx64 "%s)", opencl_type(type), bits,
                             type == KERNEL_F32 ? "U" : "UL");
    int exponent, digits = 13;
    uint64_t fraction = (uint64_t)ldexp(2 * frexp(magnitude, &exponent) - 1, 4 * digits);
    for (; digits > 1 && fraction % 16 == 0; digits--)
        fraction /= 16;
    return opencl_format("%s0x1.%0*" PRIx64 "p%d%s", sign, digits, fraction, exponent - 1, suffix);
}

opencl_term opencl_constant(kernel_type type, uint64_t bits) {
    if (vm_is_float(type))
        return float_constant(type, bits);
    if (type == KERNEL_BOOL)
        return opencl_format("%s", bits ? "true" : "false");
    size_t size = kernel_type_size(type);
    int64_t value = vm_extend(type, bits);
    if (size < sizeof(int32_t))
        return opencl_format("(%s)%" PRId64, opencl_type(type), value);
    bool negative = vm_is_signed(type) && value < 0;
    return opencl_format("%s%" PRIu64 "%s", negative ? "-" : "", negative ? -(uint64_t)value : bits,
                         size == sizeof(int32_t) ? "U" : "UL");
}

/* The number makes the name unique and keeps it clear of reserved words; the rest is a hint. */
opencl_term opencl_parameter(const opencl_writer *w, uint32_t index, const char *suffix) {
    const char *name = w->kernel->variables.at[index].name;
    size_t plain = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    int length = plain < LONGEST_HINT ? (int)plain : LONGEST_HINT;
    return opencl_format("p%u_%.*s%s", index, length, name, suffix);
}

opencl_term opencl_word(const opencl_writer *w, uint32_t word) {
    if (word < VM_WORD_SIZE)
        return opencl_format("offset%u", word - VM_WORD_OFFSET);
    if (word < VM_WORD_GROUP)
        return opencl_format("size%u", word - VM_WORD_SIZE);
    if (word < VM_WORD_PASS)
        return opencl_format("group%u", word - VM_WORD_GROUP);
    if (word == VM_WORD_PASS)
        return opencl_format("pass");
    uint32_t index = w->owners[word];
    const vm_variable *parameter = &w->kernel->variables.at[index];
    if (word == parameter->word)
        return opencl_parameter(w, index, parameter->type.rank ? "_start" : "");
    uint32_t extents = vm_extent_word(parameter, 0), strides = vm_stride_word(parameter, 0);
    opencl_term suffix = word < strides ? opencl_format("_extent%u", word - extents)
                                        : opencl_format("_stride%u", word - strides);
    return opencl_parameter(w, index, suffix.text);
}

/* A scalar as an unsigned integer, and an integer of at least its size as the scalar. */
opencl_term opencl_bits(kernel_type type, opencl_term value) {
    if (!vm_is_float(type))
        return value;
    return opencl_format("as_%s(%s)", opencl_type(vm_unsigned(type)), value.text);
}

opencl_term opencl_from_bits(kernel_type type, opencl_term bits) {
    if (vm_is_float(type))
        return opencl_format(type == KERNEL_F32 ? "as_float((uint)%s)" : "as_double(%s)",
                             bits.text);
    if (kernel_type_size(type) < sizeof(uint64_t))
        return opencl_format("(%s)%s", opencl_type(type), bits.text);
    return bits;
}

opencl_term opencl_cell_name(opencl_writer *w, uint32_t cell) {
    w->cells[cell] = true;
    if (w->f->context->cells.at[cell] == KERNEL_F64)
        w->interface->needs |= OPENCL_FP64;
    return opencl_format("c%u", cell);
}

/* The current item's copy. */
opencl_term opencl_cell(opencl_writer *w, uint32_t cell) {
    return opencl_format("%s%s", opencl_cell_name(w, cell).text, opencl_is_serial(w) ? "[me]" : "");
}

static opencl_term typed_word(opencl_writer *w, uint32_t word, kernel_type type) {
    w->words[word] = true;
    return opencl_from_bits(type, opencl_word(w, word));
}

opencl_term opencl_value(opencl_writer *w, ir_value v) {
    v = opencl_resolve(w, v);
    const ir_instruction *at = ir_at(w->f, v);
    if (at->type.element == KERNEL_F64)
        w->interface->needs |= OPENCL_FP64;
    switch (at->op) {
    case IR_CONST: return opencl_constant(at->type.element, at->immediate);
    case IR_WORD: return typed_word(w, (uint32_t)at->immediate, at->type.element);
    case IR_ID: return opencl_format("id%" PRIu64, at->immediate);
    case IR_LIMIT: return opencl_format("limit");
    case IR_GROUP: return opencl_format("group_id%" PRIu64, at->immediate);
    default: return opencl_format("v%u", v);
    }
}

opencl_term opencl_operand(opencl_writer *w, ir_value v, uint32_t index) {
    return opencl_value(w, ir_operand(w->f, v, index));
}
