/* Queues work and retires it. Retiring allocates nothing, so it is safe at any moment. */
#include "frontends/lua/work.h"

#include "frontends/lua/messages.h"

#include <math.h>

/* Roughly what the library spends on each. */
enum { STREAM_WEIGHT = 256 << 10, EVENT_WEIGHT = 4 << 10 };

static void clear_user_value(lua_State *L, int index, int user_value) {
    index = lua_absindex(L, index);
    lua_pushnil(L);
    lua_setiuservalue(L, index, user_value);
}

static void replace_by_user_value(lua_State *L, int user_value) {
    lua_getiuservalue(L, -1, user_value);
    lua_replace(L, -2);
}

static void push_holder(lua_State *L, int work, int use) {
    lua_getiuservalue(L, work, KLUA_WORK_KEPT);
    lua_rawgeti(L, -1, -1 - use);
    lua_replace(L, -2);
}

static void count_uses(const klua_work *work, int change) {
    for (const klua_use *use = work->uses; use < work->uses + work->use_count; use++)
        *(use->written ? &use->usage->writers : &use->usage->readers) += change;
}

/* ---- Failures ---- */

/* The work met another's failure: on its stream, in an array that it uses, or in the work that it
 * follows. This pushes the variant that the failure came from, or nil. */
static void push_culprit(lua_State *L, int index, const klua_work *work) {
    if (work->stream->failed_at) {
        lua_getiuservalue(L, index, KLUA_WORK_STREAM);
        replace_by_user_value(L, KLUA_STREAM_SPOILER);
        replace_by_user_value(L, KLUA_WORK_VARIANT);
    } else if (work->use_count) {
        int latest = 0;
        for (int i = 1; i < work->use_count; i++)
            if (work->uses[i].usage->spoiled_at > work->uses[latest].usage->spoiled_at)
                latest = i;
        push_holder(L, index, latest);
        replace_by_user_value(L, KLUA_HOLDER_VARIANT);
    } else if (lua_getiuservalue(L, index, KLUA_WORK_AFTER) != LUA_TNIL) {
        replace_by_user_value(L, KLUA_WORK_VARIANT);
    }
}

/* Whether the work spoils anything that its stream had not. */
static bool spoil_outputs(lua_State *L, int index, const klua_work *work) {
    bool any = false;
    for (int i = 0; i < work->use_count; i++) {
        klua_usage *usage = work->uses[i].usage;
        if (!work->uses[i].written || usage == &work->stream->queue->shared ||
            (usage->spoiler && usage->spoiler->stream == work->stream))
            continue;
        usage->spoiler = work;
        usage->spoiled_at = work->serial;
        push_holder(L, index, i);
        lua_pushvalue(L, index);
        lua_setiuservalue(L, -2, KLUA_HOLDER_SPOILER);
        lua_getiuservalue(L, index, KLUA_WORK_VARIANT);
        lua_setiuservalue(L, -2, KLUA_HOLDER_VARIANT);
        lua_pop(L, 1);
        any = true;
    }
    return any;
}

/* The library knows spoiled memory by its address, so the stream keeps that until the delivery. */
static void record_failure(lua_State *L, int index, const klua_work *work, bool own) {
    klua_stream *stream = work->stream;
    if (!own) {
        push_culprit(L, index, work);
        lua_setiuservalue(L, index, KLUA_WORK_VARIANT);
    }
    if (!spoil_outputs(L, index, work) && stream->failed_at) {
        clear_user_value(L, index, KLUA_WORK_KEPT);
        return;
    }
    stream->failed_at = stream->failed_at ? stream->failed_at : work->serial;
    lua_getiuservalue(L, index, KLUA_WORK_STREAM);
    lua_getiuservalue(L, -1, KLUA_STREAM_SPOILER);
    lua_setiuservalue(L, index, KLUA_WORK_EARLIER);
    lua_pushvalue(L, index);
    lua_setiuservalue(L, -2, KLUA_STREAM_SPOILER);
    lua_pop(L, 1);
}

static void restore_outputs(lua_State *L, int index) {
    const klua_work *work = lua_touserdata(L, index);
    for (int i = 0; i < work->use_count; i++) {
        if (work->uses[i].usage->spoiler != work)
            continue;
        work->uses[i].usage->spoiler = NULL;
        push_holder(L, index, i);
        clear_user_value(L, -1, KLUA_HOLDER_SPOILER);
        lua_pop(L, 1);
    }
    clear_user_value(L, index, KLUA_WORK_KEPT);
}

void klua_stream_deliver(lua_State *L, int index) {
    klua_stream *stream = lua_touserdata(L, index);
    if (stream->failed_at && stream->owner->object)
        kernel_stream_wait(stream->owner->object);
    stream->failed_at = 0;
    lua_getiuservalue(L, index, KLUA_STREAM_SPOILER);
    clear_user_value(L, index, KLUA_STREAM_SPOILER);
    for (int work = lua_gettop(L); !lua_isnil(L, work); lua_replace(L, work)) {
        restore_outputs(L, work);
        lua_getiuservalue(L, work, KLUA_WORK_EARLIER);
        clear_user_value(L, work, KLUA_WORK_EARLIER);
    }
    lua_pop(L, 1);
}

/* ---- Retiring ---- */

static void deactivate(klua_stream *stream) {
    klua_stream **link = &stream->queue->active;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    stream->last = NULL;
    stream->owner->busy = false;
}

static void let_go(lua_State *L, const klua_work *work) {
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, work);
}

