/* Scans and reductions. Each becomes a call of the library's one definition, with its operator. */
#include "vm/verifier/verifier.h"

static bool combines(const vm_function *function, vm_type type) {
    return function->parameter_count == 2 && function->results.count == 1 &&
           vm_same_type(function->variables.at[0].type, type) &&
           vm_same_type(function->variables.at[1].type, type) &&
           vm_same_type(function->results.at[0], type);
}

/* A copy of the library's pattern that calls the operator, and stands for it in the call graph. */
static vm_function *instantiate(verifier *v, const vm_function *combine, kernel_type type) {
    const vm_function *pattern = vm_library_collective(v->at->op, type, KERNEL_OP_CALL);
    if (!pattern)
        return NULL;
    vm_function *copy = ARENA_NEW(&v->module->memory, vm_function, 1);
    vm_step *steps = ARENA_NEW(&v->module->memory, vm_step, pattern->steps.count);
    if (!copy || !steps) {
        verify_out_of_memory();
        return NULL;
    }
    memcpy(copy, pattern, sizeof *copy);
    copy->index = combine->index;
    copy->steps.at = memcpy(steps, pattern->steps.at, pattern->steps.count * sizeof *steps);
    for (uint32_t i = 0; i < copy->steps.count; i++)
        if (steps[i].op == KERNEL_OP_CALL)
            steps[i].callee = combine;
    return vm_decode(copy, &v->module->memory) || verify_out_of_memory() ? copy : NULL;
}

static bool check_function(verifier *v, vm_type type) {
    const vm_function *combine = verify_callee(v);
    if (!combine)
        return false;
    const char *name = kernel_type_name(type.element);
    if (!combines(combine, type))
        return verify_fail(v, "'%s' on %s needs an operator (%s, %s) -> %s, which '%s' is not",
                           verify_name(v), name, name, name, name, combine->name);
    vm_function **made = &v->collectives[combine->index][v->at->op - KERNEL_OP_SUBGROUP_SCAN];
    if (!*made)
        *made = instantiate(v, combine, type.element);
    return verify_emit_library(v, *made);
}

bool verify_collective(verifier *v, vm_type type) {
    kernel_op combine = v->at->type;
    if (!vm_library_combines(combine))
        return verify_fail(v, "'%s' combines with add, mul, min, max, and, or, xor or a call",
                           verify_name(v));
    if (combine == KERNEL_OP_CALL)
        return check_function(v, type);
    const char *wanted = verify_outside_domain(vm_opcodes[combine].domain, type);
    if (wanted)
        return verify_fail(v, "'%s %s' works on %s, but found %s", verify_name(v),
                           vm_opcodes[combine].name, wanted, vm_name_type(type).text);
    return verify_emit_library(v, vm_library_collective(v->at->op, type.element, combine));
}
