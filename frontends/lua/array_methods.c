/* What a script can do with an array. Elements that are in the host's memory, and that no queued
 * work is using, are reached directly. */
#include "frontends/lua/array.h"

#include "frontends/lua/elements.h"
#include "frontends/lua/tables.h"
#include "frontends/lua/transfer.h"
#include "frontends/lua/views.h"

#include <string.h>
#include <sys/param.h>

enum { SELF = 1, KEY, VALUE };

static bool is_at_hand(const klua_array *array, bool writing) {
    return !array->whole->owner && klua_usage_is_settled(array->whole->usage, writing);
}

/* ---- Items ---- */

static lua_Integer check_key(lua_State *L, int key_type) {
    int whole = 0;
    lua_Integer index = key_type == LUA_TNUMBER ? lua_tointegerx(L, KEY, &whole) : 0;
    if (!whole)
        klua_fail(L, "an array's index must be an integer, not %s", luaL_tolstring(L, KEY, NULL));
    return index;
}

static char *find_item(lua_State *L, const kernel_view *view, lua_Integer index) {
    if (index < 1 || index > view->extent[0])
        klua_fail(L, "index %I is out of bounds for an array with extent %I", index,
                  (lua_Integer)view->extent[0]);
    /* An array with an empty dimension may have no memory. */
    return view->data ? (char *)view->data + (index - 1) * view->stride[0] : NULL;
}

static kernel_view row_of(const kernel_view *view, char *data) {
    kernel_view row = {data, view->type, view->rank - 1, .read_only = view->read_only};
    memcpy(row.extent, view->extent + 1, (size_t)row.rank * sizeof *row.extent);
    memcpy(row.stride, view->stride + 1, (size_t)row.rank * sizeof *row.stride);
    return row;
}

static void push_field(lua_State *L, const kernel_view *view, const char *name) {
    if (strcmp(name, "shape") == 0) {
        kernel_view shape = kernel_view_1d(KERNEL_I64, (void *)view->extent, view->rank);
        klua_table_push(L, &shape);
    } else if (strcmp(name, "type") == 0) {
        lua_pushstring(L, kernel_type_name(view->type));
    } else {
        lua_getfield(L, lua_upvalueindex(1), name);
    }
}

static void push_element(lua_State *L, const klua_array *array, char *item) {
    kernel_type type = array->view.type;
    klua_element element;
    if (!is_at_hand(array, false)) {
        klua_array_claim(L, SELF, 0, false);
        klua_copy_views(L, kernel_view_1d(type, element, 1), kernel_view_1d(type, item, 1));
        item = element;
    }
    klua_push_element(L, type, item);
}

/* A loop over a[i][j] asks for one row many times, so an array keeps the latest. */
static void push_row(lua_State *L, klua_array *array, lua_Integer index) {
    char *item = find_item(L, &array->view, index);
    if (index == array->latest_row) {
        lua_getiuservalue(L, SELF, KLUA_ARRAY_ROW);
        return;
    }
    kernel_view row = row_of(&array->view, item);
    klua_push_view(L, SELF, &row);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, SELF, KLUA_ARRAY_ROW);
    array->latest_row = index;
}

/* The item just past the end is nil, which is where ipairs stops. */
static int array_index(lua_State *L) {
    const klua_array *array = klua_check_array(L, SELF);
    const kernel_view *view = &array->view;
    int key_type = lua_type(L, KEY);
    if (key_type == LUA_TSTRING) {
        push_field(L, view, lua_tostring(L, KEY));
        return 1;
    }
    lua_Integer index = check_key(L, key_type);
    if ((uint64_t)index == (uint64_t)view->extent[0] + 1 && lua_isinteger(L, KEY)) {
        lua_pushnil(L);
    } else if (view->rank == 1) {
        push_element(L, array, find_item(L, view, index));
    } else {
        push_row(L, lua_touserdata(L, SELF), index);
    }
    return 1;
}

static int array_newindex(lua_State *L) {
    const klua_array *array = klua_check_writable(L, SELF);
    kernel_type type = array->view.type;
    char *item = find_item(L, &array->view, check_key(L, lua_type(L, KEY)));
    if (array->view.rank > 1)
        klua_fail(L, "cannot assign to a whole row; set its elements, as in a[i][j] = x, or use "
                     "a[i]:assign(values)");
    if (is_at_hand(array, true)) {
        klua_check_element(L, VALUE, type, item);
        return 0;
    }
    klua_element element;
    klua_check_element(L, VALUE, type, element);
    klua_array_claim(L, SELF, 0, true);
    klua_copy_views(L, kernel_view_1d(type, item, 1), kernel_view_1d(type, element, 1));
    return 0;
}

/* ---- Methods ---- */

