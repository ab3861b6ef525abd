/* The array type. A row keeps alive the array that it was taken from, and so the whole one, which
 * holds the elements or knows whether the host has taken them back. */
#include "frontends/lua/array.h"

#include "frontends/lua/elements.h"
#include "frontends/lua/tables.h"

#include <string.h>

enum { ALIGNMENT = 64 }; /* a cache line, and the widest vector */

typedef struct array {
    kernel_view view;
    struct array *whole;
    bool lent, revoked;
} array;

/* Its address is the metatable's key in the registry, which is quicker to find than a name. */
static const char metatable_key;

static array *to_array(lua_State *L, int index) {
    array *found = lua_touserdata(L, index);
    if (!found || !lua_getmetatable(L, index))
        return NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key);
    bool same = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return same ? found : NULL;
}

static array *check_lasts(lua_State *L, array *a) {
    if (a->whole->revoked)
        klua_fail(L, "the host has taken back this array's memory");
    return a;
}

const kernel_view *klua_array_view(lua_State *L, int index) {
    array *a = to_array(L, index);
    return a ? &check_lasts(L, a)->view : NULL;
}

static array *check_self(lua_State *L) {
    array *a = to_array(L, 1);
    if (!a)
        luaL_typeerror(L, 1, "kernelcast.array");
    return check_lasts(L, a);
}

static void push_metatable(lua_State *L);

static array *push_array(lua_State *L, kernel_view view, size_t room) {
    array *a = lua_newuserdatauv(L, sizeof *a + room, 1);
    *a = (array){view, .whole = a};
    push_metatable(L);
    lua_setmetatable(L, -2);
    return a;
}

/* ---- Items ---- */

static char *find_item(lua_State *L, const kernel_view *view, int key) {
    int whole = 0;
    lua_Integer index = lua_type(L, key) == LUA_TNUMBER ? lua_tointegerx(L, key, &whole) : 0;
    if (!whole)
        klua_fail(L, "an array's index must be an integer, not %s", luaL_tolstring(L, key, NULL));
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

/* The item just past the end is nil, which is where ipairs stops. */
static int array_index(lua_State *L) {
    array *a = check_self(L);
    if (lua_type(L, 2) == LUA_TSTRING) {
        push_field(L, &a->view, lua_tostring(L, 2));
    } else if (lua_isinteger(L, 2) &&
               (uint64_t)lua_tointeger(L, 2) == (uint64_t)a->view.extent[0] + 1) {
        lua_pushnil(L);
    } else if (a->view.rank == 1) {
        klua_push_element(L, a->view.type, find_item(L, &a->view, 2));
    } else {
        push_array(L, row_of(&a->view, find_item(L, &a->view, 2)), 0)->whole = a->whole;
        lua_pushvalue(L, 1);
        lua_setiuservalue(L, -2, 1);
    }
    return 1;
}

static const kernel_view *check_writable(lua_State *L) {
    const kernel_view *view = &check_self(L)->view;
    if (view->read_only)
        klua_fail(L, "the array is read-only");
    return view;
}

static void store(lua_State *L, int value, kernel_type type, char *to) {
    const char *problem = klua_store_element(L, value, type, to, false);
    if (problem)
        klua_fail(L, "cannot store %s in an array of %s: it %s", luaL_tolstring(L, value, NULL),
                  kernel_type_name(type), problem);
}

static int array_newindex(lua_State *L) {
    const kernel_view *view = check_writable(L);
    char *item = find_item(L, view, 2);
    if (view->rank > 1)
        klua_fail(L, "cannot assign to a whole row; set its elements, as in a[i][j] = x");
    store(L, 3, view->type, item);
    return 0;
}

/* ---- Methods ---- */

static int array_length(lua_State *L) {
    lua_pushinteger(L, check_self(L)->view.extent[0]);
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
    const array *a = to_array(L, 1);
    luaL_argexpected(L, a, 1, "kernelcast.array");
    lua_pushfstring(L, "kernelcast.array(%s", kernel_type_name(a->view.type));
    for (int d = 0; d < a->view.rank; d++)
        lua_pushfstring(L, ", %I", (lua_Integer)a->view.extent[d]);
    lua_pushliteral(L, ")");
    lua_concat(L, a->view.rank + 2);
    return 1;
}

static void fill(const kernel_view *view, int d, int64_t offset, const char *element) {
    if (d == view->rank) {
        memcpy((char *)view->data + offset, element, kernel_type_size(view->type));
        return;
    }
    for (int64_t i = 0; i < view->extent[d]; i++)
        fill(view, d + 1, offset + i * view->stride[d], element);
}

static int array_fill(lua_State *L) {
    const kernel_view *view = check_writable(L);
    char element[sizeof(double)];
    lua_settop(L, 2);
    store(L, 2, view->type, element);
    fill(view, 0, 0, element);
    lua_settop(L, 1);
    return 1;
}

/* Making tables may run a finalizer, and that may have the host revoke the array. So the collector
 * is given no chance while lent memory is read: it goes to a copy first. */
static void gather(const kernel_view *from, int d, int64_t offset, char **to) {
    if (d == from->rank) {
        *to = mempcpy(*to, (char *)from->data + offset, kernel_type_size(from->type));
        return;
    }
    for (int64_t i = 0; i < from->extent[d]; i++)
        gather(from, d + 1, offset + i * from->stride[d], to);
}

static int array_totable(lua_State *L) {
    array *a = check_self(L);
    kernel_view view = a->view;
    if (a->whole->lent) {
        char *next = view.data = klua_push_block(L, klua_view_lay_out(L, &view), 1);
        gather(&check_lasts(L, a)->view, 0, 0, &next);
    }
    klua_table_push(L, &view);
    return 1;
}

static void push_metatable(lua_State *L) {
    static const luaL_Reg methods[] = {{"fill", array_fill}, {"totable", array_totable}, {0}};
    static const luaL_Reg events[] = {
        {"__index", array_index}, {"__newindex", array_newindex}, {"__len", array_length},
        {"__pairs", array_pairs}, {"__tostring", array_tostring}, {0}};
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    klua_set_string(L, "__name", "kernelcast.array");
    luaL_newlib(L, methods);
    luaL_setfuncs(L, events, 1);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &metatable_key);
}

