/* The walker turns a function's bytecode into the typing engine's statements, one instruction at a
 * time. What the statements mean is left to kernel_lua_rules().
 *
 * The label of an instruction is its index. The walker's own registers come after Lua's. */
#ifndef FRONTENDS_LUA_WALKER_H
#define FRONTENDS_LUA_WALKER_H

#include "frontends/lua/chunk.h"

enum { KLUA_MAX_REGISTERS = 256, KLUA_MAX_OPERANDS = 256 };

#define KLUA_NAMELESS "anonymous"

/* The engine would take the string to end there. */
#define KLUA_ZERO_IN_STRING \
    "a kernel cannot use a string with a zero byte\npass its bytes in a kc.array(\"u8\", ...)"

/* Walks the Lua function at `index`, which messages call `name`. */
void klua_walk(lua_State *L, int index, const char *name, kernel_routine *routine);

/* A KERNEL_DO_OUTER has the index of an upvalue, or else it is a global. Then it has this of the
 * upvalue that is _ENV, and this of that gives the upvalue back. */
static inline int klua_global_index(int index) {
    return -1 - index;
}

/* ---- Within the walker ---- */

/* Lua fills a new table in steps. Each step makes the tuple anew, from copies of the items. */
typedef struct klua_constructor {
    int count, fields_left;
    int items[KLUA_MAX_OPERANDS];
    const char *names[KLUA_MAX_OPERANDS];
} klua_constructor;

/* Where one of a routine's upvalues comes from: a KERNEL_DO_OUTER or a KERNEL_DO_CAPTURED. */
typedef struct klua_origin {
    kernel_action action;
    int index;
} klua_origin;

typedef struct klua_walker {
    lua_State *L;
    int keep;
    const char *file;
    const klua_prototype *prototype;
    klua_origin *origins; /* one for each upvalue */
    kernel_routine *routine;
    int pc;
    int next_register;
    int pack; /* the Lua register that holds the latest open list of results */
    /* For each register that holds a new table which nothing has used yet. */
    klua_constructor *constructors[KLUA_MAX_REGISTERS + 1];
    int next_local, live_count;
    int live_ends[KLUA_MAX_REGISTERS]; /* where the local in each register leaves scope */
} klua_walker;

/* The engine's number for one of Lua's registers. */
int klua_register(const klua_walker *w, int reg);
int klua_new_register(klua_walker *w);

void klua_emit(klua_walker *w, kernel_statement statement);
void klua_emit_move(klua_walker *w, int target, int source);
void klua_emit_refusal(klua_walker *w, const char *text);

#define KLUA_OPERANDS(...) \
    .operands = (const int[]){__VA_ARGS__}, .count = sizeof((int[]){__VA_ARGS__}) / sizeof(int)

/* Each puts a value in `target`, or in a new register if that is KLUA_NEW, and gives the register.
 */
enum { KLUA_NEW = -1 };
int klua_emit_literal(klua_walker *w, int target, kernel_description literal);
int klua_emit_integer(klua_walker *w, int target, int value);
int klua_emit_constant(klua_walker *w, int target, int index);
int klua_emit_upvalue(klua_walker *w, int target, int index);

/* The text of a constant that is a string. */
const char *klua_constant_text(klua_walker *w, int index);

/* Lists `count` of Lua's registers from `first`; with KERNEL_PACK, those up to the pack. */
int klua_list_registers(const klua_walker *w, int first, int count, int *list);

/* Tells the engine of the locals that enter and leave scope at this instruction. */
void klua_name_locals(klua_walker *w);

/* The local that the next instruction finds new in this register of Lua's, or KLUA_NAMELESS. */
const char *klua_name_of_new_local(const klua_walker *w, int reg);

/* The instructions that make, read and write tables. */
void klua_walk_table(klua_walker *w, klua_instruction i);

#endif
