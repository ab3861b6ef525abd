/* Errors, and small things that LLVM's C interface lacks. */
#include "frontends/cuda/translate/translation.h"

#include "vm/opcode.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>

/* ---- Errors ---- */

void cuda_refuse(translation *t, LLVMValueRef at, const char *format, ...) {
    if (t->failed)
        return;
    t->failed = true;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(KERNEL_ERROR_MODULE, format, arguments);
    va_end(arguments);
    LLVMValueRef place = at && LLVMGetDebugLocLine(at) ? at : t->function;
    unsigned length = 0, line = place ? LLVMGetDebugLocLine(place) : 0;
    const char *file = line ? LLVMGetDebugLocFilename(place, &length) : t->options->source;
    char where[600] = "", within[200] = "";
    text_append(where, sizeof where, "%.*s", line ? (int)length : 512, file);
    if (line)
        text_append(where, sizeof where, ":%u", line);
    if (t->function)
        text_append(within, sizeof within, " (kernel '%s')", cuda_source_name(t, t->function));
    error_set(KERNEL_ERROR_MODULE, "%s: %s%s", where, error_current()->message, within);
}

bool cuda_has_failed(translation *t) {
    if (t->memory.failed)
        error_out_of_memory();
    return t->failed || t->memory.failed;
}

void cuda_run_passes(translation *t, const char *passes) {
    if (cuda_has_failed(t))
        return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(t->ir, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        cuda_refuse(t, NULL, "LLVM failed: %s", message);
        LLVMDisposeErrorMessage(message);
    }
}

/* ---- Listings ---- */

typedef struct listed {
    uintptr_t value;
    uint32_t place;
} listed;

static int compare_listed(const void *first, const void *second) {
    const listed *a = first, *b = second;
    return (a->value > b->value) - (a->value < b->value);
}

listing cuda_list(translation *t, LLVMValueRef function) {
    VECTOR(LLVMValueRef) all = {0};
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
            (void)VECTOR_PUSH(&t->memory, &all, i);
    listing l = {all.count, all.at, ARENA_NEW(&t->memory, listed, all.count + 1)};
    if (cuda_has_failed(t))
        return (listing){0};
    for (uint32_t i = 0; i < l.count; i++)
        l.sorted[i] = (listed){(uintptr_t)l.at[i], i};
    qsort(l.sorted, l.count, sizeof *l.sorted, compare_listed);
    return l;
}

uint32_t cuda_find(const listing *l, LLVMValueRef value) {
    const listed *found = bsearch(&(listed){(uintptr_t)value, 0}, l->sorted, l->count,
                                  sizeof *l->sorted, compare_listed);
    return found ? found->place : l->count;
}

uint32_t cuda_find_successor(const listing *l, LLVMValueRef terminator, unsigned number) {
    return cuda_find(l, LLVMGetFirstInstruction(LLVMGetSuccessor(terminator, number)));
}

bool cuda_find_loop(const listing *l, uint32_t place, uint32_t *first, uint32_t *latch) {
    for (*latch = place; *latch < l->count; ++*latch) {
        LLVMValueRef at = l->at[*latch];
        for (unsigned i = 0; LLVMIsATerminatorInst(at) && i < LLVMGetNumSuccessors(at); i++) {
            *first = cuda_find_successor(l, at, i);
            if (*first <= place)
                return true;
        }
    }
    return false;
}

/* ---- Building ---- */

LLVMValueRef cuda_i32(const translation *t, int64_t value) {
    return LLVMConstInt(t->i32, (uint64_t)value, true);
}

LLVMValueRef cuda_i64(const translation *t, int64_t value) {
    return LLVMConstInt(t->i64, (uint64_t)value, true);
}

int64_t cuda_constant(LLVMValueRef instruction, unsigned operand) {
    return LLVMConstIntGetSExtValue(LLVMGetOperand(instruction, operand));
}

bool cuda_is_pointer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

void cuda_build_after(translation *t, LLVMValueRef instruction) {
    do
        instruction = LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(instruction));
    LLVMPositionBuilderBefore(t->build, instruction);
}

void cuda_replace(LLVMValueRef instruction, LLVMValueRef by) {
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, by ? by : LLVMGetPoison(LLVMTypeOf(instruction)));
    LLVMInstructionEraseFromParent(instruction);
}

/* A primitive's calls each have a type of their own. No pass that runs here minds. */
LLVMValueRef cuda_call(translation *t, LLVMValueRef callee, LLVMTypeRef result,
                       LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef types[VM_MAX_PRINTED + 1];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type =
        LLVMFunctionType(result ? result : LLVMVoidTypeInContext(t->context), types, count, false);
    return LLVMBuildCall2(t->build, type, callee, arguments, count, "");
}

