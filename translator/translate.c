/* The pipeline from bytecode to optimised scalar IR. */
#include "translator/passes.h"

#include "support/error.h"

kernel_status ir_status(const ir_context *context) {
    if (context->broken)
        return error_set(KERNEL_ERROR_UNIT,
                         "a fault in Kernelcast's translator broke the rule that %s",
                         context->broken);
    if (context->too_large)
        return error_set(KERNEL_ERROR_UNIT,
                         "the kernel is too large, or its calls nest too deeply, "
                         "once every call is inlined");
    return context->memory.failed ? error_out_of_memory() : KERNEL_OK;
}

kernel_status ir_translate(ir_context *context, ir_function *result) {
    if (context->kernel->features & VM_USES_RECURSION)
        return error_set(KERNEL_ERROR_UNIT, "the kernel uses recursion, which only vm runs");
    vm_float_mode mode = vm_float_enter();
    if (ir_begin(result, context))
        ir_lower(result);
    ir_run(result, ir_promote_variables);
    ir_optimise(result);
    if (ir_shortens_integers(result)) {
        ir_run(result, ir_stretch);
        ir_run(result, ir_remove_dead);
    }
    ir_run(result, ir_apply_intervals);
    if (context->target.estimates)
        ir_run(result, ir_inline_maths);
    if (context->kernel->features & VM_USES_ATOMICS) {
        ir_run(result, ir_relax_atomics);
        ir_run(result, ir_promote_variables);
    }
    ir_optimise(result);
    vm_float_restore(mode);
    return ir_status(context);
}

kernel_status ir_cooperate(ir_function *f) {
    if (f->context->kernel->features & VM_COOPERATES) {
        vm_float_mode mode = vm_float_enter();
        ir_run(f, ir_cut_phases);
        ir_run(f, ir_promote_variables);
        ir_optimise(f);
        vm_float_restore(mode);
    }
    return ir_status(f->context);
}
