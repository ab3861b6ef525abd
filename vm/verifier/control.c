/* The typed walk through a function: its stack, its regions and its calls. */
#include "vm/verifier/verifier.h"

#include <inttypes.h>
#include <stdio.h>

bool verify_push(verifier *v, verify_value value) {
    if (v->stack.count == VM_MAX_STACK)
        return verify_fail(v, "the stack grows past the limit of %d values", VM_MAX_STACK);
    if (v->lifted && value.type.rank)
        return verify_fail(v, "a tile cannot choose between arrays");
    value.type.shape = v->lifts ? v->lifted : value.type.shape;
    if (value.type.shape && !verify_shape(v, value.type.shape))
        return false;
    v->stack_slots += vm_slot_count(value.type);
    if (v->stack_slots > v->function->stack_slots)
        v->function->stack_slots = v->stack_slots;
    return VECTOR_PUSH(&v->scratch, &v->stack, value) || verify_out_of_memory();
}

bool verify_pop(verifier *v, const char *role, verify_value *value) {
    *value = (verify_value){0};
    if (v->stack.count == verify_floor(v))
        return verify_fail(v, "'%s' needs %s, but the stack is empty%s", verify_name(v), role,
                           v->stack.count ? " in this region" : "");
    *value = v->stack.at[--v->stack.count];
    v->stack_slots -= vm_slot_count(value->type);
    return !v->lifts || verify_lift(v, &value->type);
}

bool verify_pop_type(verifier *v, const char *role, vm_type type, verify_value *value) {
    if (!verify_pop(v, role, value))
        return false;
    if (vm_same_type(value->type, type))
        return true;
    vm_type_name wanted = vm_name_type(type);
    verify_fail(v, "'%s' needs %s of type %s, but found %s", verify_name(v), role, wanted.text,
                vm_name_type(value->type).text);
    if (!type.rank && !value->type.rank && type.shape == value->type.shape)
        text_append(error_current()->message, sizeof error_current()->message, "; use 'convert %s'",
                    kernel_type_name(type.element));
    return false;
}

bool verify_emit(verifier *v, vm_step step) {
    step.line = v->at->line;
    return !v->reachable || VECTOR_PUSH(&v->module->memory, &v->function->steps, step) ||
           verify_out_of_memory();
}

void verify_uses(verifier *v, unsigned features) {
    if (v->reachable)
        graph_mark(&v->calls, v->function->index, features);
}

bool verify_emit_library(verifier *v, const vm_function *callee) {
    if (!callee)
        return false;
    verify_uses(v, callee->features);
    return verify_emit(v, (vm_step){.op = KERNEL_OP_CALL, .callee = callee});
}

static bool pop_condition(verifier *v) {
    return verify_pop_type(v, "a condition", vm_scalar(KERNEL_BOOL), &(verify_value){0});
}

static bool check_nothing_left(verifier *v) {
    uint32_t left = v->stack.count - verify_floor(v);
    return !left ||
           verify_fail(v,
                       "'%s' leaves %u unused value%s on the stack (%s on top); store or drop %s",
                       verify_name(v), left, left == 1 ? "" : "s",
                       vm_name_type(VECTOR_LAST(&v->stack).type).text, left == 1 ? "it" : "them");
}

static bool open_region(verifier *v, kernel_op op) {
    if (op == KERNEL_OP_IF && !pop_condition(v))
        return false;
    if (op == KERNEL_OP_LOOP)
        verify_uses(v, VM_USES_LOOPS);
    if (v->regions.count == VM_MAX_NESTING)
        return verify_fail(v, "regions nest past the limit of %d", VM_MAX_NESTING);
    verify_region region = {.op = op,
                            .line = v->at->line,
                            .step = v->function->steps.count,
                            .floor = v->stack.count,
                            .entered = v->reachable};
    if (!VECTOR_PUSH(&v->scratch, &v->regions, region))
        return verify_out_of_memory();
    if (v->regions.count > v->function->nesting)
        v->function->nesting = v->regions.count;
    return verify_emit(v, (vm_step){.op = op});
}

/* Ends an arm with `else` or `end`, which is kept as a step whenever its region is. */
static bool close_arm(verifier *v, verify_region *region, kernel_op op) {
    if (!check_nothing_left(v))
        return false;
    region->exited |= v->reachable && region->op != KERNEL_OP_LOOP;
    v->reachable = region->entered;
    if (region->entered)
        v->function->steps.at[region->step].next = v->function->steps.count;
    region->step = v->function->steps.count;
    return verify_emit(v, (vm_step){.op = op});
}

static bool check_else(verifier *v) {
    verify_region *region = v->regions.count ? &VECTOR_LAST(&v->regions) : NULL;
    if (!region || region->op != KERNEL_OP_IF)
        return verify_fail(v, "'else' belongs directly inside an 'if' that has none yet");
    region->op = KERNEL_OP_ELSE;
    return close_arm(v, region, KERNEL_OP_ELSE);
}

static bool check_return(verifier *v) {
    for (uint32_t i = v->function->results.count; i-- > 0;)
        if (!verify_pop_type(v, "a result", v->function->results.at[i], &(verify_value){0}))
            return false;
    if (!check_nothing_left(v) || !verify_emit(v, (vm_step){.op = KERNEL_OP_RETURN}))
        return false;
    v->reachable = false;
    return true;
}

