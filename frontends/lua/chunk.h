/* A Lua function's bytecode, as lua_dump gives it and as a tree of prototypes. */
#ifndef FRONTENDS_LUA_CHUNK_H
#define FRONTENDS_LUA_CHUNK_H

#include "frontends/lua/common.h"
#include "frontends/lua/instruction.h"
#include "kernelcast_typing.h"

typedef struct klua_upvalue {
    const char *name; /* NULL if stripped */
    bool in_register; /* whether `index` is a register of the parent, or an upvalue of it */
    int index;
} klua_upvalue;

/* A local is in scope from instruction `start` up to `end`. They are in order of `start`. */
typedef struct klua_local {
    const char *name;
    int start, end;
} klua_local;

typedef struct klua_prototype {
    int line, parameter_count, register_count;
    bool variadic;
    int code_count, constant_count, upvalue_count, child_count, local_count;
    klua_instruction *code;
    int *lines;                    /* one for each instruction; zeros if stripped */
    kernel_description *constants; /* a string's length counts any zero bytes */
    klua_upvalue *upvalues;
    struct klua_prototype *children;
    klua_local *locals;
} klua_prototype;

/* Pushes the dump of the Lua function at `index`. It is made once for each closure. */
void klua_push_dump(lua_State *L, int index);

/* Reads the Lua function at `index`, and pushes a value that keeps the result alive. */
const klua_prototype *klua_push_prototype(lua_State *L, int index);

/* Raises the error for bytecode that Lua's compiler cannot have made. */
_Noreturn void klua_fail_damaged(lua_State *L);

#endif
