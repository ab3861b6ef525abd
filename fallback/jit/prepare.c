/* Compiles a kernel into a program, and unloads it again. */
#include "fallback/jit/dump.h"
#include "fallback/jit/versions.h"
#include "fallback/jit/workspace.h"
#include "fallback/llvm/engine.h"
#include "support/error.h"
#include "support/integer.h"

#include <inttypes.h>
#include <stdlib.h>

/* Unloading needs the right to compile, so released code waits here for the next compile. */
static _Atomic(jit_code *) released;

void jit_release(jit_program *program) {
    jit_code *code = (jit_code *)program;
    if (!code)
        return;
    code->next_released = released;
    while (!atomic_compare_exchange_weak(&released, &code->next_released, code))
        continue;
}

static void unload_released(void) {
    for (jit_code *code = atomic_exchange(&released, NULL), *next; code; code = next) {
        next = code->next_released;
        llvm_unload(code);
        free(code);
    }
}

static jit_code *new_code(const ir_context *context, const jit_versions *wide) {
    jit_code *code = calloc(1, sizeof *code + context->sites.count * sizeof(vm_site));
    if (!code) {
        error_out_of_memory();
        return NULL;
    }
    code->general_lanes = wide->general_lanes;
    code->overlaps = wide->overlaps;
    code->streams = context->streamed != 0;
    code->cell_bytes = jit_cell_bytes(context);
    code->base.program = (vm_program){jit_run_slice, {1, 1, 1}, wide->schedule[0].axis};
    for (int i = 0; i < JIT_RIVALS && (i == 0 || wide->hopeful[i].code.count); i++) {
        jit_version *version = &code->versions[i];
        version->schedule = wide->schedule[i];
        jit_name_schedule(&version->schedule, version->name, sizeof version->name);
        for (int a = 0; a < KERNEL_MAX_AXES; a++)
            code->base.program.grain[a] =
                greatest(code->base.program.grain[a], jit_span(&version->schedule, a));
    }
    code->base.schedule = code->versions[0].name;
    for (uint32_t i = 0; i < context->sites.count; i++)
        code->sites[i] = context->sites.at[i];
    return code;
}

static kernel_status check_time(const jit_versions *versions, int64_t patience) {
    int64_t time = jit_compile_time(versions);
    if (time <= JIT_LONGEST_COMPILE && time <= patience)
        return KERNEL_OK;
    return error_set(time > JIT_LONGEST_COMPILE ? KERNEL_ERROR_UNIT : KERNEL_ERROR_CANCELLED,
                     "the kernel is so large that compiling it would take about %" PRId64 " ms",
                     time);
}

/* Widening only adds code, so a kernel that is too large without it is declined first. */
static jit_code *compile(ir_context *context, const int64_t *size, int64_t patience) {
    ir_function scalar;
    jit_versions wide;
    if (ir_translate(context, &scalar) ||
        check_time(&(jit_versions){.general = scalar}, JIT_LONGEST_COMPILE) ||
        jit_make_versions(scalar, size, &wide) || check_time(&wide, patience))
        return NULL;
    jit_dump_ir("general.ir", &wide.general);
    jit_dump_ir("hopeful.ir", &wide.hopeful[0]);
    jit_dump_ir("rival.ir", &wide.hopeful[1]);
    jit_code *code = new_code(context, &wide);
    if (code && !llvm_compile(&wide, code))
        return code;
    free(code);
    return NULL;
}

jit_program *jit_prepare(const jit_request *request, int64_t patience) {
    vm_float_mode mode = vm_float_enter();
    ir_context context = {.kernel = request->kernel,
                          .assumptions = request->assumptions,
                          .target = {.estimates = request->kernel->fast_math, .peeks = true}};
    unload_released();
    jit_code *code = llvm_open() ? NULL : compile(&context, request->size, patience);
    arena_free(&context.memory);
    vm_float_restore(mode);
    return code ? &code->base : NULL;
}

kernel_status jit_describe(char *text, size_t size) {
    kernel_status status = llvm_open();
    if (!status)
        snprintf(text, size, "LLVM %u", llvm_version());
    return status;
}
