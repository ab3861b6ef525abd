/* A batch is repeatable up to its first lasting effect: anything but a store that it never reads.
 */
#include "fallback/jit/hope.h"

/* The arrays that a stretch of code reads, by number; cells are number 0. */
typedef struct reads {
    bool array[VM_MAX_PARAMETERS + 1];
    bool chosen; /* also one that is chosen at run time */
} reads;

/* Whether the array that a STORE writes may be one of those. */
static bool may_be_read(const ir_function *f, ir_value store, const reads *read) {
    const vm_function *kernel = f->context->kernel;
    const ir_instruction *array = ir_at(f, ir_operand(f, store, 0));
    for (uint32_t number = 0; number <= kernel->parameter_count; number++) {
        const vm_variable *parameter = number ? &kernel->variables.at[number - 1] : NULL;
        bool written =
            array->op == IR_CONST ? array->immediate == number : parameter && parameter->written;
        if (written && (read->array[number] || (read->chosen && parameter && parameter->read)))
            return true;
    }
    return ir_at(f, store)->immediate == KERNEL_GLOBAL && !f->context->assumptions.disjoint;
}

static bool lasts(const ir_function *f, ir_value v, const reads *read) {
    const ir_instruction *at = ir_at(f, v);
    if (at->op != IR_STORE)
        return ir_class_of(at->op) == IR_CLASS_EFFECT;
    /* Without phases, a batch starts by zeroing its private arrays. */
    bool forgotten =
        at->immediate == KERNEL_PRIVATE && !(f->context->kernel->features & VM_COOPERATES);
    return !forgotten && may_be_read(f, v, read);
}

static ir_value last_repeatable(const ir_function *f, ir_value region, ir_value end) {
    reads read = {0};
    for (ir_value v = region + 1; v < end; v++) {
        if (ir_at(f, v)->op != IR_LOAD)
            continue;
        const ir_instruction *array = ir_at(f, ir_operand(f, v, 0));
        *(array->op == IR_CONST ? &read.array[array->immediate] : &read.chosen) = true;
    }
    ir_value last = region + 1;
    while (last < end && !lasts(f, last, &read))
        last++;
    for (ir_value r = last < end ? ir_parent(f, last) : region; r != region; r = ir_parent(f, r))
        last = ir_at(f, r)->op == IR_LOOP ? r : last;
    return last;
}

/* Gives whether all is repeatable. */
static bool find_within(const ir_function *f, ir_value region, ir_value end, jit_hope hope) {
    ir_value last = last_repeatable(f, region, end), loop_end = 0;
    for (ir_value v = region + 1; v <= last && v < end; v++) {
        if (ir_at(f, v)->op == IR_LOOP && v > loop_end)
            loop_end = ir_end(f, v);
        hope.repeatable[v] = true;
        hope.bets[v] = v > loop_end;
    }
    return last >= end;
}

jit_hope jit_find_hope(const ir_function *f) {
    arena *memory = &f->context->memory;
    jit_hope hope = {.repeatable = ARENA_NEW(memory, bool, f->code.count),
                     .bets = ARENA_NEW(memory, bool, f->code.count)};
    if (memory->failed)
        return hope;
    if (!(f->context->kernel->features & VM_COOPERATES))
        hope.idempotent = find_within(f, 0, f->code.count, hope);
    for (ir_value v = 1; v < f->code.count; v++)
        if (ir_at(f, v)->op == IR_PHASE)
            find_within(f, v, ir_end(f, v), hope);
    return hope;
}
