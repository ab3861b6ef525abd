/* Walks a function's values, operators, jumps, loops, calls and closures. */
#include "frontends/lua/walker.h"

#include "frontends/lua/messages.h"

static void walk_prototype(klua_walker *w, const char *name);

/* ---- Operators ---- */

/* Where an operator's operands are. Those of a comparison are `a` and then `b`. */
typedef enum form {
    NOT_AN_OPERATOR,
    UNARY,
    REGISTERS,
    WITH_CONSTANT,
    WITH_INTEGER,
    INTEGER_FIRST,
} form;

static const struct {
    kernel_operation operation;
    form form;
} operators[KLUA_OPCODE_COUNT] = {
    [OP_ADDI] = {KERNEL_ADD, WITH_INTEGER},
    [OP_ADDK] = {KERNEL_ADD, WITH_CONSTANT},
    [OP_SUBK] = {KERNEL_SUBTRACT, WITH_CONSTANT},
    [OP_MULK] = {KERNEL_MULTIPLY, WITH_CONSTANT},
    [OP_MODK] = {KERNEL_MODULO, WITH_CONSTANT},
    [OP_POWK] = {KERNEL_POWER, WITH_CONSTANT},
    [OP_DIVK] = {KERNEL_DIVIDE, WITH_CONSTANT},
    [OP_IDIVK] = {KERNEL_FLOOR_DIVIDE, WITH_CONSTANT},
    [OP_BANDK] = {KERNEL_BIT_AND, WITH_CONSTANT},
    [OP_BORK] = {KERNEL_BIT_OR, WITH_CONSTANT},
    [OP_BXORK] = {KERNEL_BIT_XOR, WITH_CONSTANT},
    [OP_SHRI] = {KERNEL_SHIFT_RIGHT, WITH_INTEGER},
    [OP_SHLI] = {KERNEL_SHIFT_LEFT, INTEGER_FIRST},
    [OP_ADD] = {KERNEL_ADD, REGISTERS},
    [OP_SUB] = {KERNEL_SUBTRACT, REGISTERS},
    [OP_MUL] = {KERNEL_MULTIPLY, REGISTERS},
    [OP_MOD] = {KERNEL_MODULO, REGISTERS},
    [OP_POW] = {KERNEL_POWER, REGISTERS},
    [OP_DIV] = {KERNEL_DIVIDE, REGISTERS},
    [OP_IDIV] = {KERNEL_FLOOR_DIVIDE, REGISTERS},
    [OP_BAND] = {KERNEL_BIT_AND, REGISTERS},
    [OP_BOR] = {KERNEL_BIT_OR, REGISTERS},
    [OP_BXOR] = {KERNEL_BIT_XOR, REGISTERS},
    [OP_SHL] = {KERNEL_SHIFT_LEFT, REGISTERS},
    [OP_SHR] = {KERNEL_SHIFT_RIGHT, REGISTERS},
    [OP_UNM] = {KERNEL_NEGATE, UNARY},
    [OP_BNOT] = {KERNEL_INVERT, UNARY},
    [OP_NOT] = {KERNEL_NOT, UNARY},
    [OP_LEN] = {KERNEL_LENGTH, UNARY},
    [OP_EQ] = {KERNEL_EQUAL, REGISTERS},
    [OP_LT] = {KERNEL_LESS, REGISTERS},
    [OP_LE] = {KERNEL_LESS_EQUAL, REGISTERS},
    [OP_EQK] = {KERNEL_EQUAL, WITH_CONSTANT},
    [OP_EQI] = {KERNEL_EQUAL, WITH_INTEGER},
    [OP_LTI] = {KERNEL_LESS, WITH_INTEGER},
    [OP_LEI] = {KERNEL_LESS_EQUAL, WITH_INTEGER},
    [OP_GTI] = {KERNEL_GREATER, WITH_INTEGER},
    [OP_GEI] = {KERNEL_GREATER_EQUAL, WITH_INTEGER},
};

