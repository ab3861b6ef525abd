/* Holds a benchmark's arguments, and checks its outputs. */
#include "bench/problem.h"

#include <assert.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

void *bench_allocate(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, PAGE, bytes) != 0)
        errx(EXIT_FAILURE, "no memory for %zu bytes", bytes);
    return memset(memory, 0, bytes);
}

size_t bench_bytes(const bench_argument *argument) {
    return argument->length * kernel_type_size(argument->view.type);
}

void bench_pose(bench_problem *problem, const bench_benchmark *benchmark) {
    *problem = (bench_problem){.name = benchmark->name, .kind = benchmark->kind};
    benchmark->set_up(problem);
    if (problem->pass_count == 0)
        bench_add_pass(problem, (bench_pass){.kernel = problem->name});
}

static bench_argument *add_argument(bench_problem *problem, const char *name, kernel_type type) {
    assert(problem->count < BENCH_MAX_ARGUMENTS);
    bench_argument *argument = &problem->arguments[problem->count++];
    *argument = (bench_argument){.name = name, .view.type = type, .length = 1};
    return argument;
}

static bench_argument *add_array(bench_problem *problem, const char *name, kernel_type type,
                                 int rows, int columns) {
    bench_argument *array = add_argument(problem, name, type);
    array->length = (size_t)rows * (columns ? columns : 1);
    array->view = kernel_view_nd(type, bench_allocate(bench_bytes(array)), columns ? 2 : 1,
                                 (int64_t[]){rows, columns});
    return array;
}

void *bench_input(bench_problem *problem, const char *name, kernel_type type, int rows,
                  int columns) {
    return add_array(problem, name, type, rows, columns)->view.data;
}

bench_interval *bench_output(bench_problem *problem, const char *name, kernel_type type, int rows,
                             int columns) {
    bench_argument *array = add_array(problem, name, type, rows, columns);
    array->expected = bench_allocate(array->length * sizeof *array->expected);
    return array->expected;
}

void bench_integer(bench_problem *problem, const char *name, int32_t value) {
    add_argument(problem, name, KERNEL_I32)->integer = value;
}

void bench_real(bench_problem *problem, const char *name, float value) {
    add_argument(problem, name, KERNEL_F32)->real = value;
}

void *bench_restore(bench_problem *problem, const char *name) {
    bench_argument *array = &problem->arguments[bench_find(problem, name) - problem->arguments];
    array->initial = bench_allocate(bench_bytes(array));
    return array->initial;
}

void bench_add_pass(bench_problem *problem, bench_pass pass) {
    assert(problem->pass_count < BENCH_MAX_PASSES);
    problem->passes[problem->pass_count++] = pass;
}

/* The upper half of a linear congruential generator with Knuth's constants. */
uint32_t bench_random(bench_problem *problem) {
    problem->random = problem->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(problem->random >> 32);
}

float *bench_random_input(bench_problem *problem, const char *name, int rows, int columns,
                          float low, float high) {
    bench_argument *array = add_array(problem, name, KERNEL_F32, rows, columns);
    float *values = array->view.data;
    for (size_t i = 0; i < array->length; i++)
        values[i] = low + (high - low) * (float)(bench_random(problem) >> 8) * 0x1p-24f;
    return values;
}

const bench_argument *bench_find(const bench_problem *problem, const char *name) {
    for (int i = 0; i < problem->count; i++)
        if (strcmp(problem->arguments[i].name, name) == 0)
            return &problem->arguments[i];
    errx(EXIT_FAILURE, "%s/problem.c has no argument '%s'", problem->name, name);
}

static char *read_source(const char *folder, const char *name, const char *suffix) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s%s", SOURCE_FOLDER, folder, name, suffix);
    FILE *stream = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    if (!stream || getdelim(&text, &capacity, '\0', stream) < 0)
        err(EXIT_FAILURE, "%s", path);
    fclose(stream);
    return text;
}

char *bench_read_bytecode(const bench_problem *problem) {
    if (problem->kind == BENCH_EXAMPLE)
        return read_source("examples", problem->name, ".kca");
    return read_source("bench/kernels", problem->name, "/kernel.kca");
}

char *bench_read_opencl(const bench_problem *problem) {
    return read_source("bench/kernels", problem->name, "/kernel.cl");
}

bool bench_is_reset(const bench_argument *argument, bool whole) {
    return argument->initial || (whole && argument->expected);
}

void bench_reset(const bench_problem *problem, bool whole) {
    for (int i = 0; i < problem->count; i++) {
        const bench_argument *argument = &problem->arguments[i];
        if (argument->initial)
            memcpy(argument->view.data, argument->initial, bench_bytes(argument));
        else if (bench_is_reset(argument, whole))
            memset(argument->view.data, BENCH_UNWRITTEN, bench_bytes(argument));
    }
}

static double element(const kernel_view *view, size_t index) {
    switch (view->type) {
    case KERNEL_U8: return ((const uint8_t *)view->data)[index];
    case KERNEL_I32: return ((const int32_t *)view->data)[index];
    case KERNEL_F32: return ((const float *)view->data)[index];
    default: errx(EXIT_FAILURE, "outputs are u8, i32 or f32, not %s", kernel_type_name(view->type));
    }
}

bool bench_check_outputs(const bench_problem *problem, const char *side) {
    for (int i = 0; i < problem->count; i++) {
        const bench_argument *output = &problem->arguments[i];
        for (size_t at = 0; output->expected && at < output->length; at++) {
            double value = element(&output->view, at);
            bench_interval expected = output->expected[at];
            if (value >= expected.low && value <= expected.high)
                continue;
            warnx("%s on %s: element %zu of '%s' is %.9g, not from %.9g to %.9g", problem->name,
                  side, at, output->name, value, expected.low, expected.high);
            return false;
        }
    }
    return true;
}

void bench_free_problem(bench_problem *problem) {
    for (int i = 0; i < problem->count; i++) {
        free(problem->arguments[i].view.data);
        free(problem->arguments[i].expected);
        free(problem->arguments[i].initial);
    }
}
