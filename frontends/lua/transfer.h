/* Copies whole arrays. */
#ifndef FRONTENDS_LUA_TRANSFER_H
#define FRONTENDS_LUA_TRANSFER_H

#include "frontends/lua/common.h"

/* kernel_copy, or raises. */
void klua_copy_views(lua_State *L, kernel_view to, kernel_view from);

/* Copies an array, a table or one value into the writable array at `to`: now, or as the work at
 * that index if it is not 0. It may push. Stack indices are absolute. */
void klua_transfer(lua_State *L, int to, int from, int work);

#endif
