/* A launch goes to the home of its arrays, if they have one. Otherwise it goes to the pool or to
 * the best GPU, whichever is forecast to finish it first. While that is in doubt, because the
 * kernel is new or the GPU is not ready for it, the launch runs on the pool in stages, and the
 * question is put again after each. Nothing here waits for a driver, and no item is run twice. */
#include "scheduler/automatic.h"

#include "fallback/pool.h"
#include "scheduler/footprint.h"
#include "scheduler/stages.h"
#include "support/clock.h"
#include "support/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_STAGE_ITEMS = 1 << 14,
    STAGE_GROWTH = 16,
    STAGE_TIME = 40 * MILLISECOND,
    NEVER_WORTH_A_GPU = 10 * MICROSECOND,
    WORTH_FIGURES = 100 * MICROSECOND, /* a launch that putting them in words does not slow */
    WORTH_A_BUILD = 30 * MILLISECOND,  /* that the GPU would have saved */
    LONG_INTERPRETED = 200 * MILLISECOND,
    CORE_OVER_LANE = 50, /* the speed of a core, with its vectors, over a GPU's work-item */
};

typedef enum choice { POOL, POOL_FOR_NOW, DEVICE } choice;

typedef struct journey {
    offer *offer;
    forecast *forecast;
    stages stages;
    workload whole;
    /* Of the stages on the pool: the size of the next, and what those that count have taken. */
    double stage_items, pool_items, pool_time;
    double pleaded[2]; /* for finding a GPU, and for a build */
    bool failed;       /* the device has */
    bool unbuilt;      /* it has been seen to lack the program */

    /* The latest decision: */
    const device_costs *gpu;
    workload rest;
    double on_pool, on_device; /* the time of the rest; 0 if there is no forecast */
    const char *why;
} journey;

/* ---- What the device would cost ---- */

/* It errs on the low side, so that a device that may pay is tried, and then timed. */
static double staged_bytes(const journey *j) {
    const kernel_instance *kernel = j->offer->kernel;
    const vm_function *entry = kernel->launch.kernel;
    double bytes = 0;
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        const vm_variable *array = &entry->variables.at[i];
        const kernel_view *view = &kernel->views[i];
        int trips = (array->read && !j->gpu->shares_memory) + array->written;
        if (!view->rank || !trips || lease_find(&j->offer->lease, view))
            continue;
        footprint f = footprint_of(view);
        bytes += trips * (double)(f.nested ? footprint_packed_size(&f) : f.span.end - f.span.begin);
    }
    return bytes;
}

static double time_to_move(const journey *j, forecast_side side) {
    double bytes = lease_bytes_to_move(&j->offer->lease, side == ON_DEVICE ? j->gpu->device : NULL);
    return bytes > 0 ? j->gpu->latency + bytes * j->gpu->byte_time : 0;
}

static workload workload_of(const portion *part) {
    return (workload){.items = (double)vm_slice_items(&part->box),
                      .passes = (double)(part->end_pass - part->first_pass)};
}

static workload device_workload(const journey *j, double items, double passes) {
    double bytes = staged_bytes(j);
    return (workload){
        .items = items,
        .passes = passes,
        .latency = j->gpu->latency,
        .staging = bytes > 0 ? j->gpu->latency + bytes * j->gpu->byte_time : 0,
        .speedup = fmin(items, j->gpu->lanes) / (CORE_OVER_LANE * fmin(items, pool_size())),
    };
}

/* ---- Deciding ---- */

/* The part of `time` that this launch has not yet pleaded for the same thing. */
static double plead(double *pleaded, double time) {
    double more = fmax(0, time - *pleaded);
    *pleaded += more;
    return more;
}

static choice decide(journey *j, choice c, const char *why) {
    j->why = why;
    return c;
}

static choice await_gpu(journey *j) {
    if (j->on_pool + j->pool_time >= NEVER_WORTH_A_GPU &&
        device_scout(plead(&j->pleaded[0], j->on_pool + j->pool_time)))
        return decide(j, POOL_FOR_NOW, "opencl: a GPU is being looked for");
    return decide(j, POOL_FOR_NOW, "opencl: too little has run to look for a GPU");
}

