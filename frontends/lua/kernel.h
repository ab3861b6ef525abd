/* The kernel type. */
#ifndef FRONTENDS_LUA_KERNEL_H
#define FRONTENDS_LUA_KERNEL_H

#include "frontends/lua/common.h"

/* Adds `kernel` and `load` to the module's table, which is on top. */
void klua_open_kernels(lua_State *L);

#endif
