/* Gives the walker's statements their registers, lines and names. */
#include "frontends/lua/walker.h"

#include <string.h>

/* The engine puts a function's further arguments just after its parameters. */
int klua_register(const klua_walker *w, int reg) {
    if (reg >= KLUA_MAX_REGISTERS)
        klua_fail_damaged(w->L);
    return reg + (w->prototype->variadic && reg >= w->prototype->parameter_count);
}

int klua_new_register(klua_walker *w) {
    return w->next_register++;
}

static void end_constructor(klua_walker *w, int reg) {
    if (reg <= KLUA_MAX_REGISTERS)
        w->constructors[reg] = NULL;
}

static int count_targets(const kernel_statement *statement) {
    switch (statement->action) {
    case KERNEL_DO_CALL:
    case KERNEL_DO_SPREAD:
    case KERNEL_DO_NEXT: return statement->results == KERNEL_PACK ? 1 : statement->results;
    case KERNEL_DO_SET:
    case KERNEL_DO_RETURN:
    case KERNEL_DO_CLOSE:
    case KERNEL_DO_LABEL:
    case KERNEL_DO_JUMP:
    case KERNEL_DO_JUMP_IF:
    case KERNEL_DO_JUMP_UNLESS:
    case KERNEL_DO_REFUSE: return 0;
    default: return 1;
    }
}

void klua_emit(klua_walker *w, kernel_statement statement) {
    for (int i = 0; i < statement.count; i++)
        end_constructor(w, statement.operands[i]);
    for (int i = 0; i < count_targets(&statement); i++)
        end_constructor(w, statement.target + i);
    statement.span.line = w->prototype->lines[w->pc];
    kernel_routine_add(w->routine, &statement);
}

void klua_emit_move(klua_walker *w, int target, int source) {
    klua_emit(w, (kernel_statement){KERNEL_DO_MOVE, .target = target, KLUA_OPERANDS(source)});
}

void klua_emit_refusal(klua_walker *w, const char *text) {
    klua_emit(w, (kernel_statement){KERNEL_DO_REFUSE, .text = text});
}

static int emit_value(klua_walker *w, int target, kernel_statement statement) {
    statement.target = target == KLUA_NEW ? klua_new_register(w) : target;
    klua_emit(w, statement);
    return statement.target;
}

int klua_emit_literal(klua_walker *w, int target, kernel_description literal) {
    return emit_value(w, target, (kernel_statement){KERNEL_DO_LITERAL, .literal = &literal});
}

int klua_emit_integer(klua_walker *w, int target, int value) {
    return klua_emit_literal(w, target,
                             (kernel_description){KERNEL_KIND_NUMBER, .type = KERNEL_I64,
                                                  .weak = true, .integer = value});
}

static const kernel_description *find_constant(klua_walker *w, int index) {
    if (index >= w->prototype->constant_count)
        klua_fail_damaged(w->L);
    const kernel_description *constant = &w->prototype->constants[index];
    if (constant->text && strlen(constant->text) != (size_t)constant->length)
        klua_emit_refusal(w, KLUA_ZERO_IN_STRING);
    return constant;
}

int klua_emit_constant(klua_walker *w, int target, int index) {
    return klua_emit_literal(w, target, *find_constant(w, index));
}

const char *klua_constant_text(klua_walker *w, int index) {
    const char *text = find_constant(w, index)->text;
    if (!text)
        klua_fail_damaged(w->L);
    return text;
}

int klua_emit_upvalue(klua_walker *w, int target, int index) {
    if (index >= w->prototype->upvalue_count)
        klua_fail_damaged(w->L);
    klua_origin origin = w->origins[index];
    const char *name = w->prototype->upvalues[index].name;
    return emit_value(
        w, target,
        (kernel_statement){origin.action, .index = origin.index, .name = name ? name : "upvalue"});
}

int klua_list_registers(const klua_walker *w, int first, int count, int *list) {
    if (count == KERNEL_PACK)
        count = w->pack - first + 1;
    if (count < 0)
        klua_fail_damaged(w->L);
    for (int i = 0; i < count; i++)
        list[i] = klua_register(w, first + i);
    return count;
}

/* Locals take the lowest registers, in the order in which they enter scope. */
void klua_name_locals(klua_walker *w) {
    const klua_prototype *p = w->prototype;
    while (w->live_count && w->live_ends[w->live_count - 1] <= w->pc)
        kernel_routine_name(w->routine, klua_register(w, --w->live_count), NULL);
    for (; w->next_local < p->local_count; w->next_local++) {
        const klua_local *local = &p->locals[w->next_local];
        if (local->start > w->pc)
            break;
        if (local->end <= w->pc)
            continue;
        int reg = klua_register(w, w->live_count);
        w->live_ends[w->live_count++] = local->end;
        end_constructor(w, reg);
        bool hidden = !local->name || *local->name == '('; /* as "(for state)" is */
        kernel_routine_name(w->routine, reg, hidden ? NULL : local->name);
    }
}

const char *klua_name_of_new_local(const klua_walker *w, int reg) {
    const klua_prototype *p = w->prototype;
    if (reg != w->live_count || w->next_local == p->local_count)
        return KLUA_NAMELESS;
    const klua_local *local = &p->locals[w->next_local];
    return local->start == w->pc + 1 && local->name ? local->name : KLUA_NAMELESS;
}