/* `right` and `integer` are the two readings of the second operand's field. */
static void operate(klua_walker *w, klua_opcode opcode, int target, int left, int right,
                    int integer) {
    form shape = operators[opcode].form;
    int operands[2] = {klua_register(w, left), klua_register(w, right)};
    if (shape == WITH_CONSTANT)
        operands[1] = klua_emit_constant(w, KLUA_NEW, right);
    if (shape == INTEGER_FIRST)
        operands[1] = operands[0];
    if (shape == WITH_INTEGER || shape == INTEGER_FIRST)
        operands[shape == WITH_INTEGER] = klua_emit_integer(w, KLUA_NEW, integer);
    klua_emit(w, (kernel_statement){KERNEL_DO_OPERATE, .target = target,
                                    .operation = operators[opcode].operation,
                                    .count = shape == UNARY ? 1 : 2, .operands = operands});
}

/* ---- Jumps and loops ---- */

/* The instruction at a distance from the present one. */
static int pc_at(const klua_walker *w, int distance) {
    int pc = w->pc + distance;
    if (pc < 0 || pc >= w->prototype->code_count)
        klua_fail_damaged(w->L);
    return pc;
}

/* The instruction that this one may go to, besides the next; or -1. */
static int destination(const klua_walker *w, klua_instruction i) {
    switch (i.opcode) {
    case OP_JMP: return pc_at(w, 1 + i.jump);
    case OP_LFALSESKIP:
    case OP_TESTSET: return pc_at(w, 2);
    case OP_FORPREP: return pc_at(w, i.bx + 2);  /* past its FORLOOP */
    case OP_TFORPREP: return pc_at(w, i.bx + 3); /* past its TFORCALL and TFORLOOP */
    default: return -1;
    }
}

static void emit_label(klua_walker *w, kernel_action action, int label) {
    klua_emit(w, (kernel_statement){action, .label = label});
}

static void emit_branch(klua_walker *w, int condition, bool when, int label) {
    klua_emit(w, (kernel_statement){when ? KERNEL_DO_JUMP_IF : KERNEL_DO_JUMP_UNLESS,
                                    .label = label, KLUA_OPERANDS(condition)});
}

/* A test is followed by the jump that it takes if the condition is `k`. The two become one. */
static void walk_test(klua_walker *w, klua_instruction i) {
    int condition = klua_register(w, i.a);
    if (i.opcode != OP_TEST) {
        condition = klua_new_register(w);
        operate(w, i.opcode, condition, i.a, i.b, i.signed_b);
    }
    w->pc = pc_at(w, 1);
    klua_instruction jump = w->prototype->code[w->pc];
    if (jump.opcode != OP_JMP)
        klua_fail_damaged(w->L);
    emit_branch(w, condition, i.k, destination(w, jump));
}

/* Lua tests a `for` loop at its end, and the engine at its head: a label within the instruction
 * that prepares the loop. */
static int loop_head(const klua_walker *w, int pc) {
    return w->prototype->code_count + pc;
}

static void begin_loop(klua_walker *w, klua_instruction i) {
    bool numeric = i.opcode == OP_FORPREP;
    int state[3];
    klua_list_registers(w, i.a, 3, state);
    klua_emit(w,
              (kernel_statement){numeric ? KERNEL_DO_COUNT : KERNEL_DO_ITERATE, .target = state[0],
                                 .count = numeric ? 3 : 1, .operands = state});
    emit_label(w, KERNEL_DO_LABEL, loop_head(w, w->pc));
    int variables = numeric ? 1 : w->prototype->code[pc_at(w, i.bx + 1)].c;
    klua_emit(w, (kernel_statement){
                     KERNEL_DO_NEXT, .target = klua_register(w, i.a + (numeric ? 3 : 4)),
                     .results = variables, .label = destination(w, i), KLUA_OPERANDS(state[0])});
}

/* ---- Calls and closures ---- */

/* Lua stores a count plus one, and zero for "all that there are". */
static int count_of(int field) {
    return field ? field - 1 : KERNEL_PACK;
}

static void emit_on_list(klua_walker *w, kernel_statement statement, int first, int count) {
    int operands[KLUA_MAX_OPERANDS];
    statement.count = klua_list_registers(w, first, count, operands);
    statement.operands = operands;
    klua_emit(w, statement);
}

/* A tail call is followed by a return of all its results. */
static void walk_call(klua_walker *w, klua_instruction i) {
    int results = i.opcode == OP_TAILCALL ? KERNEL_PACK : count_of(i.c);
    emit_on_list(
        w, (kernel_statement){KERNEL_DO_CALL, .target = klua_register(w, i.a), .results = results},
        i.a, i.b ? i.b : KERNEL_PACK);
    w->pack = i.a;
}

