/* What contexts put in views and arrays, on the unit that KERNELCAST_UNIT names. */
#include "tests/context/reference.h"
#include "tests/harness.h"

#include <stdlib.h>
#include <string.h>

enum { BYTES = 1 << 16, UNTOUCHED = 0xa5 };

static const uint64_t seed = UINT64_C(0xfedcba9876543210);
static unsigned char memory[BYTES];

static bool is_on(const char *unit) {
    const char *chosen = getenv("KERNELCAST_UNIT");
    return chosen && strstr(chosen, unit);
}

/* Compiles take time, so native code meets every nth case of a list, and a device just the first.
 */
static int step(int n) {
    return is_on("opencl") ? INT16_MAX : is_on("jit") ? n : 1;
}

static kernel_context *context_of(kernel_type type) {
    kernel_context *context = kernel_context_create(NULL, type, seed);
    CU_ASSERT_PTR_NOT_NULL_FATAL(context);
    return context;
}

typedef struct layout {
    int rank;
    int64_t extent[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK]; /* in elements */
} layout;

/* In the middle of `memory`, and out of alignment. */
static kernel_view view_of(kernel_type type, const layout *shape) {
    kernel_view view = kernel_view_nd(type, memory + BYTES / 2 + 1, shape->rank, shape->extent);
    for (int d = 0; d < view.rank; d++)
        view.stride[d] = shape->stride[d] * (int64_t)kernel_type_size(type);
    return view;
}

static int64_t count_of(const kernel_view *view) {
    int64_t count = 1;
    for (int d = 0; d < view->rank; d++)
        count *= view->extent[d];
    return count;
}

static unsigned char *element_of(const kernel_view *view, int64_t n) {
    unsigned char *element = view->data;
    for (int d = view->rank - 1; d >= 0; n /= view->extent[d--])
        element += n % view->extent[d] * view->stride[d];
    return element;
}

/* Fills the view, and checks its elements, all the bytes around them, and the counter. */
static void check_fill(kernel_context *context, kernel_view view, kernel_fill fill) {
    uint64_t first = kernel_context_describe(context).counter;
    int64_t count = count_of(&view), wrong = 0;
    size_t size = kernel_type_size(view.type);
    memset(memory, UNTOUCHED, BYTES);
    EXPECT_OK(kernel_context_fill(context, view, fill));
    for (int64_t n = 0; n < count && !wrong; n++)
        wrong = fill == KERNEL_ZEROS
                    ? memcmp(element_of(&view, n), &(uint64_t){0}, size) != 0
                    : !expect_number(element_of(&view, n), fill, view.type, seed, first + n);
    for (int64_t n = 0; n < count; n++)
        memset(element_of(&view, n), UNTOUCHED, size);
    for (int i = 0; i < BYTES; i++)
        wrong += memory[i] != UNTOUCHED;
    EXPECT_INT(wrong, 0);
    EXPECT_INT(kernel_context_describe(context).counter - first, fill == KERNEL_ZEROS ? 0 : count);
}

static void draws_continue_the_stream_from_anywhere_in_a_block(void) {
    static const int64_t lengths[] = {3, 5, 1, 1, 0, 1000, 2, 1, 4, 777};
    static const kernel_type types[] = {KERNEL_F64, KERNEL_F32, KERNEL_F16, KERNEL_BF16};
    static const kernel_fill fills[] = {KERNEL_NORMAL, KERNEL_EXPONENTIAL, KERNEL_UNIFORM};
    for (int pair = 0; pair < 4 * 3; pair += step(5)) {
        kernel_type type = types[pair % 4];
        kernel_context *context = context_of(type);
        kernel_context_seek(context, UINT64_MAX - 500); /* so that it wraps on the way */
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
            check_fill(context, view_of(type, &(layout){1, {lengths[i]}, {1}}), fills[pair % 3]);
        kernel_context_free(context);
    }
}