static const LLVMAttributeIndex whole = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;

unsigned cuda_attribute(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void cuda_add_attribute(translation *t, LLVMValueRef function, const char *name) {
    LLVMAddAttributeAtIndex(function, whole,
                            LLVMCreateEnumAttribute(t->context, cuda_attribute(name), 0));
}

void cuda_remove_attribute(LLVMValueRef function, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, whole, cuda_attribute(name));
}

void cuda_mark_pure(translation *t, LLVMValueRef call) {
    static const char *const names[] = {"memory", "nounwind", "willreturn"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        LLVMAddCallSiteAttribute(call, whole,
                                 LLVMCreateEnumAttribute(t->context, cuda_attribute(names[i]), 0));
}

LLVMValueRef cuda_parameter(translation *t, LLVMTypeRef type, cuda_binding binding) {
    LLVMValueRef arguments[] = {cuda_i32(t, binding.kind), cuda_i32(t, binding.is_variable),
                                cuda_i32(t, binding.source), cuda_i32(t, binding.offset),
                                cuda_i32(t, binding.size)};
    LLVMValueRef call =
        cuda_call(t, t->primitives[PRIMITIVE_PARAMETER], type, arguments, COUNT_OF(arguments));
    cuda_mark_pure(t, call);
    return call;
}

/* ---- Recognising ---- */

cuda_binding cuda_binding_of(LLVMValueRef parameter) {
    return (cuda_binding){.kind = (uint32_t)cuda_constant(parameter, 0),
                          .is_variable = (uint32_t)cuda_constant(parameter, 1),
                          .source = (uint32_t)cuda_constant(parameter, 2),
                          .offset = (uint32_t)cuda_constant(parameter, 3),
                          .size = (uint32_t)cuda_constant(parameter, 4)};
}

bool cuda_is_primitive(const translation *t, LLVMValueRef value, primitive which) {
    return LLVMIsACallInst(value) && LLVMGetCalledValue(value) == t->primitives[which];
}

const char *cuda_callee(LLVMValueRef value) {
    LLVMValueRef callee = LLVMIsACallInst(value) ? LLVMGetCalledValue(value) : NULL;
    return callee && LLVMIsAFunction(callee) ? LLVMGetValueName2(callee, &(size_t){0}) : "";
}

bool cuda_calls(LLVMValueRef value, const char *prefix) {
    return strncmp(cuda_callee(value), prefix, strlen(prefix)) == 0;
}

kernel_type cuda_type_of(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMIntegerTypeKind)
        return kind == LLVMFloatTypeKind ? KERNEL_F32 : kind == LLVMDoubleTypeKind ? KERNEL_F64 : 0;
    unsigned bits = LLVMGetIntTypeWidth(type);
    for (kernel_type holder = KERNEL_I8; bits > 1 && holder <= KERNEL_I64; holder++)
        if (bits <= 8 * kernel_type_size(holder))
            return holder;
    return bits == 1 ? KERNEL_BOOL : 0;
}

static bool is_word(const char *text, size_t length, const char *word) {
    return word && strlen(word) == length && memcmp(text, word, length) == 0;
}

opcode_call cuda_opcode_call(LLVMValueRef value) {
    static const char prefix[] = "__kc_";
    opcode_call call = {0};
    if (!cuda_calls(value, prefix))
        return call;
    const char *first = cuda_callee(value) + strlen(prefix);
    for (const char *word = first, *end; *word; word = *end ? end + 2 : end) {
        end = strstr(word, "__") ? strstr(word, "__") : strchr(word, '\0');
        for (int op = 0; op < VM_OPCODE_LIMIT; op++)
            if (is_word(word, (size_t)(end - word), vm_opcodes[op].name))
                *(word == first ? &call.op : &call.combine) = op;
        for (kernel_type type = KERNEL_BOOL; type <= KERNEL_F64; type++)
            if (is_word(word, (size_t)(end - word), kernel_type_name(type)))
                call.type = type;
    }
    return call;
}

bool cuda_involves_others(kernel_op op) {
    return vm_opcodes[op].kind == VM_KIND_GROUP ||
           (op >= KERNEL_OP_SHUFFLE_UP && op <= KERNEL_OP_GROUP_REDUCE);
}

bool cuda_is_pure_opcode(kernel_op op) {
    vm_kind kind = vm_opcodes[op].kind;
    bool may_trap = op == KERNEL_OP_DIV || op == KERNEL_OP_REM || op == KERNEL_OP_FLOOR_DIV ||
                    op == KERNEL_OP_FLOOR_MOD;
    return kind >= VM_KIND_ID && kind <= VM_KIND_LIBRARY && !cuda_involves_others(op) && !may_trap;
}
