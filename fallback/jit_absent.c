/* The JIT of a build made without LLVM's headers: it declines everything. */
#include "fallback/jit.h"

#include "support/error.h"

#include <assert.h>

static kernel_status decline(void) {
    return error_set(KERNEL_ERROR_UNIT, "no LLVM: this library was built without the JIT");
}

jit_program *jit_prepare(const jit_request *request, int64_t patience) {
    (void)request, (void)patience;
    decline();
    return NULL;
}

kernel_status jit_describe(char *text, size_t size) {
    if (size)
        *text = '\0';
    return decline();
}

void jit_release(jit_program *program) {
    (void)program;
    assert(!program);
}
