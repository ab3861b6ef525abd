/* Arrays that live on the unit under test, their views, and copies between them. */
#include "tests/harness.h"

#include "kernelcast_array.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const char count_text[] =
    "kernel count(values: i32[])\n"
    "    $values global_id 0  $values global_id 0 load 1i32 add  store\n"
    "end\n";

static kernel_array *new_array(const char *units, int64_t length) {
    kernel_array *array = kernel_array_create(units, KERNEL_I32, 1, &length);
    CU_ASSERT_PTR_NOT_NULL_FATAL(array);
    return array;
}

static int32_t element(const kernel_array *array, int64_t index) {
    kernel_view view = kernel_array_view(array);
    int32_t value = -1;
    EXPECT_OK(kernel_view_pick(&view, 0, index));
    EXPECT_OK(kernel_copy(kernel_view_1d(KERNEL_I32, &value, 1), view));
    return value;
}

static void count(kernel_instance *kernel, kernel_view view, int64_t passes) {
    EXPECT_OK(kernel_bind_array(kernel, "values", view));
    EXPECT_OK(kernel_execute_passes(kernel, kernel_range_1d(view.extent[0]), passes));
}

static void a_chain_of_launches_moves_nothing(void) {
    enum { LENGTH = 100003 };
    kernel_array *array = new_array(NULL, LENGTH);
    kernel_instance *kernel = test_kernel(count_text, NULL);
    for (int launch = 0; launch < 3; launch++) {
        count(kernel, kernel_array_view(array), 2);
        const kernel_report *report = kernel_get_report(kernel);
        EXPECT(report->bytes_to_device == 0 && report->bytes_to_host == 0 && report->run_time > 0);
    }
    EXPECT(element(array, 0) == 6 && element(array, LENGTH - 1) == 6);
    kernel_array_info info = kernel_array_describe(array);
    bool on_device = ran_on(kernel, "opencl");
    EXPECT_TEXT(info.home, on_device ? kernel_get_report(kernel)->unit : "cpu");
    EXPECT_TEXT(info.place, info.home);
    kernel_free(kernel);
    kernel_array_free(array);
}

static void an_array_follows_launches_from_unit_to_unit(void) {
    static const char *const homes[] = {NULL, "auto", "cpu"};
    static const char *const units[] = {NULL, "vm", NULL, "check", "auto", NULL};
    kernel_instance *kernel = test_kernel(count_text, NULL);
    for (size_t home = 0; home < 3; home++) {
        kernel_array *array = new_array(homes[home], 300);
        for (int32_t i = 0; i < 6; i++) {
            EXPECT_OK(kernel_set_unit(kernel, units[i]));
            count(kernel, kernel_array_view(array), 1);
            EXPECT_INT(element(array, 299), i + 1);
        }
        kernel_array_free(array);
    }
    kernel_free(kernel);
}

static void views_of_one_array_alias(void) {
    kernel_instance *kernel = test_kernel("kernel k(x: i32[], y: i32[], out: i32[])\n"
                                          "    $x 1 1i32 store  $y 0 2i32 store\n"
                                          "    $out 0 $x 1 load store\n"
                                          "end\n",
                                          NULL);
    kernel_array *array = new_array(NULL, 8);
    kernel_view x = kernel_array_view(array), y = x, out = x;
    EXPECT_OK(kernel_view_slice(&y, 0, 1, 8, 3));
    EXPECT_OK(kernel_view_slice(&out, 0, 6, 4, -1));
    EXPECT_OK(kernel_bind_array(kernel, "x", x) || kernel_bind_array(kernel, "y", y) ||
              kernel_bind_array(kernel, "out", out));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    int32_t all[8];
    EXPECT_OK(kernel_copy(kernel_view_1d(KERNEL_I32, all, 8), x));
    EXPECT(memcmp(all, (int32_t[]){0, 2, 0, 0, 0, 0, 2, 0}, sizeof all) == 0);
    kernel_free(kernel);
    kernel_array_free(array);
}

