/* Moves single elements between memory, at any alignment, and Lua's stack. */
#ifndef FRONTENDS_LUA_ELEMENTS_H
#define FRONTENDS_LUA_ELEMENTS_H

#include "frontends/lua/common.h"

/* Room for one of any type. */
typedef char klua_element[sizeof(double)];

void klua_push_element(lua_State *L, kernel_type type, const char *from);

/* Stores the value at `index`, which has that Lua type. Gives NULL, or else what is wrong with it,
 * such as "is not a number". An integer that the type cannot hold wraps or rounds, unless `exact`
 * refuses it. */
const char *klua_store_element(lua_State *L, int index, int lua_type, kernel_type type, char *to,
                               bool exact);

/* Stores it as an assignment does, or raises. */
void klua_check_element(lua_State *L, int index, kernel_type type, char *to);

#endif