static void walk_varargs(klua_walker *w, klua_instruction i) {
    klua_emit(w, (kernel_statement){KERNEL_DO_SPREAD, .target = klua_register(w, i.a),
                                    .results = count_of(i.c),
                                    KLUA_OPERANDS(w->prototype->parameter_count)});
    w->pack = i.a;
}

static klua_walker *new_walker(lua_State *L, int keep, const klua_prototype *prototype) {
    klua_walker *w = klua_keep_block(L, keep, 1, sizeof *w);
    *w = (klua_walker){L, keep, .prototype = prototype};
    w->next_register = prototype->register_count + prototype->variadic;
    w->origins = klua_keep_block(L, keep, (size_t)prototype->upvalue_count, sizeof *w->origins);
    return w;
}

/* An upvalue from outside the kernel is the same OUTER at any depth. The rest are captured. */
static void walk_closure(klua_walker *w, klua_instruction i) {
    if (i.bx >= w->prototype->child_count)
        klua_fail_damaged(w->L);
    klua_walker *inner = new_walker(w->L, w->keep, &w->prototype->children[i.bx]);
    int captured[KLUA_MAX_OPERANDS], count = 0;
    for (int u = 0; u < inner->prototype->upvalue_count; u++) {
        klua_upvalue upvalue = inner->prototype->upvalues[u];
        if (count == KLUA_MAX_OPERANDS ||
            (!upvalue.in_register && upvalue.index >= w->prototype->upvalue_count))
            klua_fail_damaged(w->L);
        if (!upvalue.in_register && w->origins[upvalue.index].action == KERNEL_DO_OUTER) {
            inner->origins[u] = w->origins[upvalue.index];
            continue;
        }
        inner->origins[u] = (klua_origin){KERNEL_DO_CAPTURED, count};
        captured[count++] = upvalue.in_register ? klua_register(w, upvalue.index)
                                                : klua_emit_upvalue(w, KLUA_NEW, upvalue.index);
    }
    inner->file = w->file;
    inner->routine = kernel_routine_nest(w->routine);
    walk_prototype(inner, klua_name_of_new_local(w, i.a));
    klua_emit(w,
              (kernel_statement){KERNEL_DO_CLOSURE, .target = klua_register(w, i.a),
                                 .routine = inner->routine, .count = count, .operands = captured});
}

static void refuse_upvalue_assignment(klua_walker *w, int upvalue) {
    if (upvalue >= w->prototype->upvalue_count)
        klua_fail_damaged(w->L);
    const char *name = w->prototype->upvalues[upvalue].name;
    klua_emit_refusal(w, lua_pushfstring(w->L,
                                         "a kernel cannot assign to the upvalue '%s'\n"
                                         "return the value, or store it in an array",
                                         name ? name : "?"));
    lua_pop(w->L, 1);
}

/* ---- Instructions ---- */

static void walk_load(klua_walker *w, klua_instruction i) {
    int a = klua_register(w, i.a);
    kernel_description number = {KERNEL_KIND_NUMBER, .weak = true};
    switch (i.opcode) {
    case OP_LOADI: klua_emit_integer(w, a, i.signed_bx); return;
    case OP_LOADK: klua_emit_constant(w, a, i.bx); return;
    case OP_LOADKX: klua_emit_constant(w, a, w->prototype->code[pc_at(w, 1)].ax); return;
    case OP_LOADNIL:
        for (int k = 0; k <= i.b; k++)
            klua_emit_literal(w, klua_register(w, i.a + k),
                              (kernel_description){.kind = KERNEL_KIND_NONE});
        return;
    case OP_LOADF:
        number.type = KERNEL_F64;
        number.real = i.signed_bx;
        break;
    default:
        number.type = KERNEL_BOOL;
        number.integer = i.opcode == OP_LOADTRUE;
        break;
    }
    klua_emit_literal(w, a, number);
    if (i.opcode == OP_LFALSESKIP)
        emit_label(w, KERNEL_DO_JUMP, destination(w, i));
}

