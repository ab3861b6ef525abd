/* kernel_visit, on the host and on a device with memory of its own. */
#include "tests/opencl/fixture.h"

#include "kernelcast_array.h"
#include "kernelcast_stream.h"
#include "scheduler/opencl/driver.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

enum { LENGTH = 8, SIZE = sizeof(int32_t) };

/* What the visitor is to do, and where it has been. */
typedef struct errand {
    kernel_view views[2]; /* it copies the second's elements to the first */
    const char *fails_on; /* "cpu" or "opencl:0" */
    kernel_effect effect; /* that it then admits to */
    bool gives_event;
    char units[64];
} errand;

static void copy_element(const errand *e, kernel_site *site, int64_t i) {
    ptrdiff_t to = (ptrdiff_t)site->offset[0] + i * e->views[0].stride[0];
    ptrdiff_t from = (ptrdiff_t)site->offset[1] + i * e->views[1].stride[0];
    if (!site->queue) {
        memcpy((char *)site->memory[0] + to, (char *)site->memory[1] + from, SIZE);
        return;
    }
    __typeof__(clEnqueueCopyBuffer) *enqueue;
    memcpy((void *)&enqueue, &(void *){dlsym(shim_library, "clEnqueueCopyBuffer")}, sizeof enqueue);
    cl_event event = NULL;
    bool last = i == e->views[0].extent[0] - 1;
    EXPECT_INT(enqueue(site->queue, site->memory[1], site->memory[0], (size_t)from, (size_t)to,
                       SIZE, 0, NULL, last && e->gives_event ? &event : NULL),
               CL_SUCCESS);
    site->event = event;
}

static const char *run_errand(void *user, kernel_site *site) {
    errand *e = user;
    size_t used = strlen(e->units);
    snprintf(e->units + used, sizeof e->units - used, "%s%s", used ? "," : "", site->unit);
    bool fails = e->fails_on && strcmp(e->fails_on, site->unit) == 0;
    site->effect = e->effect;
    for (int64_t i = 0; i < e->views[0].extent[0] && !(fails && e->effect == KERNEL_UNTOUCHED); i++)
        copy_element(e, site, i);
    return fails ? "out of luck" : NULL;
}

static kernel_status visit(const char *units, errand *e) {
    e->views[1].read_only = true;
    e->units[0] = '\0';
    return kernel_visit(units, e->views, 2, run_errand, e);
}

static kernel_view view_of(int32_t *values) {
    return kernel_view_1d(KERNEL_I32, values, LENGTH);
}

static kernel_view sliced(kernel_view view, int64_t start, int64_t stop, int64_t step) {
    EXPECT_OK(kernel_view_slice(&view, 0, start, stop, step));
    return view;
}

/* An array of the digits from `first` on, which only its home has. */
static kernel_array *new_digits(const char *home, int32_t first) {
    int32_t values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = first + i;
    kernel_array *array = kernel_array_create(home, KERNEL_I32, 1, &(int64_t){LENGTH});
    EXPECT_OK(kernel_copy(kernel_array_view(array), view_of(values)));
    return array;
}

static void expect_digits(kernel_view view, const char *expected) {
    int32_t values[LENGTH] = {0};
    char text[LENGTH + 1] = "";
    EXPECT_OK(kernel_copy(view_of(values), view));
    for (int i = 0; i < LENGTH; i++)
        text[i] = (char)('0' + values[i]);
    EXPECT_TEXT(text, expected);
}

