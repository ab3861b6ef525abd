/* Raises errors, and allocates through Lua's collector. */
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
