/* Watches the main thread's hook. */
#include "frontends/lua/watch.h"

klua_watch klua_begin_watch(lua_State *L) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main = lua_tothread(L, -1);
    lua_pop(L, 1);
    return (klua_watch){main, lua_gethook(main)};
}

bool klua_is_interrupted(const klua_watch *watch) {
    return lua_gethook(watch->main) != watch->hook;
}

static int do_nothing(lua_State *L) {
    (void)L;
    return 0;
}

/* A call lets the hook raise its own error now, and not a second one after ours. */
void klua_fail_interrupted(lua_State *L) {
    lua_pushcfunction(L, do_nothing);
    lua_call(L, 0, 0);
    klua_fail(L, "interrupted!");
}
