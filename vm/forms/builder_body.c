/* The builder's bodies: instructions, regions, labels and jumps. */
#include "support/number.h"
#include "vm/cpu.h"
#include "vm/forms/builder.h"
#include "vm/forms/constant.h"
#include "vm/forms/forms.h"

#include <inttypes.h>
#include <math.h>

/* The function whose body is being built, or NULL with an error recorded. */
static vm_function *current_body(kernel_builder *builder) {
    if (builder && builder->body.id)
        return builder_function(builder, builder->body);
    builder_fail(builder, "no body is open; call kernel_begin_body first");
    return NULL;
}

/* Whether a handle is one of the `count` that the current body has given out. */
static bool belongs(kernel_builder *builder, const char *what, uint32_t function, uint32_t id,
                    uint32_t count) {
    return (function == builder->body.id && id - 1 < count) ||
           builder_fail(builder, "the %s does not belong to '%s'", what,
                        current_body(builder)->name);
}

/* A number as an instruction stores it; one that means nothing if it is too large for that. */
static uint8_t as_byte(unsigned number) {
    return number < UINT8_MAX ? (uint8_t)number : UINT8_MAX;
}

static void append(kernel_builder *builder, kernel_op op, unsigned type, uint64_t operand) {
    vm_function *function = current_body(builder);
    if (!function)
        return;
    vm_instruction instruction = {op, as_byte(type), builder->line, .operand = operand};
    builder_allocated(builder, VECTOR_PUSH(&builder->module->memory, &function->code, instruction));
}

/* ---- Opcodes ---- */

typedef enum emitter {
    PLAIN,
    INDEX,
    TYPE,
    STRING,
    REGION,
    CONSTANT,
    VARIABLE,
    CALL,
    BREAK,
    ORDERED,
    COLLECTIVE,
    SHAPE,
    PERMUTE,
    ALONG,
    MMA,
} emitter;

static emitter emitter_for(kernel_op op) {
    switch (vm_opcodes[op].operand) {
    case VM_OPERAND_NONE: break;
    case VM_OPERAND_CONSTANT: return CONSTANT;
    case VM_OPERAND_VARIABLE: return VARIABLE;
    case VM_OPERAND_DEPTH: return BREAK;
    case VM_OPERAND_FUNCTION: return CALL;
    case VM_OPERAND_STRING: return STRING;
    case VM_OPERAND_TYPE: return TYPE;
    case VM_OPERAND_ORDERING: return ORDERED;
    case VM_OPERAND_OPERATOR: return COLLECTIVE;
    case VM_OPERAND_SHAPE: return SHAPE;
    case VM_OPERAND_ORDER: return PERMUTE;
    case VM_OPERAND_FOLD: return ALONG;
    case VM_OPERAND_PRECISION: return MMA;
    case VM_OPERAND_COUNT:
    case VM_OPERAND_AXIS:
    case VM_OPERAND_DIMENSION: return INDEX;
    }
    return forms_opens_region(op) ? REGION : PLAIN;
}

/* Whether a body is open, and the opcode is one for the emitter that was used. */
static bool accepts(kernel_builder *builder, kernel_op op, emitter used) {
    static const char *const suffixes[] = {
        [PLAIN] = "",
        [INDEX] = "_index",
        [TYPE] = "_type",
        [STRING] = "_string",
        [REGION] = "_region",
        [CONSTANT] = "_int, _float or _bits",
        [VARIABLE] = "_get or _set",
        [CALL] = "_call",
        [BREAK] = "_break or _break_if",
        [ORDERED] = "_ordered",
        [COLLECTIVE] = "_collective",
        [SHAPE] = "_shape",
        [PERMUTE] = "_permute",
        [ALONG] = "_along",
        [MMA] = "_mma",
    };
    if (!current_body(builder))
        return false;
    if ((unsigned)op >= VM_OPCODE_LIMIT || !vm_opcodes[op].name)
        return builder_fail(builder, "%d is not an opcode", (int)op);
    return emitter_for(op) == used ||
           builder_fail(builder, "'%s' is emitted with kernel_emit%s, not kernel_emit%s",
                        vm_opcodes[op].name, suffixes[emitter_for(op)], suffixes[used]);
}

/* Follows an `else` or an `end` in the innermost region. */
static void close_arm(kernel_builder *builder, kernel_op op) {
    builder_region *region =
        builder->open.count ? &builder->regions.at[VECTOR_LAST(&builder->open)] : NULL;
    if (op == KERNEL_OP_ELSE && (!region || region->op != KERNEL_OP_IF)) {
        builder_fail(builder, "'else' belongs directly inside an 'if' that has none yet");
    } else if (!region) {
        builder_fail(builder, "'end' has no region to close; kernel_end_body ends the function");
    } else {
        region->op = op;
        builder->open.count -= op == KERNEL_OP_END;
    }
}

