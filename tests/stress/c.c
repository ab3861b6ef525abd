/* The C interface. */
#include "kernelcast_context.h"
#include "kernelcast_stream.h"
#include "tests/launch/fixture.h"
#include "tests/stress/interface.h"

#include <stdlib.h>
#include <string.h>

const char *const interface_refusal_in_child = NULL;

struct client {
    kernel_instance *kernel;
};

client *client_open(void) {
    client *self = zeroed(1, sizeof *self);
    client_renew(self);
    return self;
}

void client_close(client *self) {
    kernel_free(self->kernel);
    free(self);
}

void client_renew(client *self) {
    kernel_free(self->kernel);
    self->kernel = make_kernel(increment_text, NULL);
}

const char *client_launch(client *self, int64_t items) {
    if (increments(self->kernel, items))
        return NULL;
    REQUIRE(kernel_last_error()->status != KERNEL_OK);
    return kernel_last_error()->message;
}

void client_collect(client *self) {
    (void)self;
}

void client_spin(client *self, int32_t *started) {
    kernel_free(self->kernel);
    self->kernel =
        make_kernel("kernel spin(a: i32[])  loop  $a 0 1i32 atomic_store  end  end", NULL);
    bind_1d(self->kernel, "a", KERNEL_I32, started, 1);
    kernel_execute(self->kernel, kernel_range_1d(1));
}

/* ---- The tour. Each part gives whether it worked, and freeing leaves the last error alone ---- */

enum { ITEMS = 64 };

static int64_t twice(int64_t x) {
    return 2 * x;
}

static void check_line(void *user, const char *line) {
    REQUIRE(strcmp(line, "2.5") == 0);
    ++*(int *)user;
}

/* A text that memory ran out for is not given in part: it is the same as the other. */
static bool translates(kernel_instance *kernel) {
    char *first = kernel_translate(kernel, KERNEL_FORM_OPENCL);
    char *second = first ? kernel_translate(kernel, KERNEL_FORM_OPENCL) : NULL;
    bool worked = second;
    REQUIRE(!worked || strcmp(first, second) == 0);
    free(first);
    free(second);
    return worked;
}

static bool runs(kernel_module *module, const char *name) {
    int64_t out[ITEMS] = {0};
    int lines = 0;
    bool calls = strcmp(name, "calls") == 0;
    kernel_instance *kernel = kernel_create(module, name);
    if (!kernel)
        return false;
    kernel_set_print(kernel, check_line, &lines);
    bool worked = (calls ? !kernel_bind_function(kernel, "twice", HOST(twice), KERNEL_ANY_THREAD)
                         : translates(kernel)) &&
                  !kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I64, out, ITEMS)) &&
                  !kernel_execute(kernel, kernel_range_1d(ITEMS));
    for (int64_t i = 0; worked && i < ITEMS; i++)
        REQUIRE(out[i] == 2 * i && lines == calls);
    kernel_free(kernel);
    return worked;
}

static bool runs_each_kernel(void) {
    kernel_module *module = kernel_module_load(SOURCE_FOLDER "/tour.kca");
    bool worked = module;
    for (int i = 0; worked && kernel_module_kernel(module, i); i++)
        worked = runs(module, kernel_module_kernel(module, i));
    kernel_module_free(module);
    return worked;
}

static bool is_queued(kernel_event *event) {
    kernel_event_free(event);
    return event;
}

/* The array is large enough to be mapped, and for the pool to share the work on it. */
static bool streams(kernel_instance *kernel, kernel_view whole) {
    int32_t ends[2] = {0};
    kernel_view part = whole;
    REQUIRE(!kernel_view_slice(&part, 0, 0, whole.extent[0], whole.extent[0] - 1));
    kernel_stream *stream = kernel_stream_create();
    bool queued =
        stream && !kernel_bind_array(kernel, "a", whole) &&
        is_queued(kernel_stream_execute(stream, kernel, kernel_range_1d(whole.extent[0]), 2)) &&
        is_queued(kernel_stream_mark(stream, NULL)) &&
        is_queued(kernel_stream_copy(stream, kernel_view_1d(KERNEL_I32, ends, 2), part));
    bool worked = !kernel_stream_free(stream) && queued;
    REQUIRE(!worked || (ends[0] == 2 && ends[1] == 2));
    return worked;
}

static bool uses_arrays(void) {
    float numbers[ITEMS] = {0};
    kernel_module *module = kernel_module_parse(increment_text, strlen(increment_text), "a.kca");
    kernel_instance *kernel = kernel_create(module, NULL);
    kernel_context *context = kernel ? kernel_context_create(NULL, KERNEL_I32, 1) : NULL;
    kernel_array *array =
        context ? kernel_context_array(context, KERNEL_ZEROS, 1, &(int64_t){1 << 19}) : NULL;
    bool worked =
        array &&
        !kernel_context_fill(context, kernel_view_1d(KERNEL_F32, numbers, ITEMS), KERNEL_UNIFORM) &&
        streams(kernel, kernel_array_view(array));
    REQUIRE(!worked || (numbers[ITEMS - 1] > 0 && numbers[ITEMS - 1] < 1));
    kernel_array_free(array);
    kernel_context_free(context);
    kernel_free(kernel);
    kernel_module_free(module);
    return worked;
}

const char *interface_tour(void) {
    return runs_each_kernel() && uses_arrays() ? NULL : kernel_last_error()->message;
}