static void a_trap_leaves_the_array_usable(void) {
    kernel_array *array = new_array(NULL, 4);
    kernel_instance *kernel = test_kernel(count_text, NULL);
    kernel_view view = kernel_array_view(array);
    EXPECT_OK(kernel_view_slice(&view, 0, 0, 3, 1));
    EXPECT_OK(kernel_bind_array(kernel, "values", view));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(4)), KERNEL_ERROR_INDEX, "index 3");
    count(kernel, kernel_array_view(array), 1);
    EXPECT_INT(element(array, 3), 1);
    kernel_free(kernel);
    kernel_array_free(array);
}

static void count_line(void *lines, const char *line) {
    *(_Atomic int *)lines += *line == 'x';
}

/* The lines overflow a device's first buffer for them, and its launch starts again. */
static void printing_runs_each_item_once(void) {
    enum { LENGTH = 70000 };
    kernel_instance *kernel = test_kernel("kernel k(values: i32[])\n"
                                          "    $values global_id 0 $values global_id 0 load 1i32\n"
                                          "    add store  print \"x\"\n"
                                          "end\n",
                                          NULL);
    _Atomic int lines = 0;
    kernel_set_print(kernel, count_line, (void *)&lines);
    kernel_array *array = new_array(NULL, LENGTH);
    count(kernel, kernel_array_view(array), 1);
    EXPECT(lines == LENGTH && element(array, 0) == 1 && element(array, LENGTH - 1) == 1);
    kernel_free(kernel);
    kernel_array_free(array);
}

typedef struct half {
    kernel_instance *kernel;
    kernel_view view;
    int failures;
} half;

enum { TURNS = 50 };

static void *count_half(void *context) {
    half *h = context;
    for (int i = 0; i < TURNS; i++)
        h->failures += kernel_bind_array(h->kernel, "values", h->view) ||
                       kernel_execute(h->kernel, kernel_range_1d(h->view.extent[0]));
    return NULL;
}

static void threads_share_an_array_between_units(void) {
    kernel_array *array = new_array(NULL, 2000);
    half halves[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        halves[i] = (half){test_kernel(count_text, i ? "vm" : NULL), kernel_array_view(array), 0};
        EXPECT_OK(kernel_view_slice(&halves[i].view, 0, 1000L * i, 1000L * (i + 1), 1));
        count(halves[i].kernel, halves[i].view, 1);
    }
    for (int i = 0; i < 2; i++)
        EXPECT_INT(pthread_create(&threads[i], NULL, count_half, &halves[i]), 0);
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        EXPECT_INT(halves[i].failures, 0);
        kernel_free(halves[i].kernel);
    }
    EXPECT(element(array, 999) == TURNS + 1 && element(array, 1000) == TURNS + 1);
    kernel_array_free(array);
}

/* ---- Random copies, against a model in plain memory ---- */

enum { CELLS = 600, STORES = 4 };

static int64_t draw(unsigned *seed, int64_t bound) {
    return rand_r(seed) % bound;
}

/* A view with those extents, of cells that start at `base`, whose elements are all distinct. */
static kernel_view draw_view(unsigned *seed, int32_t *base, int rank, const int64_t *extent) {
    kernel_view view = kernel_view_nd(KERNEL_I32, base, rank, extent);
    int64_t reach = 1, first = draw(seed, rank);
    for (int i = 0; i < rank; i++) {
        int d = (int)(first + i) % rank;
        int64_t stride = reach * (i == 0 && draw(seed, 3) == 0 ? 2 : 1);
        reach = stride * extent[d] + (draw(seed, 4) == 0);
        bool reversed = draw(seed, 4) == 0;
        view.stride[d] = (reversed ? -stride : stride) * (int64_t)sizeof *base;
        base += reversed ? stride * (extent[d] - 1) : 0;
    }
    view.data = base + draw(seed, CELLS - reach + 1);
    return view;
}

static int64_t cell_of(const kernel_view *view, const int32_t *base, int64_t n) {
    int64_t offset = (char *)view->data - (const char *)base;
    for (int d = view->rank; d-- > 0; n /= view->extent[d])
        offset += n % view->extent[d] * view->stride[d];
    return offset / (int64_t)sizeof *base;
}