void kernel_emit(kernel_builder *builder, kernel_op op) {
    if (!accepts(builder, op, PLAIN))
        return;
    if (op == KERNEL_OP_ELSE || op == KERNEL_OP_END)
        close_arm(builder, op);
    append(builder, op, 0, 0);
}

static uint64_t as_index(kernel_builder *builder, kernel_op op, int index) {
    if (index < 0)
        builder_fail(builder, "'%s' has the index %d; it counts from 0", vm_opcodes[op].name,
                     index);
    return (uint64_t)index;
}

void kernel_emit_index(kernel_builder *builder, kernel_op op, int index) {
    if (accepts(builder, op, INDEX))
        append(builder, op, 0, as_index(builder, op, index));
}

void kernel_emit_type(kernel_builder *builder, kernel_op op, kernel_type type) {
    if (accepts(builder, op, TYPE))
        append(builder, op, type, 0);
}

void kernel_emit_string(kernel_builder *builder, kernel_op op, const char *string) {
    if (!accepts(builder, op, STRING))
        return;
    kernel_module *module = builder->module;
    const char *copy = builder_copy(builder, string, "the string");
    append(builder, op, 0, module->strings.count);
    builder_allocated(builder, VECTOR_PUSH(&module->memory, &module->strings, copy));
}

void kernel_emit_ordered(kernel_builder *builder, kernel_op op, kernel_order order,
                         kernel_scope scope) {
    if (accepts(builder, op, ORDERED))
        append(builder, op, scope, order);
}

void kernel_emit_collective(kernel_builder *builder, kernel_op op, kernel_op combine) {
    if (!accepts(builder, op, COLLECTIVE))
        return;
    if (combine == KERNEL_OP_CALL)
        builder_fail(builder, "a function is an operator through kernel_emit_collective_call");
    append(builder, op, combine, 0);
}

void kernel_emit_collective_call(kernel_builder *builder, kernel_op op, kernel_function combine) {
    if (accepts(builder, op, COLLECTIVE) && builder_function(builder, combine))
        append(builder, op, KERNEL_OP_CALL, combine.id - 1);
}

void kernel_emit_shape(kernel_builder *builder, kernel_op op, kernel_shape shape) {
    if (accepts(builder, op, SHAPE))
        append(builder, op, 0, builder_shape(builder, shape));
}

void kernel_emit_along(kernel_builder *builder, kernel_op op, kernel_op combine, int dimension) {
    if (accepts(builder, op, ALONG))
        append(builder, op, combine, as_index(builder, op, dimension));
}

void kernel_emit_permute(kernel_builder *builder, int rank, const int *order) {
    int64_t numbers[KERNEL_MAX_RANK] = {0};
    if (!order)
        builder_fail(builder, "the order is NULL");
    for (int d = 0; order && d < rank && d < KERNEL_MAX_RANK; d++)
        numbers[d] = order[d];
    append(builder, KERNEL_OP_PERMUTE, 0, builder_list(builder, vm_add_dimension, rank, numbers));
}

void kernel_emit_mma(kernel_builder *builder, kernel_precision precision) {
    append(builder, KERNEL_OP_MMA, 0, precision);
}

void kernel_emit_bits(kernel_builder *builder, kernel_type type, uint64_t bits) {
    append(builder, KERNEL_OP_CONST, type, bits);
}

void kernel_emit_int(kernel_builder *builder, kernel_type type, int64_t value) {
    uint64_t bits = (uint64_t)value;
    if (!vm_is_integer(type) && type != KERNEL_BOOL)
        builder_fail(builder, "kernel_emit_int needs bool or an integer type");
    else if (!forms_holds(type, value < 0, value < 0 ? -bits : bits))
        builder_fail(builder, "%" PRId64 " does not fit in %s", value, kernel_type_name(type));
    else
        kernel_emit_bits(builder, type, vm_wrap(type, bits));
}

void kernel_emit_float(kernel_builder *builder, kernel_type type, double value) {
    if (!vm_is_float(type)) {
        builder_fail(builder, "kernel_emit_float needs f32 or f64");
        return;
    }
    vm_float_mode mode = vm_float_enter();
    uint64_t bits = vm_float_bits(type, value);
    if (isfinite(value) && isinf(vm_float_value(type, bits)))
        builder_fail(builder, "%s does not fit in %s",
                     number_format_float(KERNEL_F64, vm_float_bits(KERNEL_F64, value)).text,
                     kernel_type_name(type));
    vm_float_restore(mode);
    kernel_emit_bits(builder, type, bits);
}

static void access_variable(kernel_builder *builder, kernel_op op, kernel_variable variable) {
    const vm_function *function = current_body(builder);
    if (function &&
        belongs(builder, "variable", variable.function, variable.id, function->variables.count))
        append(builder, op, 0, variable.id - 1);
}

