/* The JIT's pipeline. */
#include "fallback/jit/widen.h"
#include "fallback/llvm/engine.h"
#include "support/error.h"
#include "translator/passes.h"

#include <stdlib.h>
#include <string.h>

/* LLVM's time grows faster than the code, and nothing can interrupt it. */
enum { MOST_FOR_TWO_VERSIONS = 4000, MOST_COMPILED = 200000 /* instructions */ };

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

static jit_code *new_code(const ir_context *context, const jit_schedule *schedule) {
    jit_code *code = calloc(1, sizeof *code + context->sites.count * sizeof(vm_site));
    if (!code) {
        error_out_of_memory();
        return NULL;
    }
    code->schedule = *schedule;
    code->base.program = (vm_program){.run = jit_run_slice, .axis = schedule->axis};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        code->base.program.grain[a] = jit_span(schedule, a);
    jit_name_schedule(schedule, code->base.schedule, sizeof code->base.schedule);
    for (uint32_t i = 0; i < context->sites.count; i++)
        code->sites[i] = context->sites.at[i];
    return code;
}

/* Twice, since an unrolled loop may leave a small one around it. */
static ir_function unrolled(ir_function f) {
    for (int round = 0; round < 2 && f.context->kernel->features & VM_USES_LOOPS; round++) {
        ir_run(&f, ir_unroll);
        ir_optimise(&f);
    }
    return f;
}

static jit_code *compile(ir_context *context, const int64_t *size) {
    ir_function scalar;
    if (ir_translate(context, &scalar))
        return NULL;
    ir_function interior = unrolled(scalar);
    jit_schedule schedule;
    if (ir_status(context) || jit_choose_schedule(&interior, size, &schedule))
        return NULL;

    jit_schedule one_part = {schedule.axis, schedule.lanes, {1, 1, 1}};
    ir_function general = jit_widen(&scalar, &one_part, JIT_GENERAL), hopeful;
    bool two_versions = size[schedule.axis] >= JIT_LONG_AXIS &&
                        !jit_must_be_scalar(context->kernel) &&
                        interior.code.count <= MOST_FOR_TWO_VERSIONS;
    if (two_versions)
        hopeful = jit_widen(&interior, &schedule, JIT_HOPEFUL);
    context->too_large |= general.code.count > MOST_COMPILED;

    jit_code *code = ir_status(context) ? NULL : new_code(context, &schedule);
    if (code && !llvm_compile(&general, two_versions ? &hopeful : NULL, code))
        return code;
    free(code);
    return NULL;
}

jit_program *jit_prepare(const jit_request *request) {
    vm_float_mode mode = vm_float_enter();
    ir_context context = {.kernel = request->kernel,
                          .assumptions = request->assumptions,
                          .estimates = request->kernel->fast_math};
    unload_released();
    jit_code *code = llvm_open() ? NULL : compile(&context, request->size);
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
