/* Runs a benchmark's kernel.kca through the public API. */
#include "bench/side.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

typedef struct session {
    const bench_side *side;
    const bench_problem *problem;
    kernel_instance *kernel;
} session;

static bool fail(const session *self) {
    warnx("%s on %s: %s", self->problem->name, self->side->name, kernel_last_error()->message);
    return false;
}

/* Every kernel.kca asks for fast math. The strict side blanks out that word. */
static kernel_instance *load_kernel(const bench_problem *problem, bool strict) {
    static const char attribute[] = " fastmath\n";
    char *text = bench_read(problem, "kernel.kca");
    char *found = strstr(text, attribute);
    if (!found)
        errx(EXIT_FAILURE, "%s/kernel.kca must declare its kernel with fastmath", problem->name);
    if (strict)
        memset(found, ' ', strlen(attribute) - 1);
    kernel_module *module = kernel_module_parse(text, strlen(text), "kernel.kca");
    kernel_instance *kernel = kernel_create(module, NULL);
    kernel_module_free(module);
    free(text);
    return kernel;
}

static kernel_status bind(kernel_instance *kernel, const bench_argument *argument) {
    if (argument->view.rank > 0)
        return kernel_bind_array(kernel, argument->name, argument->view);
    if (argument->view.type == KERNEL_F32)
        return kernel_bind_float(kernel, argument->name, argument->real);
    return kernel_bind_int(kernel, argument->name, argument->integer);
}

static void close_session(void *state) {
    session *self = state;
    kernel_free(self->kernel);
    free(self);
}

static void *open_session(const bench_side *side, const bench_problem *problem, int variant) {
    (void)variant;
    session *self = bench_allocate(sizeof *self);
    *self = (session){side, problem, load_kernel(problem, side->strict)};
    bool ready = self->kernel && kernel_set_unit(self->kernel, side->unit) == KERNEL_OK;
    kernel_parameter parameter;
    for (int i = 0; ready && kernel_get_parameter(self->kernel, i, &parameter); i++)
        ready = bind(self->kernel, bench_find(problem, parameter.name)) == KERNEL_OK;
    if (ready)
        return self;
    fail(self);
    close_session(self);
    return NULL;
}

static bool run(void *state) {
    session *self = state;
    return kernel_execute(self->kernel, self->problem->range) == KERNEL_OK || fail(self);
}

static const kernel_report *report(void *state) {
    session *self = state;
    return kernel_get_report(self->kernel);
}

const bench_runner bench_kernelcast = {
    .variants = 1, .open = open_session, .run = run, .close = close_session, .report = report};
