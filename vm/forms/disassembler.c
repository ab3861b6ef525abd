/* Writes a module as text that a person can read and the assembler takes back. */
#include "vm/forms/constant.h"
#include "vm/forms/forms.h"
#include "vm/forms/lexer.h"
#include "vm/forms/stream.h"
#include "vm/ordering.h"

#include <inttypes.h>
#include <sys/param.h>

enum { INDENT = 4, DEEPEST_INDENT = 32, WRAP_COLUMN = 80 };

typedef struct region {
    uint32_t opener; /* its index in the code */
    uint32_t loop;   /* the level of the innermost loop, which may be this one; 0 if none */
} region;

typedef struct printer {
    FILE *out;
    const kernel_module *module;
    bool lines;
    int64_t line;    /* the latest `line` directive */
    long line_start; /* where the unfinished line of output began, or -1 */

    const vm_function *function;
    uint32_t *labels; /* for each instruction, the number of the label it gives or uses, or 0 */
    uint32_t level;
    region regions[VM_MAX_NESTING + 1]; /* by level; 0 is the function */
} printer;

static void print_string(FILE *out, const char *c) {
    fputc('"', out);
    while (*c) {
        forms_character character = forms_decode(c);
        bool visible = character.width > 0;
        if (*c == '"' || *c == '\\' || *c == '\n' || *c == '\t')
            fprintf(out, "\\%c", *c == '\n' ? 'n' : *c == '\t' ? 't' : *c);
        else if (visible)
            fprintf(out, "%.*s", character.bytes, c);
        else
            fprintf(out, "\\x%02x", (unsigned char)*c);
        c += visible ? character.bytes : 1;
    }
    fputc('"', out);
}

static void print_name(FILE *out, const char *before, const char *name) {
    fputs(before, out);
    if (forms_is_word(name))
        fputs(name, out);
    else
        print_string(out, name);
}

static void print_variable(FILE *out, const char *before, const vm_variable *variable) {
    print_name(out, before, variable->name);
    fprintf(out, ": %s", vm_name_type(variable->type).text);
}

/* ---- Layout ---- */

static void end_line(printer *p) {
    if (p->line_start >= 0)
        fputc('\n', p->out);
    p->line_start = -1;
}

static int indent_of(uint32_t level) {
    return INDENT * (int)MIN(level, DEEPEST_INDENT);
}

static bool line_is_full(const printer *p, int indent) {
    return p->line_start >= 0 && ftell(p->out) - p->line_start > WRAP_COLUMN + indent / 2;
}

/* Makes way for the next word, on the unfinished line if there is one with room. */
static void start_word(printer *p, int indent) {
    if (line_is_full(p, indent)) {
        end_line(p);
        indent += INDENT;
    }
    bool continues = p->line_start >= 0;
    if (!continues)
        p->line_start = ftell(p->out);
    fprintf(p->out, "%*s", continues ? 1 : indent, "");
}

static void print_line_directive(printer *p, uint32_t line, int indent) {
    if (!p->lines || line == p->line)
        return;
    end_line(p);
    fprintf(p->out, "%*sline %" PRIu32 "\n", indent, "", line);
    p->line = line;
}

/* A statement ends with an instruction that pushes nothing. */
static bool ends_statement(const printer *p, const vm_instruction *instruction) {
    const vm_opcode *opcode = &vm_opcodes[instruction->op];
    if (opcode->operand == VM_OPERAND_FUNCTION)
        return p->module->functions.at[instruction->operand].results.count == 0;
    if (opcode->kind == VM_KIND_ATOMIC)
        return instruction->op == KERNEL_OP_ATOMIC_STORE;
    if (opcode->kind == VM_KIND_TILE)
        return instruction->op == KERNEL_OP_TILE_STORE || instruction->op == KERNEL_OP_SCATTER;
    if (opcode->effect[0] == '*')
        return instruction->op != KERNEL_OP_GET && instruction->op != KERNEL_OP_LOAD &&
               instruction->op != KERNEL_OP_VLOAD;
    return opcode->effect[vm_arity(instruction->op) + 1] == '\0';
}

/* ---- Code ---- */

