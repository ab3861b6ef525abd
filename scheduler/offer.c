/* Readies a launch for each kind of unit, and reports on it. */
#include "scheduler/offer.h"

#include "fallback/compiler.h"
#include "scheduler/cpu.h"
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

static kernel_status choose_variant(kernel_instance *kernel, unit_kind tiers) {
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
    kernel->report.compile_time += clock_seconds_since(start);
    return status;
}

kernel_status offer_to_pool(offer *o, unit_kind tiers, const portion *part) {
    kernel_instance *kernel = o->kernel;
    kernel_status status = choose_variant(kernel, tiers);
    if (!status)
        status = lease_begin(&o->lease, NULL);
    if (status)
        return status;
    cpu_request request = {tiers, kernel->variant, kernel->pinned || vm_inside_host(), part};
    cpu_outcome outcome = cpu_execute(&request, &kernel->launch);
    lease_end(&o->lease, LEASE_DONE);
    kernel_report *report = &kernel->report;
    name_unit(report, (unit){.kind = outcome.native ? UNIT_JIT : UNIT_VM});
    report->interpreted += outcome.interpreted;
    if (outcome.native)
        memcpy(report->schedule, kernel->variant->native->schedule, sizeof report->schedule);
    return KERNEL_OK;
}

kernel_status offer_to_checker(offer *o, int64_t passes) {
    kernel_instance *kernel = o->kernel;
    kernel_status status = lease_begin(&o->lease, NULL);
    if (status)
        return status;
    compiler_guard_thread(); /* a host function may call exit() */
    if (!check_execute(&kernel->launch, passes))
        offer_explain(
            o,
            "there were too many releases to tell apart, so a smaller range may show more races");
    lease_end(&o->lease, LEASE_DONE);
    name_unit(&kernel->report, (unit){.kind = UNIT_CHECK});
    kernel->report.interpreted = kernel->launch.done;
    return KERNEL_OK;
}

device_request offer_device_request(offer *o, device *d, const portion *part) {
    kernel_instance *kernel = o->kernel;
    return (device_request){.device = d,
                            .cache = &kernel->cache->devices,
                            .launch = &kernel->launch,
                            .views = kernel->views,
                            .lease = &o->lease,
                            .part = *part,
                            .report = &kernel->report};
}

kernel_status offer_to_device(offer *o, device *d, const portion *part, bool *unbuilt) {
    device_request request = offer_device_request(o, d, part);
    request.unbuilt = unbuilt;
    kernel_status status = device_execute(&request);
    if (!status)
        name_unit(&o->kernel->report, unit_at(d));
    return status;
}
