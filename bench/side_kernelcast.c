/* Runs a benchmark's bytecode through the public API. */
#include "bench/side.h"

#include <err.h>
#include <stdio.h>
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

/* The side decides on fast math: it replaces whatever follows the kernel's parameters on their
 * line. */
static char *read_text(const bench_problem *problem, bool strict) {
    char *file = bench_read_bytecode(problem);
    const char *kernel = strstr(file, "\nkernel ");
    const char *parameters_end = kernel ? strchr(kernel, ')') : NULL;
    if (!parameters_end)
        errx(EXIT_FAILURE, "%s must declare its kernel at the start of a line", problem->name);
    size_t size = strlen(file) + sizeof " fastmath";
    char *text = bench_allocate(size);
    snprintf(text, size, "%.*s)%s%s", (int)(parameters_end - file), file, strict ? "" : " fastmath",
             parameters_end + strcspn(parameters_end, "\n"));
    free(file);
    return text;
}

static kernel_instance *load_kernel(const bench_problem *problem, bool strict) {
    char *text = read_text(problem, strict);
    kernel_module *module = kernel_module_parse(text, strlen(text), problem->name);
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
    const bench_problem *problem = self->problem;
    return kernel_execute_passes(self->kernel, problem->range, problem->pass_count) == KERNEL_OK ||
           fail(self);
}

static const kernel_report *report(void *state) {
    session *self = state;
    return kernel_get_report(self->kernel);
}

const bench_runner bench_kernelcast = {
    .variants = 1, .open = open_session, .run = run, .close = close_session, .report = report};
