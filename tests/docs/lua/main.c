#include <kernelcast_lua.h>
#include <lauxlib.h>

int main(void) {
    struct {
        double speed, height;
    } balls[2] = {{0}};
    int count = 2;
    lua_State *L = luaL_newstate();
#include "c-1"
    lua_setglobal(L, "heights");
    return luaL_dostring(L, "return heights[1]") == LUA_OK; /* it has been revoked */
}
