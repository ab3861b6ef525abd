/* Streams, callbacks and events, with copies and fills for their work. */
#include "tests/cuda/runtime/fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static cudaStream_t new_stream(unsigned flags) {
    cudaStream_t stream = NULL;
    EXPECT_SUCCESS(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static cudaEvent_t new_event(unsigned flags) {
    cudaEvent_t event = NULL;
    EXPECT_SUCCESS(cudaEventCreateWithFlags(&event, flags));
    return event;
}

static void work_waits_its_turn(void) {
    cudaStream_t stream = new_stream(0);
    int *device, *pinned;
    EXPECT_SUCCESS(cudaMallocHost((void **)&pinned, 4));
    gate_close(stream);
    EXPECT_SUCCESS(cudaMallocAsync((void **)&device, 4, stream));
    EXPECT_SUCCESS(cudaMemsetAsync(device, 1, 4, stream));
    EXPECT_SUCCESS(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, stream));
    EXPECT_SUCCESS(cudaFreeAsync(device, stream));
    EXPECT_REFUSED(cudaFreeAsync(device, stream), cudaErrorInvalidValue);
    EXPECT_INT(cudaStreamQuery(stream), cudaErrorNotReady);
    EXPECT_INT(cudaStreamQuery(NULL), cudaErrorNotReady);
    EXPECT_SUCCESS(cudaGetLastError());
    EXPECT_INT(*pinned, 0);
    EXPECT_SUCCESS(cudaStreamDestroy(stream));
    gate_open();
    EXPECT_SUCCESS(cudaStreamSynchronize(NULL));
    EXPECT_INT(*pinned, 0x01010101);
    EXPECT_REFUSED(cudaStreamQuery(stream), cudaErrorInvalidResourceHandle);
    EXPECT_REFUSED(cudaMemsetAsync(pinned, 0, 4, stream), cudaErrorInvalidResourceHandle);
    EXPECT_SUCCESS(cudaFreeHost(pinned));
}

static void pageable_memory_is_free_on_return(void) {
    cudaStream_t stream = new_stream(0);
    int *device = device_iota(1), host = 5;
    EXPECT_SUCCESS(cudaMemcpyAsync(device, &host, 4, cudaMemcpyHostToDevice, stream));
    host = 6;
    EXPECT_SUCCESS(cudaMemcpyAsync(&host, device, 4, cudaMemcpyDeviceToHost, stream));
    EXPECT_INT(host, 5);
    EXPECT_SUCCESS(cudaStreamDestroy(stream) || cudaFree(device));
}

static void events_join_streams(void) {
    cudaStream_t first = new_stream(cudaStreamNonBlocking),
                 second = new_stream(cudaStreamNonBlocking);
    cudaEvent_t event = new_event(0), dropped = new_event(0);
    EXPECT_SUCCESS(cudaEventQuery(event));
    gate_close(first);
    EXPECT_SUCCESS(cudaEventRecord(event, first) || cudaEventRecord(dropped, first));
    EXPECT_SUCCESS(cudaEventDestroy(dropped));
    EXPECT_SUCCESS(cudaStreamQuery(second) || cudaStreamSynchronize(NULL));
    EXPECT_SUCCESS(cudaStreamWaitEvent(second, event, 0));
    EXPECT_INT(cudaStreamQuery(second), cudaErrorNotReady);
    EXPECT_INT(cudaEventQuery(event), cudaErrorNotReady);
    EXPECT_INT(cudaEventElapsedTime(&(float){0}, event, event), cudaErrorNotReady);
    gate_open();
    EXPECT_SUCCESS(cudaStreamSynchronize(second) || cudaEventQuery(event));
    EXPECT_REFUSED(cudaEventRecord(dropped, NULL), cudaErrorInvalidResourceHandle);
    EXPECT_SUCCESS(cudaEventDestroy(event) || cudaStreamDestroy(first) ||
                   cudaStreamDestroy(second));
}

static void nap(void *unused) {
    (void)unused;
    nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
}

