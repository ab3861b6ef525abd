/* Reads the binary form. It trusts no count, and leaves the meaning of what it reads to the
 * verifier. After the first failure every read gives zero, so only loops need to check. */
#include "support/error.h"
#include "vm/forms/binary.h"
#include "vm/forms/forms.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* The fewest bytes that each can take in a file. */
enum { TYPE_BYTES = 2, VARIABLE_BYTES = 1 + TYPE_BYTES, FUNCTION_BYTES = 8 };

typedef struct decoder {
    const uint8_t *start, *at, *end;
    const char *name;
    kernel_module *module;
    bool failed;
} decoder;

PRINTF_LIKE(2) static void fail(decoder *d, const char *format, ...) {
    if (d->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(KERNEL_ERROR_MODULE, format, arguments);
    va_end(arguments);
    error_set(KERNEL_ERROR_MODULE, "%s: the module is malformed before byte %td: %s", d->name,
              d->at - d->start, kernel_last_error()->message);
    d->failed = true;
}

static bool allocated(decoder *d, bool worked) {
    if (!worked && !d->failed) {
        error_out_of_memory();
        d->failed = true;
    }
    return worked;
}

static uint8_t read_byte(decoder *d) {
    if (d->at == d->end)
        fail(d, "it ends in the middle of a declaration");
    return d->failed ? 0 : *d->at++;
}

static uint64_t read_number(decoder *d, uint64_t most) {
    uint64_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
        byte = read_byte(d);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if ((shift == 63 && byte > 1) || value > most)
            fail(d, "a number is too large for its place");
        if (d->failed)
            return 0;
    }
    return value;
}

static uint32_t read_count(decoder *d, size_t bytes_each) {
    uint32_t count = (uint32_t)read_number(d, UINT32_MAX);
    if (count > (size_t)(d->end - d->at) / bytes_each)
        fail(d, "a count of %u is more than the bytes that are left can hold", count);
    return d->failed ? 0 : count;
}

/* Reads a count, and gives room for that many elements. */
static void *read_room(decoder *d, size_t bytes_each, size_t size, uint32_t *count) {
    uint32_t wanted = read_count(d, bytes_each);
    void *room = arena_array(&d->module->memory, wanted, size);
    *count = allocated(d, room) ? wanted : 0;
    return room;
}

#define READ_VECTOR(d, vector, bytes_each)                                            \
    ((vector)->at = read_room(d, bytes_each, sizeof *(vector)->at, &(vector)->count), \
     (vector)->capacity = (vector)->count)

static const char *read_string(decoder *d) {
    uint32_t length = read_count(d, 1);
    if (memchr(d->at, '\0', length))
        fail(d, "a string holds a zero byte");
    const char *string = arena_string(&d->module->memory, (const char *)d->at, length);
    allocated(d, string);
    d->at += length;
    return string;
}

static vm_type read_type(decoder *d) {
    vm_type type = {.element = read_byte(d)};
    type.rank = read_byte(d);
    if (type.rank == FORMS_TILE)
        return (vm_type){type.element, .shape = (vm_shape)read_number(d, UINT32_MAX)};
    type.space = type.rank ? read_byte(d) : KERNEL_GLOBAL;
    return type;
}

static const void *read_elements(decoder *d, uint64_t bytes) {
    if (bytes > (size_t)(d->end - d->at))
        fail(d, "a constant array is larger than the bytes that are left");
    void *elements = d->failed ? NULL : arena_array(&d->module->memory, bytes, 1);
    if (elements) {
        memcpy(elements, d->at, bytes);
        d->at += bytes;
    }
    allocated(d, elements);
    return elements;
}

static void read_variable(decoder *d, vm_variable *variable) {
    variable->name = read_string(d);
    variable->type = read_type(d);
    if (!(variable->type.space & FORMS_DECLARED))
        return;
    variable->type.space -= FORMS_DECLARED;
    if (variable->type.rank > KERNEL_MAX_RANK)
        fail(d, "an array has rank %d; the limit is %d", variable->type.rank, KERNEL_MAX_RANK);
    vm_storage *storage = d->failed ? NULL : ARENA_NEW(&d->module->memory, vm_storage, 1);
    if (!allocated(d, storage))
        return;
    for (int i = 0; i < variable->type.rank; i++)
        storage->extent[i] = (int64_t)read_number(d, UINT32_MAX);
    if (variable->type.space == KERNEL_GLOBAL)
        storage->elements = read_elements(d, vm_array_bytes(variable->type, storage->extent));
    variable->storage = storage;
}

static void read_instruction(decoder *d, vm_instruction *instruction) {
    kernel_module *module = d->module;
    instruction->op = read_byte(d);
    if (!vm_opcodes[instruction->op].name)
        fail(d, "the opcode 0x%02x is unknown; a later release may have made it", instruction->op);
    switch (vm_opcodes[instruction->op].operand) {
    case VM_OPERAND_NONE: break;
    case VM_OPERAND_TYPE: instruction->type = read_byte(d); break;
    case VM_OPERAND_OPERATOR:
        instruction->type = read_byte(d);
        if (instruction->type == KERNEL_OP_CALL)
            instruction->operand = read_number(d, UINT32_MAX);
        break;
    case VM_OPERAND_FOLD:
    case VM_OPERAND_ORDERING:
    case VM_OPERAND_CONSTANT:
        instruction->type = read_byte(d);
        instruction->operand = read_number(d, UINT64_MAX);
        break;
    case VM_OPERAND_STRING: {
        const char *string = read_string(d);
        instruction->operand = module->strings.count;
        allocated(d, VECTOR_PUSH(&module->memory, &module->strings, string));
        break;
    }
    default: instruction->operand = read_number(d, UINT32_MAX);
    }
}

