/* Reads the opcode table's domains, and holds a run to them. */
#include "tests/random/coverage.h"

#include <string.h>

static vm_domain domain_of(kernel_op op) {
    if (vm_opcodes[op].operand == VM_OPERAND_VARIABLE)
        return VM_DOMAIN_ANY;
    return op == KERNEL_OP_CONST ? VM_DOMAIN_SCALAR : vm_opcodes[op].domain;
}

static bool is_in(vm_domain domain, int type) {
    switch (domain) {
    case VM_DOMAIN_ANY: return type == COVERAGE_UNTYPED || vm_is_scalar(type);
    case VM_DOMAIN_SCALAR: return vm_is_scalar(type);
    case VM_DOMAIN_NUMBER: return vm_is_integer(type) || vm_is_float(type);
    case VM_DOMAIN_BITS: return vm_is_integer(type) || type == KERNEL_BOOL;
    case VM_DOMAIN_INTEGER: return vm_is_integer(type);
    case VM_DOMAIN_FLOAT: return vm_is_float(type);
    default: return type == COVERAGE_UNTYPED;
    }
}

static bool moves_any_element(kernel_op op) {
    return op == KERNEL_OP_LOAD || op == KERNEL_OP_STORE ||
           vm_opcodes[op].operand == VM_OPERAND_COUNT ||
           (vm_opcodes[op].kind == VM_KIND_ATOMIC && vm_opcodes[op].domain == VM_DOMAIN_SCALAR);
}

bool coverage_is_legal(kernel_op op, int type, int to) {
    if (!vm_opcodes[op].name || vm_opcodes[op].kind == VM_KIND_TILE)
        return false;
    if (moves_any_element(op))
        return type != COVERAGE_UNTYPED && to == COVERAGE_UNTYPED;
    vm_domain domain = domain_of(op);
    if (vm_opcodes[op].operand != VM_OPERAND_TYPE)
        return is_in(domain, type) && to == COVERAGE_UNTYPED;
    if (vm_is_random(op))
        return is_in(domain, type) && vm_is_float(to);
    return is_in(domain, type) && is_in(domain, to) &&
           (op != KERNEL_OP_BITCAST || kernel_type_size(type) == kernel_type_size(to));
}

static bool has_word(const char *text, const char *word) {
    size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (at > text && at[-1] == ' ' && strchr(" \n", at[length]))
            return true;
    return false;
}

void coverage_scan(coverage *covered, const char *text) {
    for (int op = 0; op < VM_OPCODE_LIMIT; op++) {
        bool *seen = &covered->seen[op][COVERAGE_UNTYPED][COVERAGE_UNTYPED];
        if (!*seen && vm_opcodes[op].name && domain_of(op) == VM_DOMAIN_NONE)
            *seen = has_word(text, vm_opcodes[op].name);
    }
}

int coverage_count_missing(const coverage *covered, int *legal, FILE *out) {
    int missing = *legal = 0;
    for (int op = 0; op < VM_OPCODE_LIMIT; op++)
        for (int pair = 0; pair < COVERAGE_TYPES * COVERAGE_TYPES; pair++) {
            int type = pair / COVERAGE_TYPES, to = pair % COVERAGE_TYPES;
            if (!coverage_is_legal(op, type, to))
                continue;
            ++*legal;
            if (covered->seen[op][type][to])
                continue;
            missing++;
            if (out)
                fprintf(out, "never generated: %s %s %s\n", vm_opcodes[op].name,
                        type ? kernel_type_name(type) : "", to ? kernel_type_name(to) : "");
        }
    return missing;
}
