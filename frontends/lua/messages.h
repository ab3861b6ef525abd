/* Raises the library's failures as Lua errors that start with the user's file and line. */
#ifndef FRONTENDS_LUA_MESSAGES_H
#define FRONTENDS_LUA_MESSAGES_H

#include "frontends/lua/common.h"
#include "kernelcast_typing.h"

/* Pushes what messages call the source of the Lua function at `index`. */
const char *klua_push_file(lua_State *L, int index);

/* kernel_last_error(), at the line of the caller. */
_Noreturn void klua_fail_last(lua_State *L);

/* The failure of a launch. `program` is NULL for a kernel that was loaded. */
_Noreturn void klua_fail_launch(lua_State *L, const kernel_program *program,
                                const kernel_error *failure);

/* A compile error. The functions among the first `count` items of the table at `values` lead to the
 * source, to quote it. */
_Noreturn void klua_fail_compile(lua_State *L, const kernel_diagnostic *diagnostic, int values,
                                 int count);

#endif
