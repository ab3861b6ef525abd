/* Strings come from one arena, and files are mapped. */
#include "frontends/cuda/cc/basics.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

arena cc_memory;

void cc_exit(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("kernelcast cc: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void *cc_allocated(void *pointer) {
    if (!pointer)
        CC_FAIL("out of memory");
    return pointer;
}

char *cc_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        CC_FAIL("out of memory");
    char *kept = arena_string(&cc_memory, text, (size_t)length);
    free(text);
    return cc_allocated(kept);
}

bool cc_equal(const char *text, const char *other) {
    return strcmp(text, other) == 0;
}

bool cc_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool cc_among(const char *word, const char *list) {
    while (*list) {
        size_t length = strcspn(list, " ");
        if (strncmp(list, word, length) == 0 && !word[length])
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

void cc_add(cc_words *words, const char *const *more, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (more[i])
            CC_PUSH(words, more[i]);
}

void cc_extend(cc_words *words, const cc_words *more) {
    cc_add(words, more->at, more->count);
}

bool cc_contains(const cc_words *words, const char *word) {
    for (uint32_t i = 0; i < words->count; i++)
        if (cc_equal(words->at[i], word))
            return true;
    return false;
}

const char *cc_suffix(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : "";
}

const char *cc_with_suffix(const char *path, const char *suffix) {
    return cc_format("%.*s%s", (int)(strlen(path) - strlen(cc_suffix(path))), path, suffix);
}

const char *cc_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? cc_format("%.*s", (int)(slash - path) + (slash == path), path) : ".";
}

const char *cc_resolve(const char *path) {
    char *real = realpath(path, NULL);
    const char *kept = real ? cc_format("%s", real) : NULL;
    free(real);
    return kept;
}

bool cc_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool cc_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool cc_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool cc_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 &&
           (S_ISREG(a.st_mode) || S_ISDIR(a.st_mode)) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

cc_bytes cc_copy(const void *data, size_t size) {
    return (cc_bytes){cc_allocated(arena_string(&cc_memory, data, size)), size};
}

cc_bytes cc_read(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        CC_FAIL("cannot read %s: %s", path, strerror(errno));
    size_t size = (size_t)status.st_size;
    const void *at = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    if (at == MAP_FAILED)
        CC_FAIL("cannot read %s: %s", path, strerror(errno));
    close(file);
    return (cc_bytes){at, size};
}

void cc_write(const char *path, cc_bytes bytes) {
    static cc_words begun;
    const char *mode = cc_contains(&begun, path) ? "a" : "w";
    CC_ADD(&begun, path);
    bool is_stream = cc_equal(path, "-");
    FILE *file = is_stream ? stdout : fopen(path, mode);
    bool written = file && fwrite(bytes.at, 1, bytes.size, file) == bytes.size;
    if (!file || (is_stream ? fflush(file) : fclose(file)) != 0 || !written)
        CC_FAIL("cannot write %s: %s", path, strerror(errno));
}
