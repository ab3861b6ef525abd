/* All IR lives in LLVM's global context, whose errors end the compiler. */
#include "frontends/cuda/cc/device.h"

#include "frontends/cuda/image.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>

static void report(LLVMDiagnosticInfoRef diagnostic, void *doing) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *description = LLVMGetDiagInfoDescription(diagnostic);
    const char *kept = cc_format("%s", description);
    LLVMDisposeMessage(description);
    CC_FAIL("%s: %s", (const char *)doing, kept);
}

static void blame(const char *verb, const char *name) {
    LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), report,
                                    cc_format("cannot %s the device code of %s", verb, name));
}

LLVMModuleRef device_parse(cc_bytes bitcode, const char *name) {
    blame("read", name);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.at, bitcode.size, name);
    LLVMModuleRef ir;
    if (LLVMParseBitcode2(buffer, &ir))
        CC_FAIL("cannot read the device code of %s", name);
    LLVMDisposeMemoryBuffer(buffer);
    return ir;
}

LLVMModuleRef device_merge(LLVMModuleRef ir, LLVMModuleRef other) {
    if (!ir)
        return other;
    size_t length;
    blame("link", LLVMGetSourceFileName(other, &length));
    if (LLVMLinkModules2(ir, other))
        CC_FAIL("cannot link the device code");
    return ir;
}

/* The functions, and then the variables. */
static LLVMValueRef next_symbol(LLVMModuleRef ir, LLVMValueRef symbol) {
    if (symbol && !LLVMIsAFunction(symbol))
        return LLVMGetNextGlobal(symbol);
    LLVMValueRef function = symbol ? LLVMGetNextFunction(symbol) : LLVMGetFirstFunction(ir);
    return function ? function : LLVMGetFirstGlobal(ir);
}

static bool is_exported(LLVMValueRef symbol) {
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    return !LLVMIsDeclaration(symbol) && linkage != LLVMInternalLinkage &&
           linkage != LLVMPrivateLinkage;
}

static bool is_strong(LLVMValueRef symbol) {
    return !LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) == LLVMExternalLinkage;
}

static LLVMValueRef namesake(LLVMModuleRef ir, LLVMValueRef symbol) {
    size_t length;
    const char *name = LLVMGetValueName2(symbol, &length);
    return !ir                       ? NULL
           : LLVMIsAFunction(symbol) ? LLVMGetNamedFunction(ir, name)
                                     : LLVMGetNamedGlobal(ir, name);
}

bool device_supplies(LLVMModuleRef ir, LLVMModuleRef other) {
    for (LLVMValueRef symbol = NULL; (symbol = next_symbol(other, symbol));) {
        LLVMValueRef ours = namesake(ir, symbol);
        if (ours && LLVMIsDeclaration(ours) && is_exported(symbol))
            return true;
    }
    return false;
}

bool device_clashes(LLVMModuleRef ir, LLVMModuleRef other) {
    for (LLVMValueRef symbol = NULL; (symbol = next_symbol(other, symbol));) {
        LLVMValueRef ours = namesake(ir, symbol);
        if (ours && is_strong(ours) && is_strong(symbol))
            return true;
    }
    return false;
}

static bool defines_nothing(LLVMModuleRef ir) {
    for (LLVMValueRef symbol = NULL; (symbol = next_symbol(ir, symbol));)
        if (!LLVMIsDeclaration(symbol))
            return false;
    return true;
}

cc_bytes device_translate(LLVMModuleRef ir, cuda_options options) {
    static const cuda_image empty = {.magic = CUDA_IMAGE_MAGIC, .size = sizeof empty};
    if (!options.standalone && defines_nothing(ir)) {
        LLVMDisposeModule(ir);
        return cc_copy(&empty, sizeof empty);
    }
    blame("translate", options.source);
    size_t size;
    void *result = cuda_translate(ir, &options, &size);
    LLVMDisposeModule(ir);
    if (!result) {
        /* The message starts with its file and line, and stands alone as editors expect. */
        fprintf(stderr, "%s\n", kernel_last_error()->message);
        exit(CC_FAILURE);
    }
    cc_bytes kept = cc_copy(result, size);
    free(result);
    return kept;
}