SHIM_TEST(arrays_are_visited_where_they_are) {
    shim->discrete = true;
    static const struct {
        const char *home, *units, *visited, *place;
    } cases[] = {
        {"opencl", "auto", "opencl:0", "opencl:0"},
        {"opencl", "vm", "cpu", "cpu"},
        {"cpu", "auto", "cpu", "cpu"},
        {"cpu", "opencl", "opencl:0", "cpu"},
        {"auto", "auto", "cpu", "cpu"},
        {"auto", "opencl", "opencl:0", "opencl:0"},
        {"opencl", "opencl:7,cpu", "cpu", "cpu"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kernel_array *to = new_digits(cases[i].home, 0), *from = new_digits(cases[i].home, 2);
        errand e = {.views = {sliced(kernel_array_view(to), 1, 7, 2),
                              sliced(kernel_array_view(from), 7, 4, -1)},
                    .gives_event = i % 2};
        EXPECT_OK(visit(cases[i].units, &e));
        EXPECT_TEXT(e.units, cases[i].visited);
        EXPECT_TEXT(kernel_array_describe(to).place, cases[i].place);
        expect_digits(kernel_array_view(to), "09284767");
        kernel_array_free(to);
        kernel_array_free(from);
    }
}

SHIM_TEST(auto_follows_an_array_without_a_home) {
    shim->discrete = true;
    kernel_array *array = new_digits("auto", 0);
    kernel_view view = kernel_array_view(array);
    errand e = {.views = {sliced(view, 0, 4, 1), sliced(view, 4, 8, 1)}, .gives_event = true};
    EXPECT_OK(visit("opencl", &e));
    int objects = shim->live_objects;
    shim->bytes_written = shim->bytes_read = 0;
    EXPECT_OK(visit("auto", &e));
    EXPECT_TEXT(e.units, "opencl:0");
    EXPECT(!shim->bytes_written && !shim->bytes_read && shim->live_objects == objects);
    expect_digits(view, "45674567");
    kernel_array_free(array);
}

SHIM_TEST(borrowed_memory_comes_back_only_on_success) {
    shim->discrete = true;
    int32_t values[LENGTH] = {0}, nine = 9;
    errand e = {.views = {sliced(view_of(values), 6, 0, -2), kernel_view_1d(KERNEL_I32, &nine, 1)},
                .fails_on = "opencl:0"};
    EXPECT_OK(kernel_view_broadcast(&e.views[1], 1, &(int64_t){3}));
    EXPECT_ERROR(visit("opencl", &e), KERNEL_ERROR_UNIT, "a visit failed on opencl: out of luck");
    e.fails_on = NULL;
    shim->failing = "clEnqueueReadBuffer", shim->countdown = 2;
    EXPECT_ERROR(visit("opencl", &e), KERNEL_ERROR_UNIT, "clEnqueueReadBuffer failed");
    expect_digits(view_of(values), "00000000");
    EXPECT_OK(visit("opencl", &e));
    expect_digits(view_of(values), "00909090");

    e = (errand){.views = {sliced(view_of(values), 0, 4, 1), sliced(view_of(values), 2, 6, 1)}};
    EXPECT_ERROR(visit("opencl", &e), KERNEL_ERROR_UNIT, "views 0 and 1 overlap");
    EXPECT_OK(visit("opencl,cpu", &e));
    expect_digits(view_of(values), "90909090");
}

SHIM_TEST(a_failure_loses_only_what_it_must) {
    shim->discrete = true;
    static const struct {
        const char *home, *fails_on;
        kernel_effect effect;
        kernel_status status;
    } cases[] = {
        {"opencl", "opencl:0", KERNEL_UNTOUCHED, KERNEL_OK},
        {"opencl", "opencl:0", KERNEL_OVERWRITTEN, KERNEL_OK},
        {"auto", "opencl:0", KERNEL_CHANGED, KERNEL_OK},
        {"opencl", "opencl:0", KERNEL_CHANGED, KERNEL_ERROR_LOST},
        {"opencl", NULL, KERNEL_CHANGED, KERNEL_ERROR_LOST},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kernel_array *to = new_digits(cases[i].home, 0), *from = new_digits("opencl", 2);
        kernel_view all = kernel_array_view(to);
        errand e = {.views = {sliced(all, 0, 2, 1), sliced(kernel_array_view(from), 6, 8, 1)},
                    .fails_on = cases[i].fails_on,
                    .effect = cases[i].effect,
                    .gives_event = true};
        shim->failing = e.fails_on ? NULL : SHIM_COMMAND, shim->countdown = 1;
        EXPECT_INT(visit("auto", &e), cases[i].status);
        EXPECT_TEXT(e.units, cases[i].status ? "opencl:0" : "opencl:0,cpu");
        if (cases[i].status)
            EXPECT_ERROR(visit("cpu", &e), KERNEL_ERROR_LOST, "an array was lost");
        else
            expect_digits(all, "89234567");
        expect_digits(kernel_array_view(from), "23456789");
        kernel_array_free(to);
        kernel_array_free(from);
    }
}

SHIM_TEST(the_host_gives_way_only_if_it_has_changed_nothing) {
    int32_t to[LENGTH] = {0}, from[LENGTH] = {1, 2};
    errand e = {.views = {view_of(to), view_of(from)}, .fails_on = "cpu"};
    EXPECT_ERROR(visit("cpu,opencl", &e), KERNEL_ERROR_HOST, "on the host: out of luck");
    EXPECT_TEXT(e.units, "cpu");
    e.effect = KERNEL_UNTOUCHED;
    from[2] = 3;
    EXPECT_OK(visit("cpu,opencl", &e));
    expect_digits(view_of(to), "12300000");
}

static const char *ignore_a_signal(void *user, kernel_site *site) {
    (void)user;
    EXPECT(site->queue && !site->memory[0]);
    signal(SIGUSR1, SIG_IGN);
    return NULL;
}

SHIM_TEST(a_visit_to_a_device_leaves_signal_handlers_alone) {
    kernel_view empty = kernel_view_1d(KERNEL_I32, NULL, 0);
    signal(SIGUSR1, SIG_DFL);
    EXPECT_OK(kernel_visit("opencl", &empty, 1, ignore_a_signal, NULL));
    EXPECT(signal(SIGUSR1, SIG_DFL) == SIG_DFL);
}

SHIM_TEST(a_visit_comes_after_queued_work) {
    static counters c;
    counters_start(&c, "vm");
    kernel_stream *stream = kernel_stream_create();
    int32_t seen[LENGTH] = {0};
    EXPECT_OK(
        kernel_bind_array(c.kernel, "values", kernel_view_1d(KERNEL_I32, c.values, COUNTERS)));
    memset(c.values, 0, sizeof c.values);
    kernel_event_free(kernel_stream_execute(stream, c.kernel, kernel_range_1d(COUNTERS), 5000));
    EXPECT_OK(visit("cpu", &(errand){.views = {view_of(seen), view_of(c.values)}}));
    EXPECT_INT(seen[0], 5000);
    EXPECT_OK(kernel_stream_free(stream));
    kernel_free(c.kernel);
}

SHIM_TEST(wrong_arguments_are_refused) {
    kernel_array *array = new_digits("auto", 0);
    errand e = {.views = {kernel_array_view(array), kernel_array_view(array)}};
    EXPECT_ERROR(kernel_visit("cpu", e.views, 9, run_errand, &e), KERNEL_ERROR_ARGUMENT,
                 "from 1 to 8 views, not 9");
    EXPECT_ERROR(kernel_visit("cpu", NULL, 1, run_errand, &e), KERNEL_ERROR_ARGUMENT, "not 0");
    EXPECT_ERROR(kernel_visit("cpu", e.views, 2, NULL, &e), KERNEL_ERROR_ARGUMENT, "a visitor");
    EXPECT_ERROR(visit("gpu", &e), KERNEL_ERROR_ARGUMENT, "unknown unit 'gpu'");
    e.views[1].extent[0]++;
    EXPECT_ERROR(visit("cpu", &e), KERNEL_ERROR_ARGUMENT, "view 1 of a visit, the view reaches");
    EXPECT_TEXT(e.units, "");
    kernel_array_free(array);
}

TEST_MAIN(TEST(arrays_are_visited_where_they_are), TEST(auto_follows_an_array_without_a_home),
          TEST(borrowed_memory_comes_back_only_on_success), TEST(a_failure_loses_only_what_it_must),
          TEST(the_host_gives_way_only_if_it_has_changed_nothing),
          TEST(a_visit_to_a_device_leaves_signal_handlers_alone),
          TEST(a_visit_comes_after_queued_work), TEST(wrong_arguments_are_refused))
