/* The Lua interface: a client is a state that has run client.lua. */
#include "kernelcast_lua.h"
#include "tests/launch/fixture.h"
#include "tests/stress/interface.h"

#include <lauxlib.h>
#include <lualib.h>

const char *const interface_refusal_in_child = NULL;

/* The script's table is at the bottom of the stack, and the arguments are above it. */
static const char *call(client *self, const char *name) {
    static _Thread_local char failure[1024];
    lua_State *L = (lua_State *)self;
    lua_getfield(L, 1, name);
    lua_insert(L, 2);
    if (lua_pcall(L, lua_gettop(L) - 2, 0, 0) == LUA_OK)
        return NULL;
    snprintf(failure, sizeof failure, "%s", lua_tostring(L, -1));
    lua_settop(L, 1);
    return failure;
}

static client *open_state(void) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "kernelcast", luaopen_kernelcast, false);
    lua_pop(L, 1);
    REQUIRE(luaL_dofile(L, SOURCE_FOLDER "/client.lua") == LUA_OK);
    return (client *)L;
}

client *client_open(void) {
    client *self = open_state();
    client_renew(self);
    return self;
}

void client_close(client *self) {
    lua_close((lua_State *)self);
}

void client_renew(client *self) {
    REQUIRE(!call(self, "renew"));
}

const char *client_launch(client *self, int64_t items) {
    lua_pushinteger((lua_State *)self, items);
    return call(self, "launch");
}

void client_collect(client *self) {
    REQUIRE(!call(self, "collect"));
}

void client_spin(client *self, int32_t *started) {
    kernel_lua_push_array((lua_State *)self, kernel_view_1d(KERNEL_I32, started, 1));
    call(self, "spin");
}

const char *interface_tour(void) {
    client *self = open_state();
    const char *failure = call(self, "tour");
    client_close(self);
    return failure;
}
