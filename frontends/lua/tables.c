/* Copies between tables and views. Each walk recurses once for each dimension, and works on the
 * table that is on top of the stack. */
#include "frontends/lua/tables.h"

#include "frontends/lua/elements.h"

#include <limits.h>
#include <string.h>

/* Popping takes as long as reading, so elements are popped this many at a time. */
enum { BATCH = 16 };

static void reserve_stack(lua_State *L) {
    luaL_checkstack(L, KERNEL_MAX_RANK + BATCH + LUA_MINSTACK, NULL);
}

static bool is_row(lua_State *L, int64_t length) {
    return lua_istable(L, -1) && (int64_t)lua_rawlen(L, -1) == length;
}

size_t klua_view_lay_out(lua_State *L, kernel_view *view) {
    /* Half of the range leaves callers room to add to the size. */
    int64_t size = (int64_t)kernel_type_size(view->type);
    for (int d = view->rank; d-- > 0;) {
        view->stride[d] = size;
        if (__builtin_mul_overflow(size, view->extent[d], &size) || size > INT64_MAX / 2)
            klua_fail(L, "an array of those extents is too large");
    }
    return (size_t)size;
}

int klua_table_shape(lua_State *L, int index, kernel_view *view) {
    int type = LUA_TTABLE;
    lua_pushvalue(L, index);
    for (view->rank = 0; type == LUA_TTABLE && view->rank < KERNEL_MAX_RANK; view->rank++) {
        view->extent[view->rank] = (int64_t)lua_rawlen(L, -1);
        type = lua_rawgeti(L, -1, 1);
        lua_replace(L, -2);
        if (!view->extent[view->rank])
            type = LUA_TNONE;
    }
    lua_pop(L, 1);
    return type;
}

static bool survey(lua_State *L, kernel_view *view, int d) {
    bool regular = is_row(L, view->extent[d]) && !klua_has_event(L, -1, "__len");
    bool innermost = d + 1 == view->rank;
    for (int64_t i = 1; regular && i <= view->extent[d]; i++) {
        if (innermost && view->type != KERNEL_I64)
            break;
        int type = lua_rawgeti(L, -1, i);
        if (!innermost)
            regular = survey(L, view, d + 1);
        else if (type == LUA_TNUMBER && !lua_isinteger(L, -1))
            view->type = KERNEL_F64;
        lua_pop(L, 1);
    }
    return regular;
}

bool klua_table_survey(lua_State *L, int index, kernel_view *view) {
    reserve_stack(L);
    lua_pushvalue(L, index);
    bool regular = survey(L, view, 0);
    lua_pop(L, 1);
    return regular;
}

/* ---- Reading ---- */

typedef struct reading {
    const kernel_view *view;
    const char *name;
    lua_Integer at[KERNEL_MAX_RANK];
} reading;

/* Pushes a name such as "a[2][3]". */
static const char *push_place(lua_State *L, const reading *r, int depth) {
    lua_pushstring(L, r->name);
    for (int d = 0; d < depth; d++)
        lua_pushfstring(L, "[%I]", r->at[d]);
    lua_concat(L, depth + 1);
    return lua_tostring(L, -1);
}

static _Noreturn void fail_element(lua_State *L, const reading *r, const char *problem) {
    const char *value = lua_type(L, -1) == LUA_TNUMBER ? lua_tostring(L, -1) : luaL_typename(L, -1);
    klua_fail(L, "%s (%s) %s, and the table is copied as an array of %s",
              push_place(L, r, r->view->rank), value, problem, kernel_type_name(r->view->type));
}

static void read_elements(lua_State *L, reading *r, int d, char *data) {
    const kernel_view *view = r->view;
    int row = lua_gettop(L);
    for (int64_t i = 1; i <= view->extent[d]; i++, data += view->stride[d]) {
        int type = lua_rawgeti(L, row, i);
        const char *problem = klua_store_element(L, -1, type, view->type, data, true);
        if (problem) {
            r->at[d] = i;
            fail_element(L, r, problem);
        }
        if (i % BATCH == 0)
            lua_settop(L, row);
    }
    lua_settop(L, row);
}

static void read_rows(lua_State *L, reading *r, int d, char *data) {
    const kernel_view *view = r->view;
    if (!is_row(L, view->extent[d]))
        klua_fail(L, "%s must be a table of %I items, as the first row is", push_place(L, r, d),
                  (lua_Integer)view->extent[d]);
    if (d + 1 == view->rank) {
        read_elements(L, r, d, data);
        return;
    }
    for (int64_t i = 0; i < view->extent[d]; i++) {
        r->at[d] = i + 1;
        lua_rawgeti(L, -1, i + 1);
        read_rows(L, r, d + 1, data + i * view->stride[d]);
        lua_pop(L, 1);
    }
}

void klua_table_read(lua_State *L, int index, const kernel_view *view, const char *name) {
    reserve_stack(L);
    lua_pushvalue(L, index);
    read_rows(L, &(reading){view, .name = name}, 0, view->data);
    lua_pop(L, 1);
}

/* A finalizer may have changed the table since it was read, so each row is checked again. */
static void visit_rows(lua_State *L, int rank, klua_row_visitor visit, void *user) {
    if (!lua_istable(L, -1))
        return;
    if (rank == 1) {
        visit(L, user);
        return;
    }
    for (lua_Integer i = (lua_Integer)lua_rawlen(L, -1); i > 0; i--) {
        lua_rawgeti(L, -1, i);
        visit_rows(L, rank - 1, visit, user);
        lua_pop(L, 1);
    }
}

void klua_table_rows(lua_State *L, int index, int rank, klua_row_visitor visit, void *user) {
    reserve_stack(L);
    lua_pushvalue(L, index);
    visit_rows(L, rank, visit, user);
    lua_pop(L, 1);
}

/* ---- Writing ---- */

/* The wide elements of most tables are compared without a call. */
static bool is_unchanged(const char *data, const char *before, size_t size) {
    return size == sizeof(klua_element) ? memcmp(data, before, sizeof(klua_element)) == 0
                                        : memcmp(data, before, size) == 0;
}

static void update_rows(lua_State *L, const kernel_view *view, int d, const char *data,
                        const char *before) {
    if (!lua_istable(L, -1))
        return;
    int64_t stride = view->stride[d];
    for (int64_t i = 1; i <= view->extent[d]; i++, data += stride, before += stride) {
        if (is_unchanged(data, before, (size_t)stride))
            continue;
        if (d + 1 == view->rank) {
            klua_push_element(L, view->type, data);
            lua_rawseti(L, -2, i);
        } else {
            lua_rawgeti(L, -1, i);
            update_rows(L, view, d + 1, data, before);
            lua_pop(L, 1);
        }
    }
}

void klua_table_update(lua_State *L, int index, const kernel_view *view, const char *before) {
    reserve_stack(L);
    lua_pushvalue(L, index);
    update_rows(L, view, 0, view->data, before);
    lua_pop(L, 1);
}

static void push_rows(lua_State *L, const kernel_view *view, int d, int64_t offset) {
    lua_createtable(L, view->extent[d] < INT_MAX ? (int)view->extent[d] : INT_MAX, 0);
    for (int64_t i = 0; i < view->extent[d]; i++) {
        int64_t at = offset + i * view->stride[d];
        if (d + 1 < view->rank)
            push_rows(L, view, d + 1, at);
        else
            klua_push_element(L, view->type, (const char *)view->data + at);
        lua_rawseti(L, -2, i + 1);
    }
}

void klua_table_push(lua_State *L, const kernel_view *view) {
    reserve_stack(L);
    push_rows(L, view, 0, 0);
}