static bool has_program(journey *j) {
    kernel_instance *kernel = j->offer->kernel;
    device_request request = offer_device_request(j->offer, j->gpu->device, &j->stages.rest);
    if (device_has_program(&request))
        return true;
    int64_t saving = (int64_t)plead(&j->pleaded[1], j->on_pool - j->on_device);
    if (atomic_fetch_add(&kernel->cache->savings_missed, saving) + saving >= WORTH_A_BUILD &&
        device_build_in_background(&request, kernel->module))
        kernel->cache->savings_missed = 0;
    return false;
}

/* Arrays move once staying has cost as much as the move, which is never twice the best. */
static forecast_side weigh_moves(const journey *j, forecast_side better, const double *moves) {
    double saving = fabs(j->on_pool - j->on_device), cost = moves[better] - moves[!better];
    if (saving >= cost)
        return better;
    lease_missed(&j->offer->lease, better == ON_DEVICE ? j->gpu->device : NULL, saving / cost);
    return !better;
}

static choice compare(journey *j, double items) {
    double passes = ceil(items / j->whole.items);
    j->rest = device_workload(j, items / passes, passes);
    double moves[] = {[ON_POOL] = time_to_move(j, ON_POOL), time_to_move(j, ON_DEVICE)};
    j->rest.round_trip = 2 * fmax(moves[ON_POOL], moves[ON_DEVICE]);
    j->on_device = forecast_device(j->forecast, &j->rest, j->on_pool);
    verdict v = {j->on_device < j->on_pool ? ON_DEVICE : ON_POOL, false};
    if (j->pool_items == 0)
        v = forecast_choose(j->forecast, &j->rest, j->on_pool, j->on_device);
    /* The device itself finds a lack of a program soonest, but no array should move for nothing. */
    if (v.side == ON_DEVICE && (j->unbuilt || moves[ON_DEVICE] > 0) && !has_program(j))
        return decide(j, POOL_FOR_NOW, "the GPU has no program for it yet");
    forecast_side side = v.trial ? v.side : weigh_moves(j, v.side, moves);
    choice c = side == ON_DEVICE                             ? DEVICE
               : forecast_knows_pool(j->forecast, &j->whole) ? POOL
                                                             : POOL_FOR_NOW;
    return decide(j, c,
                  v.trial          ? "it is timed again where it was slower"
                  : side != v.side ? "its arrays are here, and moving them would not pay"
                  : c == DEVICE    ? "the GPU is quicker"
                                   : "the pool is quicker");
}

static choice choose(journey *j) {
    double items = stages_items_left(&j->stages);
    j->on_pool = j->pool_items > 0 ? j->pool_time / j->pool_items * items
                                   : forecast_pool(j->forecast, &j->whole) * items /
                                         j->whole.items / j->whole.passes;
    j->on_device = 0;
    j->gpu = device_scouted();
    if (j->failed || (j->gpu && forecast_bans_device(j->forecast, &j->whole)))
        return decide(j, POOL, j->failed ? NULL : "the GPU failed on an earlier launch of it");
    if (!j->gpu)
        return await_gpu(j);
    if (j->on_pool == 0)
        return decide(j, POOL_FOR_NOW, "it has not been timed yet");
    if (j->on_pool < j->gpu->latency && !j->offer->lease.count)
        return decide(j, forecast_knows_pool(j->forecast, &j->whole) ? POOL : POOL_FOR_NOW,
                      "it is too short for the GPU");
    return compare(j, items);
}

/* ---- Running and timing ---- */

/* The time since `start` that was not spent compiling or moving arrays. */
static double time_running(const kernel_report *now, const double before[2], int64_t start) {
    double elsewise = now->compile_time - before[0] + now->transfer_time - before[1];
    return fmax(1, (double)(clock_now() - start) - elsewise * SECOND);
}

/* The interpreter's pace says nothing if native code is about to take over. */
static bool is_lasting(const variant *v, int64_t interpreted) {
    return !interpreted || (v->settled && !v->native) ||
           (!v->settled && v->interpreted_time > LONG_INTERPRETED);
}

static kernel_status run_on_pool(journey *j, choice c) {
    const kernel_instance *kernel = j->offer->kernel;
    const kernel_report *report = &kernel->report;
    bool is_last = c == POOL || (j->on_pool > 0 && j->on_pool < STAGE_TIME &&
                                 forecast_knows_pool(j->forecast, &j->whole));
    portion stage = stages_peek(&j->stages, is_last ? INFINITY : j->stage_items);
    double before[] = {report->compile_time, report->transfer_time}, items = portion_items(&stage);
    int64_t interpreted = report->interpreted, start = clock_now();
    kernel_status status = offer_to_pool(j->offer, UNIT_CPU, &stage);
    if (status)
        return status;
    double time = time_running(report, before, start);
    if (is_lasting(kernel->variant, report->interpreted - interpreted))
        j->pool_items += items, j->pool_time += time;
    j->stage_items = fmax(FIRST_STAGE_ITEMS, items * fmin(STAGE_GROWTH, STAGE_TIME / time));
    stages_advance(&j->stages, &stage);
    return KERNEL_OK;
}

