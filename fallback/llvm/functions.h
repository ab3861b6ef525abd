/* The part of LLVM's C API that the JIT calls, as a table that is filled when LLVM is opened. */
#ifndef FALLBACK_LLVM_FUNCTIONS_H
#define FALLBACK_LLVM_FUNCTIONS_H

#include "support/dynamic.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>

// clang-format off
#define LLVM_FUNCTIONS(X) \
    X(LLVMAddAttributeAtIndex) X(LLVMAddFunction) X(LLVMAddIncoming) \
    X(LLVMAppendBasicBlockInContext) X(LLVMBuildAdd) X(LLVMBuildAnd) X(LLVMBuildArrayAlloca) \
    X(LLVMBuildBinOp) X(LLVMBuildBitCast) X(LLVMBuildBr) X(LLVMBuildCall2) X(LLVMBuildCast) \
    X(LLVMBuildCondBr) X(LLVMBuildExtractElement) X(LLVMBuildFAdd) X(LLVMBuildFCmp) \
    X(LLVMBuildFDiv) X(LLVMBuildFMul) X(LLVMBuildFNeg) X(LLVMBuildFPCast) X(LLVMBuildFSub) \
    X(LLVMBuildFreeze) X(LLVMBuildGEP2) X(LLVMBuildICmp) X(LLVMBuildInsertElement) X(LLVMBuildIntCast2) \
    X(LLVMBuildIntToPtr) X(LLVMBuildLShr) X(LLVMBuildLoad2) X(LLVMBuildMul) X(LLVMBuildNeg) \
    X(LLVMBuildNot) X(LLVMBuildOr) X(LLVMBuildPhi) X(LLVMBuildRetVoid) X(LLVMBuildSelect) \
    X(LLVMBuildShuffleVector) X(LLVMBuildStore) X(LLVMBuildSub) X(LLVMBuildUnreachable) \
    X(LLVMBuildXor) X(LLVMCanValueUseFastMathFlags) X(LLVMConstInt) X(LLVMConstVector) \
    X(LLVMConsumeError) X(LLVMContextCreate) X(LLVMContextDispose) \
    X(LLVMContextSetDiscardValueNames) X(LLVMCreateBuilderInContext) X(LLVMCreateEnumAttribute) \
    X(LLVMCreateTargetMachine) X(LLVMDisposeBuilder) X(LLVMDisposeErrorMessage) \
    X(LLVMDisposeMessage) X(LLVMDoubleTypeInContext) X(LLVMFloatTypeInContext) \
    X(LLVMFunctionType) X(LLVMGetBasicBlockTerminator) X(LLVMGetBufferSize) X(LLVMGetBufferStart) X(LLVMGetDefaultTargetTriple) \
    X(LLVMGetEnumAttributeKindForName) X(LLVMGetErrorMessage) X(LLVMGetHostCPUFeatures) \
    X(LLVMGetHostCPUName) X(LLVMGetInsertBlock) X(LLVMGetIntrinsicDeclaration) \
    X(LLVMGetMDKindIDInContext) X(LLVMGetModuleContext) X(LLVMGetParam) X(LLVMGetPoison) \
    X(LLVMGetTargetFromTriple) X(LLVMGetVersion) X(LLVMGlobalGetValueType) \
    X(LLVMIntTypeInContext) X(LLVMIsConstant) X(LLVMLookupIntrinsicID) X(LLVMMDNodeInContext2) \
    X(LLVMMDStringInContext2) X(LLVMMetadataAsValue) X(LLVMModuleCreateWithNameInContext) \
    X(LLVMMoveBasicBlockAfter) X(LLVMOrcCreateLLJIT) \
    X(LLVMOrcExecutionSessionGetSymbolStringPool) X(LLVMOrcExecutionSessionSetErrorReporter) \
    X(LLVMOrcJITDylibCreateResourceTracker) X(LLVMOrcLLJITAddObjectFileWithRT) \
    X(LLVMOrcLLJITGetDataLayoutStr) X(LLVMOrcLLJITGetExecutionSession) \
    X(LLVMOrcLLJITGetMainJITDylib) X(LLVMOrcLLJITGetTripleString) X(LLVMOrcLLJITLookup) \
    X(LLVMOrcReleaseResourceTracker) X(LLVMOrcResourceTrackerRemove) \
    X(LLVMOrcSymbolStringPoolClearDeadEntries) X(LLVMParseCommandLineOptions) X(LLVMPointerTypeInContext) \
    X(LLVMPositionBuilderAtEnd) X(LLVMSetAlignment) X(LLVMSetDataLayout) X(LLVMSetFastMathFlags) \
    X(LLVMSetMetadata) X(LLVMSetTarget) X(LLVMTargetMachineEmitToMemoryBuffer) X(LLVMTypeOf) \
    X(LLVMValueAsMetadata) X(LLVMVectorType) X(LLVMVerifyModule) X(LLVMVoidTypeInContext)
// clang-format on

#if defined(__x86_64__)
#define LLVM_INITIALISER(part) ("LLVMInitializeX86" #part)
#else
#define LLVM_INITIALISER(part) ("LLVMInitializeAArch64" #part)
#endif
#define LLVM_TARGET_NAMES                                                               \
    LLVM_INITIALISER(TargetInfo), LLVM_INITIALISER(Target), LLVM_INITIALISER(TargetMC), \
        LLVM_INITIALISER(AsmPrinter)

typedef struct llvm_functions {
    LLVM_FUNCTIONS(DYNAMIC_FIELD)
    void (*initialise_target[4])(void);
} llvm_functions;

extern llvm_functions llvm;

#endif
