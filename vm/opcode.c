/* The one expansion of the opcode table into data. */
#include "vm/opcode.h"

#define ROW(name, code, text, operand, effect, domain, kind, meaning) \
    [code] = {text, effect, VM_OPERAND_##operand, VM_DOMAIN_##domain, VM_KIND_##kind},

const vm_opcode vm_opcodes[VM_OPCODE_LIMIT] = {KERNEL_OPCODES(ROW)};
