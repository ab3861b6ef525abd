/* Raises errors, allocates through Lua's collector, and makes types of userdata. */
#include "frontends/lua/common.h"

#include <string.h>

void klua_fail(lua_State *L, const char *format, ...) {
    luaL_where(L, 1);
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    lua_concat(L, 2);
    lua_error(L);
    __builtin_unreachable();
}

void *klua_push_block(lua_State *L, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        klua_fail(L, "not enough memory");
    return memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
}

void klua_keep(lua_State *L, int keep) {
    lua_rawseti(L, keep, (lua_Integer)lua_rawlen(L, keep) + 1);
}

void *klua_keep_block(lua_State *L, int keep, size_t count, size_t size) {
    void *block = klua_push_block(L, count, size);
    klua_keep(L, keep);
    return block;
}

const char *klua_keep_string(lua_State *L, int keep, const char *text) {
    if (!text)
        return NULL;
    const char *copy = lua_pushstring(L, text);
    klua_keep(L, keep);
    return copy;
}

bool klua_has_event(lua_State *L, int index, const char *event) {
    bool found = luaL_getmetafield(L, index, event) != LUA_TNIL;
    lua_pop(L, found);
    return found;
}

void klua_set_string(lua_State *L, const char *name, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}

void klua_set_integer(lua_State *L, const char *name, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

void klua_set_number(lua_State *L, const char *name, lua_Number value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void klua_set_boolean(lua_State *L, const char *name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

void klua_push_finalizer(lua_State *L, lua_CFunction finalizer) {
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, finalizer);
    lua_setfield(L, -2, "__gc");
}

/* It is registered last, so a lack of memory cannot leave it half made. A finalizer that ran
 * meanwhile may have registered its own. */
static void register_class(lua_State *L, const klua_class *type) {
    lua_newtable(L);
    klua_set_string(L, "__name", type->name);
    lua_newtable(L);
    luaL_setfuncs(L, type->methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__index");
    luaL_setfuncs(L, type->events, 1);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, type) == LUA_TNIL) {
        lua_pushvalue(L, -2);
        lua_rawsetp(L, LUA_REGISTRYINDEX, type);
    }
    lua_pop(L, 2);
}

void klua_set_class(lua_State *L, const klua_class *type) {
    while (lua_rawgetp(L, LUA_REGISTRYINDEX, type) == LUA_TNIL) {
        lua_pop(L, 1);
        register_class(L, type);
    }
    lua_setmetatable(L, -2);
}
