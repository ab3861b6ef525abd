/* Writes the binary form. The bytes depend only on what the text form can also say. */
#include "vm/forms/binary.h"
#include "vm/forms/stream.h"
#include "vm/module.h"

#include <endian.h>
#include <string.h>

static void write_number(FILE *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        fputc((int)(value & 0x7f) | 0x80, out);
    fputc((int)value, out);
}

static void write_string(FILE *out, const char *string) {
    write_number(out, strlen(string));
    fputs(string, out);
}

static void write_type(FILE *out, vm_type type) {
    fputc(type.element, out);
    fputc(type.shape ? FORMS_TILE : type.rank, out);
    if (type.shape)
        write_number(out, type.shape);
    if (type.rank)
        fputc(type.space, out);
}

static void write_variable(FILE *out, const vm_variable *variable) {
    const vm_storage *storage = variable->storage;
    vm_type type = variable->type;
    type.space |= storage ? FORMS_DECLARED : 0;
    write_string(out, variable->name);
    write_type(out, type);
    for (int d = 0; storage && d < type.rank; d++)
        write_number(out, (uint64_t)storage->extent[d]);
    if (storage && storage->elements)
        fwrite(storage->elements, 1, vm_array_bytes(type, storage->extent), out);
}

static void write_instruction(FILE *out, const kernel_module *module, vm_instruction instruction) {
    fputc(instruction.op, out);
    switch (vm_opcodes[instruction.op].operand) {
    case VM_OPERAND_NONE: break;
    case VM_OPERAND_TYPE: fputc(instruction.type, out); break;
    case VM_OPERAND_OPERATOR:
        fputc(instruction.type, out);
        if (instruction.type == KERNEL_OP_CALL)
            write_number(out, instruction.operand);
        break;
    case VM_OPERAND_FOLD:
    case VM_OPERAND_ORDERING:
    case VM_OPERAND_CONSTANT:
        fputc(instruction.type, out);
        write_number(out, instruction.operand);
        break;
    case VM_OPERAND_STRING: write_string(out, module->strings.at[instruction.operand]); break;
    default: write_number(out, instruction.operand);
    }
}

static void write_code(FILE *out, const kernel_module *module, const vm_function *function) {
    const vm_instruction *code = function->code.at;
    uint32_t count = function->code.count;
    write_number(out, count);
    for (uint32_t i = 0; i < count; i++)
        write_instruction(out, module, code[i]);
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && code[end].line == code[start].line)
            end++;
        write_number(out, end - start);
        write_number(out, code[start].line);
    }
}

static void write_function(FILE *out, const kernel_module *module, const vm_function *function) {
    write_string(out, function->name);
    write_number(out, function->role);
    write_number(out, function->fast_math ? FORMS_FAST_MATH : 0);
    write_number(out, function->line);
    write_number(out, function->variables.count);
    for (uint32_t i = 0; i < function->variables.count; i++)
        write_variable(out, &function->variables.at[i]);
    write_number(out, function->parameter_count);
    write_number(out, function->results.count);
    for (uint32_t i = 0; i < function->results.count; i++)
        write_type(out, function->results.at[i]);
    write_code(out, module, function);
}

static bool write_module(FILE *out, const kernel_module *module) {
    static const char header[FORMS_HEADER_BYTES] = FORMS_MAGIC; /* its words are filled in last */
    fwrite(header, 1, sizeof header, out);
    write_string(out, module->source);
    write_number(out, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        write_function(out, module, &module->functions.at[i]);
    for (uint32_t i = 0; i < module->other_sources.count; i++) {
        fputc(FORMS_OTHER_SOURCE, out);
        write_string(out, module->other_sources.at[i]);
    }
    if (module->origin) {
        fputc(FORMS_ORIGIN, out);
        write_number(out, (uint64_t)module->origin);
    }
    return true;
}

static void set_word(uint8_t *data, size_t offset, uint32_t word) {
    memcpy(data + offset, &(uint32_t){htole32(word)}, sizeof word);
}

void *kernel_module_binary(const kernel_module *module, size_t *size) {
    if (!size) {
        error_set(KERNEL_ERROR_ARGUMENT, "the pointer for the binary form's size is NULL");
        return NULL;
    }
    uint8_t *data = (uint8_t *)forms_gather(module, write_module, size);
    if (data && *size > VM_MAX_MODULE_BYTES) {
        error_set(KERNEL_ERROR_MODULE, "%s: the binary form would be past the limit of %d MiB",
                  module->source, VM_MAX_MODULE_BYTES >> 20);
        free(data);
        data = NULL;
    }
    if (!data) {
        *size = 0;
        return NULL;
    }
    set_word(data, FORMS_SIZE_AT, (uint32_t)*size);
    set_word(data, FORMS_VERSION_AT, FORMS_VERSION);
    set_word(data, FORMS_CHECKSUM_AT, forms_checksum(data, *size));
    return data;
}
