/* Times "auto" beside both fixed units, on a stand-in for a discrete GPU: the tests' shim, whose
 * commands take set times and do nothing. Its arguments are the shim's library and, to
 * time only one size, the number of items. */
#include "bench/clock.h"
#include "kernelcast_array.h"
#include "tests/opencl/shim.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POOL, DEVICE, AUTO, SIDES };
static const char *const units[SIDES] = {"cpu", "opencl", "auto"};

enum { ROUNDS = 5, LARGEST = 100000000 };
static const double turn_seconds = 0.03, warming_seconds = 1.5;

typedef struct problem {
    const char *name, *text;
    double item_time; /* nanoseconds, on the device */
} problem;

#define STEP " dup 3u32 shr xor 2654435761u32 mul"
#define STEPS STEP STEP STEP STEP STEP STEP STEP STEP

static const problem problems[] = {
    {"Light", "kernel k(a: u32[], b: u32[]) $b global_id 0 $a global_id 0 load 1u32 add store end",
     0.004},
    {"Heavy",
     "kernel k(a: u32[], b: u32[]) $b global_id 0 $a global_id 0 load" STEPS STEPS STEPS STEPS STEPS
         STEPS STEPS STEPS " store end",
     0.02},
};

typedef struct side {
    kernel_instance *kernel;
    kernel_array *arrays[2];
    double times[ROUNDS];
} side;

static void require(bool held) {
    if (held)
        return;
    fprintf(stderr, "%s\n", kernel_last_error()->message);
    exit(EXIT_FAILURE);
}

/* An array whose home is "cpu" is staged just as borrowed memory is. */
static side start_side(const problem *p, const char *unit, const char *home, int64_t items) {
    kernel_module *module = kernel_module_parse(p->text, strlen(p->text), p->name);
    side s = {.kernel = kernel_create(module, NULL)};
    kernel_module_free(module);
    require(s.kernel && !kernel_set_unit(s.kernel, unit));
    for (int i = 0; i < 2; i++) {
        s.arrays[i] = kernel_array_create(home, KERNEL_U32, 1, &items);
        kernel_view one = kernel_view_1d(KERNEL_U32, &(uint32_t){1}, 1);
        require(s.arrays[i] && !kernel_view_broadcast(&one, 1, &items) &&
                !kernel_copy(kernel_array_view(s.arrays[i]), one) &&
                !kernel_bind_array(s.kernel, i ? "b" : "a", kernel_array_view(s.arrays[i])));
    }
    return s;
}

/* The mean time of a launch, so that any trials of the slower unit count. */
static double take_turn(side *s, int64_t items, double seconds) {
    double start = bench_seconds(), elapsed;
    int launches = 0;
    do
        require(!kernel_execute(s->kernel, kernel_range_1d(items))), launches++;
    while ((elapsed = bench_seconds() - start) < seconds);
    return elapsed / launches;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(side *s) {
    qsort(s->times, ROUNDS, sizeof *s->times, compare);
    return s->times[ROUNDS / 2] * 1e6;
}

static bool contest(const problem *p, const char *home, int64_t items) {
    side sides[SIDES];
    for (int i = 0; i < SIDES; i++) {
        sides[i] = start_side(p, units[i], home, items);
        for (int turn = 0; turn < 6; turn++)
            take_turn(&sides[i], items, i == AUTO ? warming_seconds / 6 : turn_seconds);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < SIDES; i++)
            sides[i].times[round] = take_turn(&sides[i], items, turn_seconds);
    double time[SIDES];
    for (int i = 0; i < SIDES; i++)
        time[i] = median_microseconds(&sides[i]);
    double best = fmin(time[POOL], time[DEVICE]);
    bool met = time[AUTO] <= fmax(1.1 * best, best + 1);
    printf("| %s | %s | %.0e | %.4g | %.4g | %.4g | %s | %.2f | %s |\n", p->name,
           strcmp(home, "cpu") == 0 ? "borrowed" : "resident", (double)items, time[POOL],
           time[DEVICE], time[AUTO], kernel_get_report(sides[AUTO].kernel)->unit, time[AUTO] / best,
           met ? "met" : "missed");
    fflush(stdout);
    for (int i = 0; i < SIDES; i++) {
        kernel_free(sides[i].kernel);
        kernel_array_free(sides[i].arrays[0]);
        kernel_array_free(sides[i].arrays[1]);
    }
    return met;
}

int main(int count, char **arguments) {
    void *library = count == 2 || count == 3 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        fprintf(stderr, "usage: %s SHIM [ITEMS]\n", arguments[0]);
        return 2;
    }
    setenv("KERNELCAST_OPENCL", arguments[1], 1);
    shim_controls *shim = dlsym(library, "controls");
    shim->as_gpu = shim->discrete = shim->rehearses = true;
    shim->compute_units = 100;
    shim->total_bytes = shim->largest_buffer = UINT64_C(16) << 30;
    shim->command_time = 8000;
    shim->byte_time = 0.04;
    puts("| Kernel | Arrays | Items | cpu, µs | opencl | auto | Ran on | auto over the best | |\n"
         "|---|---|--:|--:|--:|--:|---|--:|---|");
    int met = 0, all = 0;
    int64_t only = count == 3 ? strtoll(arguments[2], NULL, 10) : 0;
    for (size_t p = 0; p < sizeof problems / sizeof *problems; p++) {
        shim->item_time = problems[p].item_time;
        for (int resident = 0; resident < 2; resident++)
            for (int64_t items = only ? only : 100; items <= (only ? only : LARGEST);
                 items *= 10, all++)
                met += contest(&problems[p], resident ? "auto" : "cpu", items);
    }
    printf("\nWithin 10%% or 1 µs of the best in %d of %d.\n", met, all);
    return EXIT_SUCCESS;
}
