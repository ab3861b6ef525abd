/* Waits for queued work. Ctrl-C in a wait cancels all that is pending, and then raises. Short of
 * raising, nothing here runs a finalizer. `index` is as in work.h. */
#ifndef FRONTENDS_LUA_WAITS_H
#define FRONTENDS_LUA_WAITS_H

#include "frontends/lua/watch.h"
#include "frontends/lua/work.h"

/* Whether the work is done, after up to `seconds`. It delivers nothing. */
bool klua_work_done(lua_State *L, int index, double seconds);

/* These deliver a failure, and raise it. */
void klua_work_wait(lua_State *L, int index, const klua_watch *watch);
void klua_stream_wait(lua_State *L, int index);

/* Waits for work that was just queued, if the script must not go on beside it. */
void klua_work_hand_over(lua_State *L, int index, const klua_watch *watch);

/* Cancels the stream's work, waits for it, and drops its failure. It does not raise. */
void klua_stream_abandon(lua_State *L, int index);

static inline bool klua_usage_is_settled(const klua_usage *usage, bool writing) {
    return !usage->writers && !usage->spoiler && !(writing && usage->readers);
}

/* Waits until the memory may be read, or written. It raises the failure that spoiled it. */
void klua_usage_settle(lua_State *L, int holder, const klua_usage *usage, bool writing);

/* Waits for all work on the memory, through Ctrl-C. It does not raise. */
void klua_usage_finish(lua_State *L, const klua_usage *usage);

#endif
