/* One measurement: a first run, a warm-up, timed samples, and a check after the first and last. */
#include "bench/measure.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MIN_SAMPLES = 3, MAX_SAMPLES = 1001, WARM_UP_ROUNDS = 2, MAX_WARM_UP_ROUNDS = 20 };

/* In seconds. A sample repeats a short run until the clock's own cost is lost in it. */
static const double shortest_sample = 200e-6, warm_up_round = 0.02, longest_wait = 10;

typedef struct trial {
    const bench_side *side;
    const bench_problem *problem;
    void *state;
} trial;

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double now(void) {
    return seconds(CLOCK_MONOTONIC);
}

/* Waits for the process to fall idle: for spinning workers to sleep, and compiles to finish. */
static void settle(void) {
    static const struct timespec nap = {.tv_nsec = 15000000};
    for (double start = now(); now() - start < longest_wait;) {
        double used = seconds(CLOCK_PROCESS_CPUTIME_ID);
        nanosleep(&nap, NULL);
        if (seconds(CLOCK_PROCESS_CPUTIME_ID) - used < 0.5e-3)
            return;
    }
    errx(EXIT_FAILURE, "threads keep spinning between runs; is OMP_WAIT_POLICY set to active?");
}

static bool is_warm(const trial *self) {
    const bench_side *side = self->side;
    if (bench_is_peer(side))
        return true;
    const kernel_report *report = side->runner->report(self->state);
    return strncmp(report->unit, side->warm_unit, strlen(side->warm_unit)) == 0 &&
           (report->interpreted == 0 || strcmp(side->warm_unit, "vm") == 0);
}

static bool require_warm(const trial *self) {
    if (is_warm(self))
        return true;
    const kernel_report *report = self->side->runner->report(self->state);
    warnx("%s on %s: did not run wholly on %s, but on %s: %s", self->problem->name,
          self->side->name, self->side->warm_unit, report->unit, report->reason);
    return false;
}

static bool reset(const trial *self, bool whole) {
    const bench_runner *runner = self->side->runner;
    bench_reset(self->problem, whole);
    return !runner->upload || runner->upload(self->state, whole);
}

static bool needs_resets(const bench_problem *problem) {
    for (int i = 0; i < problem->count; i++)
        if (bench_is_reset(&problem->arguments[i], false))
            return true;
    return false;
}

/* Adds the time of some runs in a row to `total`. The reset before them is not timed. */
static bool time_runs(const trial *self, int runs, double *total) {
    if (!reset(self, false))
        return false;
    double start = now();
    for (int i = 0; i < runs; i++)
        if (!self->side->runner->run(self->state))
            return false;
    *total += now() - start;
    return true;
}

static bool check_outputs(const trial *self) {
    const bench_runner *runner = self->side->runner;
    return (!runner->download || runner->download(self->state)) &&
           bench_check_outputs(self->problem, self->side->name);
}

/* Gives the time of one run, or 0 on failure. Each round lets the compiles that it began finish. */
static double warm_up(const trial *self) {
    double each = 0;
    for (int round = 0; round < WARM_UP_ROUNDS || (round < MAX_WARM_UP_ROUNDS && !is_warm(self));
         round++) {
        double start = now(), total = 0;
        for (int runs = 1; runs == 1 || now() - start < warm_up_round; runs++) {
            if (!time_runs(self, 1, &total))
                return 0;
            each = total / runs;
        }
        settle();
    }
    return each;
}

static int compare_times(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool take_median(const trial *self, double budget, double *median) {
    double estimate = warm_up(self);
    if (estimate == 0 || !reset(self, true))
        return false;
    int runs = needs_resets(self->problem) ? 1 : (int)ceil(shortest_sample / estimate), count = 0;
    double samples[MAX_SAMPLES], stop = now() + budget;
    while (count < MIN_SAMPLES || (count < MAX_SAMPLES && now() < stop)) {
        double total = 0;
        if (!time_runs(self, runs, &total) || !require_warm(self))
            return false;
        samples[count++] = total / runs;
    }
    qsort(samples, count, sizeof *samples, compare_times);
    *median = samples[count / 2];
    return true;
}

static bench_timing measure_variant(const bench_side *side, const bench_problem *problem,
                                    int variant, double budget) {
    const bench_runner *runner = side->runner;
    bench_timing timing = {0};
    bench_reset(problem, true);
    settle();

    double start = now();
    trial self = {side, problem, runner->open(side, problem, variant)};
    if (!self.state)
        return timing;
    bool ran = runner->run(self.state);
    timing.first = now() - start;

    timing.valid = ran && check_outputs(&self) && take_median(&self, budget, &timing.median) &&
                   check_outputs(&self);
    if (runner->report)
        timing.report = *runner->report(self.state);
    runner->close(self.state);
    return timing;
}

bench_timing bench_measure(const bench_side *side, const bench_problem *problem, double budget) {
    if (side->runner->has && !side->runner->has(problem))
        return (bench_timing){.absent = true};
    bench_timing best = measure_variant(side, problem, 0, budget);
    for (int variant = 1; best.valid && variant < side->runner->variants; variant++) {
        bench_timing timing = measure_variant(side, problem, variant, budget);
        if (!timing.valid || timing.median < best.median)
            best = timing;
    }
    return best;
}
