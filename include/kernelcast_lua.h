/* For a C program that embeds Lua 5.4: links the module in, and lends memory to scripts.
 *
 *     luaL_openlibs(L);
 *     luaL_requiref(L, "kernelcast", luaopen_kernelcast, false);
 *     kernel_lua_push_array(L, kernel_view_1d(KERNEL_F32, samples, count));
 *     ... pass copies of it to scripts ...
 *     kernel_lua_revoke_array(L, -1);
 *     free(samples);
 *
 * Build with `pkg-config --cflags --libs kernelcast-lua`. Like Lua's own, these functions may raise
 * Lua errors. docs/lua.md is the manual. */
#ifndef KERNELCAST_LUA_H
#define KERNELCAST_LUA_H

#include "kernelcast.h"

#ifdef __cplusplus
extern "C" {
#endif

#include <lua.h>

/* Pushes the module's table. Open the standard libraries first, so that it knows `math.sin`. */
KERNEL_API int luaopen_kernelcast(lua_State *L);

/* Pushes an array on the view's memory, which is neither copied nor freed. The memory must stay
 * valid until the array is revoked or the state is closed. A malformed view raises an error.
 * A script that queues work on this memory waits for it, so the host never has to. */
KERNEL_API void kernel_lua_push_array(lua_State *L, kernel_view view);

/* Ends the loan of the array at this stack index. From then on, using the array or any row taken
 * from it is a Lua error. It raises no error itself, and gives false if the value is not an array
 * that was lent. */
KERNEL_API bool kernel_lua_revoke_array(lua_State *L, int index);

/* Gives the view of the array at this stack index, once any queued work on it is done. The memory
 * of an array that a script made lasts for as long as Lua can reach the array, and is treated as
 * lent from now on. It gives false if the value is no array, was revoked, lives on a unit, or was
 * to be written by work whose failure the script has yet to see. */
KERNEL_API bool kernel_lua_to_array(lua_State *L, int index, kernel_view *view);

#ifdef __cplusplus
}
#endif

#endif