static kernel_status run_on_device(journey *j) {
    const kernel_report *report = &j->offer->kernel->report;
    portion stage = stages_peek(&j->stages, INFINITY);
    workload w = workload_of(&stage);
    w = device_workload(j, w.items, w.passes);
    double before[] = {report->compile_time, report->transfer_time};
    double moving = j->offer->lease.moving_time;
    int64_t start = clock_now();
    bool unbuilt = false;
    j->offer->unbuilt = &unbuilt;
    kernel_status status = offer_to_device(j->offer, j->gpu->device, &stage);
    j->offer->unbuilt = NULL;
    j->unbuilt |= unbuilt;
    if (unbuilt)
        return KERNEL_OK;
    double time = time_running(report, before, start);
    double staging = report->transfer_time - before[1] - (j->offer->lease.moving_time - moving);
    if (status) {
        j->failed = true;
        offer_explain_refusal(j->offer, unit_at(j->gpu->device), error_current()->message);
        forecast_note_failure(j->forecast, &j->whole, time + staging * SECOND);
        return offer_is_final(status) ? status : KERNEL_OK;
    }
    if (!vm_stopped(&j->offer->kernel->launch))
        forecast_note_device(j->forecast, &w, time, staging * SECOND);
    stages_advance(&j->stages, &stage);
    return KERNEL_OK;
}

static void explain(const journey *j, choice last, bool used_pool) {
    if (last == DEVICE && used_pool)
        offer_explain(j->offer, "the GPU took over from the pool");
    if (!j->why)
        return;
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
    journey j = {.offer = o,
                 .forecast = &o->kernel->cache->forecast,
                 .stages = stages_start(launch, all),
                 .whole = workload_of(all),
                 .stage_items = FIRST_STAGE_ITEMS};
    kernel_status status;
    choice c;
    bool used_pool = false;
    do {
        c = choose(&j);
        used_pool |= c != DEVICE;
        status = c == DEVICE ? run_on_device(&j) : run_on_pool(&j, c);
    } while (!status && !stages_are_done(&j.stages) &&
             (!vm_stopped(launch) || !*o->kernel->report.unit));
    if (j.pool_items > 0 && !vm_stopped(launch))
        forecast_note_pool(j.forecast, &j.whole, j.pool_time / j.pool_items * portion_items(all));
    explain(&j, c, used_pool);
    return status;
}

/* ---- Launches that leave no choice ---- */

static const char *why_no_gpu(const offer *o, const portion *all) {
    const char *absence = device_gpu_absence();
    if (absence)
        return absence;
    if (o->kernel->launch.kernel->features & (VM_USES_HOST | VM_USES_RECURSION))
        return "a device cannot call the host, or recurse";
    return portion_items(all) == 0 ? "the range is empty" : NULL;
}

static kernel_status run_somewhere(offer *o, const portion *all) {
    device *home = lease_home(&o->lease);
    const char *why = home ? NULL : why_no_gpu(o, all);
    if (!home && !why)
        return run_by_forecast(o, all);
    kernel_status status = home ? offer_to_device(o, home, all) : KERNEL_ERROR_UNIT;
    if (!status)
        offer_explain(o, "its arrays live there");
    else
        offer_explain_refusal(o, home ? unit_at(home) : (unit){UNIT_DEVICE, DEVICE_GPU},
                              home ? error_current()->message : why);
    return offer_is_final(status) ? status : offer_to_pool(o, UNIT_CPU, all);
}

kernel_status automatic_execute(offer *o, const portion *all) {
    const kernel_report *report = &o->kernel->report;
    kernel_status status = run_somewhere(o, all);
    if (status && !strstr(report->reason, error_current()->message))
        offer_explain_refusal(o, unit_at(NULL), error_current()->message);
    else if (!status && *report->unit != *unit_name_of((unit){UNIT_DEVICE, DEVICE_GPU}).text)
        offer_explain_tiers(o);
    return status;
}
