/* Offers a portion of a launch to one unit. Each adds to the report's figures and, if it takes the
 * portion, names itself there. It may then have stopped early: see launch->status. A unit that
 * fails has left the portion for another, unless the status is final. */
#ifndef SCHEDULER_OFFER_H
#define SCHEDULER_OFFER_H

#include "scheduler/instance.h"
#include "scheduler/lease.h"

typedef struct offer {
    kernel_instance *kernel;
    lease lease; /* of its arrays */
} offer;

static inline bool offer_is_final(kernel_status status) {
    return status == KERNEL_OK || status == KERNEL_ERROR_LOST || status == KERNEL_ERROR_CANCELLED;
}

/* `tiers` is UNIT_CPU, UNIT_VM or UNIT_JIT. */
kernel_status offer_to_pool(offer *o, unit_kind tiers, const portion *part);
kernel_status offer_to_checker(offer *o, const portion *all);

/* `unbuilt` is as in device_request. */
kernel_status offer_to_device(offer *o, device *d, const portion *part, bool *unbuilt);

/* device_has_program and device_build_in_background, for the launch. */
bool offer_has_program(offer *o, device *d, const portion *part);
bool offer_build_in_background(offer *o, device *d, const portion *part);

/* Each adds a clause to the report's reason: any text; why a unit was passed over; and how the
 * pool's tiers shared the launch. */
void offer_explain(offer *o, const char *text);
void offer_explain_refusal(offer *o, unit refuser, const char *why);
void offer_explain_tiers(offer *o);

#endif
