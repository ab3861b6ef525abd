/* Readies a launch for each kind of unit, and reports on it. */
#include "scheduler/offer.h"

#include "fallback/compiler.h"
#include "scheduler/cpu.h"
#include "scheduler/tiled.h"
#include "support/clock.h"
#include "support/error.h"
#include "vm/check/check.h"

#include <string.h>

/* ---- Reports, which are written on every launch, and so are joined rather than formatted ---- */

static void append(kernel_report *report, const char *text) {
    size_t used = strlen(report->reason), length = strnlen(text, sizeof report->reason - used - 1);
    *(char *)mempcpy(report->reason + used, text, length) = '\0';
}

void offer_explain(offer *o, const char *text) {
    kernel_report *report = &o->kernel->report;
    if (*report->reason)
        append(report, "; ");
    append(report, text);
}

void offer_explain_refusal(offer *o, unit refuser, const char *why) {
    offer_explain(o, unit_name_of(refuser).text);
    append(&o->kernel->report, ": ");
    append(&o->kernel->report, why);
}

void offer_explain_tiers(offer *o) {
    const kernel_report *report = &o->kernel->report;
    const variant *v = o->kernel->variant;
    if (*report->schedule)
        offer_explain(o, report->interpreted ? "native code took over from the interpreter"
                                             : "native code was ready");
    else if (v->settled && !v->native)
        offer_explain_refusal(o, (unit){.kind = UNIT_JIT}, v->refusal);
    else
        offer_explain(o, "the interpreter finished before any native code was ready");
}

static void name_unit(kernel_report *report, unit taken) {
    memcpy(report->unit, unit_name_of(taken).text, sizeof report->unit);
    *report->schedule = '\0';
}

/* ---- The units ---- */

static kernel_status choose_variant(kernel_instance *kernel, unit_kind tiers,
                                    kernel_report *report) {
    const uint64_t *words = kernel->launch.words;
    if (!kernel->variant)
        kernel->disjoint = instance_is_disjoint(kernel);
    if (!kernel->variant || !variant_fits(kernel->variant, words, kernel->disjoint))
        kernel->variant = variant_for(kernel->cache, words, kernel->disjoint);
    if (!kernel->variant)
        return error_out_of_memory();
    compiler_guard_thread();
    if (tiers != UNIT_JIT || variant_native(kernel->variant))
        return KERNEL_OK;
    int64_t start = clock_now();
    kernel_status status = variant_compile(kernel->variant);
    report->compile_time += clock_seconds_since(start);
    return status;
}

/* The work-items of the kernel that so many of the runner's stand for. */
static int64_t own_items(const tiled_launch *t, int64_t items) {
    return vm_block_of(t->runner->launch.kernel, items);
}

static kernel_status run_on_pool(offer *o, unit_kind tiers, const tiled_launch *t) {
    kernel_instance *runner = t->runner;
    kernel_report *report = &o->kernel->report;
    kernel_status status = choose_variant(runner, tiers, report);
    if (!status)
        status = lease_begin(&o->lease, NULL);
    if (status)
        return status;
    cpu_request request = {tiers, runner->variant, o->kernel->pinned || vm_inside_host(), &t->part};
    cpu_outcome outcome = cpu_execute(&request, &runner->launch);
    lease_end(&o->lease, LEASE_DONE);
    name_unit(report, (unit){.kind = outcome.native ? UNIT_JIT : UNIT_VM});
    report->interpreted += own_items(t, outcome.interpreted);
    if (outcome.native)
        memcpy(report->schedule, runner->variant->native->schedule, sizeof report->schedule);
    return KERNEL_OK;
}

kernel_status offer_to_pool(offer *o, unit_kind tiers, const portion *part) {
    tiled_launch t;
    kernel_status status = tiled_begin(&t, o->kernel, TILE_FOR_POOL, part);
    if (!status)
        status = run_on_pool(o, tiers, &t);
    tiled_end(&t);
    return status;
}

static void run_checker(offer *o, const tiled_launch *t) {
    compiler_guard_thread(); /* a host function may call exit() */
    if (!check_execute(&t->runner->launch, t->part.end_pass))
        offer_explain(
            o,
            "there were too many releases to tell apart, so a smaller range may show more races");
    lease_end(&o->lease, LEASE_DONE);
    name_unit(&o->kernel->report, (unit){.kind = UNIT_CHECK});
    o->kernel->report.interpreted = own_items(t, t->runner->launch.done);
}

kernel_status offer_to_checker(offer *o, const portion *all) {
    tiled_launch t;
    kernel_status status = tiled_begin(&t, o->kernel, tiled_device_target(NULL), all);
    if (!status)
        status = lease_begin(&o->lease, NULL);
    if (!status)
        run_checker(o, &t);
    tiled_end(&t);
    return status;
}

/* tiled_end must follow. */
static kernel_status begin_request(offer *o, device *d, const portion *part, tiled_launch *t,
                                   device_request *request) {
    kernel_status status = tiled_begin(t, o->kernel, tiled_device_target(d), part);
    *request = (device_request){.device = d,
                                .cache = &t->runner->cache->devices,
                                .launch = &t->runner->launch,
                                .views = t->runner->views,
                                .lease = &o->lease,
                                .part = t->part,
                                .report = &o->kernel->report};
    return status;
}

kernel_status offer_to_device(offer *o, device *d, const portion *part, bool *unbuilt) {
    tiled_launch t;
    device_request request;
    kernel_status status = begin_request(o, d, part, &t, &request);
    request.unbuilt = unbuilt;
    if (!status)
        status = device_execute(&request);
    if (!status)
        name_unit(&o->kernel->report, unit_at(d));
    tiled_end(&t);
    return status;
}

bool offer_has_program(offer *o, device *d, const portion *part) {
    tiled_launch t;
    device_request request;
    bool has = !begin_request(o, d, part, &t, &request) && device_has_program(&request);
    tiled_end(&t);
    return has;
}

bool offer_build_in_background(offer *o, device *d, const portion *part) {
    tiled_launch t;
    device_request request;
    bool started = !begin_request(o, d, part, &t, &request) &&
                   device_build_in_background(&request, o->kernel->module);
    tiled_end(&t);
    return started;
}
