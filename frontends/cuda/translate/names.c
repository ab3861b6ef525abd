/* What the source called things, and which types it gave them. */
#include "frontends/cuda/translate/translation.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>

/* The C++ ABI's, which has no header for C. */
char *demangle(const char *symbol, char *buffer, size_t *size,
               int *status) __asm__("__cxa_demangle");

/* Leaves room for suffixes, such as a number that tells equal names apart. */
enum { LONGEST_NAME = VM_MAX_NAME - 32 };

/* Where the text's last `wanted` is, outside all brackets; or NULL. */
static char *last_outside_brackets(char *text, char wanted) {
    char *found = NULL;
    for (int depth = 0; *text; text++) {
        if (*text == wanted && depth == 0)
            found = text;
        depth += strchr("(<", *text) ? 1 : strchr(")>", *text) ? -1 : 0;
    }
    return found;
}

const char *cuda_source_name(translation *t, LLVMValueRef value) {
    const char *symbol = LLVMGetValueName2(value, &(size_t){0});
    char *whole = strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    const char *name = whole ? whole : symbol;
    if (whole) {
        bool is_function = LLVMIsAFunction(value);
        char *signature = is_function ? last_outside_brackets(whole, '(') : NULL;
        if (signature)
            *signature = '\0';
        char *before = last_outside_brackets(whole, is_function ? ' ' : ':');
        name = before ? before + 1 : whole;
    }
    /* After a dot come the suffixes that inlining and the like have added. */
    size_t length = *name == '.' ? strlen(name) : strcspn(name, ".");
    while (length > LONGEST_NAME || (name[length] & 0xc0) == 0x80)
        length--;
    const char *kept = arena_string(&t->memory, name, length);
    free(whole);
    return kept ? kept : "";
}

static bool is_taken(const name_set *taken, const char *name) {
    for (uint32_t i = 0; i < taken->count; i++)
        if (strcmp(taken->at[i], name) == 0)
            return true;
    return false;
}

/* So `n::sum<float, 2>` is n_sum_float_2. */
const char *cuda_claim_name(translation *t, name_set *taken, const char *wanted) {
    char name[VM_MAX_NAME + 1] = "";
    size_t length = 0;
    for (bool after_gap = false; *wanted; wanted++) {
        bool fits = vm_is_name((char[]){'_', *wanted, '\0'}) || *wanted & 0x80;
        if (fits && (length ? after_gap : *wanted >= '0' && *wanted <= '9'))
            name[length++] = '_';
        if (fits)
            name[length++] = *wanted;
        after_gap = !fits;
    }
    if (!vm_is_name(name))
        length = (size_t)snprintf(name, sizeof name, "unnamed");
    for (int number = 2; is_taken(taken, name); number++)
        snprintf(name + length, sizeof name - length, "_%d", number);
    const char *kept = arena_string(&t->memory, name, strlen(name));
    return kept && VECTOR_PUSH(&t->memory, taken, kept) ? kept : NULL;
}

/* ---- Debug information, which the C interface reads only as bare operands ---- */

enum { SUBPROGRAM_TYPE = 4, SUBROUTINE_TYPES = 3, DERIVED_BASE = 3, MOST_OPERANDS = 512 };

static LLVMMetadataRef operand_of(const translation *t, LLVMMetadataRef node, unsigned number) {
    LLVMValueRef value = node ? LLVMMetadataAsValue(t->context, node) : NULL, all[MOST_OPERANDS];
    unsigned count = value ? LLVMGetMDNodeNumOperands(value) : 0;
    if (number >= count || count > MOST_OPERANDS)
        return NULL;
    LLVMGetMDNodeOperands(value, all);
    return all[number] ? LLVMValueAsMetadata(all[number]) : NULL;
}

static kernel_type basic_type(LLVMMetadataRef type) {
    size_t length;
    const char *name = LLVMDITypeGetName(type, &length);
    int size = __builtin_ctzll(LLVMDITypeGetSizeInBits(type) / 8 | 16);
    if (size > 3 || !length)
        return 0;
    if (*name == 'f' || *name == 'd')
        return size == 2 ? KERNEL_F32 : KERNEL_F64;
    if (memmem(name, length, "ool", 3))
        return KERNEL_BOOL;
    return (kernel_type)((*name == 'u' ? KERNEL_U8 : KERNEL_I8) + size);
}

kernel_type cuda_declared_type(const translation *t, uint32_t argument) {
    LLVMMetadataRef signature = operand_of(t, LLVMGetSubprogram(t->function), SUBPROGRAM_TYPE);
    LLVMMetadataRef type = operand_of(t, operand_of(t, signature, SUBROUTINE_TYPES), argument + 1);
    /* Through pointers, qualifiers and typedefs, and from a vector to its elements. */
    while (type && LLVMGetMetadataKind(type) != LLVMDIBasicTypeMetadataKind)
        type = operand_of(t, type, DERIVED_BASE);
    return type ? basic_type(type) : 0;
}
