/* random-kernels: runs seeded random kernels on each unit, with the interpreter as the oracle. */
#include "tests/random/draft.h"
#include "tests/random/trial.h"

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A run of this many kernels must have generated every opcode on every type, unless its options
 * leave some out. */
enum { FULL_RUN = 4000, USUAL_COOPERATING = 40 };
enum { SECONDS_FOR_A_TRIAL = 300, MOST_FAILURES = 10, WRONG_USAGE = 2 };

static const char usage[] =
    "usage: random-kernels [options]\n"
    "  --units A,B     the units to compare with vm (jit,opencl)\n"
    "  --seed S        the first kernel's seed; the others follow it (1)\n"
    "  --count N       kernels for each unit (100)\n"
    "  --schedules K   on jit, K random schedules after the default one (0)\n"
    "  --launches L    launches of each kernel, each with other arguments (3)\n"
    "  --bundle B      kernels in each module, which share one build (1)\n"
    "  --size N        expressions and statements in a typical kernel (24)\n"
    "  --cooperating P the percentage of modules with barriers and collectives (40)\n"
    "  --items N       about the most work-items in a launch (6000)\n"
    "  --no-atomics    leave atomics out, for a race detector that knows only barriers\n"
    "  --show          print every kernel and launch\n"
    "  --reduce        cut the first module that fails down to what matters, and print it\n";

typedef struct settings {
    const char *units;
    int seed, count, schedules, launches, bundle, size, cooperating, items, no_atomics, show,
        reduce;
} settings;

static bool parse_options(int argc, char **argv, settings *chosen) {
    int *numbers[] = {&chosen->seed,   &chosen->count, &chosen->schedules,   &chosen->launches,
                      &chosen->bundle, &chosen->size,  &chosen->cooperating, &chosen->items};
    const struct option options[] = {{"seed", required_argument, NULL, 'n'},
                                     {"count", required_argument, NULL, 'n'},
                                     {"schedules", required_argument, NULL, 'n'},
                                     {"launches", required_argument, NULL, 'n'},
                                     {"bundle", required_argument, NULL, 'n'},
                                     {"size", required_argument, NULL, 'n'},
                                     {"cooperating", required_argument, NULL, 'n'},
                                     {"items", required_argument, NULL, 'n'},
                                     {"units", required_argument, NULL, 'u'},
                                     {"no-atomics", no_argument, &chosen->no_atomics, 1},
                                     {"show", no_argument, &chosen->show, 1},
                                     {"reduce", no_argument, &chosen->reduce, 1},
                                     {0}};
    for (int index, letter; (letter = getopt_long(argc, argv, "", options, &index)) != -1;) {
        if (letter == 'u') {
            chosen->units = optarg;
        } else if (letter == 'n') {
            char *end;
            long number = strtol(optarg, &end, 10);
            if (*end || end == optarg || number < 0 || number > INT32_MAX / 2)
                return false;
            *numbers[index] = (int)number;
        } else if (letter) {
            return false;
        }
    }
    return optind == argc && *chosen->units && chosen->count && chosen->launches &&
           chosen->bundle && chosen->items;
}

/* ---- Saying which kernel crashed or hung ---- */

static char reproducer[256];
static struct sigaction earlier_actions[NSIG];

static void name_the_kernel(int number) {
    ssize_t written = write(STDERR_FILENO, reproducer, strlen(reproducer));
    (void)written;
    sigaction(number, &earlier_actions[number], NULL);
    if (number == SIGALRM) /* a fault comes again by itself */
        raise(number);
}

static void watch_for_crashes(void) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = name_the_kernel},
                  &earlier_actions[fatal[i]]);
}

static void note_reproducer(const settings *chosen, const trial *run) {
    snprintf(reproducer, sizeof reproducer,
             "FAILED: random-kernels --units %s --seed %" PRIu64 " --count %d --bundle %d"
             " --schedules %d --launches %d --size %d --cooperating %d --items %d%s --reduce\n",
             run->unit, run->module->kernels[0].seed, run->module->count, run->module->count,
             run->schedule, run->launches, chosen->size, chosen->cooperating, chosen->items,
             chosen->no_atomics ? " --no-atomics" : "");
}

/* ---- Reducing ---- */

typedef struct reduction {
    trial run;
    int wait_status; /* how the whole module failed */
} reduction;

