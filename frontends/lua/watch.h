/* Notices Ctrl-C. The standalone interpreter answers it by setting a hook on the main thread, which
 * is all that a signal handler may do to a state. So a launch or a wait stops if that hook changes.
 */
#ifndef FRONTENDS_LUA_WATCH_H
#define FRONTENDS_LUA_WATCH_H

#include "frontends/lua/common.h"

/* The seconds that a wait lets pass between two looks. */
#define KLUA_WATCH_PERIOD 0.02

typedef struct klua_watch {
    lua_State *main;
    lua_Hook hook;
} klua_watch;

klua_watch klua_begin_watch(lua_State *L);
bool klua_is_interrupted(const klua_watch *watch);
_Noreturn void klua_fail_interrupted(lua_State *L);

#endif
