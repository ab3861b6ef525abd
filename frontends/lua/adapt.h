/* Finds and moves the arrays in a value. */
#ifndef FRONTENDS_LUA_ADAPT_H
#define FRONTENDS_LUA_ADAPT_H

#include "frontends/lua/common.h"

/* kc.unit_of(x) and kc.adapt(unit, x). */
int klua_unit_of(lua_State *L);
int klua_adapt(lua_State *L);

#endif
