/* A kernel may declare arrays anywhere among its variables, but a module keeps them as parameters.
 */
#include "vm/forms/forms.h"

bool forms_gather_arrays(arena *scratch, vm_function *function) {
    vm_variable *variables = function->variables.at;
    uint32_t count = function->variables.count, first = function->parameter_count;
    for (uint32_t i = first; i < count; i++)
        function->parameter_count += variables[i].storage != NULL;
    if (function->parameter_count == first)
        return true;
    uint32_t *numbers = ARENA_NEW(scratch, uint32_t, count);
    vm_variable *declared = ARENA_NEW(scratch, vm_variable, count);
    if (!numbers || !declared)
        return false;
    memcpy(declared, variables, count * sizeof *variables);
    for (uint32_t i = 0, array = first, other = function->parameter_count; i < count; i++) {
        numbers[i] = i < first ? i : declared[i].storage ? array++ : other++;
        variables[numbers[i]] = declared[i];
    }
    for (uint32_t i = 0; i < function->code.count; i++) {
        vm_instruction *instruction = &function->code.at[i];
        if (vm_opcodes[instruction->op].operand == VM_OPERAND_VARIABLE)
            instruction->operand = numbers[instruction->operand];
    }
    return true;
}
