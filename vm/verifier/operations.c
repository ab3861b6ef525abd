/* The types of the instructions that neither steer control nor move elements. Most follow from the
 * opcode table. */
#include "vm/ordering.h"
#include "vm/verifier/verifier.h"

#include <inttypes.h>
#include <string.h>

static bool check_index(verifier *v, uint32_t count, const char *what) {
    return v->at->operand < count ||
           verify_fail(v, "'%s' names %s %" PRIu64 ", but there %s %u, counted from 0",
                       verify_name(v), what, v->at->operand, count == 1 ? "is" : "are", count);
}

static bool check_operand(verifier *v) {
    const vm_instruction *at = v->at;
    vm_operand operand = vm_opcodes[at->op].operand;
    if (vm_is_random(at->op) && !vm_is_float(at->type))
        return verify_fail(v, "'%s' needs f32 or f64", verify_name(v));
    if ((operand == VM_OPERAND_CONSTANT || operand == VM_OPERAND_TYPE) && !vm_is_scalar(at->type))
        return verify_fail(v, "'%s' needs bool, an integer type, f32 or f64", verify_name(v));
    switch (operand) {
    case VM_OPERAND_CONSTANT:
        return at->operand == vm_wrap(at->type, at->operand) ||
               verify_fail(v, "the constant does not fit in %s", kernel_type_name(at->type));
    case VM_OPERAND_VARIABLE: return check_index(v, v->function->variables.count, "variable");
    case VM_OPERAND_AXIS: return check_index(v, KERNEL_MAX_AXES, "axis");
    case VM_OPERAND_COUNT:
        return (at->operand >= 2 && at->operand <= VM_MAX_VECTOR) ||
               verify_fail(v, "'%s' moves from 2 to %d elements, not %" PRIu64, verify_name(v),
                           VM_MAX_VECTOR, at->operand);
    case VM_OPERAND_STRING:
        return check_index(v, v->module->strings.count, "string") &&
               (strnlen(v->module->strings.at[at->operand], VM_MAX_STRING + 1) <= VM_MAX_STRING ||
                verify_fail(v, "the string is longer than the limit of %d bytes", VM_MAX_STRING));
    default: return true;
    }
}

bool verify_ordering(verifier *v, vm_ordering *ordering) {
    const vm_instruction *at = v->at;
    if (!vm_order_name(at->operand) || !vm_scope_name(at->type))
        return verify_fail(v, "'%s' has an order or a scope that does not exist", verify_name(v));
    *ordering = (vm_ordering){(uint8_t)at->operand, at->type};
    return vm_allows_order(at->op, ordering->order) ||
           verify_fail(v, "'%s' cannot be %s; use relaxed, %s or seq_cst", verify_name(v),
                       vm_order_name(ordering->order),
                       vm_order_name(vm_default_ordering(at->op).order));
}

/* ---- Opcodes with a fixed effect ---- */

const char *verify_outside_domain(vm_domain domain, vm_type type) {
    bool flag = vm_is_plain(type) && type.element == KERNEL_BOOL;
    bool integer = vm_is_plain(type) && vm_is_integer(type.element);
    bool real = vm_is_plain(type) && vm_is_float(type.element);
    switch (domain) {
    case VM_DOMAIN_SCALAR: return flag || integer || real ? NULL : "scalars";
    case VM_DOMAIN_NUMBER: return integer || real ? NULL : "integers and floats";
    case VM_DOMAIN_BITS: return flag || integer ? NULL : "integers and bool";
    case VM_DOMAIN_INTEGER: return integer ? NULL : "integers";
    case VM_DOMAIN_FLOAT: return real ? NULL : "f32 and f64";
    default: return NULL;
    }
}

