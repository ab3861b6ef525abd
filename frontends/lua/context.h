/* The type of contexts. */
#ifndef FRONTENDS_LUA_CONTEXT_H
#define FRONTENDS_LUA_CONTEXT_H

#include "frontends/lua/common.h"

/* kc.Context(unit, options). */
int klua_new_context(lua_State *L);

#endif
