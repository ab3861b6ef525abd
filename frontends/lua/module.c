/* What `require "kernelcast"` gives. */
#include "frontends/lua/array.h"
#include "frontends/lua/builtins.h"
#include "frontends/lua/kernel.h"

static void set_boolean(lua_State *L, const char *name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

static int list_units(lua_State *L) {
    lua_newtable(L);
    kernel_unit_info info;
    for (int i = 0; kernel_get_unit(i, &info); i++) {
        lua_createtable(L, 0, 4);
        klua_set_string(L, "name", info.unit);
        klua_set_string(L, "description", info.description);
        set_boolean(L, "available", info.available);
        set_boolean(L, "gpu", info.gpu);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

int luaopen_kernelcast(lua_State *L) {
    static const luaL_Reg functions[] = {{"array", klua_new_array}, {"units", list_units}, {0}};
    luaL_newlib(L, functions);
    klua_set_string(L, "version", kernel_version());
    klua_open_kernels(L);
    klua_open_builtins(L);
    return 1;
}
