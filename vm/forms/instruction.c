/* Reads one instruction of the text form. The opcode table says which operand follows. */
#include "vm/forms/constant.h"
#include "vm/forms/forms.h"
#include "vm/forms/parser.h"
#include "vm/library.h"
#include "vm/ordering.h"

static bool parse_constant(forms_parser *parser, vm_instruction *instruction) {
    forms_token token = parser->lexer.token;
    forms_constant constant;
    if (token.kind != FORMS_WORD || !forms_is_constant(token.written))
        return forms_expected(parser, "a constant");
    if (!forms_read_constant(&parser->lexer.source, token.written, &constant))
        return false;
    instruction->type = constant.type;
    instruction->operand = constant.bits;
    return forms_advance(&parser->lexer);
}

static bool parse_variable(forms_parser *parser, vm_instruction *instruction) {
    forms_token token = parser->lexer.token;
    if (token.kind != FORMS_VARIABLE)
        return forms_expected(parser, "a variable, written as $name");
    uint32_t number = forms_names_get(&parser->variables, token.value);
    if (!number)
        return forms_unknown(parser, token, "variable", &parser->variables,
                             "declare it with 'var' before its first use");
    instruction->operand = number - 1;
    return forms_advance(&parser->lexer);
}

/* A bare number after a break could also be a constant that starts the next statement. It is a
 * depth where no statement goes on from it: last on the break's line, or last in a region. */
static bool is_bare_depth(const forms_parser *parser, forms_token opcode, uint64_t *depth) {
    forms_lexer ahead = parser->lexer;
    if (ahead.token.line != opcode.line || !forms_is_count(ahead.token.written, depth) ||
        !forms_advance(&ahead))
        return false;
    return ahead.token.line != opcode.line || forms_span_is(ahead.token.written, "end") ||
           forms_span_is(ahead.token.written, "else");
}

static bool parse_depth(forms_parser *parser, forms_token opcode, uint64_t *depth) {
    forms_token token = parser->lexer.token;
    uint32_t open = parser->regions.count;
    if (token.kind == FORMS_LABEL ? forms_is_count(token.value, depth)
                                  : is_bare_depth(parser, opcode, depth))
        return forms_advance(&parser->lexer);
    if (token.kind == FORMS_LABEL) {
        uint32_t level = forms_names_get(&parser->labels, token.value);
        *depth = open - level;
        return level ? forms_advance(&parser->lexer)
                     : forms_unknown(parser, token, "label", &parser->labels,
                                     "a break can only leave a region that it is in");
    }
    uint32_t loop = open ? VECTOR_LAST(&parser->regions).loop : 0;
    *depth = open - loop;
    return loop ||
           FORMS_FAIL_AT(parser, opcode,
                         "'%.*s' is not in a loop; to leave another region, name its @label",
                         FORMS_SHOW(opcode.written));
}

static bool parse_callee(forms_parser *parser, const vm_function *function) {
    forms_call call = {.function = parser->module->functions.count - 1,
                       .instruction = function->code.count};
    return forms_parse_name(parser, "the name of a function", &call.callee) &&
           forms_allocated(VECTOR_PUSH(&parser->scratch, &parser->calls, call));
}

static bool parse_string(forms_parser *parser, vm_instruction *instruction) {
    kernel_module *module = parser->module;
    const char *string;
    instruction->operand = module->strings.count;
    return forms_parse_string(parser, &string) &&
           forms_allocated(VECTOR_PUSH(&module->memory, &module->strings, string));
}

static bool parse_index(forms_parser *parser, const char *what, vm_instruction *instruction) {
    uint32_t index = 0;
    bool parsed = forms_parse_count(parser, what, &index);
    instruction->operand = index;
    return parsed;
}

/* Reads the next word if it is one of those that `name_of` gives, and leaves its number. */
static bool parse_choice(forms_parser *parser, const char *(*name_of)(uint64_t), uint8_t *choice) {
    for (uint8_t i = 0; name_of(i); i++) {
        if (forms_next_is(parser, name_of(i))) {
            *choice = i;
            return forms_advance(&parser->lexer);
        }
    }
    return true;
}

