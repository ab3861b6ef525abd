/* A launch goes to the home of its arrays, if they have one. Otherwise it goes to the pool or to
 * the best GPU, whichever is forecast to finish it first. While that is in doubt, because the
 * kernel is new or the GPU is not ready for it, the launch runs on the pool in stages, and the
 * question is put again after each. No driver starts and no build begins on this thread, unless for
 * a home, and no item is run twice. */
#include "scheduler/automatic.h"

#include "scheduler/journey.h"
#include "support/clock.h"
#include "support/error.h"

#include <math.h>
#include <stdio.h>

enum {
    FIRST_STAGE_ITEMS = 1 << 14,
    STAGE_GROWTH = 16,
    STAGE_TIME = 40 * MILLISECOND,
    WORTH_FIGURES = 100 * MICROSECOND, /* a launch that putting them in words does not slow */
    LONG_INTERPRETED = 200 * MILLISECOND,
};

/* ---- Timing a stage ---- */

/* Clocks, in nanoseconds, that run only during one kind of the launch's work. */
typedef struct stopwatch {
    double running; /* neither compiling nor transferring */
    double staging; /* transferring borrowed arrays */
} stopwatch;

static stopwatch read_stopwatch(const offer *o) {
    const kernel_report *report = &o->kernel->report;
    double elsewise = (report->compile_time + report->transfer_time) * SECOND;
    return (stopwatch){(double)clock_now() - elsewise,
                       (report->transfer_time - o->lease.moving_time) * SECOND};
}

static stopwatch time_since(const offer *o, stopwatch before) {
    stopwatch now = read_stopwatch(o);
    return (stopwatch){fmax(1, now.running - before.running), now.staging - before.staging};
}

/* The interpreter's pace says nothing if native code is about to take over. */
static bool is_lasting(const variant *v, int64_t interpreted) {
    return !interpreted || (v->settled && !v->native) ||
           (!v->settled && v->interpreted_time > LONG_INTERPRETED);
}

/* ---- Running a stage ---- */

/* `stage_items` is the size for a stage that is not the last, and becomes that for the next. */
static kernel_status run_on_pool(journey *j, journey_step step, double *stage_items) {
    const kernel_instance *kernel = j->offer->kernel;
    bool is_last = step == STEP_POOL || (j->on_pool > 0 && j->on_pool < STAGE_TIME &&
                                         forecast_knows_pool(j->forecast, &j->whole));
    portion stage = stages_peek(&j->stages, is_last ? INFINITY : *stage_items);
    int64_t interpreted = kernel->report.interpreted;
    stopwatch before = read_stopwatch(j->offer);
    kernel_status status = offer_to_pool(j->offer, UNIT_CPU, &stage);
    if (status) {
        offer_explain_refusal(j->offer, unit_at(NULL), error_current()->message);
        return status;
    }
    double time = time_since(j->offer, before).running, items = portion_items(&stage);
    if (is_lasting(kernel->variant, kernel->report.interpreted - interpreted))
        j->pool_items += items, j->pool_time += time;
    *stage_items = fmax(FIRST_STAGE_ITEMS, items * fmin(STAGE_GROWTH, STAGE_TIME / time));
    stages_advance(&j->stages, &stage);
    return KERNEL_OK;
}

/* A stage that the device declines is still to do. */
static kernel_status run_on_device(journey *j) {
    portion stage = stages_peek(&j->stages, INFINITY);
    stopwatch before = read_stopwatch(j->offer);
    bool unbuilt = false;
    kernel_status status = offer_to_device(j->offer, j->gpu->device, &stage, &unbuilt);
    stopwatch spent = time_since(j->offer, before);
    if (unbuilt) {
        j->unbuilt = true;
        return KERNEL_OK;
    }
    if (status) {
        j->failed = true;
        offer_explain_refusal(j->offer, unit_at(j->gpu->device), error_current()->message);
        if (status != KERNEL_ERROR_CANCELLED)
            forecast_note_failure(j->forecast, &j->whole, spent.running + spent.staging);
        return offer_is_final(status) ? status : KERNEL_OK;
    }
    if (!vm_stopped(&j->offer->kernel->launch)) {
        workload w =
            journey_device_workload(j, (double)vm_slice_items(&stage.box), portion_passes(&stage));
        forecast_note_device(j->forecast, &w, spent.running, spent.staging);
    }
    stages_advance(&j->stages, &stage);
    return KERNEL_OK;
}

/* ---- Running them all ---- */

static void explain_decision(const journey *j) {
    char text[160];
    bool has_figures = j->on_device > 0 && j->on_pool >= WORTH_FIGURES;
    if (has_figures)
        snprintf(text, sizeof text, "%s, at a forecast %.0f us on the pool and %.0f us on %s",
                 j->why, j->on_pool / MICROSECOND, j->on_device / MICROSECOND,
                 unit_name_of(unit_at(j->gpu->device)).text);
    offer_explain(j->offer, has_figures ? text : j->why);
}

static kernel_status run_by_forecast(offer *o, const portion *all) {
    const vm_launch *launch = &o->kernel->launch;
    journey j = journey_start(o, all);
    double stage_items = FIRST_STAGE_ITEMS;
    journey_step step;
    bool used_pool = false;
    /* Even a launch that has stopped is taken by some unit, for the report to name. */
    do {
        step = journey_choose(&j);
        used_pool |= step != STEP_DEVICE;
        kernel_status status =
            step == STEP_DEVICE ? run_on_device(&j) : run_on_pool(&j, step, &stage_items);
        if (status)
            return status;
    } while (!stages_are_done(&j.stages) && !(vm_stopped(launch) && *o->kernel->report.unit));

    if (j.pool_items > 0 && !vm_stopped(launch))
        forecast_note_pool(j.forecast, &j.whole, j.pool_time / j.pool_items * portion_items(all));
    if (step == STEP_DEVICE && used_pool)
        offer_explain(o, "the GPU took over from the pool");
    if (j.why)
        explain_decision(&j);
    if (step != STEP_DEVICE)
        offer_explain_tiers(o);
    return KERNEL_OK;
}

/* ---- Launches that leave no choice ---- */

static kernel_status run_all_on_pool(offer *o, const portion *all) {
    kernel_status status = offer_to_pool(o, UNIT_CPU, all);
    if (status)
        offer_explain_refusal(o, unit_at(NULL), error_current()->message);
    else
        offer_explain_tiers(o);
    return status;
}

static kernel_status run_at_home(offer *o, device *home, const portion *all) {
    kernel_status status = offer_to_device(o, home, all, NULL);
    if (status)
        offer_explain_refusal(o, unit_at(home), error_current()->message);
    else
        offer_explain(o, "its arrays live there");
    return offer_is_final(status) ? status : run_all_on_pool(o, all);
}

static const char *why_no_gpu(const offer *o, const portion *all) {
    const char *absence = device_gpu_absence();
    if (absence)
        return absence;
    if (o->kernel->launch.kernel->features & (VM_USES_HOST | VM_USES_RECURSION))
        return "a device cannot call the host, or recurse";
    return portion_items(all) == 0 ? "the range is empty" : NULL;
}

kernel_status automatic_execute(offer *o, const portion *all) {
    device *home = lease_home(&o->lease);
    if (home)
        return run_at_home(o, home, all);
    const char *why = why_no_gpu(o, all);
    if (!why)
        return run_by_forecast(o, all);
    offer_explain_refusal(o, (unit){UNIT_DEVICE, DEVICE_GPU}, why);
    return run_all_on_pool(o, all);
}
