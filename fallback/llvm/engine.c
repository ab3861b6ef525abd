/* One target machine and one ORC session serve the process. No IR pass of LLVM's runs: the
 * translator has done that work, and the code generator does the rest. */
#include "fallback/llvm/engine.h"

#include "fallback/compiler.h"
#include "fallback/jit.h"
#include "fallback/jit/dump.h"
#include "fallback/llvm/emitter.h"
#include "support/error.h"
#include "translator/build.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* By then, LLVM has made all the static objects that it will. */
enum { GUARDED_COMPILES = 16 };

llvm_functions llvm;

static struct {
    bool tried;
    char failure[256];
    char reported[256]; /* what the session last reported, which says more than a failed look-up */
    LLVMTargetMachineRef machine;
    LLVMOrcLLJITRef session;
    unsigned long compiled;
} engine;

/* Takes the error over. */
static void keep_report(void *unused, LLVMErrorRef error) {
    (void)unused;
    char *message = llvm.LLVMGetErrorMessage(error);
    if (!*engine.reported)
        text_append(engine.reported, sizeof engine.reported, "%s", message);
    llvm.LLVMDisposeErrorMessage(message);
}

static kernel_status check(LLVMErrorRef error) {
    if (error) {
        keep_report(NULL, error);
        error_set(KERNEL_ERROR_UNIT, "LLVM failed: %s", engine.reported);
    }
    *engine.reported = '\0';
    return error ? KERNEL_ERROR_UNIT : KERNEL_OK;
}

/* This processor, less what KERNELCAST_ISA has ruled out. SSE4A has no AVX encoding, and among AVX
 * instructions each of its own can take a hundred cycles. */
