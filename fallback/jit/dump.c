/* A file that cannot be written is logged, and the compile goes on. */
#include "fallback/jit/dump.h"

#include "support/error.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static FILE *open_dump(const char *name) {
    const char *folder = secure_getenv("KERNELCAST_DUMP");
    if (!folder || !*folder)
        return NULL;
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    if (!file)
        log_line("cannot write %s: %s", path, strerror(errno));
    return file;
}

void jit_dump_ir(const char *name, const ir_function *f) {
    FILE *file = open_dump(name);
    if (file) {
        ir_print(f, file);
        fclose(file);
    }
}

void jit_dump_bytes(const char *name, const void *bytes, size_t size) {
    FILE *file = open_dump(name);
    if (file) {
        fwrite(bytes, 1, size, file);
        fclose(file);
    }
}
