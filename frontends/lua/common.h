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

/* Each sets a field of the table on top. */
void klua_set_string(lua_State *L, const char *name, const char *text);
void klua_set_integer(lua_State *L, const char *name, lua_Integer value);
void klua_set_number(lua_State *L, const char *name, lua_Number value);
void klua_set_boolean(lua_State *L, const char *name, bool value);

/* Pushes a new metatable that has only a finalizer. */
void klua_push_finalizer(lua_State *L, lua_CFunction finalizer);

static inline bool klua_in_finalizer(lua_State *L) {
    return lua_gc(L, LUA_GCISRUNNING) < 0;
}

/* A type of userdata. Its address is its metatable's key in the registry, which is quicker to find
 * than a name. The table of methods is `__index`, unless that is among the events, and is their
 * upvalue. */
typedef struct klua_class {
    const char *name;
    const luaL_Reg *methods, *events;
} klua_class;

/* Gives the userdata on top that type. */
void klua_set_class(lua_State *L, const klua_class *type);

/* The userdata at `index` if it has that type. Otherwise one gives NULL, and the other raises. */
static inline void *klua_to_object(lua_State *L, int index, const klua_class *type) {
    void *found = lua_touserdata(L, index);
    if (!found || !lua_getmetatable(L, index))
        return NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, type);
    bool same = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return same ? found : NULL;
}

static inline void *klua_check_object(lua_State *L, int index, const klua_class *type) {
    void *found = klua_to_object(L, index, type);
    if (found)
        return found;
    luaL_typeerror(L, index, type->name);
    __builtin_unreachable();
}

#endif
