/* Leaves a kernel with no calls but those of opcodes, of LLVM's intrinsics and of primitives. */
#include "frontends/cuda/translate/translation.h"

#include <llvm-c/Comdat.h>

/* ---- Inlining ---- */

/* LLVM would take `restrict` to mean that no other thread writes an array at a barrier. */
static void permit_inlining(translation *t, LLVMValueRef function) {
    cuda_remove_attribute(function, "noinline");
    cuda_remove_attribute(function, "optnone");
    cuda_add_attribute(t, function, "alwaysinline");
    for (unsigned i = 1; i <= LLVMCountParams(function); i++)
        LLVMRemoveEnumAttributeAtIndex(function, i, cuda_attribute("noalias"));
    LLVMSetComdat(function, NULL);
    LLVMSetLinkage(function, LLVMInternalLinkage);
}

/* The function that an instruction calls, if it has a body; or else NULL. */
static LLVMValueRef inlined_by(LLVMValueRef at) {
    LLVMValueRef callee = LLVMIsACallInst(at) ? LLVMGetCalledValue(at) : NULL;
    return LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee) ? callee : NULL;
}

typedef struct call_chain {
    LLVMValueRef function;
    const struct call_chain *caller;
} call_chain;

/* What is left of the budget once the function's instructions, with all that it calls, are taken
 * from it. Recursion counts for nothing here, and is refused later. */
static int64_t spend_on(LLVMValueRef function, const call_chain *caller, int64_t budget) {
    for (const call_chain *c = caller; c; c = c->caller)
        if (c->function == function)
            return budget;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i && budget >= 0;
             i = LLVMGetNextInstruction(i))
            budget = inlined_by(i)
                         ? spend_on(inlined_by(i), &(call_chain){function, caller}, budget - 1)
                         : budget - 1;
    return budget;
}

/* Inlining can multiply code without end, and nothing can stop LLVM once it has begun. */
static bool kernels_fit(translation *t) {
    enum { MOST_INSTRUCTIONS = 1 << 23 };
    for (uint32_t k = 0; k < t->kernels.count && !t->failed; k++) {
        t->function = t->kernels.at[k].function;
        if (spend_on(t->function, NULL, MOST_INSTRUCTIONS) < 0)
            cuda_refuse(t, NULL,
                        "once its calls are inlined, the kernel has more than %d instructions",
                        MOST_INSTRUCTIONS);
    }
    t->function = NULL;
    return !t->failed;
}

static bool has_calls_to_inline(translation *t) {
    for (uint32_t k = 0; k < t->kernels.count; k++) {
        listing code = cuda_list(t, t->kernels.at[k].function);
        for (uint32_t i = 0; i < code.count; i++)
            if (inlined_by(code.at[i]))
                return true;
    }
    return false;
}

/* Inlining may show which function a pointer or a virtual call leads to, for another round. */
void cuda_inline_calls(translation *t) {
    enum { MOST_ROUNDS = 16 };
    if (!kernels_fit(t))
        return;
    for (LLVMValueRef f = LLVMGetFirstFunction(t->ir); f; f = LLVMGetNextFunction(f))
        if (!LLVMIsDeclaration(f))
            permit_inlining(t, f);
    for (uint32_t i = 0; i < t->kernels.count; i++)
        LLVMSetLinkage(t->kernels.at[i].function, LLVMExternalLinkage);
    int rounds = 0;
    do
        cuda_run_passes(t, "globaldce,function(sroa,lower-expect),always-inline,"
                           "function(sroa,instsimplify,early-cse<memssa>),globaldce");
    while (++rounds < MOST_ROUNDS && has_calls_to_inline(t));
}

/* ---- printf and assert ---- */

/* Clang has stored the arguments in a struct, from which they are read back. */
static void lower_printf(translation *t, LLVMValueRef call) {
    LLVMValueRef block = LLVMGetOperand(call, 1), arguments[VM_MAX_PRINTED + 1];
    LLVMTypeRef type = LLVMIsAAllocaInst(block) ? LLVMGetAllocatedType(block) : NULL;
    bool is_struct = type && LLVMGetTypeKind(type) == LLVMStructTypeKind;
    unsigned count = is_struct ? LLVMCountStructElementTypes(type) : 0;
    if (count >= VM_MAX_PRINTED || (!is_struct && !LLVMIsNull(block))) {
        cuda_refuse(t, call, "printf takes up to %d values, which must be scalars",
                    VM_MAX_PRINTED - 1);
        return;
    }
    LLVMPositionBuilderBefore(t->build, call);
    arguments[0] = cuda_i32(t, -1);
    arguments[1] = LLVMGetOperand(call, 0);
    for (unsigned i = 0; i < count; i++)
        arguments[i + 2] = LLVMBuildLoad2(t->build, LLVMStructGetTypeAtIndex(type, i),
                                          LLVMBuildStructGEP2(t->build, type, block, i, ""), "");
    cuda_call(t, t->primitives[PRIMITIVE_PRINT], NULL, arguments, count + 2);
    cuda_replace(call, cuda_i32(t, count));
}

void cuda_lower_printf(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++) {
        if (strcmp(cuda_callee(code.at[i]), "vprintf") == 0)
            lower_printf(t, code.at[i]);
        else if (cuda_is_pure_opcode(cuda_opcode_call(code.at[i]).op))
            cuda_mark_pure(t, code.at[i]);
    }
}

