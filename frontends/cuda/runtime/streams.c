/* Streams, their callbacks, and events: each keeps the ticket that it is done at. */
#include "frontends/cuda/runtime/streams.h"

#include "frontends/cuda/runtime/handles.h"
#include "frontends/cuda/runtime/queue.h"
#include "frontends/cuda/runtime/units.h"
#include "support/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

struct CUstream_st {
    _Atomic cuda_ticket last;
    unsigned flags;
};

struct CUevent_st {
    _Atomic cuda_ticket last; /* 0 until it is recorded */
    _Atomic int64_t time;
    unsigned flags;
};

/* ---- Tickets ---- */

static struct CUstream_st legacy;

static bool is_default(cudaStream_t handle) {
    return !handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread;
}

/* NULL for a stale handle. */
static struct CUstream_st *find_stream(cudaStream_t handle) {
    static _Thread_local struct CUstream_st own;
    if (is_default(handle))
        return handle == cudaStreamPerThread ? &own : &legacy;
    return cuda_handle_exists(CUDA_STREAM, handle) ? handle : NULL;
}

static void raise_to(_Atomic cuda_ticket *last, cuda_ticket ticket) {
    cuda_ticket seen = *last;
    while (seen < ticket && !atomic_compare_exchange_weak(last, &seen, ticket))
        continue;
}

/* The legacy stream waits for all others but those that ask it not to. */
static void extend(struct CUstream_st *stream, cuda_ticket ticket) {
    raise_to(&stream->last, ticket);
    if (!(stream->flags & cudaStreamNonBlocking))
        raise_to(&legacy.last, ticket);
}

/* It waits even after a fault, since callbacks still run then. */
static cudaError_t synchronize(cuda_ticket ticket) {
    cuda_await(ticket);
    return cuda_deliver_fault();
}

static cudaError_t query(cuda_ticket ticket) {
    return cuda_is_done(ticket) ? cuda_deliver_fault() : cudaErrorNotReady;
}

/* ---- Submitting ---- */

/* Handing a job to another thread costs more than a small kernel does, so that is for programs
 * which ask for it by making a stream. */
static cuda_urgency urgency_of(cudaStream_t handle, const cuda_job *job, bool wait) {
    if (job->kind == CUDA_JOB_CALLBACK)
        return CUDA_LATER;
    if (wait || (job->reach > CUDA_REACH_DEVICE && cuda_may_leave_host(job->reach)))
        return CUDA_NOW;
    return is_default(handle) || job->kind == CUDA_JOB_CHORE ? CUDA_IF_IDLE : CUDA_LATER;
}

