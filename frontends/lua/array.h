/* Arrays: views of memory that Lua owns or that the host has lent. */
#ifndef FRONTENDS_LUA_ARRAY_H
#define FRONTENDS_LUA_ARRAY_H

#include "frontends/lua/common.h"

/* kc.array(type, extents...) and kc.array(type, table). */
int klua_new_array(lua_State *L);

/* The view of the value at `index`, or NULL if it is no array. It raises if that was revoked. */
const kernel_view *klua_array_view(lua_State *L, int index);

#endif
