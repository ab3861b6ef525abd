/* A context's counter: when threads share it, and when a fill is refused. */
#include "tests/context/reference.h"
#include "tests/harness.h"

#include <pthread.h>

enum { THREADS = 4, FILLS = 200, LENGTH = 7, SEED = 5 };

typedef struct drawer {
    kernel_context *context;
    double values[FILLS][LENGTH];
    int failures, next;
} drawer;

static void *draw(void *argument) {
    drawer *d = argument;
    for (int i = 0; i < FILLS; i++) {
        kernel_view view = kernel_view_1d(KERNEL_F64, d->values[i], LENGTH);
        d->failures += kernel_context_fill(d->context, view, KERNEL_UNIFORM) != KERNEL_OK;
    }
    return NULL;
}

static bool drew_next(const drawer *d, uint64_t n) {
    return d->next < FILLS &&
           d->values[d->next][0] == reference_number(KERNEL_UNIFORM, KERNEL_F64, SEED, n);
}

static void threads_share_out_the_stream(void) {
    static drawer drawers[THREADS];
    pthread_t threads[THREADS];
    kernel_context *context = kernel_context_create("vm", KERNEL_F64, SEED);
    for (int t = 0; t < THREADS; t++) {
        drawers[t].context = context;
        CU_ASSERT_EQUAL_FATAL(pthread_create(&threads[t], NULL, draw, &drawers[t]), 0);
    }
    for (int t = 0; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        EXPECT_INT(drawers[t].failures, 0);
    }
    uint64_t total = (uint64_t)THREADS * FILLS * LENGTH;
    EXPECT_INT(kernel_context_describe(context).counter, total);
    for (uint64_t n = 0; n < total; n += LENGTH) {
        int t = 0;
        while (t < THREADS && !drew_next(&drawers[t], n))
            t++;
        if (!EXPECT(t < THREADS))
            break;
        const double *values = drawers[t].values[drawers[t].next++];
        for (int i = 0; i < LENGTH; i++)
            expect_number(&values[i], KERNEL_UNIFORM, KERNEL_F64, SEED, n + i);
    }
    kernel_context_free(context);
}

static void wrong_contexts_are_refused(void) {
    EXPECT(!kernel_context_create("gpu", KERNEL_F32, 0));
    EXPECT_CONTAINS(kernel_last_error()->message, "unknown unit 'gpu'");
    EXPECT(!kernel_context_create("cpu", 0, 0));
    EXPECT_CONTAINS(kernel_last_error()->message, "is not a kernel_type");
    EXPECT(!kernel_context_array(NULL, KERNEL_ZEROS, 1, &(int64_t){1}));
    EXPECT_CONTAINS(kernel_last_error()->message, "the context is NULL");

    kernel_context *context = kernel_context_create("cpu", KERNEL_I32, 0);
    EXPECT(!kernel_context_array(context, KERNEL_NORMAL, 1, &(int64_t){1}));
    EXPECT_CONTAINS(kernel_last_error()->message, "f16, bf16, f32 or f64, not i32");
    EXPECT(!kernel_context_array(context, KERNEL_ZEROS, 1, &(int64_t){-1}));
    EXPECT_INT(kernel_last_error()->status, KERNEL_ERROR_ARGUMENT);
    kernel_context_free(context);
    kernel_context_free(NULL);
}

static void a_refused_fill_draws_nothing(void) {
    static float x[4];
    static const struct {
        kernel_view view;
        const char *message;
    } cases[] = {
        {{x, KERNEL_U32, 1, {4}, {4}, false}, "not u32"},
        {{x, 99, 1, {4}, {4}, false}, "99, is not a kernel_type"},
        {{x, KERNEL_F32, 0, {4}, {4}, false}, "rank"},
        {{x, KERNEL_F32, 7, {4}, {4}, false}, "rank"},
        {{x, KERNEL_F32, 2, {-2, -2}, {8, 4}, false}, "negative"},
        {{x, KERNEL_F32, 1, {4}, {4}, true}, "read-only"},
        {{NULL, KERNEL_F32, 1, {4}, {4}, false}, "NULL"},
        {{x, KERNEL_F32, 1, {4}, {INT64_MAX}, false}, "overflow"},
        {{x, KERNEL_F32, 2, {INT64_C(1) << 32, INT64_C(1) << 32}, {4, 4}, false}, "too large"},
        {{x, KERNEL_F32, 2, {2, 4}, {0, 4}, false}, "stride of 0"},
    };
    kernel_context *context = kernel_context_create("cpu", KERNEL_F32, 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        EXPECT_ERROR(kernel_context_fill(context, cases[i].view, KERNEL_UNIFORM),
                     KERNEL_ERROR_ARGUMENT, cases[i].message);
    EXPECT_ERROR(kernel_context_fill(context, kernel_view_1d(KERNEL_F32, x, 4), 4),
                 KERNEL_ERROR_ARGUMENT, "4, is not a kernel_fill");
    EXPECT_INT(kernel_context_describe(context).counter, 0);
    EXPECT(x[0] == 0);
    kernel_context_free(context);
}

TEST_MAIN(TEST(threads_share_out_the_stream), TEST(wrong_contexts_are_refused),
          TEST(a_refused_fill_draws_nothing))
