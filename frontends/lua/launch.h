/* Binds a variant's arguments and runs it. */
#ifndef FRONTENDS_LUA_LAUNCH_H
#define FRONTENDS_LUA_LAUNCH_H

#include "frontends/lua/options.h"
#include "frontends/lua/variant.h"

/* The standalone interpreter answers Ctrl-C by setting a hook on the main thread, which is all that
 * a signal handler may do to a state. So a launch stops if that hook changes. */
typedef struct klua_watch {
    lua_State *main;
    lua_Hook hook;
} klua_watch;

klua_watch klua_begin_watch(lua_State *L);

/* Pushes the report, or raises. The values of the objects are on the stack from `base` up. */
void klua_launch(lua_State *L, klua_variant *variant, int base, const klua_launch_options *options,
                 klua_watch *watch);

#endif