/* In a child, so that crashes can be reduced too. The parent never opens a unit. */
static int run_apart(trial *run, const char *text, bool quiet) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_FOR_A_TRIAL / 10);
        if (quiet && (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr)))
            _exit(TRIAL_INVALID);
        trial_verdict verdict = trial_run(run, text, stdout);
        fflush(stdout);
        _exit((int)verdict);
    }
    int status = 0;
    draft_need(child > 0 && waitpid(child, &status, 0) == child ? run : NULL);
    return status;
}

static bool fails_alike(const char *text, void *user) {
    reduction *state = user;
    kernel_module *module = kernel_module_parse(text, strlen(text), "random.kca");
    bool valid = module && kernel_module_kernel(module, 0);
    kernel_module_free(module);
    return valid && run_apart(&state->run, text, true) == state->wait_status;
}

static bool reduce(trial *run, const char *text) {
    reduction state = {*run, run_apart(run, text, true)};
    if (state.wait_status == 0)
        return true;
    char *reduced = draft_reduce(run->module->draft, fails_alike, &state);
    fputs(reduced, stdout);
    run->show = WIFSIGNALED(state.wait_status);
    run_apart(run, reduced, false);
    if (run->show)
        printf("# %s\n", strsignal(WTERMSIG(state.wait_status)));
    free(reduced);
    return false;
}

/* ---- Running ---- */

static bool check(const settings *chosen, trial *run, const char *text) {
    note_reproducer(chosen, run);
    alarm(SECONDS_FOR_A_TRIAL);
    bool agrees = trial_run(run, text, stdout) == TRIAL_AGREES;
    alarm(0);
    if (!agrees)
        printf("%s%s\n", chosen->show || run->module->count > 1 ? "" : text, reproducer);
    fflush(stdout);
    return agrees;
}

static bool check_module(const settings *chosen, trial *run, coverage *covered) {
    char *text = draft_render(run->module->draft, NULL);
    coverage_scan(covered, text);
    if (chosen->show)
        puts(text);
    int schedules = strcmp(run->unit, "jit") == 0 ? chosen->schedules : 0;
    bool agrees = true;
    for (run->schedule = 0; agrees && run->schedule <= schedules; run->schedule++)
        agrees = chosen->reduce ? reduce(run, text) : check(chosen, run, text);
    free(text);
    return agrees;
}

static bool check_unit(const settings *chosen, const char *unit) {
    coverage *covered = draft_need(calloc(1, sizeof *covered));
    plan_demands demands = {.cooperating = chosen->cooperating,
                            .items = chosen->items,
                            .atomics = !chosen->no_atomics,
                            .portable = strncmp(unit, "opencl", strlen("opencl")) == 0,
                            .tidy = strcmp(unit, "check") == 0};
    trial run = {.unit = unit, .launches = chosen->launches, .show = chosen->show};
    int done = 0, failures = 0;
    while (done < chosen->count && failures < (chosen->reduce ? 1 : MOST_FAILURES)) {
        int count = chosen->count - done < chosen->bundle ? chosen->count - done : chosen->bundle;
        program module = program_generate((uint64_t)chosen->seed + (uint64_t)done, count,
                                          chosen->size, demands, covered);
        run.module = &module;
        failures += !check_module(chosen, &run, covered);
        program_free(&module);
        done += count;
    }
    bool full = done >= FULL_RUN && chosen->cooperating >= USUAL_COOPERATING && demands.atomics;
    int legal, missing = coverage_count_missing(covered, &legal, full ? stdout : NULL);
    if (!chosen->reduce)
        printf("%s: %d kernels, %" PRId64 " launches (%" PRId64 " trapped), %d of %d typed opcodes,"
               " %d failed\n",
               unit, done, run.launched, run.trapped, legal - missing, legal, failures);
    free(covered);
    return failures == 0 && !(full && missing);
}

int main(int argc, char **argv) {
    settings chosen = {.units = "jit,opencl",
                       .seed = 1,
                       .count = 100,
                       .launches = 3,
                       .bundle = 1,
                       .size = 24,
                       .cooperating = USUAL_COOPERATING,
                       .items = 6000};
    if (!parse_options(argc, argv, &chosen)) {
        fputs(usage, stderr);
        return WRONG_USAGE;
    }
    if (!chosen.reduce)
        watch_for_crashes();
    bool passed = true;
    char *units = draft_need(strdup(chosen.units)), *rest = units;
    while (rest)
        passed &= check_unit(&chosen, strsep(&rest, ","));
    free(units);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
