/* Writes a temporary file beside the target, and renames it into place. */
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static cli_status cannot_write(const output_file *output, int error) {
    return CLI_FAIL("cannot write %s: %s", output->path, strerror(error));
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool output_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) && same_inode(&a, &b);
}

/* The descriptor that already writes to the path's file, or -1: the N of /dev/fd/N, or standard
 * output or error under any name. Opening the file again would lose what `>>` had kept. */
static int find_descriptor(const char *path) {
    struct stat named, held;
    if (stat(path, &named) != 0)
        return -1;
    const int candidates[] = {(int)strtol(basename(path), NULL, 10), STDOUT_FILENO, STDERR_FILENO};
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        int descriptor = candidates[i];
        if (descriptor > STDIN_FILENO && fstat(descriptor, &held) == 0 &&
            same_inode(&named, &held) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return descriptor;
    }
    return -1;
}

bool output_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
           (!S_ISREG(status.st_mode) || find_descriptor(path) >= 0);
}

/* Where `name` leads when it is read from the folder that holds `path`. */
static char *beside(const char *path, const char *name) {
    int folder = name[0] == '/' ? 0 : (int)(basename(path) - path);
    char *joined;
    return asprintf(&joined, "%.*s%s", folder, path, name) < 0 ? NULL : joined;
}

/* Renaming over a link would replace the link. realpath cannot help: the target may not exist. */
static char *follow_links(const char *path) {
    char *current = strdup(path);
    for (int i = 0; current && i < MOST_LINKS; i++) {
        char link[PATH_MAX + 1] = "";
        if (readlink(current, link, PATH_MAX) < 0)
            break;
        char *next = beside(current, link);
        free(current);
        current = next;
    }
    return current;
}

static void remove_temporary(output_file *output) {
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    output->temporary = NULL;
}

static FILE *adopt(int descriptor) {
    if (descriptor < 0)
        return NULL;
    FILE *file = fdopen(descriptor, "wb");
    if (!file)
        close(descriptor);
    return file;
}

static FILE *open_temporary(output_file *output) {
    char *name = beside(output->target, ".kernelcast-XXXXXX");
    int descriptor = name ? mkstemp(name) : -1;
    if (descriptor < 0) {
        free(name);
        return NULL;
    }
    output->temporary = name;
    /* This fails only where the file system has no permissions to keep. */
    fchmod(descriptor, output->mode);
    return adopt(descriptor);
}

static FILE *open_stream(const char *path) {
    int descriptor = find_descriptor(path);
    return descriptor < 0 ? fopen(path, "wb") : adopt(dup(descriptor));
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

cli_status output_prepare(output_file *output, const char *path) {
    *output = (output_file){.path = path};
    if (!*path)
        return CLI_MISUSE("the name of an output file is empty");
    if (find_descriptor(path) >= 0)
        return CLI_OK;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return cannot_write(output, errno);
    if (exists && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? cannot_write(output, EISDIR) : CLI_OK;

    output->mode = exists ? status.st_mode & ACCESSPERMS : new_file_mode();
    output->target = follow_links(path);
    FILE *trial = output->target ? open_temporary(output) : NULL;
    if (!trial)
        return cannot_write(output, errno);
    fclose(trial);
    remove_temporary(output);
    return CLI_OK;
}

static bool stat_folder(const char *path, struct stat *status) {
    char *folder = beside(path, ".");
    bool found = folder && stat(folder, status) == 0;
    free(folder);
    return found;
}

bool output_collides(const output_file *output, const output_file *other) {
    if (!output->target || !other->target)
        return false;
    struct stat a, b;
    return output_same_file(output->target, other->target) ||
           (strcmp(basename(output->target), basename(other->target)) == 0 &&
            stat_folder(output->target, &a) && stat_folder(other->target, &b) &&
            same_inode(&a, &b));
}

cli_status output_write(output_file *output, const void *head, size_t head_size, const void *body,
                        size_t body_size) {
    FILE *file = output->target ? open_temporary(output) : open_stream(output->path);
    if (!file)
        return cannot_write(output, errno);
    /* Without the sync, a crash soon after the rename could leave neither version. */
    bool replaces = output->target && access(output->target, F_OK) == 0;
    bool written = fwrite(head, 1, head_size, file) == head_size &&
                   fwrite(body, 1, body_size, file) == body_size && fflush(file) == 0 &&
                   (!replaces || fsync(fileno(file)) == 0);
    cli_status status = written ? CLI_OK : cannot_write(output, errno);
    if (fclose(file) != 0 && written)
        status = cannot_write(output, errno);
    return status;
}

cli_status output_commit(output_file *output) {
    if (output->temporary && rename(output->temporary, output->target) != 0)
        return cannot_write(output, errno);
    free(output->temporary);
    output->temporary = NULL;
    return CLI_OK;
}

void output_discard(output_file *output) {
    remove_temporary(output);
    free(output->target);
    output->target = NULL;
}