static void read_code(decoder *d, vm_function *function) {
    READ_VECTOR(d, &function->code, 1);
    uint32_t count = function->code.count;
    for (uint32_t i = 0; i < count && !d->failed; i++)
        read_instruction(d, &function->code.at[i]);
    for (uint32_t i = 0; i < count && !d->failed;) {
        uint64_t run = read_number(d, count - i);
        uint32_t line = (uint32_t)read_number(d, UINT32_MAX);
        if (run == 0)
            fail(d, "the line table has an empty run");
        for (; run > 0; run--)
            function->code.at[i++].line = line;
    }
}

static void read_function(decoder *d, vm_function *function) {
    function->name = read_string(d);
    function->role = (vm_role)read_number(d, VM_HOST);
    function->fast_math = read_number(d, FORMS_FAST_MATH);
    function->line = (uint32_t)read_number(d, UINT32_MAX);
    READ_VECTOR(d, &function->variables, VARIABLE_BYTES);
    for (uint32_t i = 0; i < function->variables.count && !d->failed; i++)
        read_variable(d, &function->variables.at[i]);
    function->parameter_count = (uint32_t)read_number(d, function->variables.count);
    READ_VECTOR(d, &function->results, TYPE_BYTES);
    for (uint32_t i = 0; i < function->results.count && !d->failed; i++)
        function->results.at[i] = read_type(d);
    read_code(d, function);
}

static bool skip(decoder *d, uint8_t tag) {
    bool found = !d->failed && d->at != d->end && *d->at == tag;
    d->at += found;
    return found;
}

static void read_module(decoder *d) {
    kernel_module *module = d->module;
    module->source = read_string(d);
    READ_VECTOR(d, &module->functions, FUNCTION_BYTES);
    for (uint32_t i = 0; i < module->functions.count && !d->failed; i++)
        read_function(d, &module->functions.at[i]);
    while (module->other_sources.count < VM_MAX_OTHER_SOURCES && skip(d, FORMS_OTHER_SOURCE)) {
        const char *source = read_string(d);
        allocated(d, VECTOR_PUSH(&module->memory, &module->other_sources, source));
    }
    if (skip(d, FORMS_ORIGIN))
        module->origin = (int)read_number(d, 1);
    if (d->at != d->end)
        fail(d, "more follows the last function");
}

/* ---- The header ---- */

bool forms_is_binary(const uint8_t *data, size_t size) {
    size_t matching = 0;
    for (size_t i = 0; i < MIN(size, FORMS_MAGIC_BYTES); i++)
        matching += data[i] == (uint8_t)FORMS_MAGIC[i];
    return memcmp(data, FORMS_MAGIC, MIN(size, 4)) == 0 || matching >= FORMS_MAGIC_BYTES - 1;
}

static uint32_t word_at(const uint8_t *data, size_t offset) {
    uint32_t word;
    memcpy(&word, data + offset, sizeof word);
    return le32toh(word);
}

static kernel_status check_header(const uint8_t *data, size_t size, const char *name) {
    if (memcmp(data, FORMS_MAGIC, MIN(size, FORMS_MAGIC_BYTES)) != 0)
        return error_set(KERNEL_ERROR_MODULE,
                         "%s: the module is damaged: its first bytes are wrong, as after a "
                         "conversion meant for text",
                         name);
    if (size < FORMS_HEADER_BYTES)
        return error_set(KERNEL_ERROR_MODULE, "%s: the module is truncated within its header",
                         name);
    uint32_t stated = word_at(data, FORMS_SIZE_AT), version = word_at(data, FORMS_VERSION_AT);
    bool intact = word_at(data, FORMS_CHECKSUM_AT) == forms_checksum(data, size);
    if (stated != size)
        return error_set(KERNEL_ERROR_MODULE,
                         "%s: the module is %s: it has %zu bytes, and its header says %u", name,
                         stated > size && !intact ? "truncated" : "damaged", size, stated);
    if (!intact)
        return error_set(KERNEL_ERROR_MODULE, "%s: the module is damaged: its checksum is wrong",
                         name);
    if (version == 0 || version > FORMS_VERSION)
        return error_set(KERNEL_ERROR_MODULE,
                         "%s: the module has format version %u, and the latest that this release "
                         "reads is %d; use a newer Kernelcast, or assemble the text again",
                         name, version, FORMS_VERSION);
    return KERNEL_OK;
}

kernel_module *forms_decode_module(const uint8_t *data, size_t size, const char *name) {
    if (check_header(data, size, name) != KERNEL_OK)
        return NULL;
    decoder d = {data, data + FORMS_HEADER_BYTES, data + size, name, vm_module_create(""), false};
    if (!d.module)
        return NULL;
    read_module(&d);
    vm_rejection rejection = {0};
    if (!d.failed && vm_verify(d.module, &rejection) == KERNEL_OK)
        return d.module;
    if (rejection.function)
        vm_locate_error(error_current(), d.module, rejection.function, rejection.line);
    kernel_module_free(d.module);
    return NULL;
}
