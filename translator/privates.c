/* Turns a private array into a variable for each element, if it is only ever reached at constant
 * offsets. A short vector is, once its loops are unrolled. */
#include "translator/passes.h"

enum { MOST_ELEMENTS = 64 };

typedef struct private_array {
    bool stays;
    ir_value elements[MOST_ELEMENTS]; /* variables; before they are made, an access to each */
} private_array;

static bool is_private_access(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    return (at->op == IR_LOAD || at->op == IR_STORE) && at->immediate == KERNEL_PRIVATE;
}

/* The element's place in the table, or NULL if the access has none. */
static ir_value *element_of(const ir_function *f, private_array *arrays, ir_value v) {
    const vm_variable *array = ir_array(f, ir_operand(f, v, 0));
    private_array *table = &arrays[array - f->context->kernel->variables.at];
    const ir_instruction *offset = ir_at(f, ir_operand(f, v, 1));
    uint64_t element = offset->immediate / kernel_type_size(array->type.element);
    table->stays |= offset->op != IR_CONST || element >= MOST_ELEMENTS;
    return table->stays ? NULL : &table->elements[element];
}

/* False if an array is chosen at run time, and so could be any. */
static bool survey(const ir_function *f, private_array *arrays) {
    for (ir_value v = 1; v < f->code.count; v++) {
        if (!is_private_access(f, v))
            continue;
        if (!ir_array(f, ir_operand(f, v, 0)))
            return false;
        ir_value *element = element_of(f, arrays, v);
        if (element)
            *element = v;
    }
    return true;
}

void ir_dissolve_privates(const ir_function *from, ir_function *to) {
    const vm_function *kernel = to->context->kernel;
    private_array *arrays =
        ARENA_NEW(&to->context->memory, private_array, kernel->parameter_count + 1);
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    bool possible = survey(from, arrays);
    for (uint32_t i = 0; possible && i < kernel->parameter_count; i++) {
        ir_type type = ir_scalar(vm_stored_as(kernel->variables.at[i].type.element));
        for (int k = 0; k < MOST_ELEMENTS && !arrays[i].stays; k++)
            if (arrays[i].elements[k])
                arrays[i].elements[k] = ir_variable(to, ir_const(to, type, 0));
    }
    for (ir_value v = 1; v < from->code.count; v++) {
        ir_value *element =
            possible && is_private_access(from, v) ? element_of(from, arrays, v) : NULL;
        if (!element)
            ir_copy(&r, v);
        else if (ir_at(from, v)->op == IR_LOAD)
            r.map[v] = ir_get(to, *element);
        else
            ir_set(to, *element, ir_mapped(&r, v, 2));
    }
}
