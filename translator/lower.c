/* From the verifier's steps to IR. The stack holds IR values, a slot each; locals become variables;
 * a call becomes a block, and `return` a break from it. */
#include "translator/passes.h"

#include "vm/library.h"

#include <assert.h>
#include <string.h>

/* Inlining can multiply code without end, and it recurses. */
enum { MOST_STEPS = 1 << 22, DEEPEST_CALL = 256 };

typedef struct open_region {
    ir_value region;
    uint32_t height; /* of the stack, at its start */
} open_region;

typedef struct lowering {
    ir_function *f;
    VECTOR(ir_value) stack;
    VECTOR(open_region) regions;
    uint32_t steps, depth;
    uint32_t line; /* of the latest step that has one */
} lowering;

typedef struct frame {
    const vm_function *function;
    ir_value *variables, *results; /* by slot */
    ir_value body;
} frame;

typedef struct reference {
    int rank;
    ir_value array, offset, extent[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK];
} reference;

static void push(lowering *l, ir_value v) {
    (void)VECTOR_PUSH(&l->f->context->memory, &l->stack, v);
}

static ir_value pop(lowering *l) {
    return l->stack.count ? l->stack.at[--l->stack.count] : 0;
}

static void pop_many(lowering *l, uint32_t count, ir_value *values) {
    while (count-- > 0)
        values[count] = pop(l);
}

static void push_many(lowering *l, uint32_t count, const ir_value *values) {
    for (uint32_t i = 0; i < count; i++)
        push(l, values[i]);
}

static uint32_t add_site(lowering *l, vm_site site) {
    ir_context *context = l->f->context;
    site.line = l->line;
    return VECTOR_PUSH(&context->memory, &context->sites, site) ? context->sites.count - 1 : 0;
}

static void assert_divisor(lowering *l, ir_value divisor) {
    ir_value zero = ir_const(l->f, ir_type_of(l->f, divisor), 0);
    IR_EMIT(l->f, IR_ASSERT, IR_VOID, add_site(l, (vm_site){.fault = VM_FAULT_DIVISION}),
            ir_binary(l->f, KERNEL_OP_NE, divisor, zero));
}

/* ---- Arrays ---- */

static reference pop_reference(lowering *l, vm_type type) {
    reference r = {.rank = type.rank};
    pop_many(l, r.rank, r.stride);
    pop_many(l, r.rank, r.extent);
    r.offset = pop(l);
    r.array = pop(l);
    return r;
}

static void push_reference(lowering *l, const reference *r) {
    push(l, r->array);
    push(l, r->offset);
    push_many(l, r->rank, r->extent);
    push_many(l, r->rank, r->stride);
}

static ir_value check(lowering *l, const reference *r, vm_fault fault, uint32_t dimension,
                      ir_value index, ir_value extent) {
    uint32_t site = add_site(l, (vm_site){.fault = fault, .dimension = dimension, .rank = r->rank});
    return IR_EMIT(l->f, IR_CHECK, ir_scalar(KERNEL_I64), site, index, extent, r->array);
}

static void advance(lowering *l, reference *r, uint32_t d, ir_value count) {
    ir_value bytes = ir_binary(l->f, KERNEL_OP_MUL, count, r->stride[d]);
    r->offset = ir_binary(l->f, KERNEL_OP_ADD, r->offset, bytes);
}

static void lower_access(lowering *l, const vm_step *step) {
    ir_value value = step->op == KERNEL_OP_STORE ? pop(l) : 0, index[KERNEL_MAX_RANK];
    pop_many(l, step->type.rank, index);
    reference r = pop_reference(l, step->type);
    for (int d = 0; d < step->type.rank; d++)
        advance(l, &r, d, check(l, &r, VM_FAULT_INDEX, d, index[d], r.extent[d]));
    if (step->op == KERNEL_OP_STORE)
        IR_EMIT(l->f, IR_STORE, IR_VOID, 0, r.array, r.offset, value);
    else
        push(l, IR_EMIT(l->f, IR_LOAD, ir_scalar(vm_stored_as(step->type.element)), 0, r.array,
                        r.offset));
}

