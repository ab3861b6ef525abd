/* kernel_execute: offers a launch to each unit in turn, and reports which one took it and why. */
#include "scheduler/automatic.h"
#include "scheduler/range.h"
#include "scheduler/streams.h"
#include "support/clock.h"
#include "support/error.h"

#include <math.h>

static kernel_status offer_by_name(offer *o, unit choice, const portion *all) {
    if (choice.kind == UNIT_CHECK)
        return offer_to_checker(o, all);
    if (choice.kind != UNIT_DEVICE)
        return offer_to_pool(o, choice.kind, all);
    device *d = device_find(choice.device);
    return d ? offer_to_device(o, d, all, NULL) : KERNEL_ERROR_UNIT;
}

static kernel_status offer_to(offer *o, unit choice, const portion *all) {
    if (choice.kind == UNIT_AUTO)
        return automatic_execute(o, all);
    kernel_status status = offer_by_name(o, choice, all);
    if (status)
        offer_explain_refusal(o, choice, error_current()->message);
    else if (choice.kind == UNIT_CPU)
        offer_explain_tiers(o);
    else
        offer_explain(o, "asked for by name");
    return status;
}

/* The order of fallback. The pool never declines, so nothing follows "auto", which alone may have
 * run a part of the launch before it fails. */
static kernel_status offer_in_turn(offer *o, int64_t passes) {
    kernel_instance *kernel = o->kernel;
    vm_launch *launch = &kernel->launch;
    portion all = portion_of_all(launch->words, passes);
    kernel_status status = KERNEL_ERROR_UNIT;
    for (int i = 0; i < kernel->order.count && !offer_is_final(status); i++) {
        status = offer_to(o, kernel->order.choices[i], &all);
        if (kernel->order.choices[i].kind == UNIT_AUTO)
            break;
    }
    if (status == KERNEL_OK || status == KERNEL_ERROR_CANCELLED)
        return vm_stopped(launch) ? vm_explain_stop(launch) : KERNEL_OK;
    return error_set(status, "kernel '%s' cannot run on %s", launch->kernel->name,
                     kernel->report.reason);
}

static kernel_status lease_arrays(offer *o) {
    const vm_function *entry = o->kernel->launch.kernel;
    for (uint32_t i = 0; blocks_may_roam() && i < entry->parameter_count; i++) {
        const vm_variable *array = &entry->variables.at[i];
        if (o->kernel->views[i].rank && (array->read || array->written) &&
            lease_add(&o->lease, &o->kernel->views[i], array->read, array->written))
            return error_set(KERNEL_ERROR_ARGUMENT, "for parameter '%s' of kernel '%s', %s",
                             array->name, entry->name, error_current()->message);
    }
    return KERNEL_OK;
}

static kernel_status run(kernel_instance *kernel, int64_t passes) {
    kernel_report *report = &kernel->report;
    int64_t start = clock_now();
    offer o; /* large, and so not zeroed */
    o.kernel = kernel;
    device_guard_thread();
    lease_open(&o.lease, &kernel->launch, report);
    kernel_status status = lease_arrays(&o) ? KERNEL_ERROR_ARGUMENT : offer_in_turn(&o, passes);
    lease_close(&o.lease);
    report->run_time =
        fmax(0, clock_seconds_since(start) - report->compile_time - report->transfer_time);
    if (log_enabled())
        log_line("'%s' ran on %s: %s", kernel->launch.kernel->name,
                 *report->unit ? report->unit : "nothing", report->reason);
    return status;
}

static kernel_status check_and_run(kernel_instance *kernel, const kernel_range *range,
                                   int64_t passes) {
    if (instance_check_complete(kernel) || range_apply(range, passes, &kernel->launch) ||
        (!kernel->order.count && unit_parse_order(NULL, &kernel->order)))
        return KERNEL_ERROR_ARGUMENT;
    kernel_status status = streams_before_launch(kernel);
    return status ? status : run(kernel, passes);
}

kernel_status kernel_execute_passes(kernel_instance *kernel, kernel_range range, int64_t passes) {
    if (instance_check_idle(kernel))
        return KERNEL_ERROR_ARGUMENT;
    kernel_report *report = &kernel->report;
    *report->unit = *report->reason = *report->schedule = '\0';
    report->interpreted = report->bytes_to_device = report->bytes_to_host = 0;
    report->compile_time = report->transfer_time = report->run_time = 0;

    vm_launch *launch = &kernel->launch;
    atomic_store_explicit(&launch->status, KERNEL_OK, memory_order_relaxed);
    atomic_store_explicit(&launch->done, 0, memory_order_relaxed);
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
