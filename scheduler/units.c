/* Parses and names units. */
#include "scheduler/units.h"

#include "fallback/processors.h"
#include "scheduler/device.h"
#include "support/error.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unit_name kind_names[] = {
    [UNIT_CPU] = {"cpu"},       [UNIT_VM] = {"vm"},       [UNIT_JIT] = {"jit"},
    [UNIT_DEVICE] = {"opencl"}, [UNIT_CHECK] = {"check"}, [UNIT_AUTO] = {"auto"}};

const char *kernel_version(void) {
    return KERNELCAST_VERSION;
}

unit_name unit_name_of(unit choice) {
    unit_name name = kind_names[choice.kind];
    if (choice.kind == UNIT_DEVICE && choice.device >= 0)
        text_append(name.text, sizeof name.text, ":%d", choice.device);
    return name;
}

unit unit_at(const device *place) {
    return place ? (unit){UNIT_DEVICE, device_number(place)} : (unit){.kind = UNIT_CPU};
}

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && memcmp(text, word, length) == 0;
}

static bool add_choice(const char *name, size_t length, unit_order *order) {
    for (unit_kind kind = 0; kind < COUNT_OF(kind_names); kind++)
        if (is_word(name, length, kind_names[kind].text)) {
            order->choices[order->count++] = (unit){kind, DEVICE_BEST};
            return true;
        }
    size_t prefix = strlen("opencl:");
    if (length <= prefix || length > prefix + 6 || !is_word(name, prefix, "opencl:") ||
        strspn(name + prefix, "0123456789") != length - prefix)
        return false;
    order->choices[order->count++] = (unit){UNIT_DEVICE, (int)strtol(name + prefix, NULL, 10)};
    return true;
}

kernel_status unit_parse_order(const char *text, unit_order *order) {
    if (processors_check_setting() || vm_cpu_check_setting())
        return KERNEL_ERROR_ARGUMENT;
    const char *origin = text ? "" : " in KERNELCAST_UNIT";
    if (!text)
        text = getenv("KERNELCAST_UNIT");
    if (!text || (!*text && *origin))
        text = "auto";
    unit_order parsed = {0};
    do {
        text += strspn(text, " \t");
        size_t length = strcspn(text, ",");
        const char *next = text + length;
        while (length && strchr(" \t\r\n", text[length - 1]))
            length--;
        if (parsed.count == UNIT_MAX_CHOICES)
            return error_set(KERNEL_ERROR_ARGUMENT, "too many units are listed%s", origin);
        if (!add_choice(text, length, &parsed))
            return error_set(KERNEL_ERROR_ARGUMENT,
                             "unknown unit '%.*s'%s; the units are auto, cpu, vm, jit, opencl, "
                             "opencl:N and check, with commas between several",
                             (int)(length < 64 ? length : 64), text, origin);
        text = next;
    } while (*text++);
    *order = parsed;
    return KERNEL_OK;
}