static void pick(lowering *l, reference *r, uint32_t d, ir_value index) {
    advance(l, r, d, check(l, r, VM_FAULT_INDEX, d, index, r->extent[d]));
    r->rank--;
    memmove(&r->extent[d], &r->extent[d + 1], (r->rank - d) * sizeof(ir_value));
    memmove(&r->stride[d], &r->stride[d + 1], (r->rank - d) * sizeof(ir_value));
}

static void slice(lowering *l, reference *r, uint32_t d, ir_value start, ir_value stop) {
    ir_value one = ir_i64(l->f, 1);
    stop = check(l, r, VM_FAULT_SLICE, d, stop, ir_binary(l->f, KERNEL_OP_ADD, r->extent[d], one));
    start = check(l, r, VM_FAULT_SLICE, d, start, ir_binary(l->f, KERNEL_OP_ADD, stop, one));
    advance(l, r, d, start);
    r->extent[d] = ir_binary(l->f, KERNEL_OP_SUB, stop, start);
}

static void step_through(lowering *l, reference *r, uint32_t d, ir_value n) {
    ir_function *f = l->f;
    assert_divisor(l, n);
    ir_value zero = ir_i64(f, 0), one = ir_i64(f, 1);
    ir_value last = ir_binary(f, KERNEL_OP_SUB, r->extent[d], one);
    advance(l, r, d, ir_select(f, last, zero, ir_binary(f, KERNEL_OP_LT, n, zero)));
    ir_value steps = ir_binary(f, KERNEL_OP_DIV, ir_convert(f, last, KERNEL_U64),
                               ir_convert(f, ir_unary(f, KERNEL_OP_ABS, n), KERNEL_U64));
    ir_value count = ir_binary(f, KERNEL_OP_ADD, ir_convert(f, steps, KERNEL_I64), one);
    r->extent[d] = ir_select(f, zero, count, ir_binary(f, KERNEL_OP_LT, last, zero));
    r->stride[d] = ir_binary(f, KERNEL_OP_MUL, r->stride[d], n);
}

static void lower_view(lowering *l, const vm_step *step) {
    ir_value operands[2] = {0};
    pop_many(l, vm_arity(step->op) - 1, operands);
    reference r = pop_reference(l, step->type);
    switch (step->op) {
    case KERNEL_OP_EXTENT: push(l, r.extent[step->index]); return;
    case KERNEL_OP_PICK: pick(l, &r, step->index, operands[0]); break;
    case KERNEL_OP_SLICE: slice(l, &r, step->index, operands[0], operands[1]); break;
    default: step_through(l, &r, step->index, operands[0]); break;
    }
    push_reference(l, &r);
}

/* ---- Values ---- */

static ir_value lower_id(ir_function *f, kernel_op op, uint32_t axis) {
    ir_value id = ir_emit(f, IR_ID, ir_scalar(KERNEL_I64), axis, 0, NULL);
    ir_value offset = ir_word(f, KERNEL_I64, VM_WORD_OFFSET + axis);
    ir_value size = ir_word(f, KERNEL_I64, VM_WORD_SIZE + axis);
    ir_value group = ir_word(f, KERNEL_I64, VM_WORD_GROUP + axis);
    ir_value position = ir_binary(f, KERNEL_OP_SUB, id, offset);
    switch (op) {
    case KERNEL_OP_LOCAL_ID: return ir_binary(f, KERNEL_OP_REM, position, group);
    case KERNEL_OP_GROUP_ID: return ir_binary(f, KERNEL_OP_DIV, position, group);
    case KERNEL_OP_GLOBAL_SIZE: return size;
    case KERNEL_OP_GLOBAL_OFFSET: return offset;
    case KERNEL_OP_GROUP_SIZE: return group;
    case KERNEL_OP_NUM_GROUPS: return ir_binary(f, KERNEL_OP_DIV, size, group);
    case KERNEL_OP_PASS_ID: return ir_word(f, KERNEL_I64, VM_WORD_PASS);
    default: return id;
    }
}

static void lower_function(lowering *l, const vm_function *function);

