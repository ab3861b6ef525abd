/* The function that checks an address against the table of allocations, by bisection. The address
 * is within one if an odd number of the table's bounds are at or below it. */
#include "frontends/cuda/translate/emitter.h"

static void apply(kernel_builder *b, kernel_variable left, kernel_op op, kernel_variable right) {
    kernel_emit_get(b, left);
    kernel_emit_get(b, right);
    kernel_emit(b, op);
}

static void apply_one(kernel_builder *b, kernel_op op) {
    kernel_emit_int(b, KERNEL_I64, 1);
    kernel_emit(b, op);
}

static void count_bounds(kernel_builder *b, kernel_function f, kernel_variable table,
                         kernel_variable address, kernel_variable low) {
    kernel_variable high = kernel_add_variable(b, f, "high", KERNEL_I64, 0);
    kernel_variable middle = kernel_add_variable(b, f, "middle", KERNEL_I64, 0);
    kernel_emit_get(b, table);
    kernel_emit_index(b, KERNEL_OP_EXTENT, 0);
    kernel_emit_set(b, high);
    kernel_region loop = kernel_emit_region(b, KERNEL_OP_LOOP);
    apply(b, low, KERNEL_OP_GE, high);
    kernel_emit_break_if(b, loop);
    apply(b, low, KERNEL_OP_ADD, high);
    apply_one(b, KERNEL_OP_SHR);
    kernel_emit_set(b, middle);
    apply(b, table, KERNEL_OP_LOAD, middle);
    kernel_emit_get(b, address);
    kernel_emit(b, KERNEL_OP_LE);
    kernel_emit_region(b, KERNEL_OP_IF);
    kernel_emit_get(b, middle);
    apply_one(b, KERNEL_OP_ADD);
    kernel_emit_set(b, low);
    kernel_emit(b, KERNEL_OP_ELSE);
    kernel_emit_get(b, middle);
    kernel_emit_set(b, high);
    kernel_emit(b, KERNEL_OP_END);
    kernel_emit(b, KERNEL_OP_END);
}

void cuda_emit_lookup(translation *t) {
    kernel_builder *b = t->out;
    kernel_function f = t->lookup;
    if (!f.id)
        return;
    kernel_builder_line(b, 0);
    kernel_variable table = kernel_add_parameter(b, f, "table", KERNEL_U64, 1);
    kernel_variable address = kernel_add_parameter(b, f, "address", KERNEL_U64, 0);
    kernel_variable size = kernel_add_parameter(b, f, "size", KERNEL_U64, 0);
    kernel_add_result(b, f, KERNEL_BOOL, 0);
    kernel_variable below = kernel_add_variable(b, f, "below", KERNEL_I64, 0);
    kernel_variable fits = kernel_add_variable(b, f, "fits", KERNEL_BOOL, 0);
    kernel_begin_body(b, f);
    count_bounds(b, f, table, address, below);
    kernel_emit_get(b, below);
    apply_one(b, KERNEL_OP_AND);
    apply_one(b, KERNEL_OP_EQ);
    kernel_emit_region(b, KERNEL_OP_IF);
    apply(b, address, KERNEL_OP_ADD, size);
    apply(b, table, KERNEL_OP_LOAD, below);
    kernel_emit(b, KERNEL_OP_LE);
    kernel_emit_set(b, fits);
    kernel_emit(b, KERNEL_OP_END);
    kernel_emit_get(b, fits);
    kernel_end_body(b);
}
