/* Questions about instructions. */
#include "translator/ir.h"

static const struct {
    const char *name;
    ir_class class;
} opcodes[] = {
#define ROW(name, text, class) {text, IR_CLASS_##class},
    IR_OPCODES(ROW)
#undef ROW
};

bool ir_contains(const ir_function *f, unsigned op) {
    for (ir_value v = 1; v < f->code.count; v++)
        if (ir_at(f, v)->op == op)
            return true;
    return false;
}

ir_class ir_class_of(unsigned op) {
    return op < IR_NONE ? IR_CLASS_PURE : opcodes[op - IR_NONE].class;
}

const char *ir_op_name(unsigned op) {
    return op < IR_NONE ? vm_opcodes[op].name : opcodes[op - IR_NONE].name;
}

ir_value ir_receiver(const ir_function *f, ir_value v, uint32_t index) {
    switch (ir_at(f, v)->op) {
    case IR_LOOP: return v + 1 + index;
    case IR_REPEAT: return ir_target(f, v) + 1 + index;
    case IR_BREAK: return ir_end(f, ir_target(f, v)) + 1 + index;
    case IR_BREAK_IF: return index ? ir_end(f, ir_target(f, v)) + index : 0;
    default: return 0;
    }
}

uint32_t ir_receiver_count(const ir_function *f, ir_value marker) {
    ir_op receiver = ir_at(f, marker)->op == IR_LOOP ? IR_ARGUMENT : IR_RESULT;
    ir_value last = marker;
    while (last + 1 < f->code.count && ir_at(f, last + 1)->op == receiver)
        last++;
    return last - marker;
}

const vm_variable *ir_array(const ir_function *f, ir_value array) {
    uint64_t number = ir_is_const(f, array) ? ir_at(f, array)->immediate : 0;
    return number ? &f->context->kernel->variables.at[number - 1] : NULL;
}

bool ir_reads_constant_memory(const ir_function *f, unsigned op, ir_value array) {
    const ir_context *context = f->context;
    if (ir_class_of(op) != IR_CLASS_READ || op == IR_PEEK || !context->assumptions.disjoint ||
        context->kernel->features & VM_USES_HOST || context->hears_outside)
        return false;
    const vm_variable *parameter = ir_array(f, array);
    return parameter && !parameter->written && parameter->type.space == KERNEL_GLOBAL;
}
