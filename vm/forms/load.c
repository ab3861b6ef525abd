/* Takes a module from memory or from a file, and hands it to the reader of its form. */
#include "support/error.h"
#include "vm/forms/forms.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kernel_module *kernel_module_parse(const void *data, size_t size, const char *name) {
    name = name ? name : "module";
    if (size == 0)
        error_set(KERNEL_ERROR_MODULE, "%s: the module is empty", name);
    else if (!data)
        error_set(KERNEL_ERROR_ARGUMENT, "%s: the module's data is NULL", name);
    else if (size > VM_MAX_MODULE_BYTES)
        error_set(KERNEL_ERROR_MODULE, "%s: a module is at most %d MiB", name,
                  VM_MAX_MODULE_BYTES >> 20);
    else if (forms_is_binary(data, size))
        return forms_decode_module(data, size, name);
    else
        return forms_assemble(data, size, name);
    return NULL;
}

static kernel_status cannot_read(const char *path) {
    return error_set(errno == ENOMEM ? KERNEL_ERROR_MEMORY : KERNEL_ERROR_FILE,
                     "cannot read %s: %s", path, strerror(errno));
}

/* Reads to the end, since a pipe has no size, but stops once past the largest module. */
static kernel_status read_all(FILE *file, const char *path, char **data, size_t *size) {
    for (size_t capacity = 1 << 14; !feof(file) && *size <= VM_MAX_MODULE_BYTES; capacity *= 2) {
        char *larger = realloc(*data, capacity + 1);
        if (!larger)
            return error_out_of_memory();
        *data = larger;
        *size += fread(larger + *size, 1, capacity + 1 - *size, file);
        if (ferror(file))
            return cannot_read(path);
    }
    return KERNEL_OK;
}

kernel_module *kernel_module_load(const char *path) {
    if (!path) {
        error_set(KERNEL_ERROR_ARGUMENT, "the module's path is NULL");
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        cannot_read(path);
        return NULL;
    }
    char *data = NULL;
    size_t size = 0;
    kernel_status status = read_all(file, path, &data, &size);
    fclose(file);
    kernel_module *module = status == KERNEL_OK ? kernel_module_parse(data, size, path) : NULL;
    free(data);
    return module;
}
