/* Plain tables as arrays: sequences of numbers or of booleans, or of such sequences of one length.
 * Only their raw items count. */
#ifndef FRONTENDS_LUA_TABLES_H
#define FRONTENDS_LUA_TABLES_H

#include "frontends/lua/common.h"

/* Sets the view's rank and extents by following the first items, and gives the Lua type of the
 * first element: LUA_TNONE if there are no elements, and LUA_TTABLE if they are nested too deeply.
 */
int klua_table_shape(lua_State *L, int index, kernel_view *view);

/* Whether all the table's rows have the view's extents. If so, and its elements are numbers, this
 * makes the view's type i64 or f64. */
bool klua_table_survey(lua_State *L, int index, kernel_view *view);

/* Copies the table into a view of its shape. It raises if an element would not be the same there,
 * calling the table `name`. */
void klua_table_read(lua_State *L, int index, const kernel_view *view, const char *name);

/* Sets those of the table's elements that differ between a dense view and `before`, a copy of what
 * the view held. */
void klua_table_update(lua_State *L, int index, const kernel_view *view, const char *before);

/* Pushes a new table of the view's elements. */
void klua_table_push(lua_State *L, const kernel_view *view);

/* Calls `visit` with each innermost row of a table that has been read, on top of the stack. */
typedef void (*klua_row_visitor)(lua_State *L, void *user);
void klua_table_rows(lua_State *L, int index, int rank, klua_row_visitor visit, void *user);

/* Gives a view with a type and extents the strides of C order. Returns its size, or raises. */
size_t klua_view_lay_out(lua_State *L, kernel_view *view);

#endif
