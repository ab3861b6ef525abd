/* Makes, lends and revokes arrays. A view keeps alive the whole array, which holds the elements, or
 * owns them on a unit, or knows whether the host has taken them back. */
#include "frontends/lua/array.h"

#include "frontends/lua/messages.h"
#include "frontends/lua/options.h"
#include "frontends/lua/tables.h"

#include <math.h>
#include <string.h>

enum { ALIGNMENT = 64 }; /* a cache line, and the widest vector */

static void push_whole(lua_State *L, int index) {
    const klua_array *array = lua_touserdata(L, index);
    if (array == &array->whole->array)
        lua_pushvalue(L, index);
    else
        lua_getiuservalue(L, index, 1);
}

void klua_array_claim(lua_State *L, int index, int work, bool writing) {
    klua_usage *usage = klua_array_check_lasts(L, lua_touserdata(L, index))->whole->usage;
    if (work) {
        push_whole(L, index);
        klua_work_use(L, work, usage, writing);
    } else if (!klua_usage_is_settled(usage, writing)) {
        push_whole(L, index);
        klua_usage_settle(L, lua_gettop(L), usage, writing);
        lua_pop(L, 1);
    }
}

kernel_array_info klua_array_describe(lua_State *L, const klua_array *array) {
    const klua_owner *owner = klua_array_check_lasts(L, array)->whole->owner;
    return owner ? kernel_array_describe(owner->object) : (kernel_array_info){"cpu", "cpu"};
}

/* ---- Making ---- */

void klua_push_view(lua_State *L, int index, const kernel_view *view) {
    const klua_array *array = lua_touserdata(L, index);
    klua_array *made = lua_newuserdatauv(L, sizeof *made, view->rank > 1 ? KLUA_ARRAY_ROW : 1);
    *made = (klua_array){*view, .whole = array->whole};
    push_whole(L, index);
    lua_setiuservalue(L, -2, 1);
    klua_set_class(L, &klua_array_class);
}

static klua_whole *push_new_whole(lua_State *L, kernel_view view, size_t room) {
    klua_whole *whole = lua_newuserdatauv(L, sizeof *whole + room, KLUA_ARRAY_ROW);
    *whole = (klua_whole){{view, .whole = whole}, .usage = &whole->own_usage};
    klua_set_class(L, &klua_array_class);
    return whole;
}

const klua_array *klua_push_ordinary(lua_State *L, kernel_view shape) {
    size_t size = klua_view_lay_out(L, &shape);
    shape.read_only = false;
    klua_whole *whole = push_new_whole(L, shape, size + ALIGNMENT);
    char *room = (char *)(whole + 1);
    whole->array.view.data = memset(room + (0 - (uintptr_t)room) % ALIGNMENT, 0, size);
    return &whole->array;
}

static void free_array(void *array) {
    kernel_array_free(array);
}

/* Finished work may be all that keeps other arrays, and garbage all that fills the unit. */
const klua_array *klua_push_resident(lua_State *L, kernel_view shape, klua_array_maker make,
                                     const void *user) {
    static const klua_owned_type type = {"array", free_array};
    size_t size = klua_view_lay_out(L, &shape);
    klua_sweep(L, klua_open_queue(L));
    klua_whole *whole = push_new_whole(L, shape, 0);
    klua_owner *owner = whole->owner = klua_attach_owner(L, &type, size);
    owner->object = make(&shape, user);
    if (!owner->object && kernel_last_error()->status != KERNEL_ERROR_ARGUMENT) {
        lua_gc(L, LUA_GCCOLLECT);
        owner->object = make(&shape, user);
    }
    if (!owner->object) {
        klua_release(owner);
        klua_fail_last(L);
    }
    whole->array.view = kernel_array_view(owner->object);
    return &whole->array;
}

int klua_new_array(lua_State *L) {
    kernel_view shape = {.type = klua_find_type(L, luaL_checkstring(L, 1))};
    bool from_table = lua_istable(L, 2);
    if (!from_table)
        klua_read_shape(L, 2, &shape);
    else if (lua_gettop(L) > 2)
        klua_fail(L, "give an array extents or a table of values, but not both");
    else if (klua_table_shape(L, 2, &shape) == LUA_TTABLE)
        klua_fail(L, "an array has at most %d dimensions", KERNEL_MAX_RANK);
    const klua_array *array = klua_push_ordinary(L, shape);
    if (from_table)
        klua_table_read(L, 2, &array->view, "values");
    return 1;
}

/* ---- The host's calls ---- */

static const char *find_fault(const kernel_view *view) {
    if (!kernel_type_name(view->type))
        return "its type is not a kernel_type";
    if (view->rank < 1 || view->rank > KERNEL_MAX_RANK)
        return "its rank is not from 1 to KERNEL_MAX_RANK";
    bool empty = false;
    for (int d = 0; d < view->rank; d++) {
        if (view->extent[d] < 0)
            return "it has a negative extent";
        empty |= view->extent[d] == 0;
    }
    return view->data || empty ? NULL : "its data is NULL";
}

void kernel_lua_push_array(lua_State *L, kernel_view view) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    const char *fault = find_fault(&view);
    if (fault)
        klua_fail(L, "cannot lend this view: %s", fault);
    klua_usage *shared = &klua_open_queue(L)->shared;
    klua_whole *whole = push_new_whole(L, view, 0);
    whole->usage = shared;
    whole->lent = true;
}

/* Only a launch's progress function can have the host do this beside pending work. The library's
 * own wait needs no room on the stack, so it cannot fail. */
bool kernel_lua_revoke_array(lua_State *L, int index) {
    const klua_array *array = klua_to_array(L, index);
    if (!array || !array->whole->lent)
        return false;
    if (!array->whole->revoked && !klua_usage_is_settled(array->whole->usage, true))
        kernel_view_ready(array->whole->array.view, true, INFINITY);
    array->whole->revoked = true;
    return true;
}

bool kernel_lua_to_array(lua_State *L, int index, kernel_view *view) {
    const klua_array *array = klua_to_array(L, index);
    if (!array || array->whole->revoked || array->whole->owner || !lua_checkstack(L, LUA_MINSTACK))
        return false;
    klua_usage_finish(L, array->whole->usage);
    if (array->whole->usage->spoiler)
        return false;
    array->whole->usage = &klua_open_queue(L)->shared;
    *view = array->view;
    return true;
}