static vm_type letter_type(const verifier *v, char letter) {
    switch (letter) {
    case 'b': return vm_scalar(KERNEL_BOOL);
    case 'i': return vm_scalar(KERNEL_I64);
    case 'f': return vm_scalar(KERNEL_F32);
    case 'u': return vm_scalar(KERNEL_U32);
    case 'w': return vm_scalar(KERNEL_U64);
    case 'h': return vm_scalar(KERNEL_U16);
    default: return vm_scalar(v->at->type);
    }
}

static bool pop_array(verifier *v, verify_value *array) {
    return verify_pop(v, "an array", array) &&
           (array->type.rank || verify_fail(v, "'%s' needs an array, but found %s", verify_name(v),
                                            vm_name_type(array->type).text));
}

/* Pops one more T. The first fixes the type; a reference may then come from any of them. */
static bool pop_generic(verifier *v, verify_value *generic) {
    verify_value value;
    if (!verify_pop(v, "an operand", &value))
        return false;
    const char *domain = verify_outside_domain(vm_opcodes[v->at->op].domain, value.type);
    if (domain)
        return verify_fail(v, "'%s' works on %s, but found %s", verify_name(v), domain,
                           vm_name_type(value.type).text);
    if (generic->type.element && !vm_same_type(value.type, generic->type))
        return verify_fail(v, "'%s' needs operands of one type, but found %s and %s%s",
                           verify_name(v), vm_name_type(value.type).text,
                           vm_name_type(generic->type).text,
                           value.type.rank || generic->type.rank ? "" : "; use 'convert'");
    if (generic->type.rank) {
        uint32_t either = graph_add_nodes(&v->origins, 1);
        graph_connect(&v->origins, either, generic->origin);
        graph_connect(&v->origins, either, value.origin);
        value.origin = either;
    }
    *generic = value;
    return true;
}

/* Pops an opcode's operands, and gives its T or A; without either, its first operand. */
static bool pop_operands(verifier *v, verify_value *generic) {
    const char *effect = vm_opcodes[v->at->op].effect;
    verify_value fixed = {0};
    for (int i = vm_arity(v->at->op); i-- > 0;) {
        const char *role = effect[i] == 'b' ? "a condition" : "an operand";
        if (effect[i] == 'T'   ? !pop_generic(v, generic)
            : effect[i] == 'A' ? !pop_array(v, generic)
                               : !verify_pop_type(v, role, letter_type(v, effect[i]), &fixed))
            return false;
    }
    if (!generic->type.element)
        *generic = fixed;
    return true;
}

/* The rules and payloads that the table cannot express. `generic` becomes the T or A pushed. */
static bool complete_step(verifier *v, vm_step *step, verify_value *generic) {
    const vm_instruction *at = v->at;
    if (vm_opcodes[at->op].operand == VM_OPERAND_DIMENSION &&
        !check_index(v, generic->type.rank, "dimension"))
        return false;
    if (vm_opcodes[at->op].kind == VM_KIND_GROUP || at->op == KERNEL_OP_LANE_ID)
        verify_uses(v, VERIFY_GROUP_WORK);
    switch (at->op) {
    case KERNEL_OP_FENCE: return verify_ordering(v, &step->ordering);
    case KERNEL_OP_CONST: step->type = vm_scalar(at->type), step->bits = at->operand; return true;
    case KERNEL_OP_ASSERT: step->message = v->module->strings.at[at->operand]; return true;
    case KERNEL_OP_PICK:
        return --generic->type.rank ||
               verify_fail(v, "'pick' needs an array of rank 2 or more; use 'load' for an element");
    case KERNEL_OP_BITCAST:
        return (at->type != KERNEL_BOOL &&
                kernel_type_size(at->type) == kernel_type_size(step->type.element)) ||
               verify_fail(v, "'bitcast' needs two number types of one width, not %s and %s",
                           vm_name_type(step->type).text, kernel_type_name(at->type));
    case KERNEL_OP_GLOBAL_ID:
    case KERNEL_OP_GLOBAL_SIZE:
    case KERNEL_OP_GLOBAL_OFFSET: verify_uses(v, VERIFY_SEES_RANGE); return true;
    case KERNEL_OP_LOCAL_ID:
    case KERNEL_OP_GROUP_ID:
    case KERNEL_OP_GROUP_SIZE:
    case KERNEL_OP_NUM_GROUPS: verify_uses(v, VM_USES_GROUPS); return true;
    default: return true;
    }
}