/* Gives a label to each region that some break cannot name as its innermost loop. The first pass
 * leaves in each such break the index of its region's opener, plus one. */
static void assign_labels(printer *p) {
    const vm_instruction *code = p->function->code.at;
    uint32_t level = 0, count = 0;
    for (uint32_t i = 0; i + 1 < p->function->code.count; i++) {
        uint32_t loop = p->regions[level].loop;
        if (forms_opens_region(code[i].op)) {
            level++;
            p->regions[level] = (region){i, code[i].op == KERNEL_OP_LOOP ? level : loop};
        } else if (code[i].op == KERNEL_OP_END) {
            level--;
        } else if (vm_opcodes[code[i].op].operand == VM_OPERAND_DEPTH &&
                   level - code[i].operand != loop) {
            uint32_t opener = p->regions[level - code[i].operand].opener;
            p->labels[opener] = p->labels[i] = opener + 1;
        }
    }
    for (uint32_t i = 0; i < p->function->code.count; i++)
        if (p->labels[i])
            p->labels[i] = forms_opens_region(code[i].op) ? ++count : p->labels[p->labels[i] - 1];
}

static void print_ordering(FILE *out, const vm_instruction *instruction) {
    vm_ordering usual = vm_default_ordering(instruction->op);
    if (instruction->operand != usual.order)
        fprintf(out, " %s", vm_order_name(instruction->operand));
    if (instruction->type != usual.scope)
        fprintf(out, " %s", vm_scope_name(instruction->type));
}

static void print_operand(const printer *p, const vm_instruction *instruction, bool alone) {
    uint64_t operand = instruction->operand;
    switch (vm_opcodes[instruction->op].operand) {
    case VM_OPERAND_NONE:
    case VM_OPERAND_DEPTH: break;
    case VM_OPERAND_CONSTANT:
        fprintf(p->out, "%s%s", alone ? "" : " ",
                forms_spell_constant((forms_constant){instruction->type, operand}).text);
        break;
    case VM_OPERAND_VARIABLE:
        print_name(p->out, alone ? "$" : " $", p->function->variables.at[operand].name);
        break;
    case VM_OPERAND_FUNCTION: print_name(p->out, " ", p->module->functions.at[operand].name); break;
    case VM_OPERAND_STRING:
        fputc(' ', p->out);
        print_string(p->out, p->module->strings.at[operand]);
        break;
    case VM_OPERAND_TYPE: fprintf(p->out, " %s", kernel_type_name(instruction->type)); break;
    case VM_OPERAND_ORDERING: print_ordering(p->out, instruction); break;
    case VM_OPERAND_OPERATOR:
        fprintf(p->out, " %s", vm_opcodes[instruction->type].name);
        if (instruction->type == KERNEL_OP_CALL)
            print_name(p->out, " ", p->module->functions.at[operand].name);
        break;
    case VM_OPERAND_SHAPE: fprintf(p->out, " %s", vm_name_shape((vm_shape)operand).text); break;
    case VM_OPERAND_ORDER: fprintf(p->out, " %s", vm_name_order((vm_list)operand).text); break;
    case VM_OPERAND_FOLD:
        fprintf(p->out, " %s %" PRIu64, vm_opcodes[instruction->type].name, operand);
        break;
    case VM_OPERAND_PRECISION:
        fprintf(p->out, "%s%s", operand ? " " : "", vm_precision_name(operand));
        break;
    case VM_OPERAND_COUNT:
    case VM_OPERAND_AXIS:
    case VM_OPERAND_DIMENSION: fprintf(p->out, " %" PRIu64, operand); break;
    }
}

static void print_instruction(printer *p, uint32_t index) {
    const vm_instruction *instruction = &p->function->code.at[index];
    kernel_op op = instruction->op;
    bool closes = op == KERNEL_OP_END || op == KERNEL_OP_ELSE;
    bool is_short = op == KERNEL_OP_CONST || op == KERNEL_OP_GET;
    print_line_directive(p, instruction->line, indent_of(p->level));
    if (closes || op == KERNEL_OP_BLOCK || op == KERNEL_OP_LOOP)
        end_line(p);
    p->level -= closes;
    start_word(p, indent_of(p->level));
    p->level += forms_opens_region(op) || op == KERNEL_OP_ELSE;
    if (!is_short)
        fputs(vm_opcodes[op].name, p->out);
    print_operand(p, instruction, is_short);
    if (p->labels[index])
        fprintf(p->out, " @L%" PRIu32, p->labels[index]);
    if (ends_statement(p, instruction))
        end_line(p);
}

