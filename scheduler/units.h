/* The names of units, and orders of preference among them. */
#ifndef SCHEDULER_UNITS_H
#define SCHEDULER_UNITS_H

#include "scheduler/device.h"

typedef enum unit_kind {
    UNIT_CPU,
    UNIT_VM,
    UNIT_JIT,
    UNIT_DEVICE,
    UNIT_CHECK,
    UNIT_AUTO,
} unit_kind;

typedef struct unit {
    unit_kind kind;
    int device; /* as device_find takes it */
} unit;

enum { UNIT_MAX_CHOICES = 16 };

typedef struct unit_order {
    unit choices[UNIT_MAX_CHOICES];
    int count;
} unit_order;

/* NULL stands for the default. It also fails, leaving `order` unchanged, if a setting of the
 * pool in the environment is not valid. */
kernel_status unit_parse_order(const char *text, unit_order *order);

typedef struct unit_name {
    char text[sizeof((kernel_report *)0)->unit];
} unit_name;
unit_name unit_name_of(unit choice);

/* The device, or "cpu" for NULL. */
unit unit_at(const device *place);

#endif
