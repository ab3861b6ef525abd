/* From the verifier's steps to IR. Locals become variables;
 * a call becomes a block, and `return` a break from it. */
#include "translator/lowering.h"

#include "translator/ids.h"
#include "vm/library.h"
#include "vm/tiles/fragment.h"

#include <assert.h>

/* Inlining can multiply code without end, and it recurses. */
enum { MOST_STEPS = 1 << 22, DEEPEST_CALL = 256 };

typedef struct frame {
    const vm_function *function;
    ir_value *variables, *results; /* by slot */
    ir_value body;
} frame;

uint32_t lower_site(lowering *l, vm_site site) {
    ir_context *context = l->f->context;
    site.line = l->line;
    return VECTOR_PUSH(&context->memory, &context->sites, site) ? context->sites.count - 1 : 0;
}

void lower_assert_divisor(lowering *l, ir_value divisor) {
    ir_value zero = ir_const(l->f, ir_type_of(l->f, divisor), 0);
    IR_EMIT(l->f, IR_ASSERT, IR_VOID, lower_site(l, (vm_site){.fault = VM_FAULT_DIVISION}),
            ir_binary(l->f, KERNEL_OP_NE, divisor, zero));
}

/* ---- Values ---- */

static void lower_arithmetic(lowering *l, const vm_step *step) {
    ir_value operands[3] = {0};
    lower_pop_many(l, vm_arity(step->op), operands);
    if ((step->op == KERNEL_OP_DIV || step->op == KERNEL_OP_REM) && vm_is_integer(step->to))
        lower_assert_divisor(l, operands[1]);
    lower_push(l, ir_apply(l->f, step->op, step->to, operands));
}

static void lower_select(lowering *l, uint32_t slots) {
    ir_value condition = lower_pop(l), a[VM_MAX_SLOTS], b[VM_MAX_SLOTS];
    lower_pop_many(l, slots, b);
    lower_pop_many(l, slots, a);
    for (uint32_t i = 0; i < slots; i++)
        lower_push(l, ir_select(l->f, a[i], b[i], condition));
}

static void get_slots(lowering *l, const ir_value *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        lower_push(l, ir_get(l->f, variables[i]));
}

static void set_slots(lowering *l, const ir_value *variables, uint32_t count) {
    while (count-- > 0)
        ir_set(l->f, variables[count], lower_pop(l));
}

static void lower_move(lowering *l, const frame *current, const vm_step *step) {
    uint32_t slots = vm_slot_count(step->type);
    ir_value values[VM_MAX_SLOTS];
    switch (step->op) {
    case KERNEL_OP_CONST:
        lower_push(l, ir_const(l->f, ir_scalar(step->type.element),
                               step->route ? l->f->context->target.warpgroups : step->bits));
        break;
    case KERNEL_OP_GET: get_slots(l, &current->variables[step->slot], slots); break;
    case KERNEL_OP_SET: set_slots(l, &current->variables[step->slot], slots); break;
    default:
        lower_pop_many(l, slots, values);
        for (int copies = step->op == KERNEL_OP_DUP ? 2 : 0; copies > 0; copies--)
            lower_push_many(l, slots, values);
    }
}

/* Emits an instruction with a site, on the top `count` values of the stack. */
static ir_value emit_effect(lowering *l, ir_op op, ir_type type, vm_site site, uint32_t count) {
    ir_value operands[VM_MAX_PARAMETERS];
    lower_pop_many(l, count, operands);
    return ir_emit(l->f, op, type, lower_site(l, site), count, operands);
}

static void lower_sync(lowering *l, const vm_step *step) {
    ir_value operands[2];
    int count = vm_arity(step->op);
    lower_pop_many(l, count, operands);
    if (step->op == KERNEL_OP_BARRIER && step->errand)
        operands[count++] = ir_i64(l->f, (intptr_t)step->errand);
    kernel_op op = step->op == KERNEL_OP_SUBGROUP_BARRIER ? KERNEL_OP_BARRIER : step->op;
    bool has_value = op != KERNEL_OP_BARRIER;
    ir_value value =
        ir_emit(l->f, IR_SYNC, has_value ? ir_scalar(step->to) : IR_VOID, op, count, operands);
    lower_push_many(l, has_value, &value);
}

void lower_push_lanes(lowering *l, ir_value vector) {
    ir_type type = ir_type_of(l->f, vector);
    for (int i = 0; i < type.lanes; i++)
        lower_push(l,
                   IR_EMIT(l->f, IR_EXTRACT, ir_scalar(type.element), 0, vector, ir_i64(l->f, i)));
}

static void lower_fragment(lowering *l, const vm_step *step) {
    ir_value operands[VM_FRAGMENT_OPERANDS];
    lower_pop_many(l, VM_FRAGMENT_OPERANDS, operands);
    lower_push_lanes(l, ir_emit(l->f, IR_FRAGMENT, (ir_type){step->type.element, VM_FRAGMENT_SUMS},
                                step->to, VM_FRAGMENT_OPERANDS, operands));
}

/* ---- Control ---- */

static void lower_function(lowering *l, const vm_function *function);

/* A scan or the like is many times quicker if it knows that every item is active, as they are in
 * all but the last group behind a bounds test. So it gets a version for that. */