/* ---- Declarations ---- */

static void print_signature(printer *p, const vm_function *function) {
    print_line_directive(p, function->line, 0);
    fputs(forms_role_name(function->role), p->out);
    print_name(p->out, " ", function->name);
    fputc('(', p->out);
    for (uint32_t i = 0; i < function->parameter_count && !function->variables.at[i].storage; i++)
        print_variable(p->out, i ? ", " : "", &function->variables.at[i]);
    fputc(')', p->out);
    for (uint32_t i = 0; i < function->results.count; i++)
        fprintf(p->out, "%s%s", i ? ", " : " -> ", vm_name_type(function->results.at[i]).text);
    fputs(function->fast_math ? " fastmath\n" : "\n", p->out);
}

static void print_array(printer *p, const vm_variable *array) {
    const vm_storage *storage = array->storage;
    kernel_type type = array->type.element;
    start_word(p, INDENT);
    fputs(forms_storage_name(array->type.space), p->out);
    print_name(p->out, " ", array->name);
    fprintf(p->out, ": %s", kernel_type_name(type));
    for (int d = 0; d < array->type.rank; d++)
        fprintf(p->out, "%s%" PRId64, d ? ", " : "[", storage->extent[d]);
    fputs(storage->elements ? "] =" : "]", p->out);
    size_t bytes = storage->elements ? vm_array_bytes(array->type, storage->extent) : 0;
    for (size_t at = 0; at < bytes; at += kernel_type_size(type)) {
        forms_constant element = {type, 0};
        memcpy(&element.bits, (const char *)storage->elements + at, kernel_type_size(type));
        start_word(p, INDENT);
        fputs(forms_spell_element(element).text, p->out);
    }
    end_line(p);
}

static void print_locals(printer *p, const vm_function *function) {
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (function->variables.at[i].storage)
            print_array(p, &function->variables.at[i]);
    for (uint32_t i = function->parameter_count; i < function->variables.count; i++) {
        if (line_is_full(p, 0))
            end_line(p);
        bool continues = p->line_start >= 0;
        if (!continues)
            start_word(p, INDENT);
        print_variable(p->out, continues ? ", " : "var ", &function->variables.at[i]);
    }
    end_line(p);
}

static bool print_function(printer *p, const vm_function *function) {
    p->function = function;
    p->level = 1;
    p->labels = calloc(function->code.count + 1, sizeof *p->labels);
    if (!p->labels)
        return false;
    assign_labels(p);
    print_signature(p, function);
    print_locals(p, function);
    for (uint32_t i = 0; i < function->code.count; i++)
        print_instruction(p, i);
    free(p->labels);
    return true;
}

static bool print_module(FILE *out, const kernel_module *module, bool lines) {
    printer p = {.out = out, .module = module, .lines = lines, .line = -1, .line_start = -1};
    if (lines) {
        fputs("source ", out);
        print_string(out, module->source);
        for (uint32_t i = 0; i < module->other_sources.count; i++) {
            fputs(", ", out);
            print_string(out, module->other_sources.at[i]);
        }
        fputs(module->origin ? " origin 1\n" : "\n", out);
    }
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (lines || i > 0)
            fputc('\n', out);
        if (!print_function(&p, &module->functions.at[i]))
            return false;
    }
    return true;
}

static bool print_with_lines(FILE *out, const kernel_module *module) {
    return print_module(out, module, true);
}

static bool print_without_lines(FILE *out, const kernel_module *module) {
    return print_module(out, module, false);
}

char *kernel_module_text(const kernel_module *module, bool lines) {
    return forms_gather(module, lines ? print_with_lines : print_without_lines, &(size_t){0});
}
