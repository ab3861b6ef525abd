/* Walks the raw keys and values of tables, breadth first, so neither cycles nor depth can hurt.
 * Only the tables that lead to an array that moves are copied, so the rest keep their identity. */
#include "frontends/lua/adapt.h"

#include "frontends/lua/array.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/options.h"
#include "frontends/lua/transfer.h"

#include <string.h>

/* The stack of a walk. A node is a table or an array. */
enum {
    ROOT = 1,
    UNITS,
    NODES,   /* a list of them all */
    PARENTS, /* from each node to a list of the tables that hold it */
    CHANGED, /* a list of those that are replaced */
    COPIES,  /* from each of those to what replaces it */
};

static void append(lua_State *L, int list, int value) {
    lua_pushvalue(L, value);
    klua_keep(L, list);
}

static void note(lua_State *L, int value, int parent) {
    if (!lua_istable(L, value) && !klua_to_array(L, value))
        return;
    lua_pushvalue(L, value);
    if (lua_rawget(L, PARENTS) == LUA_TNIL) {
        lua_pop(L, 1);
        append(L, NODES, value);
        lua_newtable(L);
        lua_pushvalue(L, value);
        lua_pushvalue(L, -2);
        lua_rawset(L, PARENTS);
    }
    if (parent)
        append(L, lua_gettop(L), parent);
    lua_pop(L, 1);
}

static void find_nodes(lua_State *L) {
    lua_settop(L, UNITS);
    for (int i = NODES; i <= COPIES; i++)
        lua_newtable(L);
    note(L, ROOT, 0);
    int node = COPIES + 1;
    for (lua_Integer i = 1; lua_rawgeti(L, NODES, i) != LUA_TNIL; i++, lua_settop(L, COPIES)) {
        if (!lua_istable(L, node))
            continue;
        for (lua_pushnil(L); lua_next(L, node); lua_pop(L, 1)) {
            note(L, node + 1, node);
            note(L, node + 2, node);
        }
    }
    lua_settop(L, COPIES);
}

int klua_unit_of(lua_State *L) {
    luaL_checkany(L, ROOT);
    find_nodes(L);
    kernel_array_info first = {0};
    for (lua_Integer i = 1; lua_rawgeti(L, NODES, i) != LUA_TNIL; i++, lua_pop(L, 1)) {
        const klua_array *array = klua_to_array(L, -1);
        if (!array)
            continue;
        kernel_array_info info = klua_array_describe(L, array);
        if (strcmp(info.home, "auto") == 0)
            memcpy(info.home, info.place, sizeof info.home);
        if (*first.home && strcmp(first.home, info.home) != 0) {
            lua_pushliteral(L, "mixed");
            return 1;
        }
        first = info;
    }
    lua_pushstring(L, *first.home ? first.home : "independent");
    return 1;
}

/* ---- Adapting ---- */

static kernel_array *make_array(const kernel_view *shape, const void *units) {
    return kernel_array_create(units, shape->type, shape->rank, shape->extent);
}

/* Pops what replaces the node. */
static void replace_node(lua_State *L, int node) {
    lua_pushvalue(L, node);
    lua_insert(L, -2);
    lua_rawset(L, COPIES);
    append(L, CHANGED, node);
}

/* On the host, an ordinary array is the one whose elements a script reads quickly. */
static void move_arrays(lua_State *L, const char *units, const char *home) {
    int node = COPIES + 1;
    for (lua_Integer i = 1; lua_rawgeti(L, NODES, i) != LUA_TNIL; i++, lua_settop(L, COPIES)) {
        const klua_array *array = klua_to_array(L, node);
        if (!array || strcmp(klua_array_describe(L, array).home, home) == 0)
            continue;
        if (strcmp(home, "cpu") == 0)
            klua_push_ordinary(L, array->view);
        else
            klua_push_resident(L, array->view, make_array, units);
        klua_transfer(L, node + 1, node, 0);
        replace_node(L, node);
    }
    lua_settop(L, COPIES);
}

/* Gives an empty copy to each table that leads to a changed node. */
static void spread_to_parents(lua_State *L) {
    int parents = COPIES + 1, parent = parents + 1;
    for (lua_Integer i = 1; lua_rawgeti(L, CHANGED, i) != LUA_TNIL; i++, lua_settop(L, COPIES)) {
        lua_rawget(L, PARENTS);
        for (lua_Integer k = 1; lua_rawgeti(L, parents, k) != LUA_TNIL; k++) {
            lua_pushvalue(L, parent);
            if (lua_rawget(L, COPIES) == LUA_TNIL) {
                lua_newtable(L);
                replace_node(L, parent);
            }
            lua_settop(L, parents);
        }
    }
    lua_settop(L, COPIES);
}

static void push_adapted(lua_State *L, int value) {
    lua_pushvalue(L, value);
    if (lua_rawget(L, COPIES) == LUA_TNIL)
        lua_copy(L, value, -1);
}

static void fill_copies(lua_State *L) {
    int node = COPIES + 1, copy = node + 1;
    for (lua_Integer i = 1; lua_rawgeti(L, CHANGED, i) != LUA_TNIL; i++, lua_settop(L, COPIES)) {
        if (!lua_istable(L, node))
            continue;
        push_adapted(L, node);
        for (lua_pushnil(L); lua_next(L, node); lua_pop(L, 1)) {
            push_adapted(L, copy + 1);
            push_adapted(L, copy + 2);
            lua_rawset(L, copy);
        }
        if (lua_getmetatable(L, node))
            lua_setmetatable(L, copy);
    }
}

int klua_adapt(lua_State *L) {
    const char *units = klua_check_units(L, 1);
    luaL_checkany(L, 2);
    lua_settop(L, 2);
    lua_insert(L, ROOT);
    kernel_unit_info found;
    if (kernel_find_unit(units, &found))
        klua_fail_last(L);
    bool hosted = strcmp(found.unit, "auto") != 0 && !strchr(found.unit, ':');
    find_nodes(L);
    move_arrays(L, units, hosted ? "cpu" : found.unit);
    spread_to_parents(L);
    fill_copies(L);
    push_adapted(L, ROOT);
    return 1;
}
