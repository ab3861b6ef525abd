/* kernel_translate. */
#include "scheduler/tiled.h"

#include "support/error.h"
#include "translator/opencl/emit.h"

#include <stdlib.h>

static char *printed(const ir_function *f) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        ir_print(f, out);
        bool whole = !ferror(out);
        if (fclose(out) == 0 && whole && text)
            return text;
    }
    free(text);
    error_out_of_memory();
    return NULL;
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
