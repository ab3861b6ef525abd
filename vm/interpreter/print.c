/* The lines that `print` writes, for every back end. */
#include "vm/launch.h"

#include "support/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static number_text format_value(kernel_type type, uint64_t bits) {
    if (vm_is_float(type))
        return number_format_float(type, bits);
    number_text value;
    if (type == KERNEL_BOOL)
        snprintf(value.text, sizeof value.text, "%s", bits ? "true" : "false");
    else if (vm_is_signed(type))
        snprintf(value.text, sizeof value.text, "%" PRId64, vm_extend(type, bits));
    else
        snprintf(value.text, sizeof value.text, "%" PRIu64, bits);
    return value;
}

void vm_print(vm_launch *launch, const vm_format *format, const uint64_t *values) {
    char line[VM_MAX_STRING + VM_MAX_PRINTED * sizeof(number_text) + 1];
    char *end = line;
    const uint8_t *type = format->types;
    /* The verifier has seen that braces come only as {}, {{ and }}. */
    for (const char *c = format->text; *c; c += *c == '{' || *c == '}' ? 2 : 1) {
        if (c[0] == '{' && c[1] == '}')
            end = stpcpy(end, format_value(*type++, *values++).text);
        else
            *end++ = *c;
    }
    if (launch->print) {
        *end = '\0';
        vm_float_mode mode = vm_float_enter();
        vm_float_restore(launch->host_mode);
        launch->print(launch->print_user, line);
        vm_float_restore(mode);
    } else {
        /* One call, which stdio keeps whole among threads. */
        *end++ = '\n';
        fwrite(line, 1, (size_t)(end - line), stdout);
    }
}
