/* The library counts from 0, in its messages too, so what counts from 1 is checked here. */
#include "frontends/lua/views.h"

#include "frontends/lua/array.h"
#include "frontends/lua/messages.h"

enum { SELF = 1 };

/* Each of these two gives a number that counts from 0. */
static int check_dimension(lua_State *L, int argument, const kernel_view *view) {
    lua_Integer dimension = luaL_checkinteger(L, argument);
    if (dimension < 1 || dimension > view->rank)
        klua_fail(L, "the array has no dimension %I; they go from 1 to %d", dimension, view->rank);
    return (int)dimension - 1;
}

static int64_t check_index(lua_State *L, lua_Integer index, const kernel_view *view, int d) {
    if (index < 1 || index > view->extent[d])
        klua_fail(L, "index %I is out of bounds for dimension %d, which has extent %I", index,
                  d + 1, (lua_Integer)view->extent[d]);
    return index - 1;
}

static int return_view(lua_State *L, kernel_status status, const kernel_view *view) {
    if (status)
        klua_fail_last(L);
    klua_push_view(L, SELF, view);
    return 1;
}

/* The elements that a numeric `for` would visit. */
int klua_array_slice(lua_State *L) {
    kernel_view view = klua_check_array(L, SELF)->view;
    int d = check_dimension(L, 2, &view);
    lua_Integer step = luaL_optinteger(L, 5, 1);
    luaL_argcheck(L, step != 0, 5, "the step cannot be zero");
    lua_Integer first = luaL_optinteger(L, 3, step > 0 ? 1 : view.extent[d]);
    lua_Integer last = luaL_optinteger(L, 4, step > 0 ? view.extent[d] : 1);
    if (step > 0 ? first > last : first < last)
        return return_view(L, kernel_view_slice(&view, d, 0, 0, 1), &view);
    int64_t start = check_index(L, first, &view, d);
    int64_t stop = check_index(L, last, &view, d) + (step > 0 ? 1 : -1);
    return return_view(L, kernel_view_slice(&view, d, start, stop, step), &view);
}

int klua_array_pick(lua_State *L) {
    kernel_view view = klua_check_array(L, SELF)->view;
    int d = check_dimension(L, 2, &view);
    int64_t index = check_index(L, luaL_checkinteger(L, 3), &view, d);
    if (view.rank == 1)
        klua_fail(L, "pick needs an array of several dimensions; for an element use a[i], and for "
                     "a view of one use a:slice(1, i, i)");
    return return_view(L, kernel_view_pick(&view, d, index), &view);
}

int klua_array_transpose(lua_State *L) {
    kernel_view view = klua_check_array(L, SELF)->view;
    int given = lua_gettop(L) - SELF, order[KERNEL_MAX_RANK];
    unsigned seen = 0;
    for (int d = 0; d < view.rank && (!given || given == view.rank); d++) {
        order[d] = given ? check_dimension(L, d + 2, &view) : view.rank - 1 - d;
        seen |= 1u << order[d];
    }
    if (seen != (1u << view.rank) - 1)
        klua_fail(L, "transpose takes each of the array's %d dimensions once, or none", view.rank);
    return return_view(L, kernel_view_permute(&view, order), &view);
}
