/* Local and private arrays from the host's side: binding, limits, threads and host calls. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LOCAL_BYTES = 1 << 20, MOST_PRIVATE_BYTES = 1 << 16, GROUP = 256 };

/* It uses the far end of the buffer. */
static const char reverse_text[] =
    "kernel reverse(a: i32[], buffer: local i32[])\n"
    "    $buffer  $buffer extent 0 1 sub local_id 0 sub  $a global_id 0 load  store\n"
    "    barrier\n"
    "    $a global_id 0  $buffer  $buffer extent 0 group_size 0 sub local_id 0 add  load  store\n"
    "end\n";

static kernel_status size_buffer(kernel_instance *kernel, int64_t length) {
    return kernel_bind_local(kernel, "buffer", 1, &length);
}

/* Launches over values from `first` on. Success with a wrong result ends the process. */
static kernel_status reverse(kernel_instance *kernel, int32_t first) {
    enum { GROUPS = 16 };
    int32_t a[GROUPS * GROUP];
    for (int i = 0; i < GROUPS * GROUP; i++)
        a[i] = first + i;
    bind_1d(kernel, "a", KERNEL_I32, a, COUNT(a));
    kernel_status status = kernel_execute(kernel, in_groups(GROUPS, GROUP));
    for (int i = 0; i < GROUPS * GROUP; i++)
        REQUIRE(a[i] == first + (status == KERNEL_OK ? i ^ (GROUP - 1) : i));
    REQUIRE(status != KERNEL_OK || ran_on(kernel, unit_under_test()));
    return status;
}

static void a_local_parameter_takes_only_extents(void) {
    kernel_instance *kernel = test_kernel(reverse_text, unit_under_test());
    int32_t element = 0;
    EXPECT_ERROR(reverse(kernel, 0), KERNEL_ERROR_ARGUMENT, "'buffer'");
    EXPECT_ERROR(kernel_bind_array(kernel, "buffer", kernel_view_1d(KERNEL_I32, &element, 1)),
                 KERNEL_ERROR_ARGUMENT, "'buffer'");
    EXPECT_ERROR(kernel_bind_int(kernel, "buffer", GROUP), KERNEL_ERROR_ARGUMENT, "'buffer'");
    EXPECT_ERROR(kernel_bind_local(kernel, "a", 1, (int64_t[]){GROUP}), KERNEL_ERROR_ARGUMENT,
                 "'a'");
    EXPECT_ERROR(kernel_bind_local(kernel, "buffer", 2, (int64_t[]){GROUP, 1}),
                 KERNEL_ERROR_ARGUMENT, "'buffer'");

    EXPECT_OK(size_buffer(kernel, GROUP));
    EXPECT_OK(reverse(kernel, 0));
    EXPECT_ERROR(size_buffer(kernel, -1), KERNEL_ERROR_ARGUMENT, "'buffer'");
    EXPECT_ERROR(reverse(kernel, 0), KERNEL_ERROR_ARGUMENT, "'buffer'");
    kernel_free(kernel);
}

/* A device may have less memory than the limits allow, and then the pool takes over. */
static void expect_run_or_declined(kernel_instance *kernel, kernel_range range) {
    char units[64];
    snprintf(units, sizeof units, testing_device() ? "%s,vm" : "%s", unit_under_test());
    EXPECT_OK(kernel_set_unit(kernel, units));
    EXPECT_OK(kernel_execute(kernel, range));
    if (!ran_on(kernel, unit_under_test()))
        EXPECT_CONTAINS(kernel_get_report(kernel)->reason, "memory");
}

static void local_memory_up_to_its_limit(void) {
    enum { MOST = MOST_LOCAL_BYTES / sizeof(int32_t) };
    static const int64_t too_long[] = {MOST + 1, (INT64_C(1) << 62) + GROUP, INT64_MAX};
    kernel_instance *kernel = test_kernel(reverse_text, unit_under_test());
    for (size_t i = 0; i < COUNT(too_long); i++) {
        kernel_status status = size_buffer(kernel, too_long[i]);
        EXPECT_ERROR(status ? status : reverse(kernel, 0), KERNEL_ERROR_ARGUMENT, "local");
    }
    int32_t a[GROUP] = {1};
    bind_1d(kernel, "a", KERNEL_I32, a, GROUP);
    EXPECT_OK(size_buffer(kernel, MOST));
    expect_run_or_declined(kernel, in_groups(1, GROUP));
    EXPECT(a[0] == 0 && a[GROUP - 1] == 1);
    kernel_free(kernel);
}

