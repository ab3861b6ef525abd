/* The types of streams and events. */
#ifndef FRONTENDS_LUA_STREAM_H
#define FRONTENDS_LUA_STREAM_H

#include "frontends/lua/common.h"

/* kc.Stream(). */
int klua_new_stream(lua_State *L);

#endif
