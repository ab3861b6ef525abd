/* Knows which of Lua's C functions are the typing engine's builtins. */
#ifndef FRONTENDS_LUA_BUILTINS_H
#define FRONTENDS_LUA_BUILTINS_H

#include "frontends/lua/common.h"

/* Adds the kernel-side names to the module's table, which is on top, and finds the standard ones.
 */
void klua_open_builtins(lua_State *L);

/* The kernel_builtin_name() of the value at `index`, or NULL. */
const char *klua_builtin_name(lua_State *L, int index);

/* Whether the value at `index` is the standard `math` table. */
bool klua_is_math(lua_State *L, int index);

#endif
