/* The benchmark driver: reads the options, and measures each chosen kernel on each chosen side. */
#include "bench/tables.h"

#include <assert.h>
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DECLARE_BENCHMARK(name) extern const bench_benchmark name##_benchmark;
#define LIST_BENCHMARK(name) &name##_benchmark,
BENCHMARKS(DECLARE_BENCHMARK)
static const bench_benchmark *const benchmarks[] = {BENCHMARKS(LIST_BENCHMARK)};

static const bench_side sides[] = {
    {"cpu", "the pool, fast math, once it runs wholly native", &bench_kernelcast, .unit = "cpu",
     .warm_unit = "jit"},
    {"strict", "the same without fast math, as is the default", &bench_kernelcast, .unit = "cpu",
     .warm_unit = "jit", .strict = true},
    {"jit", "native code alone, fast math: its first result waits for the compile",
     &bench_kernelcast, .unit = "jit", .warm_unit = "jit"},
    {"vm", "the interpreter alone, fast math", &bench_kernelcast, .unit = "vm", .warm_unit = "vm"},
    {"opencl", "generated OpenCL on the best device, fast math, transfers included",
     &bench_kernelcast, .unit = "opencl", .warm_unit = "opencl"},
    {"openmp", "peer: C with -O3 -march=native -ffast-math, the better of with and without simd",
     .runner = &bench_openmp},
    {"pocl", "peer: OpenCL C on PoCL with -cl-fast-relaxed-math, buffers resident",
     .runner = &bench_pocl},
};

static const struct {
    const char *name, *description;
    bench_kinds kinds;
} sets[] = {
    {"independent",
     "the kernels whose work-items never meet",
     {[BENCH_COMPUTE] = true, [BENCH_MEMORY] = true, [BENCH_LAUNCH] = true}},
    {"cooperating",
     "the kernels with groups or atomics",
     {[BENCH_EXAMPLE] = true, [BENCH_ATOMIC] = true}},
};

enum {
    SET_COUNT = sizeof sets / sizeof *sets,
    BENCHMARK_COUNT = sizeof benchmarks / sizeof benchmarks[0],
    SIDE_COUNT = sizeof sides / sizeof *sides,
    EXIT_USAGE = 2,
};
static_assert(sizeof sides / sizeof *sides <= BENCH_MAX_SIDES,
              "a row holds a timing for each side");

typedef struct options {
    bool benchmarks[BENCHMARK_COUNT], sides[SIDE_COUNT];
    bool all_benchmarks, all_sides;
    double budget;
} options;

static void print_help(void) {
    puts("usage: bench [--sides NAME,...] [--seconds S] [KERNEL or SET...]\n\n"
         "Times each kernel on each side for about S seconds (0.25), checks every result, and\n"
         "prints Markdown tables.\n\nSides:");
    for (int i = 0; i < SIDE_COUNT; i++)
        printf("  %-17s %s\n", sides[i].name, sides[i].description);
    puts("\nKernels:");
    for (int i = 0; i < BENCHMARK_COUNT; i++)
        printf("  %-17s %s\n", benchmarks[i]->name, benchmarks[i]->title);
    puts("\nSets:");
    for (int i = 0; i < SET_COUNT; i++)
        printf("  %-17s %s\n", sets[i].name, sets[i].description);
}

static int find_side(const char *name) {
    for (int i = 0; i < SIDE_COUNT; i++)
        if (strcmp(sides[i].name, name) == 0)
            return i;
    errx(EXIT_USAGE, "there is no side '%s'; --help lists them", name);
}

static bool answers_to(const bench_benchmark *benchmark, const char *name) {
    for (int i = 0; i < SET_COUNT; i++)
        if (strcmp(sets[i].name, name) == 0)
            return sets[i].kinds[benchmark->kind];
    return strcmp(benchmark->name, name) == 0;
}

static void choose_benchmarks(options *chosen, const char *name) {
    bool found = false;
    for (int i = 0; i < BENCHMARK_COUNT; i++)
        if (answers_to(benchmarks[i], name))
            found = chosen->benchmarks[i] = true;
    if (!found)
        errx(EXIT_USAGE, "there is no kernel or set '%s'; --help lists them", name);
}

static double parse_seconds(const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= 0))
        errx(EXIT_USAGE, "--seconds takes a number such as 0.5, not '%s'", text);
    return value;
}

static options parse_options(int argc, char **argv) {
    static const struct option known[] = {{"sides", required_argument, NULL, 's'},
                                          {"seconds", required_argument, NULL, 't'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options chosen = {.all_sides = true, .budget = 0.25};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (option) {
        case 's':
            chosen.all_sides = false;
            for (char *rest = optarg; rest;)
                chosen.sides[find_side(strsep(&rest, ","))] = true;
            break;
        case 't': chosen.budget = parse_seconds(optarg); break;
        case 'h': print_help(); exit(EXIT_SUCCESS);
        default: exit(EXIT_USAGE);
        }
    }
    chosen.all_benchmarks = optind == argc;
    for (int i = optind; i < argc; i++)
        choose_benchmarks(&chosen, argv[i]);
    return chosen;
}

static bool add_row(bench_results *results, const bench_benchmark *benchmark, double budget) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s\n", benchmark->title);
    bench_problem problem;
    bench_pose(&problem, benchmark);
    bench_row *row = &results->rows[results->row_count++];
    row->benchmark = benchmark;
    for (int i = 0; i < problem.count; i++)
        row->bytes += (double)bench_bytes(&problem.arguments[i]);

    bool valid = true;
    for (int side = 0; side < results->side_count; side++) {
        row->timings[side] = bench_measure(results->sides[side], &problem, budget);
        valid &= row->timings[side].valid || row->timings[side].absent;
    }
    bench_free_problem(&problem);
    return valid;
}

int main(int argc, char **argv) {
    options chosen = parse_options(argc, argv);

    /* Otherwise a first result would time PoCL's disk cache, not its compiler. */
    setenv("POCL_KERNEL_CACHE", "0", false);

    static bench_row rows[BENCHMARK_COUNT];
    bench_results results = {.rows = rows};
    for (int i = 0; i < SIDE_COUNT; i++)
        if (chosen.all_sides || chosen.sides[i])
            results.sides[results.side_count++] = &sides[i];

    bool valid = true;
    for (int i = 0; i < BENCHMARK_COUNT; i++)
        if (chosen.all_benchmarks || chosen.benchmarks[i])
            valid &= add_row(&results, benchmarks[i], chosen.budget);
    bench_print_tables(&results);
    return valid ? EXIT_SUCCESS : EXIT_FAILURE;
}