static const char *literal_of(LLVMValueRef pointer) {
    while (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer))
        return NULL;
    LLVMValueRef bytes = LLVMGetInitializer(pointer);
    if (bytes && LLVMIsNull(bytes))
        return "";
    if (!bytes || !LLVMIsAConstantDataArray(bytes) || !LLVMIsConstantString(bytes))
        return NULL;
    size_t size;
    const char *text = LLVMGetAsString(bytes, &size);
    return memchr(text, '\0', size) ? text : NULL;
}

static LLVMValueRef add_string(translation *t, const char *text) {
    (void)VECTOR_PUSH(&t->memory, &t->strings,
                      arena_string(&t->memory, text, strnlen(text, VM_MAX_STRING)));
    return cuda_i32(t, t->strings.count - 1);
}

static void lower_assert(translation *t, LLVMValueRef call) {
    const char *message = literal_of(LLVMGetOperand(call, 1));
    LLVMPositionBuilderBefore(t->build, call);
    LLVMValueRef arguments[] = {add_string(t, message ? message : "false"),
                                LLVMBuildIsNotNull(t->build, LLVMGetOperand(call, 0), "")};
    cuda_call(t, t->primitives[PRIMITIVE_ASSERT], NULL, arguments, COUNT_OF(arguments));
    cuda_replace(call, NULL);
}

/* A plain module has no runtime to format for it, so each conversion becomes a {}. */
static void lower_format(translation *t, LLVMValueRef call) {
    const char *format = literal_of(LLVMGetOperand(call, 1));
    char line[VM_MAX_STRING + 2] = "";
    LLVMValueRef arguments[VM_MAX_PRINTED + 1];
    unsigned count = 1, next = 2;
    LLVMPositionBuilderBefore(t->build, call);
    for (const char *c = format; c && *c && strcmp(c, "\n") != 0; c++) {
        bool is_escape = *c == '%';
        c += is_escape;
        if (!is_escape || *c == '%') {
            text_append(line, sizeof line, strchr("{}", *c) ? "%c%c" : "%c", *c, *c);
            continue;
        }
        c += strspn(c, "-+ #0123456789.hlLjzt");
        LLVMValueRef value =
            next < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, next++) : NULL;
        if (!value || !*c || !strchr("diueEfFgG", *c) || cuda_is_pointer(value)) {
            format = NULL;
            break;
        }
        arguments[count++] =
            *c == 'u' ? LLVMBuildZExtOrBitCast(t->build, value, t->i64, "") : value;
        text_append(line, sizeof line, "{}");
    }
    if (!format)
        cuda_refuse(t, call, "in a module, printf needs a literal format, of decimal numbers only");
    if (strlen(line) > VM_MAX_STRING)
        cuda_refuse(t, call, "printf's format is past the limit of %d bytes", VM_MAX_STRING);
    arguments[0] = add_string(t, line);
    cuda_call(t, t->primitives[PRIMITIVE_PRINT], NULL, arguments, count);
    cuda_replace(call, NULL);
}

void cuda_lower_literals(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++) {
        if (cuda_opcode_call(code.at[i]).op == KERNEL_OP_ASSERT)
            lower_assert(t, code.at[i]);
        else if (t->options->standalone && cuda_is_primitive(t, code.at[i], PRIMITIVE_PRINT))
            lower_format(t, code.at[i]);
    }
}

/* ---- Shifts ---- */

static bool is_scalar_shift(LLVMValueRef at) {
    LLVMOpcode op = LLVMGetInstructionOpcode(at);
    return (op == LLVMShl || op == LLVMLShr || op == LLVMAShr) &&
           LLVMGetTypeKind(LLVMTypeOf(at)) == LLVMIntegerTypeKind;
}

static void clamp_shift(translation *t, LLVMValueRef shift) {
    LLVMOpcode op = LLVMGetInstructionOpcode(shift);
    LLVMTypeRef type = LLVMTypeOf(shift);
    LLVMValueRef value = LLVMGetOperand(shift, 0), count = LLVMGetOperand(shift, 1),
                 most = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
    LLVMPositionBuilderBefore(t->build, shift);
    LLVMValueRef fits = LLVMBuildICmp(t->build, LLVMIntULE, count, most, "");
    if (fits == LLVMConstAllOnes(t->i1))
        return;
    LLVMValueRef shifted = LLVMBuildBinOp(t->build, op, value, count, "");
    LLVMValueRef emptied =
        op == LLVMAShr ? LLVMBuildAShr(t->build, value, most, "") : LLVMConstNull(type);
    cuda_replace(shift, LLVMBuildSelect(t->build, fits, shifted, emptied, ""));
}

/* C leaves a count of the width or more undefined, but NVIDIA's devices then shift every bit out,
 * and programs rely on it. The test folds away where the count is masked, as all are in OpenCL C.
 */
void cuda_clamp_shifts(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++)
        if (is_scalar_shift(code.at[i]))
            clamp_shift(t, code.at[i]);
}

/* ---- What is left ---- */

static void check_call(translation *t, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        cuda_refuse(t, call, "inline assembly is not supported");
    else if (!LLVMIsAFunction(callee))
        cuda_refuse(t, call,
                    "calls of function pointers and virtual functions are not supported, unless "
                    "the function is known at build time");
    else if (!LLVMIsDeclaration(callee))
        cuda_refuse(t, call, "'%s' is recursive, which is not supported",
                    cuda_source_name(t, callee));
    else if (!cuda_opcode_call(call).op && !cuda_calls(call, "llvm.") && !cuda_calls(call, "kc."))
        cuda_refuse(t, call,
                    "'%s' has no definition for the device: it is not supported, or is in another "
                    "file and needs -rdc=true",
                    cuda_source_name(t, callee));
}

void cuda_check_calls(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++)
        if (LLVMIsACallInst(code.at[i]))
            check_call(t, code.at[i]);
}