static void lower_arithmetic(lowering *l, const vm_step *step) {
    ir_context *context = l->f->context;
    if (context->target.estimates && vm_library_estimates(step->op, step->to)) {
        const vm_function *estimate = vm_library_function(step->op, step->to);
        context->memory.failed |= !estimate;
        if (estimate)
            lower_function(l, estimate);
        return;
    }
    ir_value operands[3] = {0};
    pop_many(l, vm_arity(step->op), operands);
    if ((step->op == KERNEL_OP_DIV || step->op == KERNEL_OP_REM) && vm_is_integer(step->to))
        assert_divisor(l, operands[1]);
    push(l, ir_apply(l->f, step->op, step->to, operands));
}

static void lower_select(lowering *l, uint32_t slots) {
    ir_value condition = pop(l), a[VM_MAX_SLOTS], b[VM_MAX_SLOTS];
    pop_many(l, slots, b);
    pop_many(l, slots, a);
    for (uint32_t i = 0; i < slots; i++)
        push(l, ir_select(l->f, a[i], b[i], condition));
}

static void get_slots(lowering *l, const ir_value *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        push(l, ir_get(l->f, variables[i]));
}

static void set_slots(lowering *l, const ir_value *variables, uint32_t count) {
    while (count-- > 0)
        ir_set(l->f, variables[count], pop(l));
}

static void lower_move(lowering *l, const frame *current, const vm_step *step) {
    uint32_t slots = vm_slot_count(step->type);
    ir_value values[VM_MAX_SLOTS];
    switch (step->op) {
    case KERNEL_OP_CONST: push(l, ir_const(l->f, ir_scalar(step->type.element), step->bits)); break;
    case KERNEL_OP_GET: get_slots(l, &current->variables[step->slot], slots); break;
    case KERNEL_OP_SET: set_slots(l, &current->variables[step->slot], slots); break;
    default:
        pop_many(l, slots, values);
        for (int copies = step->op == KERNEL_OP_DUP ? 2 : 0; copies > 0; copies--)
            push_many(l, slots, values);
    }
}

/* Emits an instruction with a site, on the top `count` values of the stack. */
static ir_value emit_effect(lowering *l, ir_op op, ir_type type, vm_site site, uint32_t count) {
    ir_value operands[VM_MAX_PARAMETERS];
    pop_many(l, count, operands);
    return ir_emit(l->f, op, type, add_site(l, site), count, operands);
}

/* ---- Control ---- */

static void lower_call(lowering *l, const vm_function *callee) {
    if (callee->role != VM_HOST) {
        lower_function(l, callee);
        return;
    }
    ir_type type = callee->results.count ? ir_scalar(callee->results.at[0].element) : IR_VOID;
    ir_value result =
        emit_effect(l, IR_CALL_HOST, type, (vm_site){.fault = VM_FAULT_HOST, .host = callee},
                    callee->parameter_count);
    push_many(l, callee->results.count, &result);
}

static void enter(lowering *l, ir_value region) {
    (void)VECTOR_PUSH(&l->f->context->memory, &l->regions, (open_region){region, l->stack.count});
}

static ir_value region_at(const lowering *l, uint32_t depth) {
    assert(depth < l->regions.count && l->regions.at);
    return l->regions.at[l->regions.count - 1 - depth].region;
}

/* An arm that ends in a jump from deep inside leaves behind whatever was on the stack there. */
static ir_value end_arm(lowering *l) {
    ir_value region = region_at(l, 0);
    l->stack.count = VECTOR_LAST(&l->regions).height;
    return region;
}

static void lower_control(lowering *l, const frame *current, const vm_step *step) {
    ir_function *f = l->f;
    switch (step->op) {
    case KERNEL_OP_BLOCK: enter(l, ir_open_block(f)); break;
    case KERNEL_OP_LOOP: enter(l, ir_open_loop(f, 0, NULL)); break;
    case KERNEL_OP_IF: enter(l, ir_open_if(f, pop(l), 0)); break;
    case KERNEL_OP_ELSE: ir_else(f, end_arm(l)); break;
    case KERNEL_OP_END: ir_close(f, end_arm(l)), l->regions.count--; break;
    case KERNEL_OP_BREAK: ir_break(f, region_at(l, step->index)); break;
    case KERNEL_OP_BREAK_IF: ir_break_if(f, region_at(l, step->index), pop(l)); break;
    case KERNEL_OP_CALL: lower_call(l, step->callee); break;
    default:
        set_slots(l, current->results, current->function->result_slots);
        ir_break(f, current->body);
    }
}