static bool parse_ordering(forms_parser *parser, vm_instruction *instruction) {
    vm_ordering ordering = vm_default_ordering(instruction->op);
    if (!parse_choice(parser, vm_order_name, &ordering.order) ||
        !parse_choice(parser, vm_scope_name, &ordering.scope))
        return false;
    instruction->operand = ordering.order;
    instruction->type = ordering.scope;
    for (uint64_t order = 0; vm_order_name(order); order++)
        if (forms_next_is(parser, vm_order_name(order)))
            return FORMS_FAIL_AT(parser, parser->lexer.token,
                                 "'%s' takes one order, which comes before its scope",
                                 vm_opcodes[instruction->op].name);
    return true;
}

static bool parse_operator(forms_parser *parser, const vm_function *function,
                           vm_instruction *instruction) {
    instruction->type = (uint8_t)forms_names_get(&parser->opcodes, parser->lexer.token.written);
    if (!vm_library_combines(instruction->type))
        return forms_expected(parser, "an operator (add, mul, min, max, and, or, xor, call NAME)");
    return forms_advance(&parser->lexer) &&
           (instruction->type != KERNEL_OP_CALL || parse_callee(parser, function));
}

static bool parse_list(forms_parser *parser, vm_list_adder *add, vm_instruction *instruction) {
    vm_list list;
    bool parsed = forms_parse_list(parser, add, &list);
    instruction->operand = list;
    return parsed;
}

static bool parse_fold(forms_parser *parser, vm_instruction *instruction) {
    instruction->type = (uint8_t)forms_names_get(&parser->opcodes, parser->lexer.token.written);
    if (!vm_library_combines(instruction->type) || instruction->type == KERNEL_OP_CALL)
        return forms_expected(parser, "an operator (add, mul, min, max, and, or, xor)");
    return forms_advance(&parser->lexer) &&
           parse_index(parser, "the number of a dimension", instruction);
}

static bool parse_precision(forms_parser *parser, vm_instruction *instruction) {
    uint8_t precision = KERNEL_PRECISION_FULL;
    bool parsed = parse_choice(parser, vm_precision_name, &precision);
    instruction->operand = precision;
    return parsed;
}

static bool parse_operand(forms_parser *parser, const vm_function *function, forms_token opcode,
                          vm_instruction *instruction) {
    switch (vm_opcodes[instruction->op].operand) {
    case VM_OPERAND_NONE: break;
    case VM_OPERAND_CONSTANT: return parse_constant(parser, instruction);
    case VM_OPERAND_VARIABLE: return parse_variable(parser, instruction);
    case VM_OPERAND_DEPTH: return parse_depth(parser, opcode, &instruction->operand);
    case VM_OPERAND_FUNCTION: return parse_callee(parser, function);
    case VM_OPERAND_STRING: return parse_string(parser, instruction);
    case VM_OPERAND_TYPE: return forms_parse_element(parser, &instruction->type);
    case VM_OPERAND_AXIS: return parse_index(parser, "the number of an axis", instruction);
    case VM_OPERAND_DIMENSION: return parse_index(parser, "the number of a dimension", instruction);
    case VM_OPERAND_COUNT: return parse_index(parser, "a number of elements", instruction);
    case VM_OPERAND_ORDERING: return parse_ordering(parser, instruction);
    case VM_OPERAND_OPERATOR: return parse_operator(parser, function, instruction);
    case VM_OPERAND_SHAPE: return parse_list(parser, vm_add_extent, instruction);
    case VM_OPERAND_ORDER: return parse_list(parser, vm_add_dimension, instruction);
    case VM_OPERAND_FOLD: return parse_fold(parser, instruction);
    case VM_OPERAND_PRECISION: return parse_precision(parser, instruction);
    }
    return true;
}