static bool check_end(verifier *v) {
    if (!v->regions.count) {
        if (v->at != &VECTOR_LAST(&v->function->code))
            return verify_fail(v, "code follows the end of '%s'", v->function->name);
        return (!v->reachable && !v->stack.count) || check_return(v);
    }
    verify_region *region = &VECTOR_LAST(&v->regions);
    if (v->at == &VECTOR_LAST(&v->function->code))
        return verify_fail(v, "an 'end' is missing: this one closes the '%s' of line %u, not '%s'",
                           vm_opcodes[region->op].name, region->line, v->function->name);
    if (!close_arm(v, region, KERNEL_OP_END))
        return false;
    v->reachable = region->exited || (region->op == KERNEL_OP_IF && region->entered);
    v->regions.count--;
    return true;
}

static bool check_break(verifier *v, kernel_op op) {
    uint64_t depth = v->at->operand;
    if (depth >= v->regions.count)
        return verify_fail(v, "'%s' has depth %" PRIu64 ", but only %u regions are open",
                           verify_name(v), depth, v->regions.count);
    if ((op == KERNEL_OP_BREAK_IF && !pop_condition(v)) || !check_nothing_left(v) ||
        !verify_emit(v, (vm_step){.op = op, .index = (uint32_t)depth}))
        return false;
    v->regions.at[v->regions.count - 1 - depth].exited |= v->reachable;
    v->reachable &= op == KERNEL_OP_BREAK_IF;
    return true;
}

/* A reference that a call gives back comes from an argument of its element type and space. */
static bool push_results(verifier *v, const vm_function *callee, const verify_value *arguments) {
    for (uint32_t r = 0; r < callee->results.count; r++) {
        verify_value result = {.type = callee->results.at[r]};
        if (result.type.rank) {
            result.origin = graph_add_nodes(&v->origins, 1);
            for (uint32_t a = 0; a < callee->parameter_count; a++)
                if (arguments[a].type.element == result.type.element &&
                    arguments[a].type.space == result.type.space &&
                    arguments[a].type.rank >= result.type.rank)
                    graph_connect(&v->origins, result.origin, arguments[a].origin);
        }
        if (!verify_push(v, result))
            return false;
    }
    return true;
}

const vm_function *verify_callee(verifier *v) {
    if (v->at->operand >= v->module->functions.count) {
        verify_fail(v, "'%s' names function %" PRIu64 ", but the module has %u", verify_name(v),
                    v->at->operand, v->module->functions.count);
        return NULL;
    }
    const vm_function *callee = &v->module->functions.at[v->at->operand];
    if (v->reachable)
        graph_connect(&v->calls, callee->index, v->function->index);
    return callee;
}

/* Whether a function takes scalars and gives one, and so can be called for each element. */
static bool can_be_mapped(const vm_function *callee) {
    bool scalars = callee->results.count == 1 && vm_is_plain(callee->results.at[0]);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        scalars &= vm_is_plain(callee->variables.at[i].type);
    return scalars;
}

static bool check_call(verifier *v) {
    const vm_function *callee = verify_callee(v);
    if (!callee)
        return false;
    verify_value arguments[VM_MAX_PARAMETERS];
    v->lifts = can_be_mapped(callee);
    for (uint32_t i = callee->parameter_count; i-- > 0;) {
        const vm_variable *parameter = &callee->variables.at[i];
        if (callee->role == VM_KERNEL && (parameter->storage || parameter->type.space))
            return verify_fail(v,
                               "kernel '%s' cannot be called, since only a launch can make its "
                               "array '%s'; move the shared code to a function",
                               callee->name, parameter->name);
        char role[2 * VM_MAX_NAME + 32];
        snprintf(role, sizeof role, "argument '%s' for '%s'", parameter->name, callee->name);
        if (!verify_pop_type(v, role, parameter->type, &arguments[i]))
            return false;
        if (parameter->type.rank && v->reachable)
            graph_connect(&v->origins, v->first_origin[callee->index] + i, arguments[i].origin);
    }
    if (v->lifted && !VECTOR_PUSH(&v->scratch, &v->mappings, {v->function, v->at}))
        return verify_out_of_memory();
    return verify_emit(v, (vm_step){.op = KERNEL_OP_CALL, .callee = callee}) &&
           push_results(v, callee, arguments);
}

static bool check_instruction(verifier *v) {
    kernel_op op = v->at->op;
    if (!vm_opcodes[op].name)
        return verify_fail(v, "0x%02x is not an opcode", op);
    v->lifts = vm_is_elementwise(op) || vm_opcodes[op].kind == VM_KIND_ATOMIC ||
               op == KERNEL_OP_GATHER || op == KERNEL_OP_SCATTER;
    v->lifted = 0;
    switch (op) {
    case KERNEL_OP_BLOCK:
    case KERNEL_OP_LOOP:
    case KERNEL_OP_IF: return open_region(v, op);
    case KERNEL_OP_ELSE: return check_else(v);
    case KERNEL_OP_END: return check_end(v);
    case KERNEL_OP_BREAK:
    case KERNEL_OP_BREAK_IF: return check_break(v, op);
    case KERNEL_OP_RETURN: return check_return(v);
    case KERNEL_OP_CALL: return check_call(v);
    default: return verify_operation(v);
    }
}

bool verify_code(verifier *v) {
    const vm_function *f = v->function;
    v->at = NULL;
    v->reachable = true;
    if (!f->code.count || VECTOR_LAST(&f->code).op != KERNEL_OP_END)
        return verify_fail(v, "'%s' has no 'end'", f->name);
    for (v->at = f->code.at; v->at < f->code.at + f->code.count; v->at++)
        if (!check_instruction(v))
            return false;
    if (v->scratch.failed)
        return verify_out_of_memory(); /* and the marks are lost */
    if (graph_marks(&v->calls, f->index) & VM_USES_TILES)
        return true;
    return vm_decode(v->function, &v->module->memory) || verify_out_of_memory();
}
