/* Turns what a script gives into a view, so that each transfer is one copy by the library. */
#include "frontends/lua/transfer.h"

#include "frontends/lua/array.h"
#include "frontends/lua/elements.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/tables.h"

#include <string.h>

/* The failure may be that of a queued launch, which has a position of its own. */
void klua_copy_views(lua_State *L, kernel_view to, kernel_view from) {
    if (kernel_copy(to, from))
        klua_fail_launch(L, NULL, kernel_last_error());
}

/* Pushes text such as "2 x 3". */
static const char *push_extents(lua_State *L, const kernel_view *view) {
    for (int d = 0; d < view->rank; d++)
        lua_pushfstring(L, d ? " x %I" : "%I", (lua_Integer)view->extent[d]);
    lua_concat(L, view->rank);
    return lua_tostring(L, -1);
}

/* An empty table cannot show the extents of its rows. */
static void check_table_fits(lua_State *L, int table, const kernel_view *to) {
    kernel_view found;
    bool empty = klua_table_shape(L, table, &found) == LUA_TNONE;
    if ((empty ? found.rank > to->rank : found.rank != to->rank) ||
        memcmp(found.extent, to->extent, (size_t)found.rank * sizeof *to->extent) != 0) {
        const char *extents = push_extents(L, &found);
        klua_fail(L, "cannot copy a table of %s to an array of %s", extents, push_extents(L, to));
    }
}

/* Pushes a block with the table's elements, or the one value, and gives a view of it like `to`. */
static kernel_view push_values(lua_State *L, int index, kernel_view to) {
    if (lua_istable(L, index)) {
        check_table_fits(L, index, &to);
        to.data = klua_push_block(L, klua_view_lay_out(L, &to), 1);
        klua_table_read(L, index, &to, "values");
    } else {
        to.data = klua_push_block(L, 1, sizeof(klua_element));
        memset(to.stride, 0, sizeof to.stride);
        klua_check_element(L, index, to.type, to.data);
    }
    return to;
}

void klua_transfer(lua_State *L, int to, int from, int work) {
    const klua_array *target = lua_touserdata(L, to), *array = klua_to_array(L, from);
    kernel_view source = array ? array->view : push_values(L, from, target->view);
    if (array)
        klua_array_claim(L, from, work, false);
    else if (work)
        klua_work_keep(L, work);
    klua_array_claim(L, to, work, true);
    if (!work)
        klua_copy_views(L, target->view, source);
    else if (!klua_work_end(L, work,
                            kernel_stream_copy(klua_work_begin(L, work), target->view, source)))
        klua_fail_last(L);
}