static void copy_at_random(unsigned *seed, int32_t *const *bases, int32_t (*model)[CELLS]) {
    int rank = 1 + (int)draw(seed, 5), to = (int)draw(seed, STORES), from = (int)draw(seed, STORES);
    int64_t extent[KERNEL_MAX_RANK], items = 1;
    for (int d = 0; d < rank; d++)
        items *= extent[d] = 1 + draw(seed, rank > 3 ? 2 : 5);
    kernel_view target = draw_view(seed, bases[to], rank, extent);
    kernel_view source = draw_view(seed, bases[from], rank, extent);
    for (int d = 0, repeats = draw(seed, 5) == 0; d < rank; d++)
        source.stride[d] *= !repeats || draw(seed, 4) == 0;
    EXPECT_OK(kernel_copy(target, source));
    int32_t before[CELLS];
    memcpy(before, model[from], sizeof before);
    for (int64_t n = 0; n < items; n++)
        model[to][cell_of(&target, bases[to], n)] = before[cell_of(&source, bases[from], n)];
}

static void copies_match_a_model(void) {
    static int32_t model[STORES][CELLS], borrowed[CELLS], seen[CELLS];
    kernel_array *arrays[] = {new_array(NULL, CELLS), new_array(NULL, CELLS),
                              new_array("auto", CELLS)};
    int32_t *bases[STORES] = {[STORES - 1] = borrowed};
    for (int i = 0; i < STORES - 1; i++)
        bases[i] = kernel_array_view(arrays[i]).data;
    unsigned seed = 6;
    for (int round = 0; round < 400; round++) {
        for (int i = 0; round % 20 == 0 && i < STORES; i++) {
            for (int cell = 0; cell < CELLS; cell++)
                model[i][cell] = (round * STORES + i) * CELLS + cell;
            EXPECT_OK(kernel_copy(kernel_view_1d(KERNEL_I32, bases[i], CELLS),
                                  kernel_view_1d(KERNEL_I32, model[i], CELLS)));
        }
        copy_at_random(&seed, bases, model);
        for (int i = 0; i < STORES; i++) {
            EXPECT_OK(kernel_copy(kernel_view_1d(KERNEL_I32, seen, CELLS),
                                  kernel_view_1d(KERNEL_I32, bases[i], CELLS)));
            CU_ASSERT_FATAL(memcmp(seen, model[i], sizeof seen) == 0);
        }
    }
    for (int i = 0; i < STORES - 1; i++)
        kernel_array_free(arrays[i]);
}

static void a_long_fill_reaches_only_its_view(void) {
    enum { LENGTH = 1000003 };
    kernel_array *array = new_array(NULL, LENGTH);
    kernel_view inner = kernel_array_view(array),
                seven = kernel_view_1d(KERNEL_I32, &(int32_t){7}, 1);
    EXPECT_OK(kernel_view_slice(&inner, 0, 1, LENGTH - 1, 1));
    EXPECT_OK(kernel_view_broadcast(&seven, 1, inner.extent));
    EXPECT_OK(kernel_copy(inner, seven));
    static int32_t seen[LENGTH];
    EXPECT_OK(kernel_copy(kernel_view_1d(KERNEL_I32, seen, LENGTH), kernel_array_view(array)));
    int64_t sevens = 0;
    for (int i = 0; i < LENGTH; i++)
        sevens += seen[i] == 7;
    EXPECT(sevens == LENGTH - 2 && seen[0] == 0 && seen[LENGTH - 1] == 0);
    kernel_array_free(array);
}

/* ---- Views, and what is refused ---- */

