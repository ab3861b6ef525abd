/* The methods that give a view of part of an array, or of it in another order. */
#ifndef FRONTENDS_LUA_VIEWS_H
#define FRONTENDS_LUA_VIEWS_H

#include "frontends/lua/common.h"

/* a:slice(dimension, first, last, step), a:pick(dimension, index) and a:transpose(order...). */
int klua_array_slice(lua_State *L);
int klua_array_pick(lua_State *L);
int klua_array_transpose(lua_State *L);

#endif
