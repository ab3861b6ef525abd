/* Weighs the pool against the GPU: first the launch itself, and then the moves of its arrays. */
#include "scheduler/journey.h"

#include "fallback/pool.h"
#include "scheduler/footprint.h"
#include "support/clock.h"

#include <math.h>

enum {
    NEVER_WORTH_A_GPU = 10 * MICROSECOND,
    WORTH_A_BUILD = 30 * MILLISECOND, /* that the GPU would have saved */
    CORE_OVER_LANE = 50,              /* the speed of a core, with its vectors, over a GPU's item */
};

journey journey_start(offer *o, const portion *all) {
    return (journey){
        .offer = o,
        .forecast = &o->kernel->cache->forecast,
        .stages = stages_start(&o->kernel->launch, all),
        .whole = {.items = (double)vm_slice_items(&all->box), .passes = portion_passes(all)}};
}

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

workload journey_device_workload(const journey *j, double items, double passes) {
    bool blocks = j->offer->kernel->launch.kernel->features & VM_USES_TILES;
    double bytes = staged_bytes(j), lanes = blocks ? items * TILE_MOST_ITEMS : items;
    return (workload){
        .items = items,
        .passes = passes,
        .latency = j->gpu->latency,
        .staging = bytes > 0 ? j->gpu->latency + bytes * j->gpu->byte_time : 0,
        .speedup = fmin(lanes, j->gpu->lanes) / (CORE_OVER_LANE * fmin(items, pool_size())),
    };
}

static device *place_of(const journey *j, forecast_side side) {
    return side == ON_DEVICE ? j->gpu->device : NULL;
}

static double time_to_move(const journey *j, forecast_side side) {
    return lease_time_to_move(&j->offer->lease, place_of(j, side), j->gpu);
}

/* ---- Asking for work in the background ---- */

/* The part of `time` that this launch has not yet pleaded for the same thing. */
static double plead(double *pleaded, double time) {
    double more = fmax(0, time - *pleaded);
    *pleaded += more;
    return more;
}

static bool is_looking_for_gpu(journey *j) {
    double time = j->on_pool + j->pool_time;
    return time >= NEVER_WORTH_A_GPU && device_scout(plead(&j->pleaded_for_gpu, time));
}

/* If there is none, it counts what having one would have saved. */
static bool has_program(journey *j, double saving) {
    kernel_instance *kernel = j->offer->kernel;
    if (offer_has_program(j->offer, j->gpu->device, &j->stages.rest))
        return true;
    int64_t more = (int64_t)fmin(plead(&j->pleaded_for_build, saving), WORTH_A_BUILD);
    if (atomic_fetch_add(&kernel->cache->savings_missed, more) + more >= WORTH_A_BUILD &&
        offer_build_in_background(j->offer, j->gpu->device, &j->stages.rest))
        kernel->cache->savings_missed = 0;
    return false;
}

/* ---- Deciding ---- */

static journey_step decide(journey *j, journey_step step, const char *why) {
    j->why = why;
    return step;
}

static journey_step pool_step(const journey *j) {
    return forecast_knows_pool(j->forecast, &j->whole) ? STEP_POOL : STEP_POOL_FOR_NOW;
}

/* Arrays move once staying has cost as much as the move, which is never twice the best. */
static forecast_side weigh_moves(const journey *j, forecast_side better, const double *moves) {
    double saving = fabs(j->on_pool - j->on_device), cost = moves[better] - moves[!better];
    if (saving >= cost)
        return better;
    lease_missed(&j->offer->lease, place_of(j, better), saving / cost);
    return !better;
}

static journey_step compare(journey *j, double items, const double *moves) {
    double passes = ceil(items / j->whole.items);
    workload rest = journey_device_workload(j, items / passes, passes);
    rest.round_trip = 2 * fmax(moves[ON_POOL], moves[ON_DEVICE]);
    j->on_device = forecast_device(j->forecast, &rest, j->on_pool);
    verdict v = {j->on_device < j->on_pool ? ON_DEVICE : ON_POOL, false};
    if (j->pool_items == 0)
        v = forecast_choose(j->forecast, &rest, j->on_pool, j->on_device);

    /* The device itself finds a lack of a program soonest, but no array should move for nothing. */
    double moves_spared = fmax(0, moves[ON_POOL] - moves[ON_DEVICE]);
    if ((v.side == ON_DEVICE || moves_spared > 0) && (j->unbuilt || moves[ON_DEVICE] > 0) &&
        !has_program(j, j->on_pool - j->on_device + moves_spared))
        return decide(j, STEP_POOL_FOR_NOW, "the GPU has no program for it yet");

    forecast_side side = v.trial ? v.side : weigh_moves(j, v.side, moves);
    return decide(j, side == ON_DEVICE ? STEP_DEVICE : pool_step(j),
                  v.trial             ? "it is timed again where it was slower"
                  : side != v.side    ? "its arrays are here, and moving them would not pay"
                  : side == ON_DEVICE ? "the GPU is quicker"
                                      : "the pool is quicker");
}

static double time_on_pool(const journey *j, double items) {
    if (j->pool_items > 0)
        return j->pool_time / j->pool_items * items;
    return forecast_pool(j->forecast, &j->whole) * items / j->whole.items / j->whole.passes;
}

journey_step journey_choose(journey *j) {
    double items = stages_items_left(&j->stages);
    j->on_pool = time_on_pool(j, items);
    j->on_device = 0;
    j->gpu = device_scouted();
    if (j->failed)
        return decide(j, STEP_POOL, NULL);
    if (!j->gpu)
        return decide(j, STEP_POOL_FOR_NOW,
                      is_looking_for_gpu(j) ? "opencl: a GPU is being looked for"
                                            : "opencl: too little has run to look for a GPU");
    if (forecast_bans_device(j->forecast, &j->whole))
        return decide(j, STEP_POOL, "the GPU failed on an earlier launch of it");
    double moves[] = {[ON_POOL] = time_to_move(j, ON_POOL), time_to_move(j, ON_DEVICE)};
    /* Even if the pool took no time, it might not be worth bringing arrays back to it. */
    if (moves[ON_POOL] == 0 && j->on_pool == 0)
        return decide(j, STEP_POOL_FOR_NOW, "it has not been timed yet");
    if (moves[ON_POOL] == 0 && j->on_pool < j->gpu->latency)
        return decide(j, pool_step(j), "it is too short for the GPU");
    return compare(j, items, moves);
}
