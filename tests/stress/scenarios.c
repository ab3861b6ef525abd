/* What a process can do to its guest, done to the interface that is linked in. Each scenario has a
 * fresh process. They are brief, unless STRESS_IN_FULL is set. */
#include "tests/launch/fixture.h"
#include "tests/stress/hardship.h"
#include "tests/stress/interface.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Enough to wake the pool's workers, and for the interpreter to call for native code. */
enum { LARGE = 200003 };

static int64_t brief_or_full(int64_t brief, int64_t full) {
    return getenv("STRESS_IN_FULL") ? full : brief;
}

static void use_unit(const char *unit) {
    setenv("KERNELCAST_UNIT", unit, true);
}

/* As REQUIRE, for a message. */
static void require_success(const char *failure) {
    if (failure)
        give_up(failure, __FILE__, __LINE__);
}

/* With the least stack that docs/semantics.md asks for. */
static pthread_t start_thread(void *(*run)(void *)) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, 256 << 10) == 0);
    REQUIRE(pthread_create(&thread, &attributes, run, NULL) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

/* ---- Threads ---- */

static void *launch_and_renew(void *unused) {
    client *c = client_open();
    for (int64_t round = 1; round <= brief_or_full(12, 2000); round++) {
        require_success(client_launch(c, round % 2 ? LARGE : round));
        if (round % 8 == 0)
            client_renew(c);
    }
    client_close(c);
    return unused;
}

CHILD_TEST(eight_threads) {
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(launch_and_renew);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

/* ---- Fork and exit, beside a thread that launches and compiles ---- */

static atomic_bool stopping;
static client *inherited;
static const char *refusal;

/* Once exit has begun, a launch may be refused. */
static void *keep_busy(void *unused) {
    client *c = client_open();
    while (!stopping) {
        for (int i = 0; i < 200; i++)
            if (client_launch(c, i ? 1 : LARGE))
                return c;
        client_renew(c);
    }
    client_close(c);
    return unused;
}

static void launch_in_child(void) {
    const char *failure = client_launch(inherited, LARGE);
    if (refusal)
        EXPECT_CONTAINS(failure, refusal);
    else
        require_success(failure);
    client_close(inherited);
}

CHILD_TEST(forks) {
    inherited = client_open();
    EXPECT_CHILD(start_child(launch_in_child));
    require_success(client_launch(inherited, 1));
    refusal = interface_refusal_in_child;
    pthread_t thread = start_thread(keep_busy);
    for (int64_t i = 0; i < brief_or_full(5, 300); i++) {
        sleep_microseconds((int64_t)(mix_bits(i) % 10000));
        EXPECT_CHILD(start_child(launch_in_child));
    }
    stopping = true;
    void *failed;
    pthread_join(thread, &failed);
    EXPECT(!failed);
    EXPECT_CHILD(start_child(launch_in_child));
    refusal = NULL;
    launch_in_child();
}

static int64_t delay;

static void exit_beside_compiles(void) {
    use_unit("jit,vm");
    start_thread(keep_busy);
    while (!is_mapped("libLLVM"))
        sleep_microseconds(200);
    sleep_microseconds(delay);
}

static void exits(void) {
    for (int64_t i = 0; i < brief_or_full(3, 200); i++) {
        delay = (int64_t)(mix_bits(i) % 60000);
        EXPECT_CHILD(start_child(exit_beside_compiles));
    }
}

/* ---- Ctrl-C ---- */

static int32_t started;
static pthread_t spinner;

static void *interrupt_spinner(void *unused) {
    while (!__atomic_load_n(&started, __ATOMIC_ACQUIRE))
        sleep_microseconds(200);
    pthread_kill(spinner, SIGINT);
    return unused;
}

/* POSIX does not allow exit here, but many programs do it. */
static void exit_at_signal(int number) {
    (void)number;
    exit(EXIT_SUCCESS); // NOLINT(bugprone-signal-handler, cert-msc54-cpp, cert-sig30-c)
}

CHILD_TEST(ctrl_c) {
    signal(SIGINT, exit_at_signal);
    spinner = pthread_self();
    pthread_detach(start_thread(interrupt_spinner));
    client_spin(client_open(), &started);
    abort();
}

/* ---- Hosts that give less ---- */

CHILD_TEST(half_a_processor) {
    unsetenv("KERNELCAST_THREADS");
    hardship_begin("quota", 0);
    use_unit("vm");
    client *c = client_open();
    require_success(client_launch(c, LARGE));
    EXPECT_INT(count_threads(false), 1);
    client_close(c);
    require_success(interface_tour());
}

static void work_without_code(void) {
    use_unit("jit,cpu");
    hardship_begin("code", 0);
    require_success(interface_tour());
    EXPECT(!is_mapped("libLLVM"));
}

static void lose_the_right_to_code(void) {
    use_unit("jit,cpu");
    client *c = client_open();
    require_success(client_launch(c, LARGE));
    hardship_begin("code", 0);
    client_renew(c);
    require_success(client_launch(c, LARGE));
    client_close(c);
}

static void no_executable_memory(void) {
    EXPECT_CHILD(start_child(work_without_code));
    EXPECT_CHILD(start_child(lose_the_right_to_code));
}

/* ---- Each request refused in turn ---- */

static const char *scarcity;
static int64_t nth;

/* A tour succeeds or says what it lacked, and the next succeeds. False if nothing was refused. */
static bool tour_in_scarcity(void) {
    hardship_begin(scarcity, nth);
    const char *failure = interface_tour();
    bool struck = hardship_end();
    if (failure && !(struck && (strstr(failure, "memory") || strstr(failure, "thread")))) {
        fprintf(stderr, "at %s %" PRId64 ": ", scarcity, nth);
        require_success(failure);
    }
    return struck;
}

enum { NOTHING_REFUSED = 77 };

static void tour_twice(void) {
    if (!tour_in_scarcity())
        exit(NOTHING_REFUSED);
    require_success(interface_tour());
}

/* A process for each turn reaches what is only ever made once. */
static void refuse_each_in_a_child(const char *name) {
    scarcity = name;
    int status = 0;
    for (nth = 1; !status; nth++)
        status = await_child(start_child(tour_twice));
    printf("%s: %" PRId64 " turns; ", name, nth - 2);
    EXPECT_INT(status, NOTHING_REFUSED);
    EXPECT(nth > 3);
}

static void each_thread_is_refused(void) {
    refuse_each_in_a_child("thread");
    refuse_each_in_a_child("threads");
}

/* When brief, the turns spread out, and in one process the sanitizer looks for leaks only once. */
static void refuse_each(const char *name) {
    scarcity = name;
    for (nth = 1; tour_in_scarcity();)
        nth += brief_or_full(1 + nth / 12, 1);
    printf("%s: %" PRId64 " in a tour; ", name, nth - 1);
    EXPECT(nth > 30);
    require_success(interface_tour());
}

CHILD_TEST(each_allocation_is_refused) {
    alarm(0);
    refuse_each("allocation");
    refuse_each("allocations");
}

static void each_first_allocation_is_refused(void) {
    refuse_each_in_a_child("allocation");
}

static void launch_twice_natively(void) {
    use_unit("jit");
    client *c = client_open();
    hardship_begin("allocation", nth);
    const char *failure = client_launch(c, 64);
    EXPECT(hardship_end());
    if (failure)
        EXPECT_CONTAINS(failure, "memory");
    require_success(client_launch(c, 64));
    client_close(c);
}

/* After a client's own array, the first requests of a first launch are those that open LLVM. */
static void native_code_outlives_a_refusal(void) {
    for (nth = 2; nth <= brief_or_full(14, 40); nth++)
        EXPECT_CHILD(start_child(launch_twice_natively));
}

/* ---- Memory stays flat ---- */

static void launch_once(client *c) {
    require_success(client_launch(c, 64));
}

static void launch_a_new_kernel(client *c) {
    client_renew(c);
    launch_once(c);
}

static hardship_memory memory_after(client *c, void (*step)(client *c), int64_t count) {
    for (int64_t i = 0; i < count; i++)
        step(c);
    client_collect(c);
    return hardship_measure();
}

/* The first steps fill the caches. */
static void expect_flat(void (*step)(client *c), int64_t count) {
    client *c = client_open();
    hardship_memory before = memory_after(c, step, count / 5), after = memory_after(c, step, count);
    printf("%" PRId64 " times: heap %+" PRId64 ", mapped %+" PRId64 ", resident %+" PRId64 "; ",
           count, after.heap - before.heap, after.mapped - before.mapped,
           after.resident - before.resident);
    EXPECT(after.heap - before.heap < 64 << 10);
    EXPECT(after.resident - before.resident < 2 << 20);
    client_close(c);
}

CHILD_TEST(many_launches) {
    expect_flat(launch_once, brief_or_full(20000, 1000000));
}

CHILD_TEST(many_kernels) {
    alarm(0);
    expect_flat(launch_a_new_kernel, brief_or_full(60, 10000));
}

TEST_MAIN(TEST(eight_threads), TEST(forks), TEST(exits), TEST(ctrl_c), TEST(half_a_processor),
          TEST(no_executable_memory), TEST(each_thread_is_refused),
          TEST(each_allocation_is_refused), TEST(each_first_allocation_is_refused),
          TEST(native_code_outlives_a_refusal), TEST(many_launches), TEST(many_kernels))
