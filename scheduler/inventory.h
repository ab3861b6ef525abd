/* Finding a unit quickly. */
#ifndef SCHEDULER_INVENTORY_H
#define SCHEDULER_INVENTORY_H

#include "kernelcast.h"

/* As kernel_find_unit, but it leaves out the host's name and memory. */
kernel_status inventory_find(const char *units, kernel_unit_info *info);

#endif
