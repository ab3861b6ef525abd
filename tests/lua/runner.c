/* Runs a Lua script with the module linked in, so that sanitizers cover both. The global `host`
 * lets the script do what only a C host can. */
#include "kernelcast_lua.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

/* How many more allocations succeed; any number if it is negative. */
static lua_Integer allowance = -1;

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    (void)user;
    if (!size) {
        free(block);
        return NULL;
    }
    bool grows = !block || size > old_size;
    if (grows && !allowance)
        return NULL;
    allowance -= grows && allowance > 0;
    return realloc(block, size);
}

/* host.starve(n, f) calls f with memory for n allocations, and gives what pcall would. */
static int starve(lua_State *L) {
    allowance = luaL_checkinteger(L, 1);
    int status = lua_pcall(L, 0, 1, 0);
    allowance = -1;
    lua_pushboolean(L, status == LUA_OK);
    lua_insert(L, -2);
    return 2;
}

static const void *latest_loan;

/* host.latest_loan() reads the first i64 of that memory, as the host would, unknown to the module.
 */
static int read_latest_loan(lua_State *L) {
    lua_pushinteger(L, *(const int64_t *)latest_loan);
    return 1;
}

/* host.lend(array, type, offset, read_only, extent, stride, ...) lends a view of an array's bytes.
 * A nil array stands for a NULL pointer. */
static int lend(lua_State *L) {
    kernel_view whole = {0};
    luaL_argcheck(L, lua_isnil(L, 1) || kernel_lua_to_array(L, 1, &whole), 1, "not an array");
    kernel_view view = {.data = whole.data ? (char *)whole.data + luaL_checkinteger(L, 3) : NULL,
                        .type = (kernel_type)luaL_checkinteger(L, 2),
                        .rank = (lua_gettop(L) - 4) / 2,
                        .read_only = lua_toboolean(L, 4)};
    for (int d = 0; d < view.rank && d < KERNEL_MAX_RANK; d++) {
        view.extent[d] = luaL_checkinteger(L, 5 + 2 * d);
        view.stride[d] = luaL_checkinteger(L, 6 + 2 * d);
    }
    kernel_lua_push_array(L, view);
    latest_loan = view.data;
    return 1;
}

static int revoke_loan(lua_State *L) {
    lua_pushboolean(L, kernel_lua_revoke_array(L, 1));
    return 1;
}

static void open_host(lua_State *L) {
    static const luaL_Reg functions[] = {{"starve", starve},
                                         {"lend", lend},
                                         {"revoke", revoke_loan},
                                         {"latest_loan", read_latest_loan},
                                         {0}};
    luaL_newlib(L, functions);
    for (kernel_type type = KERNEL_BOOL; kernel_type_name(type); type++) {
        lua_pushinteger(L, type);
        lua_setfield(L, -2, kernel_type_name(type));
    }
    lua_setglobal(L, "host");
}

int main(int argc, char **argv) {
    lua_State *L = argc > 1 ? lua_newstate(allocate, NULL) : NULL;
    if (!L) {
        fprintf(stderr, "usage: %s SCRIPT [ARGUMENT...]\n", argv[0]);
        return 2;
    }
    luaL_openlibs(L);
    luaL_requiref(L, "kernelcast", luaopen_kernelcast, false);
    open_host(L);
    int status = luaL_loadfile(L, argv[1]);
    for (int i = 2; !status && i < argc; i++)
        lua_pushstring(L, argv[i]);
    if (!status)
        status = lua_pcall(L, argc - 2, 0, 0);
    if (status)
        fprintf(stderr, "%s\n", luaL_tolstring(L, -1, NULL));
    lua_close(L);
    return status != LUA_OK;
}