static void any_view_is_filled_in_c_order(void) {
    static const layout layouts[] = {
        {3, {3, 4, 5}, {1, -3, 12}},                      /* transposed and reversed */
        {1, {301}, {-3}},                                 /* a field, backwards */
        {2, {7, 9}, {9, 1}},                              /* dense */
        {2, {5, 203}, {210, 1}},                          /* rows that start anywhere in a block */
        {2, {5, 200}, {210, 1}},                          /* rows that all start alike */
        {2, {150, 2}, {3, 1}},                            /* rows shorter than a block */
        {2, {3, 2}, {2, 3}},                              /* interleaved */
        {4, {2, 1, 3, 4}, {40, 0, 8, 2}},                 /* partly dense */
        {6, {2, 3, 2, 3, 2, 3}, {1, 2, 6, 12, 36, -100}}, /* as many dimensions as can be */
        {3, {1, 1, 1}, {0, 0, 0}},
        {3, {4, 0, 4}, {4, 4, 1}},
    };
    kernel_context *context = context_of(KERNEL_I8); /* the view's type is what counts */
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i += step(1)) {
        check_fill(context, view_of(KERNEL_F32, &layouts[i]), KERNEL_UNIFORM);
        for (kernel_type type = KERNEL_F32; type <= KERNEL_BF16 && is_on("vm"); type++)
            for (kernel_fill fill = KERNEL_ZEROS; fill <= KERNEL_EXPONENTIAL; fill++)
                check_fill(context, view_of(type, &layouts[i]), fill);
    }
    kernel_context_free(context);
}

static void zeros_suit_every_type_and_repeated_elements(void) {
    kernel_context *context = context_of(KERNEL_F64);
    for (int type = KERNEL_BF16; type >= KERNEL_BOOL; type -= step(4))
        check_fill(context, view_of(type, &(layout){3, {2, 50, 3}, {0, 2, 0}}), KERNEL_ZEROS);
    kernel_context_free(context);
}

static void a_uniform_number_never_rounds_up_to_one(void) {
    enum { LARGE = 111355092 }; /* where seed 0 has the greatest f32 */
    EXPECT(reference_number(KERNEL_UNIFORM, KERNEL_F32, 0, LARGE) == 1 - 0x1p-24);
    for (int type = KERNEL_BF16; type >= KERNEL_F32; type -= step(1)) {
        kernel_context *context = kernel_context_create(NULL, type, 0);
        kernel_context_seek(context, LARGE);
        EXPECT_OK(kernel_context_fill(context, kernel_view_1d(type, memory, 1), KERNEL_UNIFORM));
        EXPECT(element_value(type, memory) < 1);
        expect_number(memory, KERNEL_UNIFORM, type, 0, LARGE);
        kernel_context_free(context);
    }
}

static void arrays_are_made_and_filled_on_the_contexts_unit(void) {
    double values[3][7];
    kernel_view copy = kernel_view_2d(KERNEL_F64, values, 3, 7);
    kernel_context *context = context_of(KERNEL_F64);
    const kernel_context_info info = kernel_context_describe(context);
    EXPECT(info.type == KERNEL_F64 && info.seed == seed && info.counter == 0);
    EXPECT(is_on("opencl") ? strstr(info.unit, "opencl:") != NULL : is_on(info.unit));
    for (int round = 0; round < 3; round++) {
        kernel_fill fill = round == 1 ? KERNEL_ZEROS : KERNEL_NORMAL;
        kernel_array *array = kernel_context_array(context, fill, 2, copy.extent);
        CU_ASSERT_PTR_NOT_NULL_FATAL(array);
        kernel_array_info where = kernel_array_describe(array);
        EXPECT_TEXT(fill == KERNEL_ZEROS ? where.home : where.place,
                    is_on("opencl") ? info.unit : "cpu");
        EXPECT_OK(kernel_copy(copy, kernel_array_view(array)));
        for (int n = 0; n < 21; n++)
            if (fill == KERNEL_ZEROS)
                EXPECT(values[n / 7][n % 7] == 0);
            else
                expect_number(&values[n / 7][n % 7], fill, KERNEL_F64, seed, round / 2 * 21 + n);
        kernel_array_free(array);
    }
    kernel_context_free(context);
}

TEST_MAIN(TEST(draws_continue_the_stream_from_anywhere_in_a_block),
          TEST(any_view_is_filled_in_c_order), TEST(zeros_suit_every_type_and_repeated_elements),
          TEST(a_uniform_number_never_rounds_up_to_one),
          TEST(arrays_are_made_and_filled_on_the_contexts_unit))
