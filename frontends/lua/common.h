/* What every file of the Lua module relies on.
 *
 * A Lua error is a longjmp, so the module keeps two rules. It owns memory only through Lua's
 * collector. And nothing that can raise is called from inside the library, except under lua_pcall.
 */
#ifndef FRONTENDS_LUA_COMMON_H
#define FRONTENDS_LUA_COMMON_H

#include "kernelcast_lua.h"

#include <lauxlib.h>

_Static_assert(LUA_VERSION_NUM == 504, "the module reads the bytecode of Lua 5.4");
_Static_assert(sizeof(lua_Integer) == sizeof(int64_t) && sizeof(lua_Number) == sizeof(double),
               "kernels compute with 64-bit integers and floats, as Lua must");

/* luaL_error, declared so that compilers know that it does not return. */
_Noreturn void klua_fail(lua_State *L, const char *format, ...);

/* Pushes a zeroed block, or raises. */
void *klua_push_block(lua_State *L, size_t count, size_t size);

/* Pops a value, and keeps it alive for as long as the table at the absolute index `keep`. */
void klua_keep(lua_State *L, int keep);

/* A zeroed block, or a copy of a string, that lives as long as that table. NULL gives NULL. */
void *klua_keep_block(lua_State *L, int keep, size_t count, size_t size);
const char *klua_keep_string(lua_State *L, int keep, const char *text);

/* Whether the value has that metamethod. */
bool klua_has_event(lua_State *L, int index, const char *event);

/* Sets a field of the table on top. */
void klua_set_string(lua_State *L, const char *name, const char *text);

#endif