/* A sleep is never shorter than it was asked to be, however busy the machine. */
static void events_have_the_time_of_their_turn(void) {
    cudaEvent_t start = new_event(0), end = new_event(0),
                untimed = new_event(cudaEventDisableTiming);
    float forward = 0, backward = 0;
    EXPECT_REFUSED(cudaEventElapsedTime(&forward, start, end), cudaErrorInvalidResourceHandle);
    EXPECT_SUCCESS(cudaEventRecord(start, NULL) || cudaLaunchHostFunc(NULL, nap, NULL));
    EXPECT_SUCCESS(cudaEventRecord(untimed, NULL) || cudaEventRecord(end, NULL));
    EXPECT_SUCCESS(cudaEventSynchronize(end) || cudaEventElapsedTime(&forward, start, end));
    EXPECT_SUCCESS(cudaEventElapsedTime(&backward, end, start));
    EXPECT(forward >= 3 && backward == -forward);
    EXPECT_REFUSED(cudaEventElapsedTime(&forward, start, untimed), cudaErrorInvalidResourceHandle);
    EXPECT_SUCCESS(cudaEventDestroy(start) || cudaEventDestroy(end) || cudaEventDestroy(untimed));
}

typedef struct visit {
    cudaStream_t stream;
    cudaError_t status, inner;
} visit;

static void try_a_call(cudaStream_t stream, cudaError_t status, void *user) {
    *(visit *)user = (visit){stream, status, cudaDeviceSynchronize()};
}

static void a_callback_may_make_no_call(void) {
    cudaStream_t stream = new_stream(0);
    visit v = {.status = cudaErrorUnknown};
    EXPECT_SUCCESS(cudaStreamAddCallback(stream, try_a_call, &v, 0) || cudaDeviceSynchronize());
    EXPECT(v.stream == stream && v.status == cudaSuccess && v.inner == cudaErrorNotPermitted);
    EXPECT_REFUSED(cudaLaunchHostFunc(stream, NULL, NULL), cudaErrorInvalidValue);
    EXPECT_SUCCESS(cudaStreamDestroy(stream));
}

enum { THREADS = 4, ROUNDS = 600 }; /* more in all than the queue holds */

static void count_one(void *counter) {
    ++*(int *)counter;
}

static void *use_own_stream(void *counter) {
    cudaStream_t stream = NULL;
    int *device = NULL, seen = 0;
    bool failed = cudaStreamCreate(&stream) || cudaMalloc((void **)&device, 4);
    for (int i = 1; !failed && i <= ROUNDS; i++)
        failed = cudaLaunchHostFunc(stream, count_one, counter) ||
                 (i % 100 == 0 && cudaMemsetAsync(device, i / 100, 1, cudaStreamPerThread));
    failed = failed || cudaMemcpy(&seen, device, 4, cudaMemcpyDeviceToHost) || cudaFree(device) ||
             cudaStreamDestroy(stream);
    return failed || seen != ROUNDS / 100 ? NULL : counter;
}

static void threads_submit_at_once(void) {
    pthread_t threads[THREADS];
    int counters[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        EXPECT_SUCCESS(pthread_create(&threads[i], NULL, use_own_stream, &counters[i]));
    for (int i = 0; i < THREADS; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        EXPECT(result && counters[i] == ROUNDS);
    }
}

static void a_child_of_fork_is_refused(void) {
    gate_close(NULL);
    pid_t child = fork();
    if (!child)
        _exit((int)cudaDeviceSynchronize());
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == cudaErrorInitializationError);
    gate_open();
    EXPECT_SUCCESS(cudaDeviceSynchronize());
}

TEST_MAIN(TEST(work_waits_its_turn), TEST(pageable_memory_is_free_on_return),
          TEST(events_join_streams), TEST(events_have_the_time_of_their_turn),
          TEST(a_callback_may_make_no_call), TEST(threads_submit_at_once),
          TEST(a_child_of_fork_is_refused))