static void views_are_sliced_picked_and_permuted(void) {
    int32_t cube[2][3][4];
    kernel_view view = kernel_view_nd(KERNEL_I32, cube, 3, (int64_t[]){2, 3, 4});
    EXPECT_OK(kernel_view_slice(&view, 2, 3, -1, -2));
    EXPECT_OK(kernel_view_pick(&view, 1, 2));
    EXPECT_OK(kernel_view_permute(&view, (int[]){1, 0}));
    EXPECT(view.rank == 2 && view.data == &cube[0][2][3]);
    EXPECT(view.extent[0] == 2 && view.extent[1] == 2);
    EXPECT(view.stride[0] == -8 && view.stride[1] == 48);
    EXPECT_ERROR(kernel_view_slice(&view, 0, 0, 3, 1), KERNEL_ERROR_ARGUMENT, "from 0 to 2");
    EXPECT_ERROR(kernel_view_slice(&view, 0, 0, 2, 0), KERNEL_ERROR_ARGUMENT, "step");
    EXPECT_ERROR(kernel_view_pick(&view, 2, 0), KERNEL_ERROR_ARGUMENT, "no dimension 2");
    EXPECT_ERROR(kernel_view_pick(&view, 0, 2), KERNEL_ERROR_ARGUMENT, "index 2");
    EXPECT_ERROR(kernel_view_permute(&view, (int[]){1, 1}), KERNEL_ERROR_ARGUMENT, "once");
    EXPECT_ERROR(kernel_view_broadcast(&view, 2, (int64_t[]){3, 2}), KERNEL_ERROR_ARGUMENT,
                 "2 x 2 does not broadcast to 3 x 2");
    EXPECT_OK(kernel_view_slice(&view, 1, 1, -1, INT64_MIN));
    EXPECT_OK(kernel_view_slice(&view, 0, 2, 2, 1));
    EXPECT(view.extent[0] == 0 && view.extent[1] == 1);
}

static void expect_no_array(const char *units, int rank, const int64_t *extent, const char *why) {
    EXPECT(!kernel_array_create(units, KERNEL_F64, rank, extent));
    EXPECT_CONTAINS(kernel_last_error()->message, why);
}

static void wrong_arrays_and_copies_are_refused(void) {
    expect_no_array(NULL, 2, (int64_t[]){3, -1}, "3 x -1: an extent is negative");
    expect_no_array(NULL, 2, (int64_t[]){INT64_C(1) << 40, INT64_C(1) << 40}, "over 2^63 bytes");
    expect_no_array(NULL, 1, (int64_t[]){INT64_C(1) << 57}, "out of memory");
    expect_no_array(NULL, 7, (int64_t[7]){0}, "from 1 to 6");
    expect_no_array("gpu", 1, (int64_t[]){1}, "unknown unit");

    kernel_array *array = new_array("auto", 4), *empty = new_array(NULL, 0);
    int32_t values[5] = {0};
    kernel_view own = kernel_array_view(array), four = kernel_view_1d(KERNEL_I32, values, 4);
    kernel_view five = kernel_view_1d(KERNEL_I32, values, 5), wrong = four;
    EXPECT_OK(kernel_copy(kernel_array_view(empty), kernel_view_1d(KERNEL_I32, NULL, 0)));
    EXPECT_ERROR(kernel_copy(own, five), KERNEL_ERROR_ARGUMENT, "4 of i32 and its source is 5 of");
    wrong.stride[0] = 0;
    EXPECT_ERROR(kernel_copy(wrong, own), KERNEL_ERROR_ARGUMENT, "repeats");
    four.read_only = true;
    EXPECT_ERROR(kernel_copy(four, own), KERNEL_ERROR_ARGUMENT, "read-only");
    own.extent[0] = 5;
    EXPECT_ERROR(kernel_copy(own, five), KERNEL_ERROR_ARGUMENT, "outside its array");
    kernel_array_free(array);
    kernel_array_free(empty);
}

TEST_MAIN(TEST(a_chain_of_launches_moves_nothing),
          TEST(an_array_follows_launches_from_unit_to_unit), TEST(views_of_one_array_alias),
          TEST(a_trap_leaves_the_array_usable), TEST(printing_runs_each_item_once),
          TEST(threads_share_an_array_between_units), TEST(copies_match_a_model),
          TEST(a_long_fill_reaches_only_its_view), TEST(views_are_sliced_picked_and_permuted),
          TEST(wrong_arrays_and_copies_are_refused))
