/* Builtins are known by value and not by name, so `local sin = math.sin` works. The registry has a
 * table from each function to its name. */
#include "frontends/lua/builtins.h"

#include "kernelcast_typing.h"

#include <lualib.h>
#include <string.h>

static const char names_key;

static int only_in_kernels(lua_State *L) {
    klua_fail(L, "kernelcast.%s works only inside a kernel; use kc.kernel(f):execute(range, ...)",
              lua_tostring(L, lua_upvalueindex(1)));
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Pushes "print" or "math.sin", or nil if the host has not opened that library. */
static void push_standard(lua_State *L, const char *path) {
    const char *dot = strchr(path, '.');
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (dot)
        lua_pushlstring(L, path, (size_t)(dot - path));
    else
        lua_pushliteral(L, LUA_GNAME);
    bool opened = lua_rawget(L, -2) == LUA_TTABLE;
    lua_remove(L, -2);
    if (!opened)
        return;
    lua_pushstring(L, dot ? dot + 1 : path);
    lua_rawget(L, -2);
    lua_remove(L, -2);
}

/* Pushes the function that stands for a builtin, or else some other value. */
static void push_builtin(lua_State *L, int module, const char *name) {
    const char *own = after(name, "kernelcast."), *standard = after(name, "lua.");
    if (standard) {
        push_standard(L, standard);
    } else if (own && strcmp(own, "local") != 0) { /* a keyword, so it is local_array */
        lua_pushstring(L, own);
        lua_pushcclosure(L, only_in_kernels, 1);
        lua_pushvalue(L, -1);
        lua_setfield(L, module, own);
    } else {
        lua_pushnil(L);
    }
}

void klua_open_builtins(lua_State *L) {
    int module = lua_gettop(L);
    /* If the module is opened again, the functions from the first time still work. */
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &names_key) == LUA_TNIL)
        lua_newtable(L);
    for (int i = 0; kernel_builtin_name(i); i++) {
        push_builtin(L, module, kernel_builtin_name(i));
        if (lua_iscfunction(L, -1)) {
            lua_pushstring(L, kernel_builtin_name(i));
            lua_rawset(L, -3);
        } else {
            lua_pop(L, 1);
        }
    }
    lua_rawsetp(L, LUA_REGISTRYINDEX, &names_key);
    lua_settop(L, module);
}

const char *klua_builtin_name(lua_State *L, int index) {
    index = lua_absindex(L, index);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &names_key);
    lua_pushvalue(L, index);
    lua_rawget(L, -2);
    const char *name = lua_tostring(L, -1);
    lua_pop(L, 2);
    return name;
}

bool klua_is_math(lua_State *L, int index) {
    index = lua_absindex(L, index);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(L, -1, LUA_MATHLIBNAME);
    bool same = lua_rawequal(L, -1, index);
    lua_pop(L, 2);
    return same;
}
