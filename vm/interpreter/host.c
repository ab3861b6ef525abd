/* Calls to the host's functions, through libffi. */
#include "vm/launch.h"

#include "support/error.h"

#include <ffi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct vm_host {
    kernel_host_function function;
    ffi_cif interface;
    ffi_type *parameters[];
};

/* What kernel_fail leaves for the call that it is inside. */
typedef struct failure {
    bool failed;
    char message[sizeof((vm_launch *)NULL)->host_message];
} failure;

/* That of this thread's innermost host call, or NULL outside any. */
static _Thread_local failure *innermost;

static ffi_type *foreign_type(vm_type type) {
    static ffi_type *const types[] = {
        [KERNEL_BOOL] = &ffi_type_uint8, [KERNEL_I8] = &ffi_type_sint8,
        [KERNEL_I16] = &ffi_type_sint16, [KERNEL_I32] = &ffi_type_sint32,
        [KERNEL_I64] = &ffi_type_sint64, [KERNEL_U8] = &ffi_type_uint8,
        [KERNEL_U16] = &ffi_type_uint16, [KERNEL_U32] = &ffi_type_uint32,
        [KERNEL_U64] = &ffi_type_uint64, [KERNEL_F32] = &ffi_type_float,
        [KERNEL_F64] = &ffi_type_double,
    };
    return types[type.element];
}

vm_host *vm_host_create(const vm_function *declaration, kernel_host_function function) {
    uint32_t count = declaration->parameter_count;
    vm_host *host = malloc(sizeof *host + count * sizeof(ffi_type *));
    if (!host) {
        error_out_of_memory();
        return NULL;
    }
    host->function = function;
    for (uint32_t i = 0; i < count; i++)
        host->parameters[i] = foreign_type(declaration->variables.at[i].type);
    ffi_type *result =
        declaration->results.count ? foreign_type(declaration->results.at[0]) : &ffi_type_void;
    if (ffi_prep_cif(&host->interface, FFI_DEFAULT_ABI, count, result, host->parameters) == FFI_OK)
        return host;
    free(host);
    error_set(KERNEL_ERROR_ARGUMENT, "libffi cannot call a function with the signature of '%s'",
              declaration->name);
    return NULL;
}

kernel_host_function vm_host_function(const vm_host *host) {
    return host->function;
}

/* Both processors are little-endian, so a value's bits begin with its C representation. */
static uint64_t call(vm_host *host, const uint64_t *arguments) {
    void *addresses[VM_MAX_PARAMETERS];
    for (unsigned i = 0; i < host->interface.nargs; i++)
        addresses[i] = (void *)&arguments[i];
    uint64_t returned = 0;
    ffi_call(&host->interface, host->function, &returned, addresses);
    return returned;
}

bool vm_call_host(vm_launch *launch, const vm_site *site, const int64_t *item,
                  const uint64_t *arguments, uint64_t *result) {
    failure outcome, *outer = innermost;
    outcome.failed = false;
    innermost = &outcome;
    vm_float_restore(launch->host_mode);
    uint64_t returned = call(launch->hosts[site->host->index], arguments);
    vm_float_enter();
    innermost = outer;

    if (site->host->results.count) {
        kernel_type type = site->host->results.at[0].element;
        *result = type == KERNEL_BOOL ? (uint8_t)returned != 0 : vm_wrap(type, returned);
    }
    if (!outcome.failed)
        return true;
    vm_trap trap = {.site = *site};
    trap.site.fault = VM_FAULT_HOST;
    memcpy(trap.item, item, sizeof trap.item);
    if (vm_raise(launch, &trap))
        memcpy(launch->host_message, outcome.message, strlen(outcome.message) + 1);
    return false;
}

bool vm_inside_host(void) {
    return innermost != NULL;
}

void kernel_fail(const char *message) {
    if (!innermost)
        return;
    innermost->failed = true;
    snprintf(innermost->message, sizeof innermost->message, "%s",
             message ? message : "no reason given");
}
