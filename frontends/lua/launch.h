/* Binds a variant's arguments, and runs it or queues it. */
#ifndef FRONTENDS_LUA_LAUNCH_H
#define FRONTENDS_LUA_LAUNCH_H

#include "frontends/lua/options.h"
#include "frontends/lua/variant.h"
#include "frontends/lua/watch.h"

typedef struct klua_launch {
    klua_variant *variant;
    int slot, base; /* where the variant is on the stack, and where its objects' values start */
    klua_launch_options options;
    klua_watch watch;
} klua_launch;

/* Pushes the report, or raises. */
void klua_launch_now(lua_State *L, klua_launch *launch);

/* Queues it on the stream at that index, and pushes its work. */
void klua_launch_later(lua_State *L, klua_launch *launch, int stream);

#endif
