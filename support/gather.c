/* glibc's open_memstream would do, but it drops the bytes that it has no memory for and reports no
 * error, neither by ferror nor by fclose. */
#include "support/gather.h"

#include <stdlib.h>
#include <string.h>

static ssize_t keep(void *cookie, const char *bytes, size_t size) {
    gathering *g = cookie;
    size_t needed = g->size + size + 1;
    if (needed > g->capacity) {
        char *larger = realloc(g->text, 2 * needed);
        if (!larger) {
            g->failed = true;
            return 0;
        }
        g->text = larger;
        g->capacity = 2 * needed;
    }
    *(char *)mempcpy(g->text + g->size, bytes, size) = '\0';
    g->size += size;
    return (ssize_t)size;
}

static int tell(void *cookie, off64_t *offset, int whence) {
    if (*offset || whence != SEEK_CUR)
        return -1;
    *offset = (off64_t)((gathering *)cookie)->size;
    return 0;
}

bool gather_begin(gathering *g) {
    *g = (gathering){0};
    keep(g, "", 0);
    if (!g->failed)
        g->out = fopencookie(g, "w", (cookie_io_functions_t){.write = keep, .seek = tell});
    return g->out;
}

char *gather_end(gathering *g) {
    bool closed = g->out && fclose(g->out) == 0;
    g->out = NULL;
    if (closed && !g->failed)
        return g->text;
    free(g->text);
    return NULL;
}
