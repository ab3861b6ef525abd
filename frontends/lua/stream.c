/* What a script can do with a stream, and with the events that it gives. */
#include "frontends/lua/stream.h"

#include "frontends/lua/array.h"
#include "frontends/lua/kernel.h"
#include "frontends/lua/messages.h"
#include "frontends/lua/report.h"
#include "frontends/lua/transfer.h"

enum { SELF = 1 };

/* ---- Events ---- */

static const klua_class event_class;

static kernel_event *check_event(lua_State *L, int index) {
    const klua_work *work = klua_check_object(L, index, &event_class);
    return klua_owned(L, work->owner);
}

static kernel_event *wait_for_event(lua_State *L, int index) {
    kernel_event *event = check_event(L, index);
    klua_watch watch = klua_begin_watch(L);
    klua_work_wait(L, index, &watch);
    return event;
}

static int event_wait(lua_State *L) {
    klua_push_report(L, kernel_event_report(wait_for_event(L, SELF)));
    return 1;
}

static int event_done(lua_State *L) {
    check_event(L, SELF);
    double seconds = luaL_optnumber(L, 2, 0);
    luaL_argcheck(L, seconds >= 0, 2, "the time to wait must be 0 or more seconds");
    lua_pushboolean(L, klua_work_done(L, SELF, seconds));
    return 1;
}

static int event_progress(lua_State *L) {
    lua_pushnumber(L, kernel_event_progress(check_event(L, SELF)));
    return 1;
}

static int event_cancel(lua_State *L) {
    kernel_event_cancel(check_event(L, SELF));
    return 0;
}

static int event_report(lua_State *L) {
    kernel_event *event = check_event(L, SELF);
    if (kernel_event_done(event, 0))
        klua_push_report(L, kernel_event_report(event));
    else
        lua_pushnil(L);
    return 1;
}

static int event_elapsed(lua_State *L) {
    check_event(L, 2);
    kernel_event *first = wait_for_event(L, SELF);
    lua_pushnumber(L, kernel_event_elapsed(first, wait_for_event(L, 2)));
    return 1;
}

/* The second argument of __close is the error that is leaving the block, which must not be lost. */
static int event_close(lua_State *L) {
    if (!lua_isnoneornil(L, 2))
        return event_cancel(L);
    wait_for_event(L, SELF);
    return 0;
}

static const klua_class event_class = {
    "kernelcast.event",
    (const luaL_Reg[]){{"wait", event_wait},
                       {"done", event_done},
                       {"progress", event_progress},
                       {"cancel", event_cancel},
                       {"report", event_report},
                       {"elapsed", event_elapsed},
                       {0}},
    (const luaL_Reg[]){{"__close", event_close}, {0}},
};

/* ---- Streams ---- */

static const klua_class stream_class;

static klua_stream *check_stream(lua_State *L) {
    return klua_check_object(L, SELF, &stream_class);
}

static int return_event(lua_State *L, int work) {
    lua_settop(L, work);
    klua_set_class(L, &event_class);
    return 1;
}

static int stream_execute(lua_State *L) {
    check_stream(L);
    klua_queue_kernel(L);
    return return_event(L, lua_gettop(L));
}

static int stream_copy(lua_State *L) {
    enum { TO = 2, FROM, WORK };
    check_stream(L);
    klua_check_writable(L, TO);
    lua_settop(L, FROM);
    klua_watch watch = klua_begin_watch(L);
    klua_push_work(L, SELF, 2);
    klua_transfer(L, TO, FROM, WORK);
    klua_work_hand_over(L, WORK, &watch);
    return return_event(L, WORK);
}

static int stream_mark(lua_State *L) {
    enum { AFTER = 2, WORK };
    check_stream(L);
    lua_settop(L, AFTER);
    klua_push_work(L, SELF, 0);
    kernel_event *after = lua_isnil(L, AFTER) ? NULL : check_event(L, AFTER);
    lua_pushvalue(L, AFTER);
    lua_setiuservalue(L, WORK, KLUA_WORK_AFTER);
    if (!klua_work_end(L, WORK, kernel_stream_mark(klua_work_begin(L, WORK), after)))
        klua_fail_last(L);
    return return_event(L, WORK);
}

static int stream_wait(lua_State *L) {
    check_stream(L);
    klua_stream_wait(L, SELF);
    return 0;
}

static int stream_close(lua_State *L) {
    if (lua_isnoneornil(L, 2))
        return stream_wait(L);
    check_stream(L);
    klua_stream_abandon(L, SELF);
    return 0;
}

static const klua_class stream_class = {
    "kernelcast.stream",
    (const luaL_Reg[]){{"execute", stream_execute},
                       {"copy", stream_copy},
                       {"mark", stream_mark},
                       {"wait", stream_wait},
                       {0}},
    (const luaL_Reg[]){{"__close", stream_close}, {0}},
};

int klua_new_stream(lua_State *L) {
    luaL_argcheck(L, lua_isnone(L, 1), 1,
                  "a stream takes no unit or option; each launch has its own");
    klua_push_stream(L);
    klua_set_class(L, &stream_class);
    return 1;
}
