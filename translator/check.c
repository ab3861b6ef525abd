/* Checks the rules that ir.h states, so that a faulty pass is caught where it runs. */
#include "translator/ir.h"

static bool same_type(ir_type a, ir_type b) {
    return a.element == b.element && a.lanes == b.lanes;
}

/* The ELSE or END that closes an arm. What comes just before an IF's END is in its second arm. */
static ir_value end_of_arm(const ir_function *f, ir_value arm) {
    const ir_instruction *start = ir_at(f, arm);
    ir_value end = ir_end(f, start->op == IR_ELSE ? (ir_value)start->immediate : arm);
    return start->op == IR_IF && end ? ir_at(f, end - 1)->arm : end;
}

static const char *check_operand(const ir_function *f, ir_value v, uint32_t index) {
    ir_value operand = ir_operand(f, v, index), receiver = ir_receiver(f, v, index);
    if (!operand || operand >= v || !ir_type_of(f, operand).element)
        return "an operand is an earlier value";
    ir_value arm = ir_at(f, operand)->arm;
    if (arm && v >= end_of_arm(f, arm))
        return "a value leaves a region only as a result";
    if (receiver &&
        (receiver >= f->code.count || !same_type(ir_type_of(f, receiver), ir_type_of(f, operand))))
        return "a passed value has its receiver's type";
    if (ir_at(f, v)->op >= IR_NONE)
        return NULL;
    ir_type wanted = {ir_type_of(f, ir_operand(f, v, 0)).element, ir_type_of(f, v).lanes};
    if (vm_opcodes[ir_at(f, v)->op].effect[index] == 'b')
        wanted.element = KERNEL_BOOL;
    return same_type(ir_type_of(f, operand), wanted) ? NULL : "operands agree in type and lanes";
}

/* A jump passes one value for each receiver. */
static const char *check_jump(const ir_function *f, ir_value v) {
    ir_value region = ir_target(f, v);
    if (region >= v || ir_end(f, region) <= v)
        return "a jump goes to a region around it";
    return ir_receiver_count(f, ir_at(f, v)->op == IR_REPEAT ? region : ir_end(f, region)) ==
                   ir_at(f, v)->count - ir_first_passed(f, v)
               ? NULL
               : "a jump passes as many values as are received";
}

static bool ends_arm(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    if (at->op == IR_END)
        return !(ir_at(f, (ir_value)at->immediate)->flags & IR_REACHED);
    return ir_class_of(at->op) == IR_CLASS_JUMP && at->op != IR_BREAK_IF;
}

static const char *check_instruction(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    if ((at->op == IR_ELSE || at->op == IR_END) != ends_arm(f, v - 1))
        return "an arm ends with its one jump that is certain";
    const char *broken = NULL;
    if (ir_class_of(at->op) == IR_CLASS_JUMP && at->op != IR_TRAP)
        broken = check_jump(f, v);
    for (uint32_t i = 0; i < at->count && !broken; i++)
        broken = check_operand(f, v, i);
    return broken;
}

const char *ir_check(const ir_function *f, ir_value *where) {
    for (*where = 1; *where < f->code.count; ++*where) {
        const char *broken = check_instruction(f, *where);
        if (broken)
            return broken;
    }
    return NULL;
}