/* Words from elsewhere, whose nearest opcode by spelling would be the wrong advice. */
static const char *const foreign_words[][2] = {
    {"mod", FORMS_REMAINDERS},
    {"shared", "'local'"},
    {"__syncthreads", "'barrier'"},
    {"__syncwarp", "'subgroup_barrier'"},
    {"group", "a scope only after an atomic or a fence"},
    {"workgroup", "'group' for the scope"},
    {"atomic_inc", "'atomic_add' of 1"},
    {"atomic_dec", "'atomic_sub' of 1"},
    {"subgroup_id", "the item's place in its group, divided by 32"},
};

/* Reads the opcode's name, unless the instruction is a short form that has none. */
static bool parse_opcode(forms_parser *parser, uint8_t *op) {
    forms_token token = parser->lexer.token;
    if (token.kind == FORMS_VARIABLE) {
        *op = KERNEL_OP_GET;
        return true;
    }
    if (token.kind != FORMS_WORD)
        return forms_expected(parser, "an instruction");
    *op = (uint8_t)forms_names_get(&parser->opcodes, token.value);
    if (*op)
        return forms_advance(&parser->lexer);
    if (forms_is_constant(token.value)) {
        *op = KERNEL_OP_CONST;
        return true;
    }
    const char *prefix = forms_names_get(&parser->variables, token.value)   ? "$"
                         : forms_names_get(&parser->functions, token.value) ? "call "
                                                                            : NULL;
    if (prefix)
        return FORMS_FAIL_AT(parser, token, "unknown instruction '%.*s'; did you mean '%s%.*s'?",
                             FORMS_SHOW(token.value), prefix, FORMS_SHOW(token.value));
    for (size_t i = 0; i < COUNT_OF(foreign_words); i++)
        if (forms_span_is(token.value, foreign_words[i][0]))
            return FORMS_FAIL_AT(parser, token, "unknown instruction '%s'; use %s",
                                 foreign_words[i][0], foreign_words[i][1]);
    return forms_unknown(parser, token, "instruction", &parser->opcodes, NULL);
}

static bool open_region(forms_parser *parser, forms_token opener, bool is_loop) {
    uint32_t level = parser->regions.count + 1;
    uint32_t outer_loop = level > 1 ? VECTOR_LAST(&parser->regions).loop : 0;
    forms_region region = {.opener = opener, .loop = is_loop ? level : outer_loop};
    forms_token token = parser->lexer.token;
    if (token.kind == FORMS_LABEL) {
        if (forms_is_count(token.value, &(uint64_t){0}))
            return FORMS_FAIL_AT(parser, token,
                                 "a label needs a name; a number is a break's depth");
        region.label = token.value;
        region.shadowed = forms_names_get(&parser->labels, region.label);
        if (!forms_allocated(
                forms_names_set(&parser->scratch, &parser->labels, region.label, level)) ||
            !forms_advance(&parser->lexer))
            return false;
    }
    return forms_allocated(VECTOR_PUSH(&parser->scratch, &parser->regions, region));
}

static bool close_region(forms_parser *parser) {
    forms_region region = parser->regions.at[--parser->regions.count];
    return !region.label.text || forms_allocated(forms_names_set(&parser->scratch, &parser->labels,
                                                                 region.label, region.shadowed));
}

bool forms_parse_instruction(forms_parser *parser, vm_function *function) {
    forms_token first = parser->lexer.token;
    vm_instruction instruction = {0};
    forms_locate(parser, first, &instruction.line, &instruction.offset);
    if (!parse_opcode(parser, &instruction.op) ||
        !parse_operand(parser, function, first, &instruction) ||
        !forms_allocated(VECTOR_PUSH(&parser->module->memory, &function->code, instruction)))
        return false;
    if (forms_opens_region(instruction.op))
        return open_region(parser, first, instruction.op == KERNEL_OP_LOOP);
    return instruction.op != KERNEL_OP_END || parser->regions.count == 0 || close_region(parser);
}
