/* The kernel type. */
#ifndef FRONTENDS_LUA_KERNEL_H
#define FRONTENDS_LUA_KERNEL_H

#include "frontends/lua/common.h"

/* kc.kernel(f, options) and kc.load(source, options). */
int klua_new_kernel(lua_State *L);
int klua_load_kernel(lua_State *L);

/* Given a stream, a kernel, a range and arguments, queues the launch and pushes its work. */
void klua_queue_kernel(lua_State *L);

#endif
