/* Lists and describes units. */
#include "scheduler/inventory.h"

#include "fallback/compiler.h"
#include "fallback/host.h"
#include "fallback/jit.h"
#include "fallback/pool.h"
#include "scheduler/device.h"
#include "scheduler/units.h"
#include "support/error.h"

#include <stdio.h>

/* Only "jit" loads LLVM, and so only it can fail. */
static kernel_status describe_host(unit_kind kind, kernel_unit_info *info) {
    char means[64] = "";
    kernel_status status = kind == UNIT_JIT ? compiler_enter() : KERNEL_OK;
    if (kind == UNIT_JIT && !status) {
        status = jit_describe(means, sizeof means);
        compiler_leave();
    } else {
        text_append(means, sizeof means, "%s",
                    kind == UNIT_VM      ? "interpreter"
                    : kind == UNIT_CHECK ? "race checker"
                                         : "thread pool");
    }
    if (status)
        return status;
    *info = (kernel_unit_info){.available = true, .kind = "cpu"};
    int threads = kind == UNIT_CHECK ? 1 : pool_size();
    snprintf(info->unit, sizeof info->unit, "%s", unit_name_of((unit){kind, DEVICE_BEST}).text);
    snprintf(info->description, sizeof info->description, "%s, %s, %d thread%s", means,
             vm_isa_name(vm_cpu_isa()), threads, threads == 1 ? "" : "s");
    return KERNEL_OK;
}

/* These take reading many files. */
static void add_host_figures(kernel_unit_info *info) {
    host_memory memory = host_memory_now();
    info->total_memory = (uint64_t)memory.total;
    info->free_memory = (uint64_t)memory.free;
    host_name_processor(info->name, sizeof info->name);
}

/* False if there is no such unit, which is then described as unavailable. */
static bool describe(unit choice, bool fully, kernel_unit_info *info) {
    bool is_host = choice.kind != UNIT_DEVICE;
    if (!(is_host ? describe_host(choice.kind, info) : device_describe(choice.device, info))) {
        if (is_host && fully)
            add_host_figures(info);
        return true;
    }
    *info = (kernel_unit_info){0};
    text_append(info->unit, sizeof info->unit, "%s",
                unit_name_of((unit){choice.kind, DEVICE_BEST}).text);
    text_append(info->description, sizeof info->description, "%s", error_current()->message);
    return false;
}

bool kernel_get_unit(int index, kernel_unit_info *info) {
    static const unit_kind on_host[] = {UNIT_VM, UNIT_JIT};
    if (index < 0 || !info)
        return false;
    int number = index - (int)COUNT_OF(on_host);
    unit choice = {number < 0 ? on_host[index] : UNIT_DEVICE, number};
    return describe(choice, true, info) || number <= 0;
}

static kernel_status find(const char *units, bool fully, kernel_unit_info *info) {
    unit_order order;
    if (unit_parse_order(units, &order))
        return KERNEL_ERROR_ARGUMENT;
    char causes[sizeof error_current()->message] = "";
    for (int i = 0; i < order.count; i++) {
        bool exists = describe(order.choices[i], fully, info);
        if (exists && info->available)
            return KERNEL_OK;
        if (!exists && error_current()->status == KERNEL_ERROR_MEMORY)
            return KERNEL_ERROR_MEMORY;
        text_append(causes, sizeof causes, "%s%s: %s", i ? "; " : "",
                    unit_name_of(order.choices[i]).text, info->description);
    }
    return error_set(KERNEL_ERROR_UNIT, "no unit that was asked for is available: %s", causes);
}

kernel_status kernel_find_unit(const char *units, kernel_unit_info *info) {
    if (!info)
        return error_set(KERNEL_ERROR_ARGUMENT, "the place for the unit's description is NULL");
    return find(units, true, info);
}

kernel_status inventory_find(const char *units, kernel_unit_info *info) {
    return find(units, false, info);
}
