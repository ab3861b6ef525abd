/* Strings, lists of them, and whole files.
 *
 * The compiler runs once, under a supervisor that cleans up after it. So memory lasts until exit,
 * and whatever fails here says why and exits. */
#ifndef CC_BASICS_H
#define CC_BASICS_H

#include "support/error.h"
#include "support/vector.h"

enum { CC_FAILURE = 1, CC_USAGE = 2 };

/* Prints a line on standard error, after the command's name, and exits. */
_Noreturn void cc_exit(int status, const char *format, ...) PRINTF_LIKE(2);
#define CC_FAIL(...) cc_exit(CC_FAILURE, __VA_ARGS__)
#define CC_MISUSE(...) cc_exit(CC_USAGE, __VA_ARGS__)

extern arena cc_memory;

/* Gives the pointer, which is a new allocation. */
__attribute__((returns_nonnull)) void *cc_allocated(void *pointer);

#define CC_PUSH(vector, ...) \
    (VECTOR_PUSH(&cc_memory, vector, __VA_ARGS__) ? (void)0 : CC_FAIL("out of memory"))

__attribute__((returns_nonnull)) char *cc_format(const char *format, ...) PRINTF_LIKE(1);

bool cc_equal(const char *text, const char *other);
bool cc_starts(const char *text, const char *prefix);

/* Whether the word is one of those in `list`, which has a space between each two. */
bool cc_among(const char *word, const char *list);

typedef VECTOR(const char *) cc_words;

/* Appends the words, but for any that is NULL. */
#define CC_ADD(words, ...) \
    cc_add(words, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
void cc_add(cc_words *words, const char *const *more, size_t count);
void cc_extend(cc_words *words, const cc_words *more);
bool cc_contains(const cc_words *words, const char *word);

/* From the last dot of the file's name, or empty. */
const char *cc_suffix(const char *path);
const char *cc_with_suffix(const char *path, const char *suffix);
const char *cc_folder(const char *path);

/* With links followed, or NULL if there is no such file. */
const char *cc_resolve(const char *path);

bool cc_exists(const char *path);
bool cc_is_file(const char *path);
bool cc_is_folder(const char *path);

/* Whether both name one regular file, or one folder. */
bool cc_same_file(const char *path, const char *other);

typedef struct cc_bytes {
    const char *at;
    size_t size;
} cc_bytes;

cc_bytes cc_copy(const void *data, size_t size);

/* The path names a regular file. */
cc_bytes cc_read(const char *path);

/* The first write to a path replaces the file, and later ones add to it. "-" is standard output. */
void cc_write(const char *path, cc_bytes bytes);

#endif
