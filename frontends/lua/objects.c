/* Follows and checks a kernel's objects. This is the path of every warm launch. */
#include "frontends/lua/objects.h"

#include "frontends/lua/array.h"
#include "frontends/lua/builtins.h"
#include "frontends/lua/chunk.h"
#include "frontends/lua/tables.h"

#include <limits.h>
#include <string.h>

void klua_push_object(lua_State *L, int parent, const klua_object *object) {
    switch (object->step) {
    case KLUA_FIELD: lua_getfield(L, parent, object->name); break;
    case KLUA_ITEM: lua_geti(L, parent, object->index); break;
    default:
        if (!lua_getupvalue(L, parent, (int)object->index + 1))
            klua_fail_damaged(L);
        if (object->step == KLUA_GLOBAL) {
            lua_getfield(L, -1, object->name);
            lua_replace(L, -2);
        }
        break;
    }
}

static void observe_view(const kernel_view *view, klua_facts *facts) {
    facts->kind = KERNEL_KIND_ARRAY;
    facts->type = view->type;
    facts->rank = view->rank;
    memcpy(facts->extent, view->extent, sizeof facts->extent);
}

static bool is_blank(lua_State *L, int index) {
    lua_pushnil(L);
    bool has_keys = lua_next(L, index);
    lua_pop(L, has_keys ? 2 : 0);
    return !has_keys && !klua_has_event(L, index, "__index");
}

/* The engine takes every index beyond a tuple's to give nil. */
static bool has_stray_index(lua_State *L, int index, lua_Unsigned length) {
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_isinteger(L, -2) && (lua_Unsigned)lua_tointeger(L, -2) - 1 >= length) {
            lua_pop(L, 2);
            return true;
        }
    }
    return false;
}

/* A regular sequence of numbers or booleans is an array, and so is a blank table. Any other
 * sequence is a tuple. The rest have only members. */
static void observe_table(lua_State *L, int index, klua_facts *facts) {
    lua_Unsigned length = lua_rawlen(L, index);
    if ((!length && !is_blank(L, index)) || klua_has_event(L, index, "__len"))
        return;
    kernel_view view = {0};
    int first = klua_table_shape(L, index, &view);
    view.type = first == LUA_TBOOLEAN ? KERNEL_BOOL : KERNEL_I64;
    /* A nil is a hole, which is reported when the table is read. */
    bool plain = first == LUA_TNUMBER || first == LUA_TBOOLEAN || first == LUA_TNIL;
    if (first == LUA_TNONE) { /* there are only empty rows, unless they are records */
        lua_pushvalue(L, index);
        for (int d = 1; d < view.rank; d++) {
            lua_rawgeti(L, -1, 1);
            lua_replace(L, -2);
        }
        plain = is_blank(L, lua_gettop(L));
        lua_pop(L, 1);
    }
    if (plain && klua_table_survey(L, index, &view)) {
        observe_view(&view, facts);
    } else if (!has_stray_index(L, index, length)) {
        facts->kind = KERNEL_KIND_TUPLE;
        facts->length = length < INT_MAX ? (int)length : INT_MAX;
    }
}

/* Closures of one definition have the same dump, and so share a compiled kernel. */
static void observe_function(lua_State *L, int index, klua_facts *facts) {
    if (lua_iscfunction(L, index)) {
        facts->text = klua_builtin_name(L, index);
        facts->kind = facts->text ? KERNEL_KIND_BUILTIN : KERNEL_KIND_OTHER;
        facts->text_size = facts->text ? strlen(facts->text) : 0;
        return;
    }
    facts->kind = KERNEL_KIND_FUNCTION;
    facts->identity = lua_topointer(L, index);
    klua_push_dump(L, index);
    facts->text = lua_tolstring(L, -1, &facts->text_size);
    lua_pop(L, 1);
}

static void observe_number(lua_State *L, int index, klua_facts *facts) {
    facts->kind = KERNEL_KIND_NUMBER;
    if (facts->lua_type == LUA_TBOOLEAN) {
        facts->type = KERNEL_BOOL;
        facts->bits = (uint64_t)lua_toboolean(L, index);
    } else if (lua_isinteger(L, index)) {
        facts->type = KERNEL_I64;
        facts->bits = (uint64_t)lua_tointeger(L, index);
    } else {
        facts->type = KERNEL_F64;
        memcpy(&facts->bits, &(double){lua_tonumber(L, index)}, sizeof facts->bits);
    }
}

void klua_observe(lua_State *L, int index, klua_facts *facts) {
    *facts = (klua_facts){KERNEL_KIND_OTHER, .lua_type = lua_type(L, index)};
    switch (facts->lua_type) {
    case LUA_TNIL: facts->kind = KERNEL_KIND_NONE; break;
    case LUA_TBOOLEAN:
    case LUA_TNUMBER: observe_number(L, index, facts); break;
    case LUA_TSTRING:
        facts->kind = KERNEL_KIND_STRING;
        facts->text = lua_tolstring(L, index, &facts->text_size);
        break;
    case LUA_TFUNCTION: observe_function(L, index, facts); break;
    case LUA_TTABLE:
        facts->identity = lua_topointer(L, index);
        observe_table(L, index, facts);
        break;
    default: {
        facts->identity = lua_topointer(L, index);
        const klua_array *array = klua_to_array(L, index);
        if (array)
            observe_view(&klua_array_check_lasts(L, array)->view, facts);
    }
    }
}

static bool facts_hold(const klua_object *object, const klua_facts *now) {
    const klua_facts *then = &object->facts;
    if (now->kind != then->kind || now->lua_type != then->lua_type || now->type != then->type ||
        now->rank != then->rank || now->length != then->length ||
        now->text_size != then->text_size || (object->pinned && now->bits != then->bits))
        return false;
    for (int d = 0; object->pinned_extents >> d; d++)
        if (object->pinned_extents >> d & 1 && now->extent[d] != then->extent[d])
            return false;
    return now->text == then->text || !now->text_size ||
           memcmp(now->text, then->text, now->text_size) == 0;
}

/* Values that were one must still be, and those that were not must not have become so. */
static bool twins_hold(lua_State *L, int base, const klua_object *objects, int i) {
    if (objects[i].twin != i)
        return lua_rawequal(L, base + i, base + objects[i].twin);
    for (int k = 0; k < i; k++)
        if (objects[k].facts.kind == objects[i].facts.kind && objects[k].facts.identity &&
            lua_rawequal(L, base + i, base + k))
            return false;
    return true;
}

bool klua_objects_hold(lua_State *L, int base, const klua_object *objects, int count) {
    luaL_checkstack(L, count + LUA_MINSTACK, NULL);
    /* The first is the kernel's own function, which cannot change. */
    for (int i = 1; i < count; i++) {
        const klua_object *object = &objects[i];
        if (object->step != KLUA_GIVEN)
            klua_push_object(L, base + object->parent, object);
        if (!object->described)
            continue;
        klua_facts now;
        klua_observe(L, base + i, &now);
        if (!facts_hold(object, &now) || (now.identity && !twins_hold(L, base, objects, i)))
            return false;
    }
    return true;
}