/* ---- Making and lending ---- */

static kernel_type check_type(lua_State *L, int index) {
    const char *name = luaL_checkstring(L, index);
    for (kernel_type type = KERNEL_BOOL; kernel_type_name(type); type++)
        if (strcmp(kernel_type_name(type), name) == 0)
            return type;
    klua_fail(L,
              "unknown type '%s'; the types are bool, i8, i16, i32, i64, u8, u16, u32, u64, f16, "
              "bf16, f32 and f64",
              name);
}

static void check_extents(lua_State *L, kernel_view *view) {
    view->rank = lua_gettop(L) - 1;
    if (view->rank < 1 || view->rank > KERNEL_MAX_RANK)
        klua_fail(L, "give an array from 1 to %d extents, or a table of values", KERNEL_MAX_RANK);
    for (int d = 0; d < view->rank; d++) {
        view->extent[d] = luaL_checkinteger(L, d + 2);
        luaL_argcheck(L, view->extent[d] >= 0, d + 2, "an extent cannot be negative");
    }
}

int klua_new_array(lua_State *L) {
    kernel_view view = {.type = check_type(L, 1)};
    bool from_table = lua_istable(L, 2);
    if (!from_table)
        check_extents(L, &view);
    else if (lua_gettop(L) > 2)
        klua_fail(L, "give an array extents or a table of values, but not both");
    else if (klua_table_shape(L, 2, &view) == LUA_TTABLE)
        klua_fail(L, "an array has at most %d dimensions", KERNEL_MAX_RANK);
    size_t size = klua_view_lay_out(L, &view);
    array *a = push_array(L, view, size + ALIGNMENT);
    char *room = (char *)(a + 1);
    a->view.data = memset(room + (0 - (uintptr_t)room) % ALIGNMENT, 0, size);
    if (from_table)
        klua_table_read(L, 2, &a->view, "values");
    return 1;
}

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
    push_array(L, view, 0)->lent = true;
}

bool kernel_lua_revoke_array(lua_State *L, int index) {
    array *a = to_array(L, index);
    if (a && a->whole->lent)
        a->whole->revoked = true;
    return a && a->whole->lent;
}

bool kernel_lua_to_array(lua_State *L, int index, kernel_view *view) {
    const array *a = to_array(L, index);
    if (a && !a->whole->revoked)
        *view = a->view;
    return a && !a->whole->revoked;
}