static void walk_other(klua_walker *w, klua_instruction i) {
    int a = klua_register(w, i.a), b = klua_register(w, i.b);
    const kernel_statement leave = {.action = KERNEL_DO_RETURN};
    switch (i.opcode) {
    case OP_MOVE: klua_emit_move(w, a, b); break;
    case OP_GETUPVAL: klua_emit_upvalue(w, a, i.b); break;
    case OP_SETUPVAL: refuse_upvalue_assignment(w, i.b); break;
    case OP_CONCAT:
        emit_on_list(w, (kernel_statement){KERNEL_DO_JOIN, .target = a}, i.a, i.b);
        break;
    case OP_CLOSE: klua_emit(w, (kernel_statement){KERNEL_DO_CLOSE, .index = a}); break;
    case OP_TBC:
        klua_emit_refusal(w, "a kernel cannot have a to-be-closed variable\nleave out <close>");
        break;
    case OP_JMP: emit_label(w, KERNEL_DO_JUMP, destination(w, i)); break;
    case OP_TESTSET:
        emit_branch(w, b, !i.k, destination(w, i));
        klua_emit_move(w, a, b);
        break;
    case OP_CALL:
    case OP_TAILCALL: walk_call(w, i); break;
    case OP_RETURN: emit_on_list(w, leave, i.a, count_of(i.b)); break;
    case OP_RETURN0: emit_on_list(w, leave, i.a, 0); break;
    case OP_RETURN1: emit_on_list(w, leave, i.a, 1); break;
    case OP_FORPREP:
    case OP_TFORPREP: begin_loop(w, i); break;
    case OP_FORLOOP:
    case OP_TFORLOOP: emit_label(w, KERNEL_DO_JUMP, loop_head(w, pc_at(w, -i.bx))); break;
    case OP_CLOSURE: walk_closure(w, i); break;
    case OP_VARARG: walk_varargs(w, i); break;
    /* These serve metamethods, or their neighbours have done their work. */
    case OP_MMBIN:
    case OP_MMBINI:
    case OP_MMBINK:
    case OP_TFORCALL:
    case OP_VARARGPREP:
    case OP_EXTRAARG: break;
    default: klua_walk_table(w, i); break;
    }
}

static void walk_instruction(klua_walker *w, klua_instruction i) {
    if (i.opcode >= OP_LOADI && i.opcode <= OP_LOADNIL)
        walk_load(w, i);
    else if (i.opcode >= OP_EQ && i.opcode <= OP_TEST)
        walk_test(w, i);
    else if (i.opcode < KLUA_OPCODE_COUNT && operators[i.opcode].form)
        operate(w, i.opcode, klua_register(w, i.a), i.b, i.c, i.signed_c);
    else
        walk_other(w, i);
}

static void walk_prototype(klua_walker *w, const char *name) {
    const klua_prototype *p = w->prototype;
    kernel_routine_begin(w->routine, &(kernel_heading){name, w->file, p->line, p->parameter_count,
                                                       .variadic = p->variadic});
    bool *labelled = klua_keep_block(w->L, w->keep, (size_t)p->code_count, sizeof *labelled);
    for (w->pc = 0; w->pc < p->code_count; w->pc++) {
        int pc = destination(w, p->code[w->pc]);
        if (pc >= 0)
            labelled[pc] = true;
    }
    /* Parameters are named first, though their scope may start after a VARARGPREP. */
    for (int i = 0; i < p->parameter_count && i < p->local_count; i++)
        kernel_routine_name(w->routine, i, p->locals[i].name);
    for (w->pc = 0; w->pc < p->code_count; w->pc++) {
        if (labelled[w->pc])
            emit_label(w, KERNEL_DO_LABEL, w->pc);
        klua_name_locals(w);
        walk_instruction(w, p->code[w->pc]);
    }
}

void klua_walk(lua_State *L, int index, const char *name, kernel_routine *routine) {
    index = lua_absindex(L, index);
    const char *file = klua_push_file(L, index);
    const klua_prototype *prototype = klua_push_prototype(L, index);
    klua_walker *w = new_walker(L, lua_gettop(L), prototype);
    for (int u = 0; u < prototype->upvalue_count; u++)
        w->origins[u] = (klua_origin){KERNEL_DO_OUTER, u};
    w->file = file;
    w->routine = routine;
    walk_prototype(w, name);
    lua_pop(L, 2);
}