static void lower_step(lowering *l, const frame *current, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_SELECT: lower_select(l, vm_slot_count(step->type)); return;
    case KERNEL_OP_LOAD:
    case KERNEL_OP_STORE: lower_access(l, step); return;
    case KERNEL_OP_PRINT:
        emit_effect(l, IR_PRINT, IR_VOID, (vm_site){.format = step->format}, step->format->count);
        return;
    case KERNEL_OP_ASSERT:
        emit_effect(l, IR_ASSERT, IR_VOID,
                    (vm_site){.fault = VM_FAULT_ASSERT, .message = step->message}, 1);
        return;
    default: break;
    }
    switch (vm_opcodes[step->op].kind) {
    case VM_KIND_CONTROL: lower_control(l, current, step); break;
    case VM_KIND_MOVE: lower_move(l, current, step); break;
    case VM_KIND_ARRAY: lower_view(l, step); break;
    case VM_KIND_ID:
    case VM_KIND_QUERY: push(l, lower_id(l->f, step->op, step->index)); break;
    default: lower_arithmetic(l, step);
    }
}

/* Declares the zeroed slots of one value, and gives the place after them. */
static ir_value *declare(ir_function *f, ir_value *slots, vm_type type) {
    ir_type slot_type = ir_scalar(type.rank ? KERNEL_I64 : type.element);
    for (uint32_t i = 0; i < vm_slot_count(type); i++)
        *slots++ = ir_variable(f, ir_const(f, slot_type, 0));
    return slots;
}

/* Takes the arguments from the stack, and leaves the results there. */
static void lower_function(lowering *l, const vm_function *function) {
    ir_context *context = l->f->context;
    l->steps += function->steps.count + function->frame_slots;
    context->too_large |= l->steps > MOST_STEPS || l->depth == DEEPEST_CALL;
    ir_value *slots = ir_new_values(l->f, function->frame_slots + function->result_slots);
    if (ir_failed(context))
        return;
    frame current = {function, slots, slots + function->frame_slots, 0};
    for (uint32_t i = 0; i < function->variables.count; i++)
        slots = declare(l->f, slots, function->variables.at[i].type);
    for (uint32_t i = 0; i < function->results.count; i++)
        slots = declare(l->f, slots, function->results.at[i]);
    set_slots(l, current.variables, function->parameter_slots);

    uint32_t calling_line = l->line;
    current.body = ir_open_block(l->f);
    enter(l, current.body);
    l->depth++;
    for (uint32_t i = 0; i < function->steps.count && !ir_failed(context); i++) {
        const vm_step *step = &function->steps.at[i];
        l->line = step->line ? step->line : calling_line;
        lower_step(l, &current, step);
    }
    l->depth--;
    if (ir_failed(context))
        return;
    ir_close(l->f, end_arm(l));
    l->regions.count--;
    get_slots(l, current.results, function->result_slots);
}

void ir_lower(ir_function *to) {
    const vm_function *kernel = to->context->kernel;
    lowering l = {.f = to};
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *parameter = &kernel->variables.at[i];
        reference r = {parameter->type.rank, ir_i64(to, i + 1), ir_i64(to, 0), {0}, {0}};
        for (int d = 0; d < r.rank; d++) {
            r.extent[d] = ir_word(to, KERNEL_I64, vm_extent_word(parameter, d));
            r.stride[d] = ir_word(to, KERNEL_I64, vm_stride_word(parameter, d));
        }
        if (r.rank)
            push_reference(&l, &r);
        else
            push(&l, ir_word(to, parameter->type.element, parameter->word));
    }
    lower_function(&l, kernel);
}
