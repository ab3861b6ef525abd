/* Releases the library's objects, and paces the collector by their weight.
 *
 * Lua cannot be told of memory that it did not allocate, and steps of its generational mode never
 * reach old objects. So owners keep an account of their own, and ask for a full collection each
 * time that the two kinds of memory together have doubled. */
#include "frontends/lua/owner.h"

/* Less than this is not worth a collection. */
enum { LEAST_GROWTH = 16 << 20 };

/* All that a state owns. Its user values are the owners' metatable, and a weak set of them. */
typedef struct klua_estate {
    size_t weight, least_weight; /* now, and the least since it last asked for a collection */
    bool closed;
} klua_estate;

enum { METATABLE = 1, OWNERS };

static const char estate_key;

void klua_release(klua_owner *owner) {
    klua_estate *estate = owner->estate;
    if (owner->object)
        owner->type->release(owner->object);
    estate->weight -= owner->weight;
    if (estate->least_weight > estate->weight)
        estate->least_weight = estate->weight;
    owner->object = NULL;
    owner->weight = 0;
}

/* Setting the metatable again asks for another call, after a later collection. */
static int collect_owner(lua_State *L) {
    klua_owner *owner = lua_touserdata(L, 1);
    if (!owner->busy)
        klua_release(owner);
    else if (lua_getmetatable(L, 1))
        lua_setmetatable(L, 1);
    return 0;
}

/* Lua does not finalize what is made while the state closes. */
static int close_estate(lua_State *L) {
    klua_estate *estate = lua_touserdata(L, 1);
    estate->closed = true;
    lua_getiuservalue(L, 1, OWNERS);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        klua_release(lua_touserdata(L, -2));
    return 0;
}

static klua_estate *push_estate(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &estate_key) != LUA_TNIL)
        return lua_touserdata(L, -1);
    lua_pop(L, 1);
    klua_estate *estate = lua_newuserdatauv(L, sizeof *estate, OWNERS);
    *estate = (klua_estate){0};
    klua_push_finalizer(L, collect_owner);
    lua_setiuservalue(L, -2, METATABLE);
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    klua_set_string(L, "__mode", "k");
    lua_setmetatable(L, -2);
    lua_setiuservalue(L, -2, OWNERS);
    klua_push_finalizer(L, close_estate);
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &estate_key);
    return estate;
}

void klua_open_owners(lua_State *L) {
    push_estate(L);
    lua_pop(L, 1);
}

static void pace_collector(lua_State *L, klua_estate *estate, size_t weight) {
    size_t growth = estate->weight + weight - estate->least_weight;
    if (growth < LEAST_GROWTH || lua_gc(L, LUA_GCISRUNNING) != 1 ||
        growth < estate->least_weight + (size_t)lua_gc(L, LUA_GCCOUNT) * 1024)
        return;
    lua_gc(L, LUA_GCCOLLECT);
    estate->least_weight = estate->weight;
}

klua_owner *klua_attach_owner(lua_State *L, const klua_owned_type *type, size_t weight) {
    klua_estate *estate = push_estate(L);
    if (estate->closed)
        klua_fail(L, "cannot make this %s: the state is closing", type->name);
    pace_collector(L, estate, weight);
    klua_owner *owner = lua_newuserdatauv(L, sizeof *owner, 0);
    *owner = (klua_owner){type, .estate = estate};
    lua_getiuservalue(L, -2, METATABLE);
    lua_setmetatable(L, -2);
    estate->weight += owner->weight = weight;
    lua_getiuservalue(L, -2, OWNERS);
    lua_pushvalue(L, -2);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
    lua_setiuservalue(L, -3, 1);
    lua_pop(L, 1);
    return owner;
}

void *klua_owned(lua_State *L, const klua_owner *owner) {
    if (!owner->object)
        klua_fail(L, "the %s has been collected", owner->type->name);
    return owner->object;
}