static void private_memory_up_to_its_limit(void) {
    enum { ITEMS = 1024, MOST = MOST_PRIVATE_BYTES / sizeof(int64_t) };
    draft text;
    fprintf(start_draft(&text),
            "kernel hoard(a: i64[])\n"
            "    private own: i64[%d]\n"
            "    $own  $a global_id 0 load  global_id 0 1 add  store\n"
            "    barrier\n"
            "    $a global_id 0  $own %d global_id 0 sub load  $own global_id 0 load add  store\n"
            "end\n",
            MOST, MOST - 1);
    kernel_instance *kernel = finish_draft(&text, unit_under_test());
    int64_t a[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        a[i] = MOST - 1 - i;
    bind_1d(kernel, "a", KERNEL_I64, a, ITEMS);
    expect_run_or_declined(kernel, in_groups(1, ITEMS));
    for (int i = 0; i < ITEMS; i++)
        if (!EXPECT_INT(a[i], i + 1))
            break;
    kernel_free(kernel);
}

static atomic_int threads_started;

static void *keep_reversing(void *module) {
    int32_t number = threads_started++;
    kernel_instance *kernel = kernel_create(module, NULL);
    REQUIRE(kernel && !kernel_set_unit(kernel, unit_under_test()));
    REQUIRE(size_buffer(kernel, GROUP + number * 1000) == KERNEL_OK);
    bool right = true;
    for (int round = 0; round < 100; round++)
        right &= reverse(kernel, number << 20) == KERNEL_OK;
    kernel_free(kernel);
    return right ? module : NULL;
}

static void two_host_threads_have_their_own(void) {
    kernel_module *module = kernel_module_parse(reverse_text, strlen(reverse_text), "test.kca");
    pthread_t thread;
    void *result;
    REQUIRE(pthread_create(&thread, NULL, keep_reversing, module) == 0);
    EXPECT(keep_reversing(module) != NULL);
    REQUIRE(pthread_join(thread, &result) == 0);
    EXPECT(result != NULL);
    kernel_module_free(module);
}

/* ---- Host calls, which only the pool makes ---- */

enum { CALLERS = 33, CALLING_GROUPS = 20 };

static const char callers_text[] =
    "host arrive(group: i64, item: i64) -> i64\n"
    "host arrivals(group: i64) -> i64\n"
    "kernel callers(out: i64[])\n"
    "    local ring: i64[33]\n"
    "    local_id 0 0 eq  if  return  end\n"
    "    $ring local_id 0  group_id 0 global_id 0 call arrive  store\n"
    "    barrier\n"
    "    $out global_id 0  $ring 33 local_id 0 sub load  group_id 0 call arrivals add  store\n"
    "end\n";

static atomic_int arrived[CALLING_GROUPS];
static int64_t failing_item;

/* Its own launch has local memory too, and runs on this thread in the middle of a group. */
static int64_t arrive(int64_t group, int64_t item) {
    if (item == failing_item)
        kernel_fail("turned away");
    if (item % 200 == 5) {
        kernel_instance *inner = make_kernel(reverse_text, unit_under_test());
        REQUIRE(!size_buffer(inner, GROUP) && !reverse(inner, -1000));
        kernel_free(inner);
    }
    arrived[group]++;
    return item * 100;
}

static int64_t arrivals(int64_t group) {
    return arrived[group];
}

static void check_callers(kernel_affinity affinity) {
    int64_t out[CALLING_GROUPS * CALLERS] = {0};
    kernel_instance *kernel = test_kernel(callers_text, unit_under_test());
    EXPECT_OK(kernel_bind_function(kernel, "arrive", HOST(arrive), affinity));
    EXPECT_OK(kernel_bind_function(kernel, "arrivals", HOST(arrivals), affinity));
    bind_1d(kernel, "out", KERNEL_I64, out, COUNT(out));
    failing_item = 340;
    EXPECT_ERROR(kernel_execute(kernel, in_groups(CALLING_GROUPS, CALLERS)), KERNEL_ERROR_HOST,
                 "turned away");
    EXPECT_INT(kernel_last_error()->item[0], failing_item);

    failing_item = -1;
    for (int group = 0; group < CALLING_GROUPS; group++)
        arrived[group] = 0;
    EXPECT_RUNS(kernel, in_groups(CALLING_GROUPS, CALLERS));
    for (int64_t i = 0; i < (int64_t)COUNT(out); i++) {
        int64_t me = i % CALLERS, partner = i - me + CALLERS - me;
        if (!EXPECT_INT(out[i], me ? partner * 100 + CALLERS - 1 : 0))
            break;
    }
    kernel_free(kernel);
}

static void host_calls_around_a_barrier(void) {
    check_callers(KERNEL_ANY_THREAD);
    check_callers(KERNEL_CALLING_THREAD);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(a_local_parameter_takes_only_extents), TEST(local_memory_up_to_its_limit),
        TEST(private_memory_up_to_its_limit),       TEST(two_host_threads_have_their_own),
        TEST(host_calls_around_a_barrier),
    };
    return run_tests(tests, COUNT(tests) - testing_device(), argc, argv);
}