static bool check_fixed_effect(verifier *v) {
    const vm_opcode *opcode = &vm_opcodes[v->at->op];
    verify_value generic = {0};
    if (!pop_operands(v, &generic))
        return false;
    vm_step step = {.op = v->at->op, .type = generic.type, .bits = v->at->operand};
    if (!complete_step(v, &step, &generic))
        return false;
    for (const char *letter = strchr(opcode->effect, ':') + 1; *letter; letter++) {
        bool is_generic = *letter == 'T' || *letter == 'A';
        verify_value result = is_generic ? generic : (verify_value){letter_type(v, *letter), 0};
        step.to = result.type.element;
        if (!verify_push(v, result))
            return false;
    }
    if (opcode->operand == VM_OPERAND_OPERATOR)
        return verify_collective(v, step.type);
    if (opcode->kind == VM_KIND_LIBRARY)
        return verify_emit_library(
            v, vm_library_function(step.op, vm_is_random(step.op) ? step.to : step.type.element));
    return verify_emit(v, step);
}

/* ---- Opcodes whose effect depends on their operand ---- */

static bool check_variable(verifier *v) {
    const vm_variable *variable = &v->function->variables.at[v->at->operand];
    uint32_t origin = v->first_origin[v->function->index] + (uint32_t)v->at->operand;
    verify_value value = {variable->type, origin};
    if (v->at->op == KERNEL_OP_GET ? !verify_push(v, value)
                                   : !verify_pop_type(v, "a value", variable->type, &value))
        return false;
    if (variable->type.rank && value.origin != origin && v->reachable)
        graph_connect(&v->origins, origin, value.origin);
    return verify_emit(v, (vm_step){.op = v->at->op, .type = value.type, .slot = variable->slot});
}

static bool count_placeholders(verifier *v, vm_format *format) {
    for (const char *c = strpbrk(format->text, "{}"); c; c = strpbrk(c + 2, "{}")) {
        if (c[0] == '{' && c[1] == '}')
            format->count++;
        else if (c[0] != c[1])
            return verify_fail(v, "'print' has a lone %c; write {} for a value, %c%c for a brace",
                               *c, *c, *c);
    }
    return format->count <= VM_MAX_PRINTED ||
           verify_fail(v, "'print' has %u values; the limit is %d", format->count, VM_MAX_PRINTED);
}

static bool check_print(verifier *v) {
    vm_format *format = ARENA_NEW(&v->module->memory, vm_format, 1);
    if (!format)
        return verify_out_of_memory();
    format->text = v->module->strings.at[v->at->operand];
    if (!count_placeholders(v, format))
        return false;
    for (uint32_t i = format->count; i-- > 0;) {
        verify_value value;
        if (!verify_pop(v, "a value for each {}", &value))
            return false;
        if (!vm_is_plain(value.type))
            return verify_fail(v, "'print' works on scalars, but found %s",
                               vm_name_type(value.type).text);
        format->types[i] = value.type.element;
    }
    verify_uses(v, VM_USES_PRINT);
    return verify_emit(v, (vm_step){.op = KERNEL_OP_PRINT, .format = format});
}

bool verify_operation(verifier *v) {
    if (!check_operand(v))
        return false;
    if (vm_opcodes[v->at->op].kind == VM_KIND_TILE)
        return verify_tile(v);
    switch (v->at->op) {
    case KERNEL_OP_GET:
    case KERNEL_OP_SET: return check_variable(v);
    case KERNEL_OP_PRINT: return check_print(v);
    default: return *vm_opcodes[v->at->op].effect == '*' ? verify_access(v) : check_fixed_effect(v);
    }
}
