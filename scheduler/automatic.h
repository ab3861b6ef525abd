/* The "auto" unit. */
#ifndef SCHEDULER_AUTOMATIC_H
#define SCHEDULER_AUTOMATIC_H

#include "scheduler/offer.h"

/* Runs the launch wherever is quickest, and explains the choice in its report. */
kernel_status automatic_execute(offer *o, const portion *all);

#endif