static cudaError_t submit(cudaStream_t handle, cuda_job *job, bool wait, cuda_ticket *ticket) {
    struct CUstream_st *stream = find_stream(handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    *ticket = cuda_enqueue(job, urgency_of(handle, job, wait));
    if (!*ticket)
        return cudaErrorMemoryAllocation;
    extend(stream, *ticket);
    return wait ? cuda_deliver_fault() : cudaSuccess;
}

cudaError_t cuda_submit(cudaStream_t stream, cuda_job *job, bool wait) {
    cudaError_t error = cuda_usable();
    return error ? error : submit(stream, job, wait, &(cuda_ticket){0});
}

cudaError_t cudaDeviceSynchronize(void) {
    return CUDA_QUERY(synchronize(cuda_latest()));
}

/* ---- Streams ---- */

bool cuda_is_stream(cudaStream_t handle) {
    return find_stream(handle);
}

static cudaError_t create_stream(cudaStream_t *stream, unsigned flags) {
    if (!stream || flags > cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    *stream = cuda_handle_create(CUDA_STREAM, sizeof **stream);
    if (!*stream)
        return cudaErrorMemoryAllocation;
    (*stream)->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return CUDA_CALL(create_stream(stream, flags));
}

/* CUDA clamps a priority to the device's range, and this one's has only 0. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    (void)priority;
    return cudaStreamCreateWithFlags(stream, flags);
}

static cudaError_t destroy_stream(cudaStream_t stream) {
    if (!cuda_handle_retire(CUDA_STREAM, stream))
        return cudaErrorInvalidResourceHandle;
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return CUDA_CALL(destroy_stream(stream));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return CUDA_STREAM_CALL(stream, CUDA_GIVE(flags, find_stream(stream)->flags));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return CUDA_STREAM_CALL(stream, CUDA_GIVE(priority, 0));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return CUDA_STREAM_CALL(stream, query(find_stream(stream)->last));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return CUDA_QUERY(cuda_is_stream(stream) ? synchronize(find_stream(stream)->last)
                                             : cudaErrorInvalidResourceHandle);
}

/* ---- Callbacks ---- */

typedef struct callback {
    cuda_job job;
    cudaStreamCallback_t always;
    cudaHostFn_t unless_faulted;
    cudaStream_t stream;
    void *user;
} callback;

static kernel_status call_back(cuda_job *job) {
    const callback *c = (const callback *)job;
    if (c->always)
        c->always(c->stream, cuda_peek_fault(), c->user);
    else if (!cuda_peek_fault())
        c->unless_faulted(c->user);
    return KERNEL_OK;
}

static cudaError_t add_callback(callback c, unsigned flags) {
    c.job = (cuda_job){.run = call_back, .size = sizeof c, .kind = CUDA_JOB_CALLBACK};
    if (flags || (!c.always && !c.unless_faulted))
        return cudaErrorInvalidValue;
    return cuda_submit(c.stream, &c.job, false);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *user,
                                  unsigned flags) {
    callback c = {.always = function, .stream = stream, .user = user};
    return CUDA_CALL(add_callback(c, flags));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *user) {
    callback c = {.unless_faulted = function, .stream = stream, .user = user};
    return CUDA_CALL(add_callback(c, 0));
}

/* ---- Events ---- */

#define EVENT_CALL(handle, result) \
    CUDA_CALL(cuda_handle_exists(CUDA_EVENT, handle) ? (result) : cudaErrorInvalidResourceHandle)

typedef struct event_chore {
    cuda_job job;
    cudaEvent_t event;
} event_chore;

static event_chore chore_for(cudaEvent_t event, kernel_status (*run)(cuda_job *)) {
    return (event_chore){{.run = run, .size = sizeof(event_chore), .kind = CUDA_JOB_CHORE}, event};
}

static cudaError_t create_event(cudaEvent_t *event, unsigned flags) {
    if (!event ||
        flags > (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess) ||
        ((flags & cudaEventInterprocess) && !(flags & cudaEventDisableTiming)))
        return cudaErrorInvalidValue;
    *event = cuda_handle_create(CUDA_EVENT, sizeof **event);
    if (!*event)
        return cudaErrorMemoryAllocation;
    (*event)->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return CUDA_CALL(create_event(event, flags));
}

static kernel_status free_event(cuda_job *job) {
    free(((event_chore *)job)->event);
    return KERNEL_OK;
}

/* A record of it may still be queued. */
static cudaError_t destroy_event(cudaEvent_t event) {
    if (!cuda_handle_retire(CUDA_EVENT, event))
        return cudaErrorInvalidResourceHandle;
    event_chore chore = chore_for(event, free_event);
    if (cuda_is_done(event->last))
        free(event);
    else
        cuda_enqueue(&chore.job, CUDA_IF_IDLE);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return CUDA_CALL(destroy_event(event));
}

static kernel_status stamp(cuda_job *job) {
    ((event_chore *)job)->event->time = clock_now();
    return KERNEL_OK;
}

static cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
    event_chore chore = chore_for(event, stamp);
    cuda_ticket ticket = 0;
    cudaError_t error = submit(stream, &chore.job, false, &ticket);
    raise_to(&event->last, ticket);
    return error;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return EVENT_CALL(event, flags ? cudaErrorInvalidValue : record(event, stream));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return EVENT_CALL(event, query(event->last));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return CUDA_QUERY(cuda_handle_exists(CUDA_EVENT, event) ? synchronize(event->last)
                                                            : cudaErrorInvalidResourceHandle);
}

static cudaError_t follow(cudaStream_t handle, cudaEvent_t event) {
    struct CUstream_st *stream = find_stream(handle);
    if (stream)
        extend(stream, event->last);
    return stream ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return EVENT_CALL(event, flags ? cudaErrorInvalidValue : follow(stream, event));
}

static bool is_timed(cudaEvent_t event) {
    return cuda_handle_exists(CUDA_EVENT, event) && event->last &&
           !(event->flags & cudaEventDisableTiming);
}

static cudaError_t measure(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    if (!is_timed(start) || !is_timed(end))
        return cudaErrorInvalidResourceHandle;
    if (!cuda_is_done(start->last) || !cuda_is_done(end->last))
        return cudaErrorNotReady;
    return CUDA_GIVE(milliseconds, (float)(end->time - start->time) / MILLISECOND);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return CUDA_CALL(measure(milliseconds, start, end));
}
