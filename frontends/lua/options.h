/* Reads the tables that configure a kernel and a launch. An unknown field is an error. */
#ifndef FRONTENDS_LUA_OPTIONS_H
#define FRONTENDS_LUA_OPTIONS_H

#include "frontends/lua/common.h"

typedef struct klua_launch_options {
    kernel_range range;
    int64_t passes;
    const char *unit; /* or NULL */
} klua_launch_options;

/* Reads a size, or {sizes..., group =, offset =, unit =, passes =}. It replaces the table with the
 * unit's string, to keep that alive. */
void klua_read_launch_options(lua_State *L, int index, klua_launch_options *options);

/* Reads an integer or a table of up to `most`, and gives how many there are. */
int klua_read_integers(lua_State *L, int index, const char *name, int most, int64_t *values);

/* Pushes the field of kc.kernel's options, which must be nil or of the Lua type given. */
void klua_push_option(lua_State *L, int index, const char *name, int type);

/* Raises unless each field is one of `names`, a list such as "a, b", or an item up to `items`. */
void klua_check_fields(lua_State *L, int index, const char *names, int items);

#endif