static void lower_collective(lowering *l, const vm_function *callee) {
    ir_function *f = l->f;
    ir_value argument = lower_pop(l);
    ir_value result = ir_variable(f, ir_const(f, ir_scalar(callee->results.at[0].element), 0));
    ir_value whole = ir_open_if(f, ir_emit(f, IR_WHOLE, ir_scalar(KERNEL_BOOL), 0, 0, NULL), 0);
    l->in_collective = true;
    for (int arm = 0; arm < 2; arm++) {
        lower_push(l, argument);
        lower_function(l, callee);
        ir_set(f, result, lower_pop(l));
        (arm ? ir_close : ir_else)(f, whole);
    }
    l->in_collective = false;
    lower_push(l, ir_get(f, result));
}

/* The library's functions that loop over a group take one scalar and give one. */
static bool is_long_collective(const vm_function *callee) {
    unsigned traits = VM_COOPERATES | VM_USES_LOOPS;
    return callee->from_library && (callee->features & traits) == traits;
}

/* The instruction that the target has for a function of the library, or IR_NONE. */
static ir_op instruction_for(const lowering *l, const vm_function *callee) {
    if (!l->f->context->target.halves || !callee->from_library)
        return IR_NONE;
    return callee == vm_library_function(KERNEL_OP_TO_F16, KERNEL_F32)     ? IR_TO_HALF
           : callee == vm_library_function(KERNEL_OP_FROM_F16, KERNEL_U16) ? IR_FROM_HALF
                                                                           : IR_NONE;
}

static void lower_call(lowering *l, const vm_function *callee) {
    ir_op op = instruction_for(l, callee);
    if (op != IR_NONE) {
        lower_push(l, IR_EMIT(l->f, op, ir_scalar(callee->results.at[0].element), 0, lower_pop(l)));
        return;
    }
    if (l->f->context->target.peeks && !l->in_collective && is_long_collective(callee)) {
        lower_collective(l, callee);
        return;
    }
    if (callee->role != VM_HOST) {
        lower_function(l, callee);
        return;
    }
    ir_type type = callee->results.count ? ir_scalar(callee->results.at[0].element) : IR_VOID;
    ir_value result =
        emit_effect(l, IR_CALL_HOST, type, (vm_site){.fault = VM_FAULT_HOST, .host = callee},
                    callee->parameter_count);
    lower_push_many(l, callee->results.count, &result);
}

static void enter(lowering *l, ir_value region) {
    (void)VECTOR_PUSH(&l->f->context->memory, &l->regions,
                      (lowered_region){.region = region, .height = l->stack.count});
}

static void enter_loop(lowering *l, bool waits) {
    ir_value trips = waits ? ir_variable(l->f, ir_i64(l->f, 0)) : 0;
    enter(l, ir_open_loop(l->f, 0, NULL));
    if (trips && !ir_failed(l->f->context)) {
        VECTOR_LAST(&l->regions).trips = trips;
        VECTOR_LAST(&l->regions).site = lower_site(l, (vm_site){.fault = VM_FAULT_DEADLOCK});
    }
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

static void leave(lowering *l) {
    ir_function *f = l->f;
    ir_value region = end_arm(l), trips = VECTOR_LAST(&l->regions).trips;
    if (trips) {
        ir_value count = ir_binary(f, KERNEL_OP_ADD, ir_get(f, trips), ir_i64(f, 1));
        ir_set(f, trips, count);
        IR_EMIT(f, IR_WAIT, IR_VOID, VECTOR_LAST(&l->regions).site, count);
    }
    ir_close(f, region);
    l->regions.count--;
}

static void lower_control(lowering *l, const frame *current, const vm_step *step) {
    ir_function *f = l->f;
    switch (step->op) {
    case KERNEL_OP_BLOCK: enter(l, ir_open_block(f)); break;
    case KERNEL_OP_LOOP: enter_loop(l, step->waits); break;
    case KERNEL_OP_IF: enter(l, ir_open_if(f, lower_pop(l), 0)); break;
    case KERNEL_OP_ELSE: ir_else(f, end_arm(l)); break;
    case KERNEL_OP_END: leave(l); break;
    case KERNEL_OP_BREAK: ir_break(f, region_at(l, step->index)); break;
    case KERNEL_OP_BREAK_IF: ir_break_if(f, region_at(l, step->index), lower_pop(l)); break;
    case KERNEL_OP_CALL: lower_call(l, step->callee); break;
    default:
        set_slots(l, current->results, current->function->result_slots);
        ir_break(f, current->body);
    }
}

static void lower_step(lowering *l, const frame *current, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_SELECT: lower_select(l, vm_slot_count(step->type)); return;
    case KERNEL_OP_MMA: (step->route ? lower_memory_step : lower_fragment)(l, step); return;
    case KERNEL_OP_FENCE: lower_memory_step(l, step); return;
    case KERNEL_OP_SLEEP: IR_EMIT(l->f, IR_SLEEP, IR_VOID, 0, lower_pop(l)); return;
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
    case VM_KIND_ARRAY:
    case VM_KIND_TILE:
    case VM_KIND_ATOMIC: lower_memory_step(l, step); break;
    case VM_KIND_GROUP: lower_sync(l, step); break;
    case VM_KIND_ID:
    case VM_KIND_QUERY: lower_push(l, ir_range_value(l->f, step->op, step->index)); break;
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
    context->too_large |= l->steps > MOST_STEPS || l->depth > DEEPEST_CALL;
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
    leave(l);
    get_slots(l, current.results, function->result_slots);
}

void ir_lower(ir_function *to) {
    const vm_function *kernel = to->context->kernel;
    lowering l = {.f = to};
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *parameter = &kernel->variables.at[i];
        if (parameter->type.rank)
            lower_array_parameter(&l, i);
        else
            lower_push(&l, ir_word(to, parameter->type.element, parameter->word));
    }
    lower_function(&l, kernel);
}
