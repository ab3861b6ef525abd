/* Opening the loader, and keeping drivers from changing the process that hosts them. */
#include "scheduler/opencl/driver.h"

#include "scheduler/device.h"
#include "support/thread.h"
#include "support/vector.h"

#include <dlfcn.h>
#include <fenv.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

driver_table driver;

/* A launch asks about this many times, so it must not take a system call such as getpid. */
typedef enum standing { UNASKED, ASKED, FORKED, EXITING } standing;
static _Atomic standing process;

static struct {
    pthread_mutex_t lock;
    atomic_bool in_force, closed;
    atomic_uint turns; /* that have ended */
    struct sigaction actions[NSIG];
    stack_t stack;
    fenv_t floats;
    bool beside_host;
    int host_libraries; /* how many were loaded before the loader */
} guard = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_beside_host, holds_guard;

void driver_work_beside_host(void) {
    is_beside_host = true;
}

static int count_library(struct dl_phdr_info *library, size_t size, void *count) {
    (void)library, (void)size;
    ++*(int *)count;
    return 0;
}

/* A driver's handlers are in the libraries that came with it, or in an LLVM that it shares. */
static bool is_the_hosts(const struct sigaction *action) {
    void *code;
    memcpy((void *)&code, (const void *)&action->sa_handler, sizeof code);
    Dl_info symbol;
    struct link_map *library;
    if (!dladdr1(code, &symbol, (void **)&library, RTLD_DL_LINKMAP))
        return true;
    int number = 0;
    while ((library = library->l_prev))
        number++;
    return number < guard.host_libraries && !strstr(symbol.dli_fname, "libLLVM");
}

static void restore_handlers(void) {
    for (int number = 1; number < NSIG; number++) {
        const struct sigaction *before = &guard.actions[number];
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 &&
            (now.sa_handler != before->sa_handler || now.sa_flags != before->sa_flags) &&
            !(guard.beside_host && is_the_hosts(&now)))
            sigaction(number, before, NULL);
    }
}

/* A driver's compiler registers static destructors as it first reaches each part of its code, and
 * crashes if they run under it. So exit() waits for a guard: in a handler that each of the early
 * turns puts ahead of what it registered, and, ahead of what the present turn has registered, in
 * the exiting thread's thread-local destructor. The wait has a limit, since a first launch is
 * guarded, and a work-item on a device may never end. */
enum { EARLY_TURNS = 256, MOST_WAIT_MILLISECONDS = 5000 };

static void await_turn(void *unused) {
    (void)unused;
    unsigned turn = guard.turns;
    for (int waited = 0; waited < MOST_WAIT_MILLISECONDS; waited++) {
        if (holds_guard || !guard.in_force || guard.turns != turn)
            return;
        usleep(1000);
    }
}

static void close_guard(void) {
    if (!atomic_exchange(&guard.closed, true))
        await_turn(NULL);
}

__attribute__((constructor)) void device_guard_thread(void) {
    static _Thread_local bool guarded;
    if (!guarded)
        guarded = thread_atexit(await_turn, NULL, &guard) == 0;
}

static const char exiting[] = "OpenCL is closed, since the process is exiting";

kernel_status driver_guard(void) {
    device_guard_thread();
    pthread_mutex_lock(&guard.lock);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &guard.actions[number]);
    sigaltstack(NULL, &guard.stack);
    fegetenv(&guard.floats);
    fesetenv(FE_DFL_ENV);
    guard.beside_host = is_beside_host;
    holds_guard = guard.in_force = true;
    /* In this order, either close_guard sees this turn, or this turn sees that it has run. */
    if (!guard.closed)
        return KERNEL_OK;
    driver_unguard();
    return error_set(KERNEL_ERROR_UNIT, "%s", exiting);
}

void driver_unguard(void) {
    restore_handlers();
    stack_t now;
    if (sigaltstack(NULL, &now) == 0 && now.ss_sp != guard.stack.ss_sp)
        sigaltstack(&guard.stack, NULL);
    fesetenv(&guard.floats);
    if (guard.turns < EARLY_TURNS && !guard.closed)
        atexit(close_guard); /* without it, the handler of an earlier turn has to do */
    guard.turns++;
    holds_guard = guard.in_force = false;
    pthread_mutex_unlock(&guard.lock);
}

/* A fork does not wait for the guard, since a driver may itself fork to run its linker. */
static void note_fork(void) {
    if (process != UNASKED)
        process = FORKED;
    if (atomic_exchange(&guard.in_force, false))
        restore_handlers();
}

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

static void note_exit(void) {
    process = EXITING;
}

kernel_status driver_load(void) {
    static const char *const names[] = {DRIVER_FUNCTIONS(DYNAMIC_NAME) NULL};
    dl_iterate_phdr(count_library, &guard.host_libraries);
    if (dynamic_open("KERNELCAST_OPENCL", "libOpenCL.so.1", names, &driver))
        return error_set(KERNEL_ERROR_UNIT, "no OpenCL loader: %s", kernel_last_error()->message);
    /* The first call loads the drivers, and so registers their destructors. The host's own that
     * were registered earlier run after those, and must find OpenCL closed. */
    cl_uint count;
    (void)driver.clGetPlatformIDs(0, NULL, &count); /* listing the platforms reports a failure */
    return atexit(note_exit) != 0 ? error_out_of_memory() : KERNEL_OK;
}

bool driver_is_usable(void) {
    standing now = process;
    if (now == UNASKED && atomic_compare_exchange_strong(&process, &now, ASKED))
        return true;
    return now == ASKED;
}

const char driver_forked[] = "OpenCL was opened before a fork, and does not survive it";

kernel_status driver_usable(void) {
    if (driver_is_usable())
        return KERNEL_OK;
    return error_set(KERNEL_ERROR_UNIT, "%s", process == EXITING ? exiting : driver_forked);
}

static const char *code_name(cl_int code) {
#define NAMED(name) [-(name)] = #name
    static const char *const names[] = {
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_BUFFER_SIZE),
    };
#undef NAMED
    cl_uint index = 0U - (cl_uint)code;
    return index < COUNT_OF(names) && names[index] ? names[index] : "an error";
}

kernel_status driver_check(const char *call, cl_int code) {
    if (code == CL_SUCCESS)
        return KERNEL_OK;
    return error_set(KERNEL_ERROR_UNIT, "%s failed with %s (%d)", call, code_name(code), code);
}

void driver_check_release(const char *call, cl_int code) {
    if (code != CL_SUCCESS)
        log_line("%s failed with %s (%d)", call, code_name(code), code);
}

kernel_status driver_await(const cl_event *events, cl_uint count) {
    kernel_status status = count ? DRIVER_CALL(clWaitForEvents, count, events) : KERNEL_OK;
    for (cl_uint i = 0; i < count; i++) {
        cl_int outcome;
        if (!status)
            status = DRIVER_CALL(clGetEventInfo, events[i], CL_EVENT_COMMAND_EXECUTION_STATUS,
                                 sizeof outcome, &outcome, NULL);
        if (!status)
            status = driver_check("a command on the device", outcome);
        DRIVER_RELEASE(clReleaseEvent, events[i]);
    }
    return status;
}
