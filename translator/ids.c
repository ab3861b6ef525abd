/* A kernel that cooperates knows its local and group ids, and works out the global ones. Any other
 * does the reverse. */
#include "translator/ids.h"

static ir_value word(ir_function *f, uint32_t first, uint32_t axis) {
    return ir_word(f, KERNEL_I64, first + axis);
}

/* An ID or a GROUP, which is 0 if there is only one. */
static ir_value one_of(ir_function *f, ir_op op, uint32_t axis, ir_value count) {
    return ir_equals(f, count, 1) ? ir_i64(f, 0)
                                  : ir_emit(f, op, ir_scalar(KERNEL_I64), axis, 0, NULL);
}

static ir_value multiply_add(ir_function *f, ir_value a, ir_value b, ir_value c) {
    return ir_equals(f, a, 0) ? c
                              : ir_binary(f, KERNEL_OP_ADD, ir_binary(f, KERNEL_OP_MUL, a, b), c);
}

static ir_value id_in_group(ir_function *f, kernel_op op, uint32_t axis) {
    ir_value size = word(f, VM_WORD_GROUP, axis), local = one_of(f, IR_ID, axis, size);
    ir_value group = one_of(f, IR_GROUP, axis, word(f, VM_WORD_SIZE, axis));
    if (op != KERNEL_OP_GLOBAL_ID)
        return op == KERNEL_OP_LOCAL_ID ? local : group;
    return ir_binary(f, KERNEL_OP_ADD, multiply_add(f, group, size, word(f, VM_WORD_OFFSET, axis)),
                     local);
}

static ir_value id_in_range(ir_function *f, kernel_op op, uint32_t axis) {
    ir_value id = ir_emit(f, IR_ID, ir_scalar(KERNEL_I64), axis, 0, NULL);
    if (op == KERNEL_OP_GLOBAL_ID)
        return id;
    return ir_binary(f, op == KERNEL_OP_LOCAL_ID ? KERNEL_OP_REM : KERNEL_OP_DIV,
                     ir_binary(f, KERNEL_OP_SUB, id, word(f, VM_WORD_OFFSET, axis)),
                     word(f, VM_WORD_GROUP, axis));
}

ir_value ir_range_value(ir_function *f, kernel_op op, uint32_t axis) {
    switch (op) {
    case KERNEL_OP_GLOBAL_SIZE: return word(f, VM_WORD_SIZE, axis);
    case KERNEL_OP_GLOBAL_OFFSET: return word(f, VM_WORD_OFFSET, axis);
    case KERNEL_OP_GROUP_SIZE: return word(f, VM_WORD_GROUP, axis);
    case KERNEL_OP_NUM_GROUPS:
        return ir_binary(f, KERNEL_OP_DIV, word(f, VM_WORD_SIZE, axis),
                         word(f, VM_WORD_GROUP, axis));
    case KERNEL_OP_PASS_ID: return word(f, VM_WORD_PASS, 0);
    case KERNEL_OP_LANE_ID:
        return ir_binary(f, KERNEL_OP_AND, ir_item(f), ir_i64(f, VM_SUBGROUP - 1));
    default: break;
    }
    return (f->context->kernel->features & VM_COOPERATES ? id_in_group : id_in_range)(f, op, axis);
}

ir_value ir_item_at(ir_function *f, const ir_value *local_ids) {
    ir_value item = ir_i64(f, 0);
    for (uint32_t axis = KERNEL_MAX_AXES; axis-- > 0;)
        item = multiply_add(f, item, word(f, VM_WORD_GROUP, axis), local_ids[axis]);
    return item;
}

ir_value ir_item(ir_function *f) {
    ir_value local_ids[KERNEL_MAX_AXES];
    for (uint32_t axis = 0; axis < KERNEL_MAX_AXES; axis++)
        local_ids[axis] = id_in_group(f, KERNEL_OP_LOCAL_ID, axis);
    return ir_item_at(f, local_ids);
}

ir_value ir_group_items(ir_function *f) {
    ir_value items = ir_i64(f, 1);
    for (uint32_t axis = 0; axis < KERNEL_MAX_AXES; axis++)
        items = ir_binary(f, KERNEL_OP_MUL, items, word(f, VM_WORD_GROUP, axis));
    return items;
}
