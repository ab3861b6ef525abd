/* Waits in short steps, to notice Ctrl-C, and raises what it finds as a launch would have. */
#include "frontends/lua/waits.h"

#include "frontends/lua/messages.h"
#include "frontends/lua/variant.h"

#include <math.h>

/* Waits and sweeps. If `watch` is interrupted, it stops all work and gives false. Nothing here can
 * collect the work once it has retired. */
static bool await(lua_State *L, const klua_work *work, double seconds, const klua_watch *watch) {
    klua_queue *queue = work->stream->queue;
    while (work->pending) {
        if (watch && klua_is_interrupted(watch)) {
            klua_queue_stop(L, queue);
            return false;
        }
        kernel_event_done(work->owner->object, fmin(seconds, KLUA_WATCH_PERIOD));
        klua_sweep(L, queue);
        seconds -= KLUA_WATCH_PERIOD;
        if (seconds <= 0)
            break;
    }
    return true;
}

bool klua_work_done(lua_State *L, int index, double seconds) {
    const klua_work *work = lua_touserdata(L, index);
    klua_watch watch = klua_begin_watch(L);
    if (!await(L, work, seconds, &watch))
        klua_fail_interrupted(L);
    return !work->pending;
}

/* All that was queued behind a failure is skipped, and shares in its delivery. */
static bool drain(lua_State *L, int index, const klua_watch *watch) {
    const klua_stream *stream = lua_touserdata(L, index);
    bool calm = !stream->last || await(L, stream->last, INFINITY, watch);
    klua_stream_deliver(L, index);
    return calm;
}

static _Noreturn void fail_as(lua_State *L, int work, const kernel_error *error) {
    lua_getiuservalue(L, work, KLUA_WORK_VARIANT);
    const klua_variant *variant = lua_touserdata(L, -1);
    klua_fail_launch(L, variant ? variant->program : NULL, error);
}

void klua_work_wait(lua_State *L, int index, const klua_watch *watch) {
    const klua_work *work = lua_touserdata(L, index);
    bool calm = await(L, work, INFINITY, watch);
    if (work->stream->failed_at && work->stream->failed_at <= work->serial) {
        lua_getiuservalue(L, index, KLUA_WORK_STREAM);
        calm &= drain(L, lua_gettop(L), watch);
        lua_pop(L, 1);
    }
    if (!calm)
        klua_fail_interrupted(L);
    const kernel_error *error = kernel_event_error(klua_owned(L, work->owner), NULL);
    if (error)
        fail_as(L, index, error);
}

/* Pops work, and waits for it. */
static void wait_for_top(lua_State *L, const klua_watch *watch) {
    klua_work_wait(L, lua_gettop(L), watch);
    lua_pop(L, 1);
}

void klua_stream_wait(lua_State *L, int index) {
    const klua_stream *stream = lua_touserdata(L, index);
    klua_watch watch = klua_begin_watch(L);
    if (stream->last)
        lua_rawgetp(L, LUA_REGISTRYINDEX, stream->last);
    else if (stream->failed_at)
        lua_getiuservalue(L, index, KLUA_STREAM_SPOILER);
    else
        return;
    wait_for_top(L, &watch);
}

void klua_stream_abandon(lua_State *L, int index) {
    klua_watch watch = klua_begin_watch(L);
    klua_stream_cancel(lua_touserdata(L, index));
    drain(L, index, &watch);
}

/* ---- For the sake of memory ---- */

static bool conflicts(const klua_work *work, const klua_usage *usage, bool writing) {
    for (const klua_use *use = work->uses; use < work->uses + work->use_count; use++)
        if (use->usage == usage && (writing || use->written))
            return true;
    return false;
}

void klua_work_hand_over(lua_State *L, int index, const klua_watch *watch) {
    const klua_work *work = lua_touserdata(L, index);
    const klua_queue *queue = work->stream->queue;
    if (conflicts(work, &queue->shared, true) || (queue->made_in_finalizer && klua_in_finalizer(L)))
        klua_work_wait(L, index, watch);
}

/* The latest that conflicts on one of the streams, so that a long chain takes one wait. */
static const klua_work *find_conflict(const klua_queue *queue, const klua_usage *usage,
                                      bool writing) {
    const klua_work *found = NULL;
    for (const klua_stream *stream = queue->active; stream && !found; stream = stream->next)
        for (const klua_work *work = stream->first; work; work = work->next)
            found = conflicts(work, usage, writing) ? work : found;
    return found;
}

static bool await_conflicts(lua_State *L, const klua_usage *usage, bool writing,
                            const klua_watch *watch) {
    const klua_queue *queue = klua_open_queue(L);
    for (const klua_work *work; (work = find_conflict(queue, usage, writing));)
        if (!await(L, work, INFINITY, watch))
            return false;
    return true;
}

void klua_usage_settle(lua_State *L, int holder, const klua_usage *usage, bool writing) {
    klua_watch watch = klua_begin_watch(L);
    if (!await_conflicts(L, usage, writing, &watch))
        klua_fail_interrupted(L);
    if (usage->spoiler) {
        lua_getiuservalue(L, holder, KLUA_HOLDER_SPOILER);
        wait_for_top(L, &watch);
    }
}

void klua_usage_finish(lua_State *L, const klua_usage *usage) {
    await_conflicts(L, usage, true, NULL);
}
