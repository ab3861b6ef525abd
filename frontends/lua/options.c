/* Turns Lua's idiom for named arguments, a table, into the library's structs. */
#include "frontends/lua/options.h"

#include <string.h>

static bool is_listed(const char *name, const char *names) {
    size_t length = strlen(name);
    for (const char *at = names; *at; at += strspn(at, ", ")) {
        size_t word = strcspn(at, ",");
        if (word == length && memcmp(at, name, length) == 0)
            return true;
        at += word;
    }
    return false;
}

/* Raises unless each field is one of `names`, a list such as "a, b", or an item up to `items`. */
static void check_fields(lua_State *L, int index, const char *names, int items) {
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        bool known = lua_type(L, -2) == LUA_TSTRING
                         ? is_listed(lua_tostring(L, -2), names)
                         : lua_tointeger(L, -2) >= 1 && lua_tointeger(L, -2) <= items;
        if (!known)
            klua_fail(L, "unknown option '%s'; the options are %s", luaL_tolstring(L, -2, NULL),
                      names);
    }
}

void klua_check_options(lua_State *L, int index, const char *names) {
    if (lua_isnoneornil(L, index)) {
        lua_settop(L, index - 1);
        lua_newtable(L);
    }
    luaL_checktype(L, index, LUA_TTABLE);
    check_fields(L, index, names, 0);
}

void klua_push_option(lua_State *L, int index, const char *name, int type) {
    int found = lua_getfield(L, index, name);
    if (found != LUA_TNIL && found != type)
        klua_fail(L, "the option '%s' must be a %s, not a %s", name, lua_typename(L, type),
                  lua_typename(L, found));
}

int64_t klua_check_integer(lua_State *L, int index, const char *name) {
    int whole = 0;
    lua_Integer value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &whole) : 0;
    if (!whole)
        klua_fail(L, "%s takes integers, not %s", name,
                  lua_type(L, index) == LUA_TNUMBER ? lua_tostring(L, index)
                                                    : luaL_typename(L, index));
    return value;
}

int klua_read_integers(lua_State *L, int index, const char *name, int most, int64_t *values) {
    if (!lua_istable(L, index)) {
        *values = klua_check_integer(L, index, name);
        return 1;
    }
    lua_Integer count = (lua_Integer)lua_rawlen(L, index);
    if (count < 1 || count > most)
        klua_fail(L, "%s takes from 1 to %d integers, not %I", name, most, count);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, index, i + 1);
        values[i] = klua_check_integer(L, -1, name);
        lua_pop(L, 1);
    }
    return (int)count;
}

static void read_for_each_axis(lua_State *L, int index, const char *name, int axes,
                               int64_t *values) {
    if (lua_getfield(L, index, name) != LUA_TNIL) {
        int count = klua_read_integers(L, -1, name, KERNEL_MAX_AXES, values);
        if (count != axes)
            klua_fail(L, "%s needs one integer for each of the range's %d axes, but has %d", name,
                      axes, count);
    }
    lua_pop(L, 1);
}

void klua_read_launch_options(lua_State *L, int index, klua_launch_options *options) {
    *options = (klua_launch_options){.passes = 1};
    kernel_range *range = &options->range;
    range->axes = klua_read_integers(L, index, "a range", KERNEL_MAX_AXES, range->size);
    if (!lua_istable(L, index))
        return;
    check_fields(L, index, "group, offset, passes, progress, unit", range->axes);
    read_for_each_axis(L, index, "group", range->axes, range->group);
    read_for_each_axis(L, index, "offset", range->axes, range->offset);
    if (lua_getfield(L, index, "passes") != LUA_TNIL)
        options->passes = klua_check_integer(L, -1, "passes");
    lua_pop(L, 1);
    klua_push_option(L, index, "progress", LUA_TFUNCTION);
    klua_push_option(L, index, "unit", LUA_TSTRING);
    options->unit = lua_tostring(L, -1);
    lua_replace(L, index);
    if (lua_isnil(L, -1))
        lua_pop(L, 1);
    else
        lua_insert(L, options->progress = index + 1);
}

void klua_read_shape(lua_State *L, int first, kernel_view *view) {
    view->rank = lua_gettop(L) - first + 1;
    if (view->rank < 1 || view->rank > KERNEL_MAX_RANK)
        klua_fail(L, "give an array from 1 to %d extents, or a table", KERNEL_MAX_RANK);
    bool listed = view->rank == 1 && lua_istable(L, first);
    if (listed)
        view->rank = klua_read_integers(L, first, "a shape", KERNEL_MAX_RANK, view->extent);
    for (int d = 0; d < view->rank; d++) {
        if (!listed)
            view->extent[d] = luaL_checkinteger(L, first + d);
        luaL_argcheck(L, view->extent[d] >= 0, listed ? first : first + d,
                      "an extent cannot be negative");
    }
}

kernel_type klua_find_type(lua_State *L, const char *name) {
    for (kernel_type type = KERNEL_BOOL; kernel_type_name(type); type++)
        if (strcmp(kernel_type_name(type), name) == 0)
            return type;
    klua_fail(L,
              "unknown type '%s'; the types are bool, i8, i16, i32, i64, u8, u16, u32, u64, f16, "
              "bf16, f32 and f64",
              name);
}

const char *klua_check_units(lua_State *L, int index) {
    if (lua_isnoneornil(L, index))
        return NULL;
    if (lua_istable(L, index) && lua_getfield(L, index, "name") == LUA_TSTRING)
        lua_replace(L, index);
    luaL_argexpected(L, lua_type(L, index) == LUA_TSTRING, index, "the name of a unit");
    return lua_tostring(L, index);
}
