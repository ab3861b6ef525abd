/* One context at a time, which the next translation frees. */
#include "tests/translator/fixture.h"

#include "scheduler/instance.h"

ir_function translated(const char *text) {
    static ir_context context;
    static kernel_instance *kernel;
    arena_free(&context.memory);
    kernel_free(kernel);
    kernel = test_kernel(text, NULL);

    const vm_function *entry = kernel->launch.kernel;
    context = (ir_context){.kernel = entry};
    uint64_t *fixed = ARENA_NEW(&context.memory, uint64_t, entry->word_count);
    uint64_t *words = ARENA_NEW(&context.memory, uint64_t, entry->word_count);
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        const vm_variable *array = &entry->variables.at[i];
        if (array->type.rank) {
            fixed[vm_stride_word(array, array->type.rank - 1)] = UINT64_MAX;
            words[vm_stride_word(array, array->type.rank - 1)] =
                kernel_type_size(array->type.element);
        }
    }
    context.assumptions = (ir_assumptions){.fixed = fixed, .words = words, .disjoint = true};
    ir_function f;
    CU_ASSERT_FATAL(ir_translate(&context, &f) == KERNEL_OK);
    return f;
}

int count_within(const ir_function *f, unsigned op, int loops) {
    int count = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        int depth = 0;
        for (ir_value r = ir_parent(f, v); r; r = ir_parent(f, r))
            depth += ir_at(f, r)->op == IR_LOOP;
        count += ir_at(f, v)->op == op && depth >= loops;
    }
    return count;
}

int count_of(const ir_function *f, unsigned op) {
    return count_within(f, op, 0);
}

ir_value last_of(const ir_function *f, unsigned op) {
    ir_value v = f->code.count - 1;
    while (v && ir_at(f, v)->op != op)
        v--;
    CU_ASSERT_FATAL(v != 0);
    return v;
}