static int array_length(lua_State *L) {
    lua_pushinteger(L, klua_check_array(L, SELF)->view.extent[0]);
    return 1;
}

static int next_item(lua_State *L) {
    lua_Integer index = (lua_Integer)((lua_Unsigned)luaL_optinteger(L, 2, 0) + 1);
    lua_pushinteger(L, index);
    return lua_geti(L, 1, index) == LUA_TNIL ? 1 : 2;
}

static int array_pairs(lua_State *L) {
    lua_pushcfunction(L, next_item);
    lua_pushvalue(L, 1);
    return 2;
}

static int array_tostring(lua_State *L) {
    const klua_array *array = klua_check_object(L, SELF, &klua_array_class);
    lua_pushfstring(L, "kernelcast.array(%s", kernel_type_name(array->view.type));
    for (int d = 0; d < array->view.rank; d++)
        lua_pushfstring(L, ", %I", (lua_Integer)array->view.extent[d]);
    if (array->whole->owner)
        lua_pushfstring(L, ") on %s", klua_array_describe(L, array).home);
    else
        lua_pushliteral(L, ")");
    lua_concat(L, array->view.rank + 2);
    return 1;
}

/* A dense row is filled by doubling what it has so far. */
static void fill(const kernel_view *view, int d, int64_t offset, const char *element) {
    size_t width = kernel_type_size(view->type);
    if (d == view->rank) {
        memcpy((char *)view->data + offset, element, width);
    } else if (d + 1 == view->rank && view->stride[d] == (int64_t)width && view->extent[d]) {
        char *row = memcpy((char *)view->data + offset, element, width);
        for (size_t done = width, size = width * (size_t)view->extent[d]; done < size; done *= 2)
            memcpy(row + done, row, MIN(done, size - done));
    } else {
        for (int64_t i = 0; i < view->extent[d]; i++)
            fill(view, d + 1, offset + i * view->stride[d], element);
    }
}

static int array_assign(lua_State *L) {
    klua_check_writable(L, SELF);
    lua_settop(L, 2);
    klua_transfer(L, SELF, 2, 0);
    lua_settop(L, SELF);
    return 1;
}

static int array_fill(lua_State *L) {
    const klua_array *array = klua_check_writable(L, SELF);
    klua_element element;
    lua_settop(L, 2);
    klua_check_element(L, 2, array->view.type, element);
    if (!is_at_hand(array, true))
        return array_assign(L);
    fill(&array->view, 0, 0, element);
    lua_settop(L, SELF);
    return 1;
}

/* Making tables may run a finalizer, and that may have the host revoke the array. So the collector
 * is given no chance while lent memory is read: it goes to a copy first. */
static int array_totable(lua_State *L) {
    const klua_array *array = klua_check_array(L, SELF);
    if (array->whole->lent || !is_at_hand(array, false)) {
        array = klua_push_ordinary(L, array->view);
        klua_transfer(L, lua_gettop(L), SELF, 0);
    }
    klua_table_push(L, &array->view);
    return 1;
}

static int array_tobytes(lua_State *L) {
    kernel_view dense = klua_check_array(L, SELF)->view;
    size_t size = klua_view_lay_out(L, &dense);
    dense.data = klua_push_block(L, size, 1);
    dense.read_only = false;
    klua_array_claim(L, SELF, 0, false);
    klua_copy_views(L, dense, klua_to_array(L, SELF)->view);
    lua_pushlstring(L, dense.data, size);
    return 1;
}

static int array_frombytes(lua_State *L) {
    const klua_array *array = klua_check_writable(L, SELF);
    luaL_checktype(L, 2, LUA_TSTRING);
    kernel_view dense = array->view;
    size_t given, size = klua_view_lay_out(L, &dense);
    dense.data = (void *)lua_tolstring(L, 2, &given);
    if (given != size)
        klua_fail(L, "the array takes %I bytes, but the string has %I", (lua_Integer)size,
                  (lua_Integer)given);
    klua_array_claim(L, SELF, 0, true);
    klua_copy_views(L, array->view, dense);
    lua_settop(L, SELF);
    return 1;
}

const klua_class klua_array_class = {
    "kernelcast.array",
    (const luaL_Reg[]){{"fill", array_fill},
                       {"assign", array_assign},
                       {"totable", array_totable},
                       {"tobytes", array_tobytes},
                       {"frombytes", array_frombytes},
                       {"slice", klua_array_slice},
                       {"pick", klua_array_pick},
                       {"transpose", klua_array_transpose},
                       {0}},
    (const luaL_Reg[]){{"__index", array_index},
                       {"__newindex", array_newindex},
                       {"__len", array_length},
                       {"__pairs", array_pairs},
                       {"__tostring", array_tostring},
                       {0}},
};
