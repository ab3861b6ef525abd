/* kernel_visit: choosing where another library works on some views, and falling back. */
#include "scheduler/visit.h"

#include "scheduler/streams.h"
#include "scheduler/units.h"
#include "scheduler/views.h"
#include "support/error.h"

#include <string.h>

kernel_status visit_call(visit *v) {
    const char *failure = v->visitor(v->user, &v->site);
    return failure ? error_set(KERNEL_ERROR_UNIT, "%s", failure) : KERNEL_OK;
}

static kernel_status visit_host(visit *v) {
    kernel_status status = lease_begin(&v->lease, NULL);
    if (status)
        return status;
    for (int i = 0; i < v->count; i++)
        v->site.memory[i] = v->views[i].data;
    status = visit_call(v);
    lease_end(&v->lease, LEASE_DONE);
    if (status && v->site.effect == KERNEL_CHANGED)
        return error_set(KERNEL_ERROR_HOST, "a visitor failed on the host: %s",
                         kernel_last_error()->message);
    return status;
}

static kernel_status attempt(visit *v, unit choice) {
    device *d = choice.kind == UNIT_DEVICE ? device_find(choice.device) : NULL;
    if (choice.kind == UNIT_DEVICE && !d)
        return KERNEL_ERROR_UNIT;
    v->site = (kernel_site){0};
    memcpy(v->site.unit, unit_name_of(unit_at(d)).text, sizeof v->site.unit);
    return d ? visit_device(v, d) : visit_host(v);
}

/* The device that "auto" tries before the host, or NULL. */
static device *find_arrays(const lease *l) {
    device *d = lease_home(l);
    for (uint32_t i = 0; !d && i < l->count; i++)
        d = block_place(l->holdings[i].block, true);
    return d;
}

static kernel_status attempt_in_turn(visit *v, const unit_order *order) {
    unit choices[2 * UNIT_MAX_CHOICES];
    int count = 0;
    for (const unit *choice = order->choices; choice < order->choices + order->count; choice++) {
        device *d = choice->kind == UNIT_AUTO ? find_arrays(&v->lease) : NULL;
        if (d)
            choices[count++] = unit_at(d);
        choices[count++] = choice->kind == UNIT_DEVICE ? *choice : unit_at(NULL);
    }
    char reasons[sizeof error_current()->message] = "";
    for (int i = 0; i < count; i++) {
        kernel_status status = attempt(v, choices[i]);
        if (status != KERNEL_ERROR_UNIT)
            return status;
        unit_name name = unit_name_of(choices[i]);
        log_line("a visit passes over %s: %s", name.text, kernel_last_error()->message);
        text_append(reasons, sizeof reasons, "%s%s: %s", i ? "; " : "", name.text,
                    kernel_last_error()->message);
    }
    return error_set(KERNEL_ERROR_UNIT, "a visit failed on %s", reasons);
}

/* To a lease, a view is read only if overwriting it would spoil a second attempt. */
static kernel_status hold_views(visit *v) {
    for (int i = 0; i < v->count; i++) {
        const kernel_view *view = &v->views[i];
        if (view_check(view) || lease_add(&v->lease, view, view->read_only, !view->read_only))
            return error_set(KERNEL_ERROR_ARGUMENT, "in view %d of a visit, %s", i,
                             kernel_last_error()->message);
    }
    return KERNEL_OK;
}

/* Each view waits as would its copy to nowhere, or to itself. */
static kernel_status await_streams(const visit *v) {
    kernel_view nowhere = kernel_view_1d(KERNEL_U8, NULL, 0);
    kernel_status status = KERNEL_OK;
    for (const kernel_view *view = v->views; !status && view < v->views + v->count; view++)
        status = streams_before_copy(view->read_only ? &nowhere : view, view);
    return status;
}

kernel_status kernel_visit(const char *units, const kernel_view *views, int count,
                           kernel_visitor visitor, void *user) {
    if (count < 1 || count > KERNEL_MAX_VISITED || !views)
        return error_set(KERNEL_ERROR_ARGUMENT, "a visit has from 1 to %d views, not %d",
                         KERNEL_MAX_VISITED, views ? count : 0);
    if (!visitor)
        return error_set(KERNEL_ERROR_ARGUMENT, "a visit needs a visitor, and was given NULL");
    unit_order order;
    if (unit_parse_order(units, &order))
        return KERNEL_ERROR_ARGUMENT;
    visit v = {.views = views, .count = count, .visitor = visitor, .user = user};
    lease_open(&v.lease, NULL, NULL);
    kernel_status status = hold_views(&v);
    if (!status)
        status = await_streams(&v);
    if (!status)
        status = attempt_in_turn(&v, &order);
    lease_close(&v.lease);
    return status;
}
