/* Lists and describes units. */
#include "fallback/compiler.h"
#include "fallback/jit.h"
#include "fallback/pool.h"
#include "scheduler/device.h"
#include "scheduler/units.h"
#include "support/error.h"

#include <stdio.h>

static kernel_status describe_pool(unit_kind kind, kernel_unit_info *info) {
    char compiler[64] = "interpreter";
    kernel_status status = kind == UNIT_JIT ? compiler_enter() : KERNEL_OK;
    if (kind == UNIT_JIT && !status) {
        status = jit_describe(compiler, sizeof compiler);
        compiler_leave();
    }
    *info = (kernel_unit_info){.available = true};
    snprintf(info->unit, sizeof info->unit, "%s", unit_name_of((unit){kind, DEVICE_BEST}).text);
    snprintf(info->description, sizeof info->description, "%s, %s, %d thread%s", compiler,
             vm_isa_name(vm_cpu_isa()), pool_size(), pool_size() == 1 ? "" : "s");
    return status;
}

bool kernel_get_unit(int index, kernel_unit_info *info) {
    static const unit_kind first[] = {UNIT_VM, UNIT_JIT, UNIT_DEVICE};
    enum { FIRST_DEVICE = COUNT_OF(first) - 1 };
    if (index < 0 || !info)
        return false;
    if (index < FIRST_DEVICE ? !describe_pool(first[index], info)
                             : !device_describe(index - FIRST_DEVICE, info))
        return true;
    if (index > FIRST_DEVICE)
        return false;
    *info = (kernel_unit_info){0};
    text_append(info->unit, sizeof info->unit, "%s",
                unit_name_of((unit){first[index], DEVICE_BEST}).text);
    text_append(info->description, sizeof info->description, "%s", error_current()->message);
    return true;
}