static void retire(lua_State *L, klua_work *work) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, work);
    int index = lua_gettop(L);
    count_uses(work, -1);
    work->pending = work->owner->busy = false;
    work->stream->first = work->next;
    if (!work->next)
        deactivate(work->stream);
    bool own;
    if (kernel_event_error(work->owner->object, &own)) {
        record_failure(L, index, work, own);
    } else {
        clear_user_value(L, index, KLUA_WORK_KEPT);
        clear_user_value(L, index, KLUA_WORK_VARIANT);
    }
    clear_user_value(L, index, KLUA_WORK_AFTER);
    let_go(L, work);
    lua_pop(L, 1);
}

static klua_work *oldest_done(const klua_queue *queue) {
    klua_work *oldest = NULL;
    for (const klua_stream *stream = queue->active; stream; stream = stream->next)
        if ((!oldest || stream->first->serial < oldest->serial) &&
            kernel_event_done(stream->first->owner->object, 0))
            oldest = stream->first;
    return oldest;
}

/* Work retires after all that it waited for. That may finish in the middle of a search, but not of
 * the next one. */
void klua_sweep(lua_State *L, klua_queue *queue) {
    for (klua_work *found, *before = NULL; (found = oldest_done(queue)); before = found)
        if (found == before)
            retire(L, found);
}

void klua_stream_cancel(const klua_stream *stream) {
    for (const klua_work *work = stream->first; work; work = work->next)
        kernel_event_cancel(work->owner->object);
}

void klua_queue_stop(lua_State *L, klua_queue *queue) {
    for (const klua_stream *stream = queue->active; stream; stream = stream->next)
        klua_stream_cancel(stream);
    while (queue->active) {
        kernel_event_done(queue->active->last->owner->object, INFINITY);
        klua_sweep(L, queue);
    }
}

/* ---- Queueing ---- */

static int close_queue(lua_State *L) {
    klua_queue_stop(L, lua_touserdata(L, 1));
    return 0;
}

klua_queue *klua_open_queue(lua_State *L) {
    static const char key;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &key);
    klua_queue *queue = lua_touserdata(L, -1);
    lua_pop(L, 1);
    if (queue)
        return queue;
    klua_open_owners(L);
    queue = klua_push_block(L, 1, sizeof *queue);
    queue->made_in_finalizer = klua_in_finalizer(L);
    klua_push_finalizer(L, close_queue);
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &key);
    return queue;
}

static void free_stream(void *stream) {
    kernel_stream_free(stream);
}

static void free_event(void *event) {
    kernel_event_free(event);
}

klua_stream *klua_push_stream(lua_State *L) {
    static const klua_owned_type type = {"stream", free_stream};
    klua_queue *queue = klua_open_queue(L);
    klua_sweep(L, queue);
    klua_stream *stream = lua_newuserdatauv(L, sizeof *stream, KLUA_STREAM_SPOILER);
    *stream = (klua_stream){klua_attach_owner(L, &type, STREAM_WEIGHT), .queue = queue};
    stream->owner->object = kernel_stream_create();
    if (!stream->owner->object)
        klua_fail_last(L);
    return stream;
}

klua_work *klua_push_work(lua_State *L, int stream, int most_uses) {
    static const klua_owned_type type = {"event", free_event};
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    klua_stream *on = lua_touserdata(L, stream);
    klua_sweep(L, on->queue);
    klua_work *work = lua_newuserdatauv(L, sizeof *work + (size_t)most_uses * sizeof *work->uses,
                                        KLUA_WORK_EARLIER);
    *work = (klua_work){klua_attach_owner(L, &type, EVENT_WEIGHT), .stream = on};
    lua_pushvalue(L, stream);
    lua_setiuservalue(L, -2, KLUA_WORK_STREAM);
    lua_createtable(L, 0, most_uses);
    lua_setiuservalue(L, -2, KLUA_WORK_KEPT);
    return work;
}

void klua_work_keep(lua_State *L, int index) {
    lua_getiuservalue(L, index, KLUA_WORK_KEPT);
    lua_insert(L, -2);
    klua_keep(L, lua_gettop(L) - 1);
    lua_pop(L, 1);
}

void klua_work_use(lua_State *L, int index, klua_usage *usage, bool written) {
    klua_work *work = lua_touserdata(L, index);
    lua_getiuservalue(L, index, KLUA_WORK_KEPT);
    lua_insert(L, -2);
    lua_rawseti(L, -2, -1 - work->use_count);
    lua_pop(L, 1);
    work->uses[work->use_count++] = (klua_use){usage, written};
}

kernel_stream *klua_work_begin(lua_State *L, int index) {
    const klua_work *work = lua_touserdata(L, index);
    kernel_stream *stream = klua_owned(L, work->stream->owner);
    lua_pushvalue(L, index);
    lua_rawsetp(L, LUA_REGISTRYINDEX, work);
    return stream;
}

bool klua_work_end(lua_State *L, int index, kernel_event *event) {
    klua_work *work = lua_touserdata(L, index);
    klua_stream *stream = work->stream;
    if (!event) {
        let_go(L, work);
        return false;
    }
    work->owner->object = event;
    work->serial = ++stream->queue->serial;
    work->pending = work->owner->busy = stream->owner->busy = true;
    count_uses(work, 1);
    if (stream->last) {
        stream->last->next = work;
    } else {
        stream->first = work;
        stream->next = stream->queue->active;
        stream->queue->active = stream;
    }
    stream->last = work;
    return true;
}
