/* kernel_execute: offers a launch to each unit in turn, and reports which one took it and why. */
#include "scheduler/instance.h"

#include "fallback/compiler.h"
#include "scheduler/cpu.h"
#include "scheduler/range.h"
#include "support/error.h"
#include "vm/check/check.h"

#include <string.h>

/* Reports are written on every launch, so they are joined rather than formatted. */
static void add_reason(kernel_report *report, const char *text) {
    size_t used = strlen(report->reason), length = strnlen(text, sizeof report->reason - used - 1);
    *(char *)mempcpy(report->reason + used, text, length) = '\0';
}

static void report_unit(kernel_report *report, unit taken) {
    memcpy(report->unit, unit_name_of(taken).text, sizeof report->unit);
}

static kernel_status offer_to_device(kernel_instance *kernel, unit choice, int64_t passes) {
    device_request request = {choice.device, &kernel->cache->devices, kernel->views,
                              portion_of_all(kernel->launch.words, passes)};
    unit taken = {.kind = UNIT_DEVICE};
    kernel_status status = device_execute(&request, &kernel->launch, &taken.device);
    if (status)
        return status;
    report_unit(&kernel->report, taken);
    add_reason(&kernel->report,
               choice.device == DEVICE_GPU ? "a GPU comes before the pool" : "asked for by name");
    return KERNEL_OK;
}

static void report_tier(kernel_report *report, const cpu_request *request, cpu_outcome outcome) {
    const variant *v = request->variant;
    report_unit(report, (unit){.kind = outcome.native ? UNIT_JIT : UNIT_VM});
    report->interpreted = outcome.interpreted;
    if (outcome.native)
        memcpy(report->schedule, v->native->schedule, sizeof report->schedule);
    if (request->tiers != UNIT_CPU) {
        add_reason(report, "asked for by name");
    } else if (outcome.native) {
        add_reason(report, outcome.interpreted ? "native code took over from the interpreter"
                                               : "native code was ready");
    } else if (v->settled && !v->native) {
        add_reason(report, "jit: ");
        add_reason(report, v->refusal);
    } else {
        add_reason(report, "the interpreter finished before any native code was ready");
    }
}

static kernel_status offer_to_pool(kernel_instance *kernel, unit choice, int64_t passes) {
    const uint64_t *words = kernel->launch.words;
    if (!kernel->variant)
        kernel->disjoint = instance_is_disjoint(kernel);
    if (!kernel->variant || !variant_fits(kernel->variant, words, kernel->disjoint))
        kernel->variant = variant_for(kernel->cache, words, kernel->disjoint);
    if (!kernel->variant)
        return error_out_of_memory();
    compiler_guard_thread();
    kernel_status status = choice.kind == UNIT_JIT ? variant_compile(kernel->variant) : KERNEL_OK;
    if (status)
        return status;
    cpu_request request = {choice.kind, kernel->variant, kernel->pinned || vm_inside_host(),
                           passes};
    report_tier(&kernel->report, &request, cpu_execute(&request, &kernel->launch));
    return KERNEL_OK;
}

static kernel_status offer_to_checker(kernel_instance *kernel, unit choice, int64_t passes) {
    compiler_guard_thread(); /* a host function may call exit() */
    bool exact = check_execute(&kernel->launch, passes);
    report_unit(&kernel->report, choice);
    kernel->report.interpreted = kernel->launch.done;
    add_reason(&kernel->report, "asked for by name");
    if (!exact)
        add_reason(
            &kernel->report,
            "; there were too many releases to tell apart, so a smaller range may show more races");
    return KERNEL_OK;
}

static kernel_status offer(kernel_instance *kernel, unit choice, int64_t passes) {
    switch (choice.kind) {
    case UNIT_DEVICE: return offer_to_device(kernel, choice, passes);
    case UNIT_CHECK: return offer_to_checker(kernel, choice, passes);
    default: return offer_to_pool(kernel, choice, passes);
    }
}

/* The order of fallback. A unit that declines has changed nothing, so the next starts afresh. */
static kernel_status offer_in_turn(kernel_instance *kernel, int64_t passes) {
    vm_launch *launch = &kernel->launch;
    kernel_status refusal = KERNEL_ERROR_UNIT;
    for (int i = 0; i < kernel->order.count; i++) {
        unit choice = kernel->order.choices[i];
        atomic_store_explicit(&launch->done, 0, memory_order_relaxed);
        /* Every launch under `auto` asks this first, so the usual answer must cost nothing. */
        const char *absence =
            choice.kind == UNIT_DEVICE && choice.device == DEVICE_GPU ? device_gpu_absence() : NULL;
        refusal = absence ? KERNEL_ERROR_UNIT : offer(kernel, choice, passes);
        if (!refusal)
            return vm_stopped(launch) ? vm_explain_stop(launch) : KERNEL_OK;
        add_reason(&kernel->report, unit_name_of(choice).text);
        add_reason(&kernel->report, ": ");
        add_reason(&kernel->report, absence ? absence : error_current()->message);
        add_reason(&kernel->report, i + 1 < kernel->order.count ? "; " : "");
    }
    return error_set(refusal == KERNEL_ERROR_MEMORY ? refusal : KERNEL_ERROR_UNIT,
                     "kernel '%s' cannot run on %s", launch->kernel->name, kernel->report.reason);
}

static kernel_status check_and_run(kernel_instance *kernel, const kernel_range *range,
                                   int64_t passes) {
    if (instance_check_complete(kernel) || range_apply(range, passes, &kernel->launch) ||
        (!kernel->order.count && unit_parse_order(NULL, &kernel->order)))
        return KERNEL_ERROR_ARGUMENT;
    kernel_status status = offer_in_turn(kernel, passes);
    if (log_enabled())
        log_line("'%s' ran on %s: %s", kernel->launch.kernel->name,
                 *kernel->report.unit ? kernel->report.unit : "nothing", kernel->report.reason);
    return status;
}

kernel_status kernel_execute_passes(kernel_instance *kernel, kernel_range range, int64_t passes) {
    if (instance_check_idle(kernel))
        return KERNEL_ERROR_ARGUMENT;
    kernel_report *report = &kernel->report;
    *report->unit = *report->reason = *report->schedule = '\0';
    report->interpreted = 0;

    vm_launch *launch = &kernel->launch;
    atomic_store_explicit(&launch->status, KERNEL_OK, memory_order_relaxed);
    launch->caller = pthread_self();
    launch->next_poll = 0;
    launch->host_mode = vm_float_enter();
    kernel->running = true;
    kernel_status status = check_and_run(kernel, &range, passes);
    kernel->running = false;
    vm_float_restore(launch->host_mode);
    return status;
}

kernel_status kernel_execute(kernel_instance *kernel, kernel_range range) {
    return kernel_execute_passes(kernel, range, 1);
}
