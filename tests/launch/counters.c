/* Atomic updates that meet at an element because of how arrays are viewed, or who else is running.
 */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LENGTH = 1 << 17, UNTOUCHED = 7 };

/* Each item seems to have its elements to itself. */
static const char bump_text[] = "kernel bump(a: i32[,], b: i32[,])\n"
                                "    $a global_id 1 global_id 0 1i32 atomic_add  drop\n"
                                "    $b global_id 1 global_id 0 1000i32 atomic_add  drop\n"
                                "end\n";

/* In elements. */
typedef struct window {
    int64_t start, row_step, column_step;
} window;

typedef struct layout {
    const char *name;
    int64_t size[KERNEL_MAX_AXES];
    window a, b;
} layout;

static const layout layouts[] = {
    {"apart", {65536, 1, 1}, {0, 0, 1}, {65536, 0, 1}},
    {"broadcast", {65536, 1, 1}, {0, 0, 0}, {1, 0, 0}},
    {"one array twice", {65536, 1, 1}, {0, 0, 1}, {0, 0, 1}},
    {"one element apart", {65536, 1, 1}, {0, 0, 1}, {1, 0, 1}},
    {"one reversed", {65536, 1, 1}, {0, 0, 1}, {65535, 0, -1}},
    {"one broadcast into the other", {65536, 1, 1}, {0, 0, 1}, {40000, 0, 0}},
    {"broadcast rows and columns", {300, 200, 1}, {0, 0, 1}, {300, 1, 0}},
    {"sliding windows", {300, 200, 1}, {0, 1, 1}, {1000, 299, 1}},
    {"transposed", {256, 256, 1}, {0, 256, 1}, {0, 1, 256}},
    {"an axis that the index ignores", {100, 2, 300}, {0, 100, 1}, {200, 100, 1}},
};

static void bind_window(kernel_instance *kernel, const char *name, int32_t *memory, window it,
                        const int64_t *size) {
    kernel_view view = kernel_view_2d(KERNEL_I32, memory + it.start, size[1], size[0]);
    view.stride[0] = it.row_step * (int64_t)sizeof *memory;
    view.stride[1] = it.column_step * (int64_t)sizeof *memory;
    EXPECT_OK(kernel_bind_array(kernel, name, view));
}

static void add_through(int32_t *memory, window it, const int64_t *size, int32_t value) {
    for (int64_t y = 0; y < size[1]; y++)
        for (int64_t x = 0; x < size[0]; x++)
            memory[it.start + y * it.row_step + x * it.column_step] += value * (int32_t)size[2];
}

/* One kernel meets all the layouts, so that code for an early one is on offer for the rest. */
static void through_views(void) {
    kernel_instance *kernel = test_kernel(bump_text, unit_under_test());
    int32_t *actual = zeroed(LENGTH, sizeof *actual), *expected = zeroed(LENGTH, sizeof *expected);
    for (const layout *it = layouts; it < layouts + COUNT(layouts); it++) {
        for (int i = 0; i < LENGTH; i++)
            actual[i] = expected[i] = UNTOUCHED;
        bind_window(kernel, "a", actual, it->a, it->size);
        bind_window(kernel, "b", actual, it->b, it->size);
        EXPECT_RUNS(kernel, kernel_range_3d(it->size[0], it->size[1], it->size[2]));
        add_through(expected, it->a, it->size, 1);
        add_through(expected, it->b, it->size, 1000);
        for (int i = 0; i < LENGTH; i++)
            if (actual[i] != expected[i] &&
                !expect_int(actual[i], expected[i], it->name, __FILE__, __LINE__))
                break;
    }
    free(actual);
    free(expected);
    kernel_free(kernel);
}

/* An item sees its own update through another parameter, however updates are gathered. */
static void read_through_another_view(void) {
    static const char text[] = "kernel count(total: i64[], same: i64[], out: bool[])\n"
                               "    $total 0 1 atomic_add  drop\n"
                               "    $out global_id 0  $same 0 atomic_load relaxed  0 gt  store\n"
                               "end\n";
    int64_t total = 0, saw = 0;
    bool *out = zeroed(LENGTH, sizeof *out);
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    bind_1d(kernel, "total", KERNEL_I64, &total, 1);
    bind_1d(kernel, "same", KERNEL_I64, &total, 1);
    bind_1d(kernel, "out", KERNEL_BOOL, out, LENGTH);
    EXPECT_RUNS(kernel, kernel_range_1d(LENGTH));
    for (int i = 0; i < LENGTH; i++)
        saw += out[i];
    EXPECT_INT(total, LENGTH);
    EXPECT_INT(saw, LENGTH);
    free(out);
    kernel_free(kernel);
}

enum { THREADS = 2, ROUNDS = 40, COUNTERS = 1000 };

static _Atomic int64_t counters[COUNTERS];
static atomic_int finished;

static void *keep_adding(void *text) {
    kernel_instance *kernel = make_kernel(text, unit_under_test());
    bind_1d(kernel, "a", KERNEL_I64, (void *)counters, COUNTERS);
    for (int round = 0; round < ROUNDS; round++)
        REQUIRE(!kernel_execute_passes(kernel, kernel_range_1d(COUNTERS), ROUNDS) &&
                ran_on(kernel, unit_under_test()));
    kernel_free(kernel);
    finished++;
    return NULL;
}

/* This thread adds to the first counter for as long as two others launch. */
static void check_shared_counters(const char *text, int64_t first, int64_t others) {
    for (int i = 0; i < COUNTERS; i++)
        counters[i] = 0;
    finished = 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, keep_adding, (void *)text) == 0);
    int64_t own = 0;
    for (; finished < THREADS; own++)
        counters[0]++;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT_INT(counters[0] - own, first * THREADS * ROUNDS * ROUNDS);
    for (int i = 1; i < COUNTERS; i++)
        if (!EXPECT_INT(counters[i], others * THREADS * ROUNDS * ROUNDS))
            break;
}

static void host_threads_on_one_counter(void) {
    check_shared_counters("kernel one(a: i64[])  $a 0 1 atomic_add relaxed system drop  end",
                          COUNTERS, 0);
}

static void host_threads_on_a_counter_for_each_item(void) {
    check_shared_counters(
        "kernel each(a: i64[])  $a global_id 0 1 atomic_add relaxed system drop  end", 1, 1);
}

/* A device works on copies, which other threads cannot reach. */
int main(int argc, char **argv) {
    enum { POOL_ONLY = 2 };
    static const test_case tests[] = {
        TEST(through_views),
        TEST(read_through_another_view),
        TEST(host_threads_on_one_counter),
        TEST(host_threads_on_a_counter_for_each_item),
    };
    return run_tests(tests, COUNT(tests) - (testing_device() ? POOL_ONLY : 0), argc, argv);
}
