/* Reads arguments, and the tables of options among them, where an unknown field is an error. */
#ifndef FRONTENDS_LUA_OPTIONS_H
#define FRONTENDS_LUA_OPTIONS_H

#include "frontends/lua/common.h"

typedef struct klua_launch_options {
    kernel_range range;
    int64_t passes;
    const char *unit; /* or NULL */
    int progress;     /* where its function is on the stack, or 0 */
} klua_launch_options;

/* Reads a size, or {sizes..., group =, offset =, unit =, passes =, progress =}. It replaces the
 * table with the unit's string, to keep that alive, and inserts any function after it. */
void klua_read_launch_options(lua_State *L, int index, klua_launch_options *options);

/* Reads an integer, which messages call `name`. */
int64_t klua_check_integer(lua_State *L, int index, const char *name);

/* Reads an integer or a table of up to `most`, and gives how many there are. */
int klua_read_integers(lua_State *L, int index, const char *name, int most, int64_t *values);

/* Reads the integers from `first` to the top, or one table of them, as a view's extents. */
void klua_read_shape(lua_State *L, int first, kernel_view *view);

/* The type of that name. */
kernel_type klua_find_type(lua_State *L, const char *name);

/* The units that the argument names: a string, an item of kc.units(), or nil for NULL. */
const char *klua_check_units(lua_State *L, int index);

/* Makes the last argument, at `index`, a table of options if it is absent, and checks its fields.
 */
void klua_check_options(lua_State *L, int index, const char *names);

/* Pushes a field of the options, which must be nil or of the Lua type given. */
void klua_push_option(lua_State *L, int index, const char *name, int type);

#endif
