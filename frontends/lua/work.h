/* Keeps track of queued work, so that no script can come between it and its memory.
 *
 * Work is pending from when it is queued until a sweep finds it done and retires it. Meanwhile the
 * registry keeps it, and so its stream and its arrays, and a script that uses those arrays waits.
 * Work that fails spoils the arrays that it was to write, until its failure is delivered.
 *
 * Short of raising, only what pushes can run a finalizer. `index` is the absolute place on the
 * stack of the work or the stream that a function is named for. */
#ifndef FRONTENDS_LUA_WORK_H
#define FRONTENDS_LUA_WORK_H

#include "frontends/lua/owner.h"
#include "kernelcast_stream.h"

/* What queued work does with some memory. It is part of a userdata, its holder. */
typedef struct klua_usage {
    int readers, writers;            /* that are pending */
    const struct klua_work *spoiler; /* until its failure is delivered */
    uint64_t spoiled_at;             /* the serial of the latest spoiler */
} klua_usage;

/* All of a state's pending work. */
typedef struct klua_queue {
    struct klua_stream *active; /* the streams that have some */
    uint64_t serial;            /* of the latest */
    bool made_in_finalizer;     /* and so perhaps too late to get one of its own */
    /* Of all the memory that the host can reach, any of which may overlap. Work on it is waited for
     * before the script goes on, since the host would not know to. So it is never spoiled. */
    klua_usage shared;
} klua_queue;

typedef struct klua_stream {
    klua_owner *owner;
    klua_queue *queue;
    struct klua_stream *next;
    struct klua_work *first, *last; /* that are pending */
    uint64_t failed_at;             /* the serial of its undelivered failure, or 0 */
} klua_stream;

typedef struct klua_use {
    klua_usage *usage;
    bool written;
} klua_use;

/* To a script it is an event. */
typedef struct klua_work {
    klua_owner *owner;
    klua_stream *stream;
    struct klua_work *next;
    uint64_t serial;
    bool pending;
    int use_count;
    klua_use uses[];
} klua_work;

/* The user values of each. The first is for an owner. */
enum {
    KLUA_HOLDER_SPOILER = 2,
    KLUA_HOLDER_VARIANT, /* the latest spoiler's: work queued before the delivery may fail after it
                          */
};
enum { KLUA_STREAM_SPOILER = 2 }; /* the latest of its work that is undelivered and spoils more */
enum {
    KLUA_WORK_STREAM = 2,
    KLUA_WORK_VARIANT, /* that it launches; after a failure, the one that this came from, if any */
    KLUA_WORK_KEPT,    /* a list, and the holders of the uses from -1 down */
    KLUA_WORK_AFTER,   /* while it is pending, the work that a mark follows */
    KLUA_WORK_EARLIER, /* the stream's spoiler before it */
};

/* The state's queue, which the first call makes. When the state closes, it cancels all work. */
klua_queue *klua_open_queue(lua_State *L);

klua_stream *klua_push_stream(lua_State *L);

/* Pushes work for the stream at that index, which will use at most so many arrays. The caller gives
 * it a variant, or work to follow. */
klua_work *klua_push_work(lua_State *L, int stream, int most_uses);

/* Each pops a value that the work needs: any, or the holder of memory that it reads or writes. */
void klua_work_keep(lua_State *L, int index);
void klua_work_use(lua_State *L, int index, klua_usage *usage, bool written);

/* One call to the library goes between these two. If it gave NULL, the second gives false. */
kernel_stream *klua_work_begin(lua_State *L, int index);
bool klua_work_end(lua_State *L, int index, kernel_event *event);

/* Retires what is done, without waiting. */
void klua_sweep(lua_State *L, klua_queue *queue);

void klua_stream_cancel(const klua_stream *stream);

/* Cancels all pending work, waits for it and retires it. */
void klua_queue_stop(lua_State *L, klua_queue *queue);

/* Ends the failure, if any, of a stream that has nothing pending. */
void klua_stream_deliver(lua_State *L, int index);

#endif
