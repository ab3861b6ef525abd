/* kernel_translate. */
#include "scheduler/tiled.h"

#include "support/error.h"
#include "support/gather.h"
#include "translator/opencl/emit.h"

static char *printed(const ir_function *f) {
    gathering g;
    if (gather_begin(&g))
        ir_print(f, g.out);
    char *text = gather_end(&g);
    if (!text)
        error_out_of_memory();
    return text;
}

char *kernel_translate(const kernel_instance *kernel, kernel_form form) {
    if (!kernel || (form != KERNEL_FORM_OPENCL && form != KERNEL_FORM_IR)) {
        error_set(KERNEL_ERROR_ARGUMENT, kernel ? "unknown kernel_form" : "the kernel is NULL");
        return NULL;
    }
    ir_context context = {.kernel = tiled_portable_kernel(kernel)};
    if (!context.kernel)
        return NULL;
    if (form == KERNEL_FORM_OPENCL)
        return opencl_source(context.kernel);
    ir_function f;
    char *text = ir_translate(&context, &f) ? NULL : printed(&f);
    arena_free(&context.memory);
    return text;
}
