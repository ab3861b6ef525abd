/* One module, one unit, one schedule. The module is parsed afresh, so nothing compiled is reused.
 */
#include "tests/random/trial.h"

#include "support/error.h"
#include "tests/harness.h"
#include "tests/random/host.h"
#include "tests/random/outcome.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SCHEDULE_STREAM = 1 << 20, MOST_COPIES = 16 };

/* Copies multiply the time to compile, so most schedules have few. */
static void force_schedule(const trial *run) {
    const plan *kernel = &run->module->kernels[0];
    chance random = chance_start(kernel->seed, FIRST_SCHEDULE_STREAM + (uint64_t)run->schedule);
    int axes = chance_percent(&random, 90) ? kernel->axes : KERNEL_MAX_AXES;
    int axis = chance_percent(&random, 50) ? 0 : chance_below(&random, axes);
    int lanes = 1 << (chance_percent(&random, 70) ? chance_between(&random, 2, 4)
                                                  : chance_between(&random, 0, 6));
    int copies[KERNEL_MAX_AXES] = {1, 1, 1};
    int room = lanes <= 16 && chance_percent(&random, 15) ? MOST_COPIES : 4;
    for (int i = 0, first = chance_below(&random, axes); i < axes; i++) {
        int most = room > 2 && i + 1 < axes ? room / 2 : room;
        room /= copies[(first + i) % axes] = chance_between(&random, 1, most);
    }
    char schedule[64];
    snprintf(schedule, sizeof schedule, "%d,%d,%dx%dx%d", axis, lanes, copies[0], copies[1],
             copies[2]);
    if (chance_percent(&random, 40)) /* then lanes follow the loops, if any can be spread */
        text_append(schedule, sizeof schedule, "x%d", chance_between(&random, 1, room));
    setenv("KERNELCAST_SCHEDULE", schedule, 1);
}

static kernel_instance *create(const trial *run, kernel_module *module, const char *unit) {
    kernel_instance *kernel = kernel_create(module, NULL);
    bool ready = kernel && kernel_set_unit(kernel, unit) == KERNEL_OK;
    for (int i = 0; ready && i < HOST_FUNCTIONS && run->module->signature.calls_host; i++)
        ready = kernel_bind_function(kernel, host_functions[i].name, host_functions[i].address,
                                     KERNEL_ANY_THREAD) == KERNEL_OK;
    if (ready)
        return kernel;
    kernel_free(kernel);
    return NULL;
}

/* Effects make a kernel scalar. One that runs group by group keeps its axis and lanes, but only the
 * copies that divide the group. One with no loop to spread loses the fourth factor. */
static bool follows(const plan_signature *signature, const char *schedule, const char *forced) {
    if ((signature->prints || signature->calls_host) && strcmp(schedule, "0,1,1x1x1") == 0)
        return true;
    if (signature->grouped && signature->extended)
        return strncmp(schedule, forced, (size_t)(strrchr(forced, ',') - forced) + 1) == 0;
    size_t length = strlen(schedule);
    return length && strncmp(schedule, forced, length) == 0 &&
           (!forced[length] || forced + length == strrchr(forced, 'x'));
}

static bool ran_as_asked(const trial *run, kernel_instance *kernel, FILE *out) {
    const kernel_report *report = kernel_get_report(kernel);
    if (!ran_on(kernel, run->unit)) {
        fprintf(out, "# it ran on \"%s\": %s\n", report->unit, report->reason);
        return false;
    }
    const char *forced = getenv("KERNELCAST_SCHEDULE");
    if (!run->schedule || !forced || follows(&run->module->signature, report->schedule, forced))
        return true;
    fprintf(out, "# the schedule was not the forced one, %s\n", forced);
    return false;
}

static bool has_unaligned_array(const launch *drawn) {
    for (int i = 0; i < drawn->signature->array_count; i++) {
        const kernel_view *view = &drawn->views[i];
        uintptr_t offsets = (uintptr_t)view->data;
        for (int d = 0; d < view->rank; d++)
            offsets |= (uintptr_t)view->stride[d];
        if (offsets % kernel_type_size(view->type))
            return true;
    }
    return false;
}

/* A device cannot align the elements of arrays that share bytes, as its atomics need. */
static bool is_rightly_declined(const launch *drawn, const outcome *actual) {
    return actual->error.status == KERNEL_ERROR_UNIT &&
           strstr(actual->error.message, "need aligned elements") && has_unaligned_array(drawn);
}

static trial_verdict compare(trial *run, const launch *drawn, kernel_instance *oracle,
                             kernel_instance *subject, FILE *out) {
    trial_verdict verdict = TRIAL_INVALID;
    outcome expected = outcome_of(drawn, oracle);
    if (expected.error.status == KERNEL_OK || expected.error.status == drawn->hazard) {
        outcome actual = outcome_of(drawn, subject);
        bool agrees =
            is_rightly_declined(drawn, &actual) ||
            (outcome_agrees(drawn, &expected, &actual, out) && ran_as_asked(run, subject, out));
        verdict = agrees ? TRIAL_AGREES : TRIAL_DIFFERS;
        outcome_free(&actual);
    } else {
        fprintf(out, "# the interpreter failed: %s\n", expected.error.message);
    }
    run->launched++;
    run->trapped += expected.error.status != KERNEL_OK;
    outcome_free(&expected);
    return verdict;
}

static trial_verdict run_launches(trial *run, kernel_instance *oracle, kernel_instance *subject,
                                  FILE *out) {
    const program *module = run->module;
    trial_verdict verdict = TRIAL_AGREES;
    for (int i = 0; i < module->count * run->launches && verdict == TRIAL_AGREES; i++) {
        int which = i / run->launches;
        if (module->count > 1) {
            kernel_bind_int(oracle, "which", which);
            kernel_bind_int(subject, "which", which);
        }
        launch drawn = launch_draw(&module->signature, &module->kernels[which], run->schedule,
                                   i % run->launches);
        if (run->show) {
            launch_describe(&drawn, out);
            fflush(out); /* the launch may crash */
        }
        verdict = compare(run, &drawn, oracle, subject, out);
        if (verdict != TRIAL_AGREES && !run->show)
            launch_describe(&drawn, out);
        launch_free(&drawn);
    }
    if (verdict == TRIAL_DIFFERS && *kernel_get_report(subject)->schedule)
        fprintf(out, "# schedule %s\n", kernel_get_report(subject)->schedule);
    return verdict;
}

trial_verdict trial_run(trial *run, const char *text, FILE *out) {
    if (run->schedule)
        force_schedule(run);
    if (run->schedule && run->show)
        fprintf(out, "# KERNELCAST_SCHEDULE=%s\n", getenv("KERNELCAST_SCHEDULE"));
    kernel_module *module = kernel_module_parse(text, strlen(text), "random.kca");
    kernel_instance *oracle = create(run, module, "vm");
    kernel_instance *subject = oracle ? create(run, module, run->unit) : NULL;
    trial_verdict verdict = TRIAL_INVALID;
    if (subject)
        verdict = run_launches(run, oracle, subject, out);
    else
        fprintf(out, "# %s\n", kernel_last_error()->message);
    kernel_free(subject);
    kernel_free(oracle);
    kernel_module_free(module);
    if (run->schedule)
        unsetenv("KERNELCAST_SCHEDULE");
    return verdict;
}