void kernel_emit_get(kernel_builder *builder, kernel_variable variable) {
    access_variable(builder, KERNEL_OP_GET, variable);
}

void kernel_emit_set(kernel_builder *builder, kernel_variable variable) {
    access_variable(builder, KERNEL_OP_SET, variable);
}

void kernel_emit_call(kernel_builder *builder, kernel_function callee) {
    if (builder_function(builder, callee))
        append(builder, KERNEL_OP_CALL, 0, callee.id - 1);
}

/* ---- Regions ---- */

kernel_region kernel_emit_region(kernel_builder *builder, kernel_op op) {
    if (!accepts(builder, op, REGION))
        return (kernel_region){0};
    builder_region region = {op, builder->open.count};
    builder_allocated(builder,
                      VECTOR_PUSH(&builder->scratch, &builder->open, builder->regions.count) &&
                          VECTOR_PUSH(&builder->scratch, &builder->regions, region));
    append(builder, op, 0, 0);
    return (kernel_region){builder->body.id, builder->regions.count};
}

static void leave_region(kernel_builder *builder, kernel_op op, kernel_region region) {
    if (!current_body(builder) ||
        !belongs(builder, "region", region.function, region.id, builder->regions.count))
        return;
    builder_region left = builder->regions.at[region.id - 1];
    if (left.op == KERNEL_OP_END)
        builder_fail(builder, "a break can only leave a region that is still open");
    append(builder, op, 0, builder->open.count - 1 - left.level);
}

void kernel_emit_break(kernel_builder *builder, kernel_region region) {
    leave_region(builder, KERNEL_OP_BREAK, region);
}

void kernel_emit_break_if(kernel_builder *builder, kernel_region region) {
    leave_region(builder, KERNEL_OP_BREAK_IF, region);
}

/* ---- Labels ---- */

kernel_label kernel_add_label(kernel_builder *builder) {
    if (!current_body(builder))
        return (kernel_label){0};
    builder_allocated(builder,
                      VECTOR_PUSH(&builder->scratch, &builder->labels, (builder_label){0}));
    return (kernel_label){builder->body.id, builder->labels.count};
}

static void add_mark(kernel_builder *builder, flow_mark_kind kind, kernel_label label) {
    const vm_function *function = current_body(builder);
    if (!function || !belongs(builder, "label", label.function, label.id, builder->labels.count))
        return;
    builder_label *state = &builder->labels.at[label.id - 1];
    if (kind != FLOW_LABEL)
        *state = (builder_label){state->placed, true, builder->line};
    else if (state->placed)
        builder_fail(builder, "a label is placed twice");
    else
        state->placed = true;
    flow_mark mark = {kind, function->code.count, label.id - 1, builder->line};
    builder_allocated(builder, VECTOR_PUSH(&builder->scratch, &builder->marks, mark));
}

void kernel_emit_label(kernel_builder *builder, kernel_label label) {
    add_mark(builder, FLOW_LABEL, label);
}

void kernel_emit_jump(kernel_builder *builder, kernel_label label) {
    add_mark(builder, FLOW_JUMP, label);
}

void kernel_emit_jump_if(kernel_builder *builder, kernel_label label) {
    add_mark(builder, FLOW_JUMP_IF, label);
}

void kernel_keep_order(kernel_builder *builder) {
    if (current_body(builder))
        builder->keeps_order = true;
}

/* ---- Bodies ---- */

void kernel_begin_body(kernel_builder *builder, kernel_function function) {
    const vm_function *begun = builder_function(builder, function);
    if (!begun)
        return;
    if (builder->body.id)
        builder_fail(builder, "the body of '%s' needs kernel_end_body before that of '%s' begins",
                     current_body(builder)->name, begun->name);
    else if (begun->code.count)
        builder_fail(builder, "'%s' already has a body", begun->name);
    builder->body = function;
    builder->keeps_order = false;
    builder->regions.count = builder->labels.count = builder->marks.count = 0;
}

void kernel_end_body(kernel_builder *builder) {
    vm_function *function = current_body(builder);
    if (!function)
        return;
    if (builder->open.count)
        builder_fail(builder, "a region in '%s' has no 'end'", function->name);
    for (uint32_t i = 0; i < builder->labels.count; i++) {
        if (builder->labels.at[i].used && !builder->labels.at[i].placed) {
            builder->line = builder->labels.at[i].line;
            builder_fail(builder, "a jump in '%s' goes to a label that is never placed",
                         function->name);
        }
    }
    append(builder, KERNEL_OP_END, 0, 0);
    if (builder_is_sound(builder) && builder->marks.count)
        builder_allocated(builder, flow_structure(builder->module, function, builder->marks.at,
                                                  builder->marks.count, builder->labels.count,
                                                  builder->keeps_order));
    builder->body = (kernel_function){0};
}
