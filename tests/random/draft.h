/* A draft is a module's text with marks around each part that could be cut without making a kernel
 * race or run for ever: DRAFT_OPEN part DRAFT_OR what stands in for it DRAFT_CLOSE. Parts nest, and
 * are numbered in the order in which they open. */
#ifndef TESTS_RANDOM_DRAFT_H
#define TESTS_RANDOM_DRAFT_H

#include <stdbool.h>

enum { DRAFT_OPEN = 1, DRAFT_OR, DRAFT_CLOSE };

/* A space at which a long line may be broken. */
enum { DRAFT_SPACE = DRAFT_CLOSE + 1 };

/* The text, for free(), without the parts that `cut` flags. NULL cuts nothing. */
char *draft_render(const char *draft, const bool *cut);

/* The text, for free(), from which no part can be cut with `fails` still true. */
char *draft_reduce(const char *draft, bool (*fails)(const char *text, void *user), void *user);

/* The tester has no use for going on without memory: this ends it if given NULL. */
void *draft_need(void *allocated);

#endif