static kernel_status make_machine(void) {
    char *triple = llvm.LLVMGetDefaultTargetTriple(), *name = llvm.LLVMGetHostCPUName();
    char *host_features = llvm.LLVMGetHostCPUFeatures(), *features = NULL, *problem = NULL;
    vm_isa isa = vm_cpu_isa();
    bool has_memory = triple && name && host_features &&
                      asprintf(&features, "%s%s%s", isa == VM_SSE2 ? "" : host_features,
                               isa == VM_AVX2 ? ",-avx512f" : "",
                               isa == VM_AVX2 || isa == VM_AVX512 ? ",-sse4a" : "") >= 0;
    LLVMTargetRef target;
    if (has_memory && !llvm.LLVMGetTargetFromTriple(triple, &target, &problem))
        engine.machine =
            llvm.LLVMCreateTargetMachine(target, triple, isa == VM_SSE2 ? "x86-64" : name, features,
                                         LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    if (has_memory)
        free(features);
    char *messages[] = {triple, name, host_features, problem};
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        llvm.LLVMDisposeMessage(messages[i]);
    if (engine.machine)
        return KERNEL_OK;
    return has_memory ? error_set(KERNEL_ERROR_UNIT, "LLVM has no target for this processor")
                      : error_out_of_memory();
}

/* LLVM makes most of its static objects in its first compile, and exit() on a thread that has never
 * launched could destroy them in the middle of it. So that compile is as short as can be. */
static kernel_status warm_up(void) {
    ir_context context = {.kernel = &(vm_function){0}};
    jit_versions empty = {0};
    jit_code code = {0};
    kernel_status status =
        ir_begin(&empty.general, &context) ? llvm_compile(&empty, &code) : error_out_of_memory();
    if (!status)
        llvm_unload(&code);
    arena_free(&context.memory);
    return status;
}

/* Does what LLVM would do with its code. Finding out first spares such a process the library. */
static bool is_code_forbidden(void) {
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return false;
    bool forbidden = mprotect(page, 1, PROT_READ | PROT_EXEC) && errno != ENOMEM;
    munmap(page, 1);
    return forbidden;
}

static kernel_status start(void) {
    static const char *const names[] = {LLVM_FUNCTIONS(DYNAMIC_NAME) LLVM_TARGET_NAMES, NULL};
    if (is_code_forbidden())
        return error_set(KERNEL_ERROR_UNIT, "the system forbids this process executable memory");
    if (dynamic_open("KERNELCAST_LLVM", KERNELCAST_LLVM_FILE, names, &llvm))
        return error_set(KERNEL_ERROR_UNIT, "no LLVM: %s", error_current()->message);
    compiler_guard_process();
    if (compiler_check_open())
        return KERNEL_ERROR_UNIT;
    for (size_t i = 0; i < COUNT_OF(llvm.initialise_target); i++)
        llvm.initialise_target[i]();
    if (make_machine())
        return error_current()->status;
    if (check(llvm.LLVMOrcCreateLLJIT(&engine.session, NULL)))
        return KERNEL_ERROR_UNIT;
    llvm.LLVMOrcExecutionSessionSetErrorReporter(
        llvm.LLVMOrcLLJITGetExecutionSession(engine.session), keep_report, NULL);
    compiler_guard_process();
    return KERNEL_OK;
}

/* A lack of memory is the only failure that is not final. */
kernel_status llvm_open(void) {
    if (!engine.tried && ((!engine.session && start()) || warm_up())) {
        if (error_current()->status == KERNEL_ERROR_MEMORY)
            return KERNEL_ERROR_MEMORY;
        text_append(engine.failure, sizeof engine.failure, "%s", error_current()->message);
    }
    engine.tried = true;
    return *engine.failure ? error_set(KERNEL_ERROR_UNIT, "%s", engine.failure) : KERNEL_OK;
}

unsigned llvm_version(void) {
    unsigned major, minor, patch;
    llvm.LLVMGetVersion(&major, &minor, &patch);
    return major;
}

/* In milliseconds, as jit_compile_time estimates them. */
enum { LONGEST_WITH_HOISTING = 150, LONGEST_WITH_SPLITTING = JIT_LONGEST_COMPILE / 2 };

typedef struct entry_point {
    const ir_function *ir;
    jit_entry **address;
    char name[32];
} entry_point;

/* LLVM would pull the parts of a batch apart again: its machine scheduler to save registers, and
 * its sinking wherever a branch lies between their stores. What it hoists out of the loop over
 * batches lives through all the code, which in a large kernel makes allocating registers quadratic;
 * and splitting a value's life over thousands of blocks is cubic. The only switches are options of
 * the whole library, so they are put back for LLVM's other users. */
static void set_passes(bool reorders, bool hoists, bool splits) {
    const char *arguments[] = {
        "kernelcast", reorders ? "-enable-misched=true" : "-enable-misched=false",
        reorders ? "-disable-machine-sink=false" : "-disable-machine-sink=true",
        hoists ? "-disable-machine-licm=false" : "-disable-machine-licm=true",
        splits ? "-grow-region-complexity-budget=10000" : "-grow-region-complexity-budget=1000"};
    llvm.LLVMParseCommandLineOptions(COUNT_OF(arguments), arguments, NULL);
}

static kernel_status make_object(const entry_point *entries, int count,
                                 LLVMMemoryBufferRef *object) {
    LLVMContextRef context = llvm.LLVMContextCreate();
    llvm.LLVMContextSetDiscardValueNames(context, true);
    LLVMModuleRef module = llvm.LLVMModuleCreateWithNameInContext("kernel", context);
    llvm.LLVMSetTarget(module, llvm.LLVMOrcLLJITGetTripleString(engine.session));
    llvm.LLVMSetDataLayout(module, llvm.LLVMOrcLLJITGetDataLayoutStr(engine.session));

    kernel_status status = KERNEL_OK;
    for (int i = 0; i < count && !status; i++)
        status = llvm_emit(entries[i].ir, module, entries[i].name);
    if (!status && llvm.LLVMVerifyModule(module, LLVMReturnStatusAction, NULL))
        status = error_set(KERNEL_ERROR_UNIT, "a fault in Kernelcast's JIT made invalid LLVM IR");
    char *problem = NULL;
    if (!status && llvm.LLVMTargetMachineEmitToMemoryBuffer(engine.machine, module, LLVMObjectFile,
                                                            &problem, object))
        status = error_set(KERNEL_ERROR_UNIT, "LLVM failed: %s", problem);
    llvm.LLVMDisposeMessage(problem);
    llvm.LLVMContextDispose(context);
    return status;
}

kernel_status llvm_compile(const jit_versions *versions, jit_code *code) {
    if (compiler_check_open())
        return KERNEL_ERROR_UNIT;
    entry_point entries[1 + JIT_RIVALS] = {{&versions->general, &code->general, ""}};
    int count = 1;
    for (int i = 0; i < JIT_RIVALS && versions->hopeful[i].code.count; i++)
        entries[count++] = (entry_point){&versions->hopeful[i], &code->versions[i].hopeful, ""};
    for (int i = 0; i < count; i++)
        snprintf(entries[i].name, sizeof entries[i].name, "kernel%lu", engine.compiled++);
    LLVMMemoryBufferRef object = NULL;
    int64_t time = jit_compile_time(versions);
    set_passes(false, time <= LONGEST_WITH_HOISTING, time <= LONGEST_WITH_SPLITTING);
    kernel_status status = make_object(entries, count, &object);
    set_passes(true, true, true);
    if (status)
        return status;

    jit_dump_bytes("code.o", llvm.LLVMGetBufferStart(object), llvm.LLVMGetBufferSize(object));
    code->tracker =
        llvm.LLVMOrcJITDylibCreateResourceTracker(llvm.LLVMOrcLLJITGetMainJITDylib(engine.session));
    status = check(llvm.LLVMOrcLLJITAddObjectFileWithRT(engine.session, code->tracker, object));
    for (int i = 0; i < count && !status; i++) {
        LLVMOrcExecutorAddress address = 0;
        status = check(llvm.LLVMOrcLLJITLookup(engine.session, &address, entries[i].name));
        memcpy((void *)entries[i].address, &address, sizeof address);
    }
    if (engine.compiled <= GUARDED_COMPILES)
        compiler_guard_process();
    if (status)
        llvm_unload(code);
    return status;
}

void llvm_unload(jit_code *code) {
    LLVMErrorRef error = llvm.LLVMOrcResourceTrackerRemove(code->tracker);
    if (error)
        llvm.LLVMConsumeError(error);
    llvm.LLVMOrcReleaseResourceTracker(code->tracker);
    llvm.LLVMOrcSymbolStringPoolClearDeadEntries(llvm.LLVMOrcExecutionSessionGetSymbolStringPool(
        llvm.LLVMOrcLLJITGetExecutionSession(engine.session)));
}
